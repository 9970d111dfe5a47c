//! One connection, from its handshake to its closing.
//!
//! Most connections are closed by their clients. We close one for these reasons:
//!
//! | reason | it gets GOAWAY, and then |
//! |---|---|
//! | It has reached its maximum age. | Its calls go on. |
//! | Its client's certificate has expired. | Its calls go on, and new ones are refused. |
//! | Its client's certificate is no longer trusted. | Its calls are stopped, and it is closed when they have ended. |
//! | The server drains. | It is closed when its calls have ended. |
//! | It is idle, and is evicted for a newcomer. | It is closed after [`TIME_TO_LEAVE`]. |
//!
//! Only the fuse, and a flood of newcomers, close a connection without waiting for that.

use std::{convert::Infallible, future::pending, pin::pin, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use super::{
    HANDSHAKE_TIMEOUT, preface,
    socket::{Io, Socket, linger},
    tls::{self, ClientCertificate},
};
use crate::{
    Tls,
    resources::{Connection, HttpVersion, Resources},
    status,
};

/// How long a connection without calls stays after GOAWAY if its peer does not reply. A call that
/// crossed the GOAWAY on the wire arrives within this time.
const GOAWAY_GRACE: Duration = Duration::from_millis(350);
/// How long an evicted connection stays if its peer does not close it.
const TIME_TO_LEAVE: Duration = Duration::from_secs(3);
/// An HTTP/1 peer has no GOAWAY to reply to, and may never close. It needs only the time to be refused, if
/// it has just sent a request.
const HTTP1_TIME_TO_LEAVE: Duration = Duration::from_millis(20);

/// Serves the calls of one socket until it has closed.
type Transport = dyn Fn(Socket) -> BoxFuture<'static, ()> + Send + Sync;

/// What every connection needs on its way.
pub(crate) struct Lifecycle {
    pub(crate) resources: Arc<Resources>,
    pub(crate) tls: Option<watch::Receiver<Tls>>,
    pub(crate) draining: CancellationToken,
    pub(crate) transport: Box<Transport>,
}

impl Lifecycle {
    /// Serves a socket that came to a listener.
    pub(super) async fn serve_accepted(&self, io: Box<dyn Io>, connection: &Arc<Connection>) {
        let serving = async {
            let Some((io, certificate)) = self.secure(io, connection).await else { return };
            let must_close = async {
                tokio::select! {
                    never = self.follow_age(connection) => match never {},
                    () = self.follow_certificate(certificate, connection) => {}
                }
            };
            self.serve_http(io, connection, must_close).await;
        };
        until_evicted_or_closed(serving, connection).await;
    }

    /// Serves a socket that the program has made. It has no TLS and no age limit.
    pub(super) async fn serve_given(&self, io: Box<dyn Io>, connection: &Arc<Connection>) {
        until_evicted_or_closed(self.serve_http(io, connection, pending()), connection).await;
    }

    /// Does the TLS handshake, if the server has TLS. Returns `None` if that fails.
    async fn secure(
        &self,
        io: Box<dyn Io>,
        connection: &Connection,
    ) -> Option<(Box<dyn Io>, Option<ClientCertificate>)> {
        let Some(tls) = self.tls.clone() else { return Some((io, None)) };
        let handshake = tls::accept(io, tls, connection, &self.resources);
        self.draining.run_until_cancelled(handshake).await?
    }

    /// Gives the socket to the transport, and takes it back if that has not closed it in time.
    async fn serve_http(
        &self,
        mut io: Box<dyn Io>,
        connection: &Arc<Connection>,
        must_close: impl Future<Output = ()>,
    ) {
        let drained = async {
            self.draining.cancelled().await;
            leave(connection).await;
        };
        let mut must_close = pin!(async {
            tokio::select! {
                () = drained => {}
                () = must_close => {}
            }
        });

        let read_early = tokio::select! {
            read_early = read_http_version(&mut *io, connection) => read_early,
            () = &mut must_close => None,
        };
        let Some(read_early) = read_early else { return };
        // A turn is a whole window, since interrupting a lone upload adds an eighth to its CPU time.
        let turn_length = self.resources.config.stream_window();
        let (socket, handle) = Socket::new(io, read_early, connection.clone(), turn_length);
        tokio::select! {
            () = (self.transport)(socket) => {}
            () = must_close => {}
        }
        if let Some(io) = handle.take_back().await {
            linger(io).await;
        }
    }

    async fn follow_age(&self, connection: &Connection) -> Infallible {
        // Without jitter, connections that came together would all come back together.
        let age = self.resources.config.max_connection_age;
        let jitter = (age / 5).mul_f64(fastrand::f64());
        sleep(age - jitter).await;
        connection.go_away.cancel();
        pending().await
    }

    /// Resolves when the connection must close, because its client's certificate is no longer trusted.
    async fn follow_certificate(
        &self,
        certificate: Option<ClientCertificate>,
        connection: &Connection,
    ) {
        let Some(certificate) = certificate else { return pending().await };
        tokio::select! {
            never = follow_expiry(certificate.time_left, connection) => match never {},
            () = certificate.distrusted() => {}
        }
        _ = connection.barred.set(status::distrusted());
        for call in self.resources.calls.all() {
            if call.connection.id == connection.id {
                call.stop(status::distrusted());
            }
        }
        _ = timeout(self.resources.config.stall_timeout, leave(connection)).await;
    }
}

/// Notes in the connection which HTTP its client speaks, and returns the bytes that told.
async fn read_http_version(io: &mut dyn Io, connection: &Connection) -> Option<Bytes> {
    let cause = match timeout(HANDSHAKE_TIMEOUT, preface::read(io)).await {
        Ok(Ok((version, read_early))) => {
            connection.set_http_version(version);
            return Some(read_early);
        }
        Ok(Err(error)) => error.to_string(),
        Err(_) => "it sent no request in time".to_owned(),
    };
    connection.log().connection_failed(&cause);
    None
}

/// A client whose certificate has expired finishes its calls, but must connect again for more.
async fn follow_expiry(time_left: Duration, connection: &Connection) -> Infallible {
    sleep(time_left).await;
    connection.go_away.cancel();
    sleep(GOAWAY_GRACE).await;
    _ = connection.barred.set(status::certificate_expired());
    pending().await
}

/// Drops `serving`, and the socket with it, if the connection must make room for others.
async fn until_evicted_or_closed(serving: impl Future<Output = ()>, connection: &Connection) {
    let evicted = async {
        connection.evicted.cancelled().await;
        connection.go_away.cancel();
        match connection.http_version() {
            HttpVersion::Http1 => sleep(HTTP1_TIME_TO_LEAVE).await,
            HttpVersion::Http2 => sleep(TIME_TO_LEAVE).await,
        }
    };
    tokio::select! {
        () = serving => {}
        () = evicted => {}
        () = connection.close.cancelled() => {}
    }
}

/// Sends GOAWAY, and resolves once nothing would be lost by closing. HTTP/2 closes by itself before
/// that, unless the peer does not reply.
async fn leave(connection: &Connection) {
    connection.go_away.cancel();
    sleep(GOAWAY_GRACE).await;
    connection.finished().await;
}
