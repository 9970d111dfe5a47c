//! The client's I/O: resolving names, opening connections, and making gRPC calls on them.
//!
//! Nothing here retries or chooses a replica. Each operation runs once, and ends with a
//! [`Failure`] that says what kind of trouble it met.
//!
//! ```text
//! target -> socket -> connection (HTTP/2, keepalive) -> call (token, frames, status)
//! ```

mod address_list;
mod call;
mod connection;
mod connector;
mod frames;
mod health;
mod keepalive;
mod socket;
mod status;
mod target;
mod tls_advice;
mod token;

use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::timeout;

use self::keepalive::PingInterval;
pub(crate) use self::{
    call::Calls,
    connection::{Connection, ConnectionTask},
    connector::Connector,
    target::Target,
    token::Token,
};
use crate::{
    Compression, Error,
    engine::ReplicaAddress,
    failure::{Failure, FailureKind},
};

/// How one client reaches its servers.
#[derive(Debug)]
pub(crate) struct Transport {
    targets: Vec<Target>,
    connect_timeout: Duration,
    ping_interval: PingInterval,
    pub(crate) calls: Calls,
}

impl Transport {
    pub(crate) fn new(
        targets: Vec<Target>,
        token: Token,
        compression: Option<Compression>,
        connect_timeout: Duration,
    ) -> Self {
        let calls = Calls { token, token_timeout: connect_timeout, compression };
        Self { targets, connect_timeout, ping_interval: PingInterval::default(), calls }
    }

    /// The addresses of each target.
    pub(crate) async fn resolve(&self) -> Vec<Result<Vec<ReplicaAddress>, Error>> {
        let targets = self.targets.iter().enumerate();
        join_all(targets.map(|(at, target)| target.resolve(at, self.connect_timeout))).await
    }

    /// Opens a connection, and returns it once the replica has answered a probe.
    pub(crate) async fn connect(
        &self,
        address: &ReplicaAddress,
    ) -> Result<(Connection, ConnectionTask), Failure> {
        self.within_connect_timeout(async {
            let (connection, task) = self.open(address).await?;
            self.calls.probe(&connection).await?;
            Ok((connection, task))
        })
        .await
    }

    async fn open(
        &self,
        address: &ReplicaAddress,
    ) -> Result<(Connection, ConnectionTask), Failure> {
        let target = &self.targets[address.target];
        let socket = target.open(address.socket, !matches!(self.calls.token, Token::None)).await?;
        Connection::start(socket, target.origin().clone(), self.ping_interval.clone()).await
    }

    async fn within_connect_timeout<T>(
        &self,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let limit = self.connect_timeout;
        let late =
            |_| Failure::new(FailureKind::Unavailable, format!("no answer within {limit:?}"));
        timeout(limit, work).await.map_err(late)?
    }
}
