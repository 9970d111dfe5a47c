//! The requests that wait for the budget.
//!
//! A caller's uploads are admitted strictly in turn, so only its first can be next. The ledger looks for
//! the next waiter after every change, and thousands of uploads may be waiting. If it had to look past
//! them all, the time to answer them would grow with the square of their number.
//!
//! Every waiting solve is still looked at. Those are few, since each holds its message in the uploads' part
//! of the budget, unless the messages are compressed to almost nothing.

use std::collections::{BTreeSet, HashMap};

use tokio::sync::oneshot;

use super::claim::Claim;
use crate::resources::{
    fair_queue::{FairQueue, Ticket},
    holder::{CallerId, Holder},
};

/// `Id` names a request's account.
#[derive(Debug)]
pub(super) struct Waiters<Id> {
    queue: FairQueue<Waiter<Id>>,
    uploads_by_caller: HashMap<CallerId, BTreeSet<Ticket>>,
    /// Every solve, and each caller's first upload.
    candidates: BTreeSet<Ticket>,
}

#[derive(Debug)]
pub(super) struct Waiter<Id> {
    pub(super) holder: Holder,
    pub(super) account: Id,
    pub(super) claim: Claim,
    pub(super) grant: oneshot::Sender<()>,
}

impl<Id> Waiters<Id> {
    pub(super) fn new() -> Self {
        Self {
            queue: FairQueue::new(),
            uploads_by_caller: HashMap::new(),
            candidates: BTreeSet::new(),
        }
    }

    /// The waiters that could be next, in the order of their turns.
    pub(super) fn candidates(&self) -> impl Iterator<Item = (Ticket, &Waiter<Id>)> {
        self.candidates.iter().filter_map(|&ticket| Some((ticket, self.queue.get(ticket)?)))
    }

    pub(super) fn push(&mut self, waiter: Waiter<Id>) -> Ticket {
        let Waiter { holder, claim, .. } = waiter;
        let ticket = self.queue.push(holder, waiter);
        if let Claim::Message(_) = claim {
            self.change_uploads(holder.caller, |uploads| uploads.insert(ticket));
        } else {
            self.candidates.insert(ticket);
        }
        ticket
    }

    /// Takes out a waiter whose turn has come.
    pub(super) fn serve(&mut self, ticket: Ticket) -> Option<Waiter<Id>> {
        let waiter = self.queue.serve(ticket)?;
        self.forget(ticket, waiter.holder.caller);
        Some(waiter)
    }

    /// Takes out a waiter that gives up, and drops its grant.
    pub(super) fn cancel(&mut self, ticket: Ticket) {
        if let Some(waiter) = self.queue.cancel(ticket) {
            self.forget(ticket, waiter.holder.caller);
        }
    }

    fn forget(&mut self, ticket: Ticket, caller: CallerId) {
        self.candidates.remove(&ticket);
        self.change_uploads(caller, |uploads| uploads.remove(&ticket));
    }

    /// Changes a caller's uploads, and makes the one that is then first a candidate.
    fn change_uploads(
        &mut self,
        caller: CallerId,
        change: impl FnOnce(&mut BTreeSet<Ticket>) -> bool,
    ) {
        let uploads = self.uploads_by_caller.entry(caller).or_default();
        if let Some(first) = uploads.first() {
            self.candidates.remove(first);
        }
        change(uploads);
        if let Some(&first) = uploads.first() {
            self.candidates.insert(first);
        } else {
            self.uploads_by_caller.remove(&caller);
        }
    }
}
