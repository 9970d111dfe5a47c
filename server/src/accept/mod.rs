//! Takes sockets from the [`listener`], within the limit on connections. At the limit, a newcomer leads
//! to the [`eviction`] of an idle connection.
//!
//! Each socket then goes through its [`lifecycle`]: the [`tls`] handshake, the [`preface`] that tells
//! which HTTP it speaks, its calls, and its closing. HTTP sees it as a [`Socket`].

mod eviction;
mod lifecycle;
mod listener;
mod preface;
mod socket;
mod tls;

use std::{sync::Arc, time::Duration};

use tokio::sync::Semaphore;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::{
    eviction::{Evictions, SPARE_SOCKETS},
    socket::Io,
};
pub(crate) use self::{
    lifecycle::Lifecycle,
    listener::{Listener, accept},
    socket::Socket,
};
use crate::resources::{Admitted, Connection, Origin, Resources};

/// The time for the TLS handshake, and again for a client's first bytes of HTTP.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct Acceptor {
    resources: Arc<Resources>,
    lifecycle: Arc<Lifecycle>,
    /// Closes the listener.
    draining: CancellationToken,
    /// One permit for each socket that may be open.
    socket_permits: Arc<Semaphore>,
}

impl Acceptor {
    pub(crate) fn new(
        resources: Arc<Resources>,
        lifecycle: Lifecycle,
        draining: CancellationToken,
    ) -> Self {
        let sockets = resources.config.max_connections.saturating_add(SPARE_SOCKETS);
        let socket_permits = Arc::new(Semaphore::new(sockets.min(Semaphore::MAX_PERMITS)));
        Self { resources, lifecycle: Arc::new(lifecycle), draining, socket_permits }
    }

    /// Accepts connections until the drain, and returns once they have all closed. Dropping the
    /// future cuts them off.
    pub(crate) async fn serve(&self, listener: impl Listener) {
        let tasks = TaskTracker::new();
        let cut_off = CancellationToken::new();
        let _cut_off_when_dropped = cut_off.drop_guard_ref();
        self.draining.run_until_cancelled(self.accept_all(listener, &tasks, &cut_off)).await;
        tasks.close();
        tasks.wait().await;
    }

    /// Serves a connection that was made some other way. It has no TLS and no age limit, and does not
    /// count toward the limit on connections.
    pub(crate) async fn serve_given(&self, io: impl Io) {
        self.lifecycle.serve_given(Box::new(io), &self.open(Origin::Given)).await;
    }

    async fn accept_all(
        &self,
        listener: impl Listener,
        tasks: &TaskTracker,
        cut_off: &CancellationToken,
    ) {
        let mut evictions = Evictions::new(self.socket_permits.clone());
        loop {
            let (socket, address) = evictions.next_newcomer(&listener).await;
            let connection = self.open(Origin::Accepted(address));
            let Some(Admitted { permit, evicted }) = self.resources.connections.admit(&connection)
            else {
                self.report_closed(&connection, "all the others have calls");
                continue;
            };
            if let Some(evicted) = evicted {
                self.report_closed(&evicted, "this one had no calls");
                evictions.evict(&evicted);
            }
            let socket_permit = evictions.socket_permit().await;

            let lifecycle = self.lifecycle.clone();
            tasks.spawn(cut_off.clone().run_until_cancelled_owned(async move {
                lifecycle.serve_accepted(Box::new(socket), &connection).await;
                drop((permit, socket_permit));
            }));
        }
    }

    fn open(&self, origin: Origin) -> Arc<Connection> {
        self.resources.open_connections.open(origin, self.resources.callers.get("anonymous"))
    }

    fn report_closed(&self, connection: &Connection, why: &str) {
        let limit = self.resources.config.max_connections;
        let detail = format!("{limit} connections are open (--max-connections), and {why}");
        self.resources.metrics.count_closed_connection("max_connections");
        connection.log().closed("max_connections", &detail);
    }
}
