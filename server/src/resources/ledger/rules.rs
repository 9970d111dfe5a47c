//! When a waiter may have memory.
//!
//! - **No deadlock.** An upload is admitted only if all admitted messages could still be solved one
//!   after another, even if each turned out to need its worst case. This is the banker's algorithm.
//! - **No starvation.** A waiter that cannot have memory holds back those behind it that would take
//!   what it waits for.
//! - **No hogging.** A caller gets a further upload only if that leaves as much room for others
//!   as its own uploads take. It gets no solve while its unread replies take half of the budget.
//! - **No wait for smaller requests.** A sixteenth of the budget is a reserve for requests that the
//!   rules above would hold back. One caller gets at most half of it.

use std::collections::{HashMap, HashSet};

use super::account::{Account, Purpose};
use crate::resources::holder::CallerId;

#[derive(Clone, Copy, Debug)]
pub(super) struct BudgetSize {
    capacity: usize,
    reserve: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Grant {
    InTurn,
    FromReserve,
}

/// Considers waiters one after another, against the accounts as they stand.
#[derive(Debug)]
pub(super) struct Rules<'a> {
    size: BudgetSize,
    total: Usage,
    by_caller: HashMap<CallerId, Usage>,
    /// The admitted requests that are not yet solved, with the least needy first. Those in the
    /// reserve are left out, since they can always be solved last, with the largest permit.
    unsolved: Vec<&'a Account>,
    /// Whether an earlier waiter holds back solves.
    solves_wait: bool,
    /// An earlier waiter holds back the uploads that can need so much working memory, or more.
    uploads_wait_from: usize,
    /// The callers with an earlier upload that would be hogging.
    at_their_limit: HashSet<CallerId>,
}

/// Bytes held.
#[derive(Clone, Copy, Debug, Default)]
struct Usage {
    uploads: usize,
    solves: usize,
    replies: usize,
    from_reserve: usize,
}

impl BudgetSize {
    pub(super) fn new(capacity: usize) -> Self {
        Self { capacity, reserve: (capacity / 16) & !1023 }
    }

    /// The most that one request can hold. It leaves room for the reserve, and the same amount for
    /// other requests' messages.
    pub(super) fn largest_permit(self) -> usize {
        self.capacity - 2 * self.reserve
    }
}

impl Usage {
    fn add(&mut self, account: &Account) {
        *match account.purpose {
            Purpose::Upload => &mut self.uploads,
            Purpose::Solve => &mut self.solves,
            Purpose::Reply => &mut self.replies,
        } += account.held;
        self.from_reserve += account.from_reserve;
    }
}

impl<'a> Rules<'a> {
    pub(super) fn new(size: BudgetSize, accounts: impl Iterator<Item = &'a Account>) -> Self {
        let mut rules = Self {
            size,
            total: Usage::default(),
            by_caller: HashMap::new(),
            unsolved: Vec::new(),
            solves_wait: false,
            uploads_wait_from: usize::MAX,
            at_their_limit: HashSet::new(),
        };
        for account in accounts.filter(|account| account.held > 0) {
            rules.total.add(account);
            rules.by_caller.entry(account.holder.caller).or_default().add(account);
            if account.purpose != Purpose::Reply && account.from_reserve == 0 {
                rules.unsolved.push(account);
            }
        }
        rules.unsolved.sort_unstable_by_key(|account| account.most_working_memory());
        rules
    }

    /// How the account can come to hold `bytes` now, if it can.
    pub(super) fn consider(
        &mut self,
        account: &Account,
        purpose: Purpose,
        bytes: usize,
    ) -> Option<Grant> {
        let own = self.by_caller.get(&account.holder.caller).copied().unwrap_or_default();
        let more = bytes.saturating_sub(account.held);
        let is_in_turn = match purpose {
            Purpose::Upload => self.admit_upload(account, own),
            _ => self.admit_solve(more, own),
        };
        if is_in_turn {
            return Some(Grant::InTurn);
        }
        let from_reserve = bytes.max(account.held) - account.from_reserve;
        let fits = more <= self.free()
            && from_reserve <= self.size.reserve - self.total.from_reserve
            && from_reserve <= self.size.reserve / 2 - own.from_reserve;
        fits.then_some(Grant::FromReserve)
    }

    fn admit_solve(&mut self, more: usize, own: Usage) -> bool {
        if self.solves_wait || own.replies > self.size.capacity / 2 {
            return false;
        }
        if more <= self.free() {
            return true;
        }
        self.uploads_wait_from = 0;
        // If the running solves will free enough, later solves wait behind this one. Otherwise they
        // go first, because this one also needs the memory that their messages hold.
        self.solves_wait = more <= self.free() + self.total.solves;
        false
    }

    fn admit_upload(&mut self, account: &Account, own: Usage) -> bool {
        let length = account.message_length;
        if account.most_working_memory() >= self.uploads_wait_from
            || self.at_their_limit.contains(&account.holder.caller)
        {
            return false;
        }
        if own.uploads > 0 && self.first_unsolvable(account, own.uploads + length).is_some() {
            self.at_their_limit.insert(account.holder.caller);
            return false;
        }
        let obstacle = match length + self.size.reserve > self.free() {
            true => Some(0),
            false => self.first_unsolvable(account, 0),
        };
        self.uploads_wait_from = self.uploads_wait_from.min(obstacle.unwrap_or(usize::MAX));
        obstacle.is_none()
    }

    /// Goes through solving every message and the `new` one in turn, with `spare` bytes left free.
    /// Returns the working memory of the first that would not fit.
    fn first_unsolvable(&self, new: &Account, spare: usize) -> Option<usize> {
        let is_before = |it: &&Account| it.most_working_memory() <= new.most_working_memory();
        let (before, after) = self.unsolved.split_at(self.unsolved.partition_point(is_before));
        let in_turn = || before.iter().copied().chain([new]).chain(after.iter().copied());
        let mut messages: usize = in_turn().map(|account| account.message_length).sum();
        let room = (self.size.capacity - self.size.reserve).saturating_sub(spare);
        in_turn().find_map(|account| {
            let fits = messages + account.most_working_memory() <= room;
            messages -= account.message_length;
            (!fits).then(|| account.most_working_memory())
        })
    }

    fn free(&self) -> usize {
        self.size.capacity - self.total.uploads - self.total.solves - self.total.replies
    }
}
