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
    rule::{Holding, MIN_IDLE, giving_way, ranked},
};
use crate::{observe::Metrics, status};

/// A search for someone to give way looks at every call, so a caller on one connection gets no more
/// than one in vain within this time.
const SEARCH_INTERVAL: Duration = Duration::from_millis(50);
/// How many sockets may be open beyond the limit, for connections that are leaving or waiting.
const SPARE_SOCKETS: usize = 16;
/// After a newcomer has waited so long, none of the connections is about to turn out idle.
const PATIENCE: Duration = MIN_IDLE.saturating_add(Duration::from_millis(200));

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
        let caller = newcomer.holder.caller;
        let is_recent = |(refused, then)| refused == caller && now < then + SEARCH_INTERVAL;
        if usage.lock().last_refused.is_some_and(is_recent) {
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
        usage.lock().last_refused = place.is_none().then_some((caller, now));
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
        let (start, mut has_waited) = (Instant::now(), false);
        while !has_room() && !self.make_room(start.elapsed()) {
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

    /// A connection without calls goes first, whoever it belongs to. Otherwise the rule chooses. The
    /// newcomer has shown no token yet, so it is nobody's rival.
    fn make_room(&self, waited: Duration) -> bool {
        let connections = self.holders();
        let without_calls = connections.iter().filter_map(|it| Some((it.idle()?, it)));
        if let Some((idle, longest)) = without_calls.max_by_key(|&(idle, _)| idle)
            && idle >= MIN_IDLE
        {
            self.displace(longest);
            if self.sockets.available_permits() == 0 {
                // More newcomers wait behind this one, so there is no time for a reply to the GOAWAY.
                longest.close.cancel();
            }
            return true;
        }
        let ranked = ranked(self.holdings(&connections));
        let Some(first) = ranked.first() else { return false };
        let has_several = ranked[1..].iter().any(|it| it.holder.caller == first.holder.caller);
        if first.idle < MIN_IDLE && has_several {
            if waited < PATIENCE {
                return false;
            }
            // A busy connection may keep its socket for long, so those get only half of the spare ones.
            if self.sockets.available_permits() > SPARE_SOCKETS / 2 {
                self.send_away(first.item);
                return true;
            }
        }
        ranked.iter().find(|it| it.idle >= MIN_IDLE).map(|it| self.displace(it.item)).is_some()
    }

    /// Takes an idle connection's place, and stops its calls.
    fn displace(&self, loser: &Connection) {
        self.taken.lock().remove(&loser.id);
        let status = status::gave_up_connection_place(self.limit);
        loser.displace("connection_places", &status);
        for call in self.calls.of(loser) {
            call.record.connection_gave_way();
            call.stop(status.clone());
        }
    }

    /// Takes a busy connection's place. It gets GOAWAY, and its calls go on to their end.
    fn send_away(&self, loser: &Connection) {
        self.taken.lock().remove(&loser.id);
        loser.log().gave_way("connection_places", &status::gave_up_connection_place(self.limit));
        loser.go_away.cancel();
    }

    fn holdings<'a>(&self, connections: &'a [Arc<Connection>]) -> Vec<Holding<&'a Connection>> {
        let (now, mut least_idle) = (Instant::now(), HashMap::new());
        for call in self.calls.all().iter().filter(|call| call.uses_connection()) {
            let least = least_idle.entry(call.connection.id).or_insert(Duration::MAX);
            *least = call.idle(now).min(*least);
        }
        let holding = |item: &'a Arc<Connection>| {
            let since_last_call = now.saturating_duration_since(item.usage.lock().last_call_ended);
            let idle =
                least_idle.get(&item.id).map_or(since_last_call, |&it| it.min(since_last_call));
            Holding { item: &**item, holder: item.holder(), amount: 1, idle }
        };
        connections.iter().map(holding).collect()
    }
}

impl Drop for ConnectionPlace {
    fn drop(&mut self) {
        self.taken.lock().remove(&self.connection);
    }
}
