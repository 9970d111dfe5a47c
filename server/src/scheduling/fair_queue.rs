//! A queue in which connections take turns.

use std::collections::{BTreeMap, HashMap, hash_map::Entry};

use crate::connection_info::ConnectionId;

/// Waiters are served in rounds, and a connection has one waiter in each round. A newcomer joins
/// the next round, so it waits behind one waiter of each other connection, however many they have.
#[derive(Debug)]
pub(super) struct FairQueue<T> {
    waiters: BTreeMap<QueuePlace, (ConnectionId, T)>,
    connections: HashMap<ConnectionId, Waiting>,
    /// The latest round from which a waiter has been served.
    round: u64,
    arrivals: u64,
}

/// A waiter's place in the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct QueuePlace {
    round: u64,
    arrival: u64,
}

#[derive(Debug, Default)]
struct Waiting {
    count: usize,
    last_round: u64,
}

impl<T> FairQueue<T> {
    pub(super) fn new() -> Self {
        Self { waiters: BTreeMap::new(), connections: HashMap::new(), round: 0, arrivals: 0 }
    }

    pub(super) fn push(&mut self, connection: ConnectionId, waiter: T) -> QueuePlace {
        let waiting = self.connections.entry(connection).or_default();
        waiting.count += 1;
        waiting.last_round = waiting.last_round.max(self.round) + 1;
        self.arrivals += 1;
        let place = QueuePlace { round: waiting.last_round, arrival: self.arrivals };
        self.waiters.insert(place, (connection, waiter));
        place
    }

    /// The waiters, in the order of their turns.
    pub(super) fn iter(&self) -> impl Iterator<Item = (QueuePlace, ConnectionId, &T)> {
        self.waiters.iter().map(|(&place, (connection, waiter))| (place, *connection, waiter))
    }

    /// The connections that have a waiter, in no order.
    pub(super) fn connections(&self) -> impl Iterator<Item = ConnectionId> {
        self.connections.keys().copied()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiters.is_empty()
    }

    /// Takes out a waiter whose turn has come.
    pub(super) fn serve(&mut self, place: QueuePlace) -> Option<T> {
        self.round = self.round.max(place.round);
        self.cancel(place)
    }

    /// Takes out a waiter that gives up, if it is still there.
    pub(super) fn cancel(&mut self, place: QueuePlace) -> Option<T> {
        let (connection, waiter) = self.waiters.remove(&place)?;
        if let Entry::Occupied(mut waiting) = self.connections.entry(connection) {
            waiting.get_mut().count -= 1;
            if waiting.get().count == 0 {
                waiting.remove();
            }
        }
        Some(waiter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn serve_first(queue: &mut FairQueue<char>) -> Option<char> {
        let (place, ..) = queue.iter().next()?;
        queue.serve(place)
    }

    #[test]
    fn a_newcomer_waits_for_one_turn_of_a_busy_connection_and_cannot_starve_it() {
        let (busy, other) = (ConnectionId::unique(), ConnectionId::unique());
        let mut queue = FairQueue::new();
        "abcd".chars().for_each(|waiter| _ = queue.push(busy, waiter));
        let mut served = String::from_iter(serve_first(&mut queue));
        queue.push(other, '-');
        for _ in 0..6 {
            served.extend(serve_first(&mut queue));
            if served.ends_with('-') {
                queue.push(other, '-');
            }
        }
        assert_eq!(served, "ab-c-d-");
    }
}
