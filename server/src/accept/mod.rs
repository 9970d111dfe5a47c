//! The sockets that tonic serves: the connection limit, TLS, and how a connection is closed. There is
//! no HTTP/2 here.

mod handshake;
mod listener;
mod socket;

use std::{future::pending, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use tokio::{
    sync::{Semaphore, watch},
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::socket::{Io, linger};
pub(crate) use self::{
    listener::{Listener, accept},
    socket::Socket,
};
use crate::{
    Config, Tls,
    resources::{Connection, Origin, Resources},
    status,
};

/// The time for the TLS handshake, and again for HTTP/2's preface.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a connection without calls stays after GOAWAY if its peer does not reply. A call that
/// crossed the GOAWAY on the wire arrives within this time.
const GOAWAY_GRACE: Duration = Duration::from_millis(350);
/// How long a connection that has lost its place may take over its last answers.
const TIME_TO_LEAVE: Duration = Duration::from_secs(3);
/// How many sockets may be open beyond the limit, for connections that have lost their place.
const SPARE_SOCKETS: usize = 16;

/// Serves the calls of one socket until it has closed.
pub(crate) type Transport = dyn Fn(Socket) -> BoxFuture<'static, ()> + Send + Sync;

pub(crate) struct Acceptor {
    resources: Arc<Resources>,
    tls: Option<watch::Receiver<Tls>>,
    /// Closes the listener, and sends GOAWAY on every connection.
    draining: CancellationToken,
    transport: Box<Transport>,
    sockets: Arc<Semaphore>,
}

impl Acceptor {
    pub(crate) fn new(
        resources: Arc<Resources>,
        tls: Option<watch::Receiver<Tls>>,
        draining: CancellationToken,
        transport: Box<Transport>,
    ) -> Self {
        let sockets = resources.config.max_connections.saturating_add(SPARE_SOCKETS);
        let sockets = Arc::new(Semaphore::new(sockets.min(Semaphore::MAX_PERMITS)));
        Self { resources, tls, draining, transport, sockets }
    }

    /// Accepts connections until the drain, and returns once they have all closed. Dropping the
    /// future cuts them off.
    pub(crate) async fn serve(self: &Arc<Self>, listener: impl Listener) {
        let (connections, cut_off) = (TaskTracker::new(), CancellationToken::new());
        let _cut_off_when_dropped = cut_off.drop_guard_ref();
        let accepting = async {
            loop {
                let (socket, address) = accept(&listener).await;
                let (acceptor, connection) = (self.clone(), self.open(Origin::Accepted(address)));
                let Some(place) = self.admit(&connection).await else { continue };
                connections.spawn(cut_off.clone().run_until_cancelled_owned(async move {
                    let serving = acceptor.serve_socket(Box::new(socket), &connection);
                    until_displaced(serving, &connection).await;
                    drop(place);
                }));
            }
        };
        self.draining.run_until_cancelled(accepting).await;
        drop(listener);
        connections.close();
        connections.wait().await;
    }

    /// Serves a connection that was made some other way. It has no TLS and no age limit, and takes
    /// no place.
    pub(crate) async fn serve_io(&self, io: impl Io) {
        let connection = self.open(Origin::Given);
        until_displaced(self.serve_until(Box::new(io), &connection, pending()), &connection).await;
    }

    fn open(&self, origin: Origin) -> Arc<Connection> {
        self.resources.open_connections.open(origin, self.resources.callers.get("anonymous"))
    }

    /// A place for the connection, and its right to a socket. This waits for no peer, only for our own
    /// closing of a socket.
    async fn admit(&self, connection: &Arc<Connection>) -> Option<impl Send + use<>> {
        let Some((place, displaced)) = self.resources.connections.admit(connection) else {
            self.report_closed(connection, "all the others have calls");
            return None;
        };
        if let Some(displaced) = displaced {
            self.report_closed(&displaced, "this one had no calls");
            // In a rush of newcomers there is no time for a GOAWAY.
            let is_rush = self.sockets.available_permits() <= SPARE_SOCKETS / 2;
            if is_rush { &displaced.close } else { &displaced.displaced }.cancel();
        }
        Some((place, self.sockets.clone().acquire_owned().await))
    }

    fn report_closed(&self, connection: &Connection, why: &str) {
        let Resources { config: Config { max_connections, .. }, metrics, .. } = &*self.resources;
        metrics.count_closed_connection("max_connections");
        let detail =
            format!("{max_connections} connections are open (--max-connections), and {why}");
        connection.log().closed("max_connections", &detail);
    }

    async fn serve_socket(&self, socket: Box<dyn Io>, connection: &Arc<Connection>) {
        let (io, trust) = match self.tls.clone() {
            None => (socket, None),
            Some(tls) => {
                let handshake = handshake::accept(socket, tls, connection, &self.resources);
                match self.draining.run_until_cancelled(handshake).await.flatten() {
                    Some(secured) => secured,
                    None => return,
                }
            }
        };
        let aged = async {
            // Without jitter, connections that came together would all come back together.
            let age = self.resources.config.max_connection_age;
            sleep(age - (age / 5).mul_f64(fastrand::f64())).await;
            connection.go_away.cancel();
            pending().await
        };
        // A client whose certificate has expired finishes its calls, but must connect again for more.
        let time_left = trust.as_ref().map_or(Duration::MAX, |trust| trust.time_left);
        let expired = async {
            sleep(time_left).await;
            connection.go_away.cancel();
            sleep(GOAWAY_GRACE).await;
            _ = connection.barred.set(status::certificate_expired());
            pending().await
        };
        let distrusted = async {
            let Some(trust) = trust else { return pending().await };
            trust.lost().await;
            _ = connection.barred.set(status::distrusted());
            let calls = self.resources.calls.all();
            let own = calls.into_iter().filter(|call| call.connection.id == connection.id);
            own.for_each(|call| call.stop(status::distrusted()));
            _ = timeout(self.resources.config.stall_timeout, leave(connection)).await;
        };
        let must_close = async {
            tokio::select! {
                () = aged => {}
                () = expired => {}
                () = distrusted => {}
            }
        };
        self.serve_until(io, connection, must_close).await;
    }

    /// Lends the socket to the transport, and takes it back if that does not close it in time.
    async fn serve_until(
        &self,
        io: Box<dyn Io>,
        connection: &Arc<Connection>,
        must_close: impl Future<Output = ()>,
    ) {
        let (socket, loan) = Socket::lend(io, connection.clone(), self.resources.clone());
        let drained = async {
            self.draining.cancelled().await;
            leave(connection).await;
        };
        tokio::select! {
            () = (self.transport)(socket) => {}
            () = drained => {}
            () = must_close => {}
        }
        if let Some(io) = loan.take_back().await {
            linger(io).await;
        }
    }
}

/// Drops `serving`, and the socket with it, if the connection must make room for others.
async fn until_displaced(serving: impl Future<Output = ()>, connection: &Connection) {
    let displaced = async {
        connection.displaced.cancelled().await;
        _ = timeout(TIME_TO_LEAVE, leave(connection)).await;
    };
    tokio::select! {
        () = serving => {}
        () = displaced => {}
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
