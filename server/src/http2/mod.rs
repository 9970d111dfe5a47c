//! An HTTP/2 server for any [`tower::Service`]. It knows nothing of gRPC or of games.
//!
//! tonic's own server goes through hyper. This one drives h2 itself, because it needs two things
//! that hyper hides: taking frames out of h2 without granting the sender more room, and seeing how
//! much of a frame has arrived.
//!
//! The [`listener`] accepts sockets within the [`connection_limit`]. Each [`connection`] runs a
//! task for each [`call`], which gives the service a [`request_body`] and sends its response.

mod call;
mod connection;
mod connection_limit;
mod frame_tracker;
mod listener;
mod request_body;

use std::sync::Arc;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tracing::Instrument;

pub(crate) use self::{
    call::Service,
    connection::{ConnectionSettings, TlsSource},
    listener::{Listener, accept},
};
use self::{
    connection::Connection,
    connection_limit::{ConnectionLimit, OpenCalls},
};

/// Serves one service on any number of connections.
#[derive(Debug)]
pub(crate) struct Http2Server<S> {
    service: S,
    settings: Arc<ConnectionSettings>,
    limit: Arc<ConnectionLimit>,
    /// Closes the listener, and sends GOAWAY on every connection.
    shutdown: CancellationToken,
}

impl<S: Service> Http2Server<S> {
    pub(crate) fn new(
        service: S,
        settings: ConnectionSettings,
        shutdown: CancellationToken,
    ) -> Self {
        let limit = Arc::new(ConnectionLimit::new(settings.max_connections));
        Self { service, settings: Arc::new(settings), limit, shutdown }
    }

    /// Accepts connections until the shutdown, and returns once they have all closed. Dropping the
    /// future cuts them off.
    pub(crate) async fn serve(&self, listener: impl Listener) {
        let connections = TaskTracker::new();
        let cut_off = CancellationToken::new();
        let _cut_off_when_dropped = cut_off.drop_guard_ref();
        let accepting = async {
            loop {
                let (socket, peer) = accept(&listener).await;
                let permit = self.limit.make_room().await;
                let connection = self.connection();
                let serving = async move {
                    let permit = permit.take(connection.open_calls.clone()).await;
                    connection.serve_socket(socket, permit).await;
                };
                let span = tracing::warn_span!("connection", peer = peer.map(display));
                connections
                    .spawn(cut_off.clone().run_until_cancelled_owned(serving.instrument(span)));
            }
        };
        self.shutdown.run_until_cancelled(accepting).await;
        drop(listener);
        connections.close();
        connections.wait().await;
    }

    /// Serves a connection that was made some other way. It has no TLS, and takes no permit.
    pub(crate) async fn serve_io(&self, io: impl AsyncRead + AsyncWrite + Unpin) {
        self.connection().serve(io, None, None).await;
    }

    pub(crate) fn open_connections(&self) -> usize {
        self.limit.taken()
    }

    fn connection(&self) -> Connection<S> {
        Connection {
            service: self.service.clone(),
            settings: self.settings.clone(),
            open_calls: Arc::new(OpenCalls::new(self.shutdown.child_token())),
        }
    }
}
