//! The rule by which callers share: a caller may hold at most three quarters of what the other callers leave.
//!
//! A network switch shares its buffer in this way. It needs no clock, and nothing is taken back.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
};

use parking_lot::Mutex;

use super::holder::CallerId;
use crate::limits::share_of;

/// Who holds how much of one scarce thing.
#[derive(Debug)]
pub(super) struct Shares {
    limit: usize,
    total: usize,
    by_caller: HashMap<CallerId, usize>,
}

/// An amount that a caller has taken. Dropping the permit gives it back.
#[derive(Debug)]
pub(super) struct SharePermit {
    shares: Arc<Mutex<Shares>>,
    caller: CallerId,
    amount: usize,
}

impl Shares {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, total: 0, by_caller: HashMap::new() }
    }

    pub(super) fn limit(&self) -> usize {
        self.limit
    }

    pub(super) fn total(&self) -> usize {
        self.total
    }

    pub(super) fn held_by(&self, caller: CallerId) -> usize {
        self.by_caller.get(&caller).copied().unwrap_or(0)
    }

    /// Whether the caller would be within its share with so much `more`.
    pub(super) fn allows(&self, caller: CallerId, more: usize) -> bool {
        let own = self.held_by(caller);
        let others = self.total - own;
        own + more <= share_of(self.limit.saturating_sub(others))
    }

    pub(super) fn take(&mut self, caller: CallerId, amount: usize) {
        if amount > 0 {
            self.total += amount;
            *self.by_caller.entry(caller).or_default() += amount;
        }
    }

    pub(super) fn give_back(&mut self, caller: CallerId, amount: usize) {
        if let Entry::Occupied(mut own) = self.by_caller.entry(caller) {
            self.total -= amount;
            *own.get_mut() -= amount;
            if *own.get() == 0 {
                own.remove();
            }
        }
    }
}

impl SharePermit {
    pub(super) fn for_taken(shares: Arc<Mutex<Shares>>, caller: CallerId, amount: usize) -> Self {
        Self { shares, caller, amount }
    }
}

impl Drop for SharePermit {
    fn drop(&mut self) {
        self.shares.lock().give_back(self.caller, self.amount);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::resources::holder::Holder;

    /// What each of eight callers gets, when one after another takes all that it can.
    fn greedy_callers(limit: usize) -> [usize; 8] {
        let mut shares = Shares::new(limit);
        [(); 8].map(|()| {
            let caller = Holder::unique().caller;
            while shares.allows(caller, 1) {
                shares.take(caller, 1);
            }
            shares.held_by(caller)
        })
    }

    #[test]
    fn there_is_room_for_a_newcomer_until_seven_callers_have_taken_all_that_they_can() {
        assert_eq!(greedy_callers(8192), [6144, 1536, 384, 96, 24, 6, 2, 0]);
    }

    #[test]
    fn a_limit_of_one_admits_one() {
        assert_eq!(greedy_callers(1), [1, 0, 0, 0, 0, 0, 0, 0]);
    }

    #[test]
    fn a_share_shrinks_as_others_take_and_grows_as_they_give_back() {
        let mut shares = Shares::new(100);
        let first = Holder::unique();
        let second = Holder::unique();
        shares.take(first.caller, 60);
        shares.take(second.caller, 20);
        assert!(!shares.allows(first.caller, 1) && shares.allows(second.caller, 10));
        shares.give_back(second.caller, 20);
        assert!(shares.allows(first.caller, 15) && !shares.allows(first.caller, 16));
        shares.give_back(first.caller, 60);
        assert!(shares.by_caller.is_empty());
    }
}
