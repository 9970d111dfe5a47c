//! The limit on connections.
//!
//! Connections that have calls are shared by the rule, and are never closed for a newcomer. They leave an
//! eighth of the places for connections that have had no call yet, such as probes. Health calls and
//! refused ones do not count as calls here.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use parking_lot::Mutex;

use super::{
    connection::Connection,
    holder::{CallerId, ConnectionId},
    shares::Shares,
};
use crate::status::{self, Refusal};

#[derive(Clone, Debug)]
pub(crate) struct ConnectionPlaces(Arc<Mutex<Table>>);

#[derive(Debug)]
struct Table {
    limit: usize,
    open: HashMap<ConnectionId, (Arc<Connection>, State)>,
    with_calls: Shares,
    /// The connections without calls, by the event that left them so.
    new: BTreeMap<u64, ConnectionId>,
    idle: BTreeMap<u64, ConnectionId>,
    events: u64,
}

#[derive(Clone, Copy, Debug)]
enum State {
    New {
        event: u64,
    },
    Idle {
        event: u64,
    },
    /// It counts toward the share of the caller who ended its idleness.
    HasCalls {
        caller: CallerId,
        calls: usize,
    },
}

/// Keeps a connection in the table until it is dropped, unless a newcomer displaces it.
#[derive(Debug)]
pub(crate) struct ConnectionPlace {
    places: ConnectionPlaces,
    connection: ConnectionId,
}

/// Counts as one of a connection's calls until it is dropped.
#[derive(Debug)]
pub(super) struct ConnectionUse {
    places: ConnectionPlaces,
    connection: Arc<Connection>,
}

impl ConnectionPlaces {
    pub(super) fn new(limit: usize) -> Self {
        let (open, new, idle) = Default::default();
        let with_calls = Shares::new(limit - limit / 8);
        Self(Arc::new(Mutex::new(Table { limit, open, with_calls, new, idle, events: 0 })))
    }

    pub(crate) fn taken(&self) -> usize {
        self.0.lock().open.len()
    }

    /// A place for a new connection, and the connection that has lost it and must be closed. Returns
    /// `None` if the table is full and all have calls.
    pub(crate) fn admit(
        &self,
        connection: &Arc<Connection>,
    ) -> Option<(ConnectionPlace, Option<Arc<Connection>>)> {
        let mut table = self.0.lock();
        let is_full = table.open.len() >= table.limit;
        let displaced = if is_full { Some(table.displace()?) } else { None };
        let event = table.next_event();
        table.new.insert(event, connection.id);
        table.open.insert(connection.id, (connection.clone(), State::New { event }));
        Some((ConnectionPlace { places: self.clone(), connection: connection.id }, displaced))
    }

    pub(super) fn admit_call(
        &self,
        connection: &Arc<Connection>,
        caller: CallerId,
    ) -> Result<ConnectionUse, Refusal> {
        if connection.needs_place {
            self.0.lock().begin_call(connection.id, caller)?;
        }
        connection.begin_call();
        Ok(ConnectionUse { places: self.clone(), connection: connection.clone() })
    }
}

impl Table {
    fn next_event(&mut self) -> u64 {
        self.events += 1;
        self.events
    }

    /// Takes out the oldest new connection if those have more than their eighth, else the longest idle.
    fn displace(&mut self) -> Option<Arc<Connection>> {
        let has_many_new = self.new.len() > self.limit / 8;
        let list = if has_many_new || self.idle.is_empty() { &self.new } else { &self.idle };
        self.remove(*list.first_key_value()?.1)
    }

    fn remove(&mut self, id: ConnectionId) -> Option<Arc<Connection>> {
        let (connection, state) = self.open.remove(&id)?;
        match state {
            State::New { event } => _ = self.new.remove(&event),
            State::Idle { event } => _ = self.idle.remove(&event),
            State::HasCalls { caller, .. } => self.with_calls.give_back(caller, 1),
        }
        Some(connection)
    }

    fn begin_call(&mut self, id: ConnectionId, caller: CallerId) -> Result<(), Refusal> {
        let (_, state) = self.open.get_mut(&id).ok_or_else(|| status::displaced(self.limit))?;
        match state {
            State::HasCalls { calls, .. } => {
                *calls += 1;
                return Ok(());
            }
            _ if !self.with_calls.allows(caller, 1) => {
                let held = self.with_calls.held_by(caller);
                return Err(status::past_share_of_connections(held, self.limit));
            }
            State::New { event } => self.new.remove(event),
            State::Idle { event } => self.idle.remove(event),
        };
        self.with_calls.take(caller, 1);
        *state = State::HasCalls { caller, calls: 1 };
        Ok(())
    }

    fn end_call(&mut self, id: ConnectionId) {
        let event = self.next_event();
        let Some((_, state)) = self.open.get_mut(&id) else { return };
        let State::HasCalls { caller, calls } = state else { return };
        *calls -= 1;
        if *calls == 0 {
            self.with_calls.give_back(*caller, 1);
            self.idle.insert(event, id);
            *state = State::Idle { event };
        }
    }
}

impl Drop for ConnectionPlace {
    fn drop(&mut self) {
        self.places.0.lock().remove(self.connection);
    }
}

impl Drop for ConnectionUse {
    fn drop(&mut self) {
        self.places.0.lock().end_call(self.connection.id);
        self.connection.end_call();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resources::holder::Holder;

    struct Open {
        connection: Arc<Connection>,
        displaced: Option<ConnectionId>,
        _place: ConnectionPlace,
    }

    fn open(places: &ConnectionPlaces) -> Option<Open> {
        let connection = Connection::for_tests();
        let (_place, displaced) = places.admit(&connection)?;
        Some(Open { connection, displaced: displaced.map(|it| it.id), _place })
    }

    fn full(limit: usize) -> (ConnectionPlaces, Vec<Open>) {
        let places = ConnectionPlaces::new(limit);
        let open = (0..limit).map(|_| open(&places).unwrap()).collect();
        (places, open)
    }

    #[test]
    fn connections_with_calls_are_shared_and_leave_an_eighth() {
        let (places, open) = full(32);
        let mut uses = Vec::new();
        let counts = [(); 4].map(|()| {
            let (caller, before) = (Holder::unique().caller, uses.len());
            let free = open[before..].iter();
            uses.extend(free.map_while(|it| places.admit_call(&it.connection, caller).ok()));
            uses.len() - before
        });
        assert_eq!(counts, [21, 6, 1, 0]);
        let newcomer = Holder::unique().caller;
        assert!(places.admit_call(&open[0].connection, newcomer).is_ok(), "it takes no new place");
        uses.pop();
        assert!(places.admit_call(&open[31].connection, newcomer).is_ok());
    }

    #[test]
    fn the_oldest_new_connection_goes_while_there_are_many_and_then_the_longest_idle() {
        let ((places, old), caller) = (full(8), Holder::unique().caller);
        let call = |open: &Open| places.admit_call(&open.connection, caller);
        let _busy = call(&old[0]).unwrap();
        [5, 1, 2, 3, 4].into_iter().for_each(|index| drop(call(&old[index]).unwrap()));

        let first = open(&places).unwrap();
        assert_eq!(first.displaced, Some(old[6].connection.id));
        assert!(call(&old[6]).is_err(), "it has no place any more");
        drop(call(&first).unwrap());
        assert_eq!(open(&places).unwrap().displaced, Some(old[5].connection.id));
    }

    #[test]
    fn a_newcomer_is_turned_away_only_if_all_have_calls() {
        let (places, old) = full(1);
        let busy = places.admit_call(&old[0].connection, Holder::unique().caller).unwrap();
        assert!(open(&places).is_none());
        drop(busy);
        assert_eq!(open(&places).unwrap().displaced, Some(old[0].connection.id));
    }
}
