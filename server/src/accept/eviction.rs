//! Gives evicted connections the time to leave, without keeping newcomers waiting for long.
//!
//! An evicted connection gets GOAWAY, and keeps its socket until its client has read that and closed.
//! Closing it sooner would cut a call that is just being sent. There are only a few spare sockets for
//! this, so in a burst, newcomers wait in the listen queue until earlier connections have left.
//!
//! Peers that never reply could keep the queue waiting for ever. So once it has waited for [`PATIENCE`],
//! the connection that was evicted first is closed for each newcomer, until the queue is empty.

use std::{
    collections::VecDeque,
    sync::{Arc, Weak},
    time::Duration,
};

use futures_util::FutureExt;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    task::coop::unconstrained,
    time::{Instant, timeout_at},
};

use super::listener::{Accepted, Listener, accept};
use crate::resources::Connection;

/// How many sockets may be open beyond the limit on connections.
pub(super) const SPARE_SOCKETS: usize = 16;
const PATIENCE: Duration = Duration::from_secs(2);

/// The evictions for the newcomers of one listener.
pub(super) struct Evictions {
    socket_permits: Arc<Semaphore>,
    /// The evicted connections that may still be open, the earliest first.
    leaving: VecDeque<Weak<Connection>>,
    /// No newcomer in the listen queue has waited since before this.
    queue_was_empty: Instant,
}

impl Evictions {
    pub(super) fn new(socket_permits: Arc<Semaphore>) -> Self {
        Self { socket_permits, leaving: VecDeque::new(), queue_was_empty: Instant::now() }
    }

    pub(super) async fn next_newcomer<L: Listener>(&mut self, listener: &L) -> Accepted<L::Socket> {
        // Without `unconstrained`, a task that has long been busy would be told that nothing is ready.
        if let Some(queued) = unconstrained(accept(listener)).now_or_never() {
            return queued;
        }
        let newcomer = accept(listener).await;
        self.queue_was_empty = Instant::now();
        newcomer
    }

    pub(super) fn evict(&mut self, connection: &Arc<Connection>) {
        connection.evicted.cancel();
        self.leaving.retain(|earlier| earlier.strong_count() > 0);
        self.leaving.push_back(Arc::downgrade(connection));
    }

    /// Waits until a further socket may be open.
    pub(super) async fn socket_permit(&mut self) -> Option<OwnedSemaphorePermit> {
        let acquire = || self.socket_permits.clone().acquire_owned();
        if let Ok(permit) = timeout_at(self.queue_was_empty + PATIENCE, acquire()).await {
            return permit.ok();
        }
        while let Some(earliest) = self.leaving.pop_front() {
            if let Some(connection) = earliest.upgrade() {
                connection.close.cancel();
                break;
            }
        }
        acquire().await.ok()
    }
}
