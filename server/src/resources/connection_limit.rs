//! The limit on connections, `--max-connections`.
//!
//! At the limit, a newcomer evicts a connection that has no calls. A connection that has calls is never
//! evicted, so callers share those by the usual rule. They can have seven eighths of the limit, which
//! leaves room for connections that have had no call yet, such as probes.
//!
//! Health calls and refused calls do not count as calls here.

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
pub(crate) struct ConnectionLimit(Arc<Mutex<Table>>);

#[derive(Debug)]
struct Table {
    limit: usize,
    open: HashMap<ConnectionId, (Arc<Connection>, State)>,
    with_calls: Shares,
    /// The connections that have had no call yet, the oldest first.
    new: BTreeMap<Tick, ConnectionId>,
    /// The connections whose calls have all ended, the longest idle first.
    idle: BTreeMap<Tick, ConnectionId>,
    now: Tick,
}

/// Counts the table's events, so that it can tell which came first.
type Tick = u64;

#[derive(Clone, Copy, Debug)]
enum State {
    New {
        since: Tick,
    },
    Idle {
        since: Tick,
    },
    /// It counts toward the share of the caller who ended its idleness.
    HasCalls {
        caller: CallerId,
        calls: usize,
    },
}

/// The outcome of admitting a new connection.
#[derive(Debug)]
pub(crate) struct Admitted {
    pub(crate) permit: ConnectionPermit,
    /// The connection that has made room for it, and must be closed.
    pub(crate) evicted: Option<Arc<Connection>>,
}

/// Keeps a connection in the table until it is dropped, unless a newcomer evicts it.
#[derive(Debug)]
pub(crate) struct ConnectionPermit {
    limit: ConnectionLimit,
    connection: ConnectionId,
}

/// Counts as one of a connection's calls until it is dropped.
#[derive(Debug)]
pub(super) struct ConnectionUse {
    limit: ConnectionLimit,
    connection: Arc<Connection>,
}

impl ConnectionLimit {
    pub(super) fn new(limit: usize) -> Self {
        Self(Arc::new(Mutex::new(Table {
            limit,
            open: HashMap::new(),
            with_calls: Shares::new(limit - limit / 8),
            new: BTreeMap::new(),
            idle: BTreeMap::new(),
            now: 0,
        })))
    }

    pub(crate) fn open(&self) -> usize {
        self.0.lock().open.len()
    }

    /// Returns `None` if the table is full and all its connections have calls.
    pub(crate) fn admit(&self, connection: &Arc<Connection>) -> Option<Admitted> {
        let mut table = self.0.lock();
        let is_full = table.open.len() >= table.limit;
        let evicted = if is_full { Some(table.evict()?) } else { None };
        let since = table.tick();
        table.new.insert(since, connection.id);
        table.open.insert(connection.id, (connection.clone(), State::New { since }));
        let permit = ConnectionPermit { limit: self.clone(), connection: connection.id };
        Some(Admitted { permit, evicted })
    }

    pub(super) fn admit_call(
        &self,
        connection: &Arc<Connection>,
        caller: CallerId,
    ) -> Result<ConnectionUse, Refusal> {
        if connection.is_counted {
            self.0.lock().begin_call(connection.id, caller)?;
        }
        connection.begin_call();
        Ok(ConnectionUse { limit: self.clone(), connection: connection.clone() })
    }
}

impl Table {
    fn tick(&mut self) -> Tick {
        self.now += 1;
        self.now
    }

    /// Takes out the oldest new connection if those have more than their eighth, else the longest idle.
    fn evict(&mut self) -> Option<Arc<Connection>> {
        let has_many_new = self.new.len() > self.limit / 8;
        let list = if has_many_new || self.idle.is_empty() { &self.new } else { &self.idle };
        self.remove(*list.first_key_value()?.1)
    }

    fn remove(&mut self, id: ConnectionId) -> Option<Arc<Connection>> {
        let (connection, state) = self.open.remove(&id)?;
        match state {
            State::New { since } => _ = self.new.remove(&since),
            State::Idle { since } => _ = self.idle.remove(&since),
            State::HasCalls { caller, .. } => self.with_calls.give_back(caller, 1),
        }
        Some(connection)
    }

    fn begin_call(&mut self, id: ConnectionId, caller: CallerId) -> Result<(), Refusal> {
        let (_, state) = self.open.get_mut(&id).ok_or_else(|| status::evicted(self.limit))?;
        match state {
            State::HasCalls { calls, .. } => {
                *calls += 1;
                return Ok(());
            }
            _ if !self.with_calls.allows(caller, 1) => {
                let held = self.with_calls.held_by(caller);
                return Err(status::past_share_of_connections(held, self.limit));
            }
            State::New { since } => self.new.remove(since),
            State::Idle { since } => self.idle.remove(since),
        };
        self.with_calls.take(caller, 1);
        *state = State::HasCalls { caller, calls: 1 };
        Ok(())
    }

    fn end_call(&mut self, id: ConnectionId) {
        let since = self.tick();
        let Some((_, state)) = self.open.get_mut(&id) else { return };
        let State::HasCalls { caller, calls } = state else { return };
        *calls -= 1;
        if *calls == 0 {
            self.with_calls.give_back(*caller, 1);
            self.idle.insert(since, id);
            *state = State::Idle { since };
        }
    }
}

impl Drop for ConnectionPermit {
    fn drop(&mut self) {
        self.limit.0.lock().remove(self.connection);
    }
}

impl Drop for ConnectionUse {
    fn drop(&mut self) {
        self.limit.0.lock().end_call(self.connection.id);
        self.connection.end_call();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resources::holder::Holder;

    struct Open {
        connection: Arc<Connection>,
        evicted: Option<ConnectionId>,
        _permit: ConnectionPermit,
    }

    fn open(limit: &ConnectionLimit) -> Option<Open> {
        let connection = Connection::for_tests();
        let Admitted { permit, evicted } = limit.admit(&connection)?;
        Some(Open { connection, evicted: evicted.map(|it| it.id), _permit: permit })
    }

    fn full(size: usize) -> (ConnectionLimit, Vec<Open>) {
        let limit = ConnectionLimit::new(size);
        let open = (0..size).map(|_| open(&limit).unwrap()).collect();
        (limit, open)
    }

    #[test]
    fn connections_with_calls_are_shared_and_leave_an_eighth() {
        let (limit, open) = full(32);
        let mut uses = Vec::new();
        let counts = [(); 4].map(|()| {
            let caller = Holder::unique().caller;
            let before = uses.len();
            let free = open[before..].iter();
            uses.extend(free.map_while(|it| limit.admit_call(&it.connection, caller).ok()));
            uses.len() - before
        });
        assert_eq!(counts, [21, 6, 1, 0]);
        let newcomer = Holder::unique().caller;
        assert!(limit.admit_call(&open[0].connection, newcomer).is_ok(), "it has calls already");
        uses.pop();
        assert!(limit.admit_call(&open[31].connection, newcomer).is_ok());
    }

    #[test]
    fn the_oldest_new_connection_goes_while_there_are_many_and_then_the_longest_idle() {
        let (limit, old) = full(8);
        let caller = Holder::unique().caller;
        let call = |open: &Open| limit.admit_call(&open.connection, caller);
        let _busy = call(&old[0]).unwrap();
        for index in [5, 1, 2, 3, 4] {
            drop(call(&old[index]).unwrap());
        }

        let first = open(&limit).unwrap();
        assert_eq!(first.evicted, Some(old[6].connection.id));
        assert!(call(&old[6]).is_err(), "it has been evicted");
        drop(call(&first).unwrap());
        assert_eq!(open(&limit).unwrap().evicted, Some(old[5].connection.id));
    }

    #[test]
    fn a_newcomer_is_turned_away_only_if_all_have_calls() {
        let (limit, old) = full(1);
        let busy = limit.admit_call(&old[0].connection, Holder::unique().caller).unwrap();
        assert!(open(&limit).is_none());
        drop(busy);
        assert_eq!(open(&limit).unwrap().evicted, Some(old[0].connection.id));
    }
}
