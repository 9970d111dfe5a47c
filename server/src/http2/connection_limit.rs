//! The limit on connections. At the limit, a new connection displaces the longest idle one.

use std::{
    collections::HashMap,
    pin::pin,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::{connection_info::ConnectionId, lock::lock};

/// A connection is displaced only when it has had no call for this long.
const MIN_IDLE: Duration = Duration::from_secs(1);
/// How often to look for an idle connection while there is none.
const SEARCH_INTERVAL: Duration = Duration::from_millis(100);
/// A displaced connection that is still there after this long has had a new call, and stays.
const DISPLACING_TIME: Duration = Duration::from_millis(600);

#[derive(Debug)]
pub(super) struct ConnectionLimit {
    free: Arc<Semaphore>,
    connections: Mutex<HashMap<ConnectionId, Arc<OpenCalls>>>,
}

/// A permit that is free, or that a displaced connection is about to free.
#[derive(Debug)]
pub(super) struct PromisedPermit {
    limit: Arc<ConnectionLimit>,
    permit: Option<OwnedSemaphorePermit>,
}

/// A connection's place within the limit, freed when dropped.
#[derive(Debug)]
pub(super) struct Permit {
    limit: Arc<ConnectionLimit>,
    connection: ConnectionId,
    _permit: Option<OwnedSemaphorePermit>,
}

/// Counts one connection's calls, to know how long it has been idle.
#[derive(Debug)]
pub(super) struct OpenCalls {
    pub(super) connection: ConnectionId,
    /// Asks the connection to send GOAWAY and close.
    pub(super) go_away: CancellationToken,
    count_and_last_change: Mutex<(usize, Instant)>,
}

/// Counts as an open call until it is dropped.
#[derive(Debug)]
pub(super) struct OpenCall(Arc<OpenCalls>);

impl ConnectionLimit {
    pub(super) fn new(connections: usize) -> Self {
        let free = Arc::new(Semaphore::new(connections.min(Semaphore::MAX_PERMITS)));
        Self { free, connections: Mutex::default() }
    }

    pub(super) fn taken(&self) -> usize {
        lock(&self.connections).len()
    }

    /// Waits until a permit is free, or until a connection can be told to leave.
    pub(super) async fn make_room(self: &Arc<Self>) -> PromisedPermit {
        let mut permit = self.free.clone().try_acquire_owned().ok();
        while permit.is_none() && !self.displace_one() {
            let freed = timeout(SEARCH_INTERVAL, self.free.clone().acquire_owned()).await;
            permit = freed.ok().and_then(Result::ok);
        }
        PromisedPermit { limit: self.clone(), permit }
    }

    /// Tells the longest idle connection to leave. Returns whether there was one.
    fn displace_one(&self) -> bool {
        let connections = lock(&self.connections);
        let staying = connections.values().filter(|calls| !calls.go_away.is_cancelled());
        let idle = staying.filter_map(|calls| Some((calls.idle_since()?, calls)));
        let longest = idle.min_by_key(|&(since, _)| since);
        let displaced = longest.filter(|(since, _)| since.elapsed() >= MIN_IDLE);
        displaced.map(|(_, calls)| calls.go_away.cancel()).is_some()
    }
}

impl PromisedPermit {
    pub(super) async fn take(self, calls: Arc<OpenCalls>) -> Permit {
        let Self { limit, mut permit } = self;
        if permit.is_none() {
            let mut freed = pin!(limit.free.clone().acquire_owned());
            permit = loop {
                match timeout(DISPLACING_TIME, &mut freed).await {
                    Ok(permit) => break permit.ok(),
                    Err(_) => _ = limit.displace_one(),
                }
            };
        }
        // The time spent waiting for the permit is not idle time.
        calls.change(0);
        let connection = calls.connection;
        lock(&limit.connections).insert(connection, calls);
        Permit { limit, connection, _permit: permit }
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        lock(&self.limit.connections).remove(&self.connection);
    }
}

impl OpenCalls {
    pub(super) fn new(go_away: CancellationToken) -> Self {
        let count_and_last_change = Mutex::new((0, Instant::now()));
        Self { connection: ConnectionId::unique(), go_away, count_and_last_change }
    }

    pub(super) fn add(self: &Arc<Self>) -> OpenCall {
        self.change(1);
        OpenCall(self.clone())
    }

    fn idle_since(&self) -> Option<Instant> {
        let (count, last_change) = *lock(&self.count_and_last_change);
        (count == 0).then_some(last_change)
    }

    fn change(&self, by: isize) {
        let mut state = lock(&self.count_and_last_change);
        *state = (state.0.saturating_add_signed(by), Instant::now());
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        self.0.change(-1);
    }
}
