//! A queue in which callers take turns, and within a caller its connections.

use std::collections::{BTreeMap, HashMap, hash_map::Entry};

use super::holder::{CallerId, Holder};

/// Waiters are served in rounds, and a caller has about one waiter in each round: if it waits on three
/// connections, each of those has one in every third. A newcomer joins the next round, so it waits
/// behind one waiter of each other caller, however many they have.
#[derive(Debug)]
pub(super) struct FairQueue<T> {
    waiters: BTreeMap<Ticket, (Holder, T)>,
    holders: HashMap<Holder, Waiting>,
    /// How many of each caller's connections are waiting.
    connections: HashMap<CallerId, u64>,
    /// The round that is being served.
    round: u64,
    arrivals: u64,
}

/// Names a waiter. Tickets sort in the order of their turns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket {
    round: u64,
    arrival: u64,
}

/// The waiters of one connection.
#[derive(Debug, Default)]
struct Waiting {
    count: usize,
    /// The round of the latest one.
    last_round: u64,
}

impl<T> FairQueue<T> {
    pub(super) fn new() -> Self {
        Self {
            waiters: BTreeMap::new(),
            holders: HashMap::new(),
            connections: HashMap::new(),
            round: 0,
            arrivals: 0,
        }
    }

    pub(super) fn push(&mut self, holder: Holder, waiter: T) -> Ticket {
        let waiting = self.holders.entry(holder).or_default();
        let connections = self.connections.entry(holder.caller).or_default();
        if waiting.count == 0 {
            *connections += 1;
        }
        waiting.count += 1;
        // The connection skips a round for each other connection of its caller.
        waiting.last_round = waiting.last_round.max(self.round) + *connections;
        self.arrivals += 1;
        let ticket = Ticket { round: waiting.last_round, arrival: self.arrivals };
        self.waiters.insert(ticket, (holder, waiter));
        ticket
    }

    /// The waiters, in the order of their turns.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Ticket, Holder, &T)> {
        self.waiters.iter().map(|(&ticket, (holder, waiter))| (ticket, *holder, waiter))
    }

    pub(super) fn get(&self, ticket: Ticket) -> Option<&T> {
        self.waiters.get(&ticket).map(|(_, waiter)| waiter)
    }

    /// The holders that have a waiter, in no order.
    pub(super) fn holders(&self) -> impl Iterator<Item = Holder> {
        self.holders.keys().copied()
    }

    /// Takes out a waiter whose turn has come, or that may pass those before it.
    pub(super) fn serve(&mut self, ticket: Ticket) -> Option<T> {
        self.round = self.round.max(self.waiters.first_key_value()?.0.round);
        self.cancel(ticket)
    }

    /// Takes out a waiter that gives up, if it is still there.
    pub(super) fn cancel(&mut self, ticket: Ticket) -> Option<T> {
        let (holder, waiter) = self.waiters.remove(&ticket)?;
        if let Entry::Occupied(mut waiting) = self.holders.entry(holder)
            && let Entry::Occupied(mut connections) = self.connections.entry(holder.caller)
        {
            waiting.get_mut().count -= 1;
            if waiting.get().count == 0 {
                waiting.remove();
                *connections.get_mut() -= 1;
            }
            if *connections.get() == 0 {
                connections.remove();
            }
        }
        Some(waiter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn serve_first(queue: &mut FairQueue<char>) -> Option<char> {
        let (ticket, ..) = queue.iter().next()?;
        queue.serve(ticket)
    }

    #[test]
    fn a_newcomer_waits_for_one_turn_of_a_busy_connection_and_cannot_starve_it() {
        let busy = Holder::unique();
        let other = Holder::unique();
        let mut queue = FairQueue::new();
        for waiter in "abcd".chars() {
            queue.push(busy, waiter);
        }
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

    #[test]
    fn a_caller_gets_no_more_turns_for_having_more_connections() {
        let greedy = Holder::unique();
        let modest = Holder::unique();
        let mut queue = FairQueue::new();
        for _ in 0..64 {
            queue.push(greedy.reconnected(), 'g');
        }
        queue.push(modest, 'm');
        let mut served = String::new();
        while let Some(waiter) = serve_first(&mut queue).filter(|_| served.len() < 1000) {
            served.push(waiter);
            queue.push(if waiter == 'm' { modest } else { greedy.reconnected() }, waiter);
        }
        assert!(served.starts_with("gm") && served.matches('m').count() >= 490, "{served}");
    }
}
