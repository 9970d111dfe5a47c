//! The limits on open calls and connections. At a limit, a newcomer takes the place of one who gives way.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, sleep},
};
use tonic::Status;

use super::{
    call::{Call, Calls},
    connection::Connection,
    holder::ConnectionId,
    rule::{Holding, MIN_IDLE, giving_way},
};
use crate::{observe::Metrics, status};

/// A search for someone to give way looks at every call, so one connection gets no more than one in
/// vain within this time.
const SEARCH_INTERVAL: Duration = Duration::from_millis(50);
/// How many sockets may be open beyond the limit, for connections that are leaving or waiting.
const SPARE_SOCKETS: usize = 16;

#[derive(Debug)]
pub(crate) struct StreamPlaces {
    limit: usize,
    free: Arc<Semaphore>,
    calls: Calls,
}

#[derive(Debug)]
pub(crate) struct ConnectionPlaces {
    limit: usize,
    taken: Arc<Mutex<HashMap<ConnectionId, Arc<Connection>>>>,
    sockets: Arc<Semaphore>,
    calls: Calls,
    waits: Counter,
}

/// A connection's place, if it has not been displaced, and its right to a socket.
#[derive(Debug)]
pub(crate) struct ConnectionPlace {
    taken: Arc<Mutex<HashMap<ConnectionId, Arc<Connection>>>>,
    connection: ConnectionId,
    _socket: Option<OwnedSemaphorePermit>,
}

fn semaphore(permits: usize) -> Arc<Semaphore> {
    Arc::new(Semaphore::new(permits.min(Semaphore::MAX_PERMITS)))
}

impl StreamPlaces {
    pub(super) fn new(limit: usize, calls: Calls) -> Self {
        Self { limit, free: semaphore(limit), calls }
    }

    /// The calls that hold these places.
    pub(crate) fn holders(&self) -> impl Iterator<Item = Arc<Call>> {
        let is_ours = |place: &OwnedSemaphorePermit| Arc::ptr_eq(place.semaphore(), &self.free);
        self.calls
            .all()
            .into_iter()
            .filter(move |call| call.place.lock().as_ref().is_some_and(is_ours))
    }

    pub(crate) fn admit(&self, call: &Call) -> Result<(), Status> {
        let place = self.free.clone().try_acquire_owned().ok().or_else(|| self.displace_for(call));
        *call.place.lock() = Some(place.ok_or_else(|| status::overloaded(self.limit))?);
        Ok(())
    }

    fn displace_for(&self, newcomer: &Call) -> Option<OwnedSemaphorePermit> {
        let (now, usage) = (Instant::now(), &newcomer.connection.usage);
        if usage.lock().last_refused.is_some_and(|then| now < then + SEARCH_INTERVAL) {
            return None;
        }
        let holding = |call: Arc<Call>| Holding {
            holder: call.holder,
            amount: 1,
            idle: call.idle(now),
            item: call,
        };
        let candidates = giving_way(self.holders().map(holding).collect(), Some(newcomer.holder));
        let place = candidates.into_iter().find_map(|Holding { item: call, .. }| {
            let place = call.place.lock().take()?;
            let status = status::gave_up_stream_place(self.limit);
            call.record.gave_way("stream_places", &status);
            call.stop(status);
            Some(place)
        });
        usage.lock().last_refused = place.is_none().then_some(now);
        place
    }
}

impl ConnectionPlaces {
    pub(super) fn new(limit: usize, calls: Calls, metrics: &Metrics) -> Self {
        let sockets = semaphore(limit.saturating_add(SPARE_SOCKETS));
        Self {
            limit,
            taken: Arc::default(),
            sockets,
            calls,
            waits: metrics.connection_waits.clone(),
        }
    }

    pub(crate) fn holders(&self) -> Vec<Arc<Connection>> {
        self.taken.lock().values().cloned().collect()
    }

    /// Waits until a place is free, or another connection can give way. Connections must be admitted
    /// one at a time.
    pub(crate) async fn admit(&self, connection: &Arc<Connection>) -> ConnectionPlace {
        let _socket = self.sockets.clone().acquire_owned().await.ok();
        let has_room = || self.taken.lock().len() < self.limit;
        let mut has_waited = false;
        while !has_room() && !self.displace_one() {
            if !std::mem::replace(&mut has_waited, true) {
                self.waits.inc();
                connection.log().waits_for_a_place(self.limit);
            }
            sleep(SEARCH_INTERVAL).await;
        }
        // The wait for the place is not idle time.
        connection.usage.lock().last_call_ended = Instant::now();
        self.taken.lock().insert(connection.id, connection.clone());
        ConnectionPlace { taken: self.taken.clone(), connection: connection.id, _socket }
    }

    /// A connection without calls goes first, whoever it belongs to. Otherwise the rule chooses among
    /// those whose calls are all idle. The newcomer has shown no token yet, so it is nobody's rival.
    fn displace_one(&self) -> bool {
        let connections = self.holders();
        let without_calls = connections.iter().filter_map(|it| Some((it.idle()?, it)));
        let longest =
            without_calls.filter(|&(idle, _)| idle >= MIN_IDLE).max_by_key(|&(idle, _)| idle);
        let Some(loser) = longest.map(|(_, it)| it).or_else(|| self.by_the_rule(&connections))
        else {
            return false;
        };
        self.taken.lock().remove(&loser.id);
        let status = status::gave_up_connection_place(self.limit);
        loser.log().gave_way("connection_places", &status);
        loser.displaced.cancel();
        for call in self.calls.of(loser) {
            call.record.connection_gave_way();
            call.stop(status.clone());
        }
        true
    }

    fn by_the_rule<'a>(&self, connections: &'a [Arc<Connection>]) -> Option<&'a Arc<Connection>> {
        let (now, mut least_idle) = (Instant::now(), HashMap::new());
        for call in self.calls.all().iter().filter(|call| !call.record.method.is_health()) {
            let least = least_idle.entry(call.connection.id).or_insert(Duration::MAX);
            *least = call.idle(now).min(*least);
        }
        let holding = |item: &'a Arc<Connection>| {
            let since_last_call = now.saturating_duration_since(item.usage.lock().last_call_ended);
            let idle =
                least_idle.get(&item.id).map_or(since_last_call, |&it| it.min(since_last_call));
            Holding { item, holder: item.holder(), amount: 1, idle }
        };
        giving_way(connections.iter().map(holding).collect(), None).first().map(|it| it.item)
    }
}

impl Drop for ConnectionPlace {
    fn drop(&mut self) {
        self.taken.lock().remove(&self.connection);
    }
}
