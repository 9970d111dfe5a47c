//! Who holds how much of the memory budget, and who waits for it.
//!
//! A request holds its message's length while the caller uploads it, its working memory while we
//! solve it, and its reply's length while the caller reads that. The [`rules`] choose which waiter
//! is next.

mod account;
mod rules;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};

use tokio::sync::oneshot;

pub(super) use self::account::Purpose;
use self::{
    account::Account,
    rules::{BudgetSize, Grant, Rules},
};
use super::fair_queue::{FairQueue, QueuePlace};
use crate::resources::holder::Holder;

#[derive(Debug)]
pub(super) struct Ledger {
    size: BudgetSize,
    accounts: BTreeMap<AccountId, Account>,
    waiting: FairQueue<Waiter>,
    places: BTreeMap<AccountId, QueuePlace>,
    opened: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct AccountId(u64);

#[derive(Debug)]
struct Waiter {
    account: AccountId,
    purpose: Purpose,
    /// What the account is to hold in all.
    bytes: usize,
    grant: oneshot::Sender<()>,
}

impl Ledger {
    pub(super) fn new(capacity: usize) -> Self {
        Self {
            size: BudgetSize::new(capacity),
            accounts: BTreeMap::new(),
            waiting: FairQueue::new(),
            places: BTreeMap::new(),
            opened: 0,
        }
    }

    pub(super) fn largest_permit(&self) -> usize {
        self.size.largest_permit()
    }

    pub(super) fn in_use(&self) -> usize {
        self.accounts.values().map(|account| account.held).sum()
    }

    /// A new account, which holds nothing yet.
    pub(super) fn open(&mut self, holder: Holder, length: usize, worst_case: usize) -> AccountId {
        self.opened += 1;
        let worst_case = worst_case.min(self.largest_permit()).max(length);
        self.accounts.insert(AccountId(self.opened), Account::new(holder, length, worst_case));
        AccountId(self.opened)
    }

    /// Sends on `grant` once the account holds `bytes`. Nobody waits while holding working memory,
    /// so any that it has is given back first.
    pub(super) fn ask(
        &mut self,
        id: AccountId,
        purpose: Purpose,
        bytes: usize,
        grant: oneshot::Sender<()>,
    ) {
        if let Some(account) = self.accounts.get_mut(&id) {
            account.give_back_working_memory();
        }
        self.enqueue(Waiter { account: id, purpose, bytes, grant });
    }

    pub(super) fn try_to_grow(&mut self, account: AccountId, bytes: usize) -> bool {
        let (grant, mut granted) = oneshot::channel();
        self.enqueue(Waiter { account, purpose: Purpose::Solve, bytes, grant });
        self.stop_waiting(account);
        granted.try_recv().is_ok()
    }

    pub(super) fn shrink_to_reply(&mut self, id: AccountId, bytes: usize) {
        if let Some(account) = self.accounts.get_mut(&id) {
            account.shrink_to(Purpose::Reply, bytes);
        }
        self.serve_waiters();
    }

    pub(super) fn close(&mut self, id: AccountId) {
        self.accounts.remove(&id);
        self.stop_waiting(id);
    }

    /// The first waiter that would have its memory but for the uploads and replies of these holders.
    pub(super) fn kept_waiting_by(&self, holders: &HashSet<Holder>) -> Option<Holder> {
        let stays = |it: &Account| it.purpose == Purpose::Solve || !holders.contains(&it.holder);
        self.next_grant(stays).map(|(_, holder, _)| holder)
    }

    fn enqueue(&mut self, waiter: Waiter) {
        if let Some(account) = self.accounts.get(&waiter.account) {
            self.places.insert(waiter.account, self.waiting.push(account.holder, waiter));
            self.serve_waiters();
        }
    }

    fn stop_waiting(&mut self, id: AccountId) {
        self.places.remove(&id).map(|place| self.waiting.cancel(place));
        self.serve_waiters();
    }

    fn serve_waiters(&mut self) {
        while let Some((place, _, how)) = self.next_grant(|_| true)
            && let Some(waiter) = self.waiting.serve(place)
            && let Some(account) = self.accounts.get_mut(&waiter.account)
        {
            self.places.remove(&waiter.account);
            account.grow_to(waiter.purpose, waiter.bytes, how == Grant::FromReserve);
            _ = waiter.grant.send(());
        }
    }

    /// Whole messages come before uploads, since solving them frees memory. Only the accounts that
    /// `count` are considered.
    fn next_grant(&self, counts: impl Fn(&Account) -> bool) -> Option<(QueuePlace, Holder, Grant)> {
        if self.waiting.is_empty() {
            return None;
        }
        let mut rules = Rules::new(self.size, self.accounts.values().filter(|it| counts(it)));
        let waiting_for =
            |purpose| self.waiting.iter().filter(move |(.., it)| it.purpose == purpose);
        let mut waiters = waiting_for(Purpose::Solve).chain(waiting_for(Purpose::Upload));
        waiters.find_map(|(place, holder, waiter)| {
            let account = self.accounts.get(&waiter.account).filter(|it| counts(it))?;
            Some((place, holder, rules.consider(account, waiter.purpose, waiter.bytes)?))
        })
    }
}
