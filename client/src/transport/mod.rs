//! The client's I/O: resolving names, opening connections, and making gRPC calls on them.
//!
//! Nothing here retries or chooses a replica. Each operation runs once, and ends with a
//! [`Failure`] that says what kind of trouble it met.
//!
//! | step | modules |
//! |---|---|
//! | An address becomes a socket. | [`address_list`], [`target`], [`tls_advice`] |
//! | The socket is watched for what tonic hides. | [`socket`], [`frames`], [`pings`] |
//! | tonic's channel runs on the socket. | [`connection`] |
//! | A call sends requests and reads replies. | [`call`], [`headers`], [`compression`], [`prefix`], [`upload`] |
//! | The end of a call becomes a failure. | [`status`] |

mod address_list;
mod call;
mod compression;
mod connection;
mod frames;
mod headers;
mod health;
mod pings;
mod prefix;
mod socket;
mod status;
mod target;
mod tls_advice;
mod upload;

use std::sync::Arc;

use http::HeaderMap;
use tokio::time::timeout;

pub(crate) use self::{
    connection::Connection,
    headers::Headers,
    target::{Connector, Target},
};
use self::{pings::PingInterval, socket::Socket};
use crate::{
    Error,
    engine::ReplicaAddress,
    failure::{Failure, FailureKind},
    settings::Settings,
};

/// How one client reaches its servers.
#[derive(Debug)]
pub(crate) struct Transport {
    targets: Vec<Target>,
    headers: Headers,
    pub(crate) settings: Settings,
    ping_interval: Arc<PingInterval>,
}

impl Transport {
    pub(crate) fn new(targets: Vec<Target>, headers: Headers, settings: Settings) -> Self {
        Self { targets, headers, settings, ping_interval: Arc::default() }
    }

    pub(crate) fn target_count(&self) -> usize {
        self.targets.len()
    }

    /// The addresses of the target that has this index.
    pub(crate) async fn resolve(&self, target: usize) -> Result<Vec<ReplicaAddress>, Error> {
        self.targets[target].resolve(target, self.settings.connect_timeout).await
    }

    /// Opens a connection, and returns it once the replica has answered a probe.
    pub(crate) async fn connect(&self, address: &ReplicaAddress) -> Result<Connection, Failure> {
        self.within_connect_timeout(async {
            let connection = self.open(address).await?;
            self.probe(&connection).await?;
            Ok(connection)
        })
        .await
    }

    async fn open(&self, address: &ReplicaAddress) -> Result<Connection, Failure> {
        let target = &self.targets[address.target];
        let io = target.open(address.socket, self.headers.has_token()).await?;
        Connection::start(Socket::new(io, self.ping_interval.clone()), target.origin.clone()).await
    }

    async fn current_headers(&self) -> Result<HeaderMap, Failure> {
        self.headers.current(self.settings.connect_timeout).await
    }

    async fn within_connect_timeout<T>(
        &self,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let limit = self.settings.connect_timeout;
        let late =
            |_| Failure::new(FailureKind::Unavailable, format!("no answer within {limit:?}"));
        timeout(limit, work).await.map_err(late)?
    }
}
