//! Who holds how much of the budget, and whose turn is next.
//!
//! Uploads and unread replies end at their callers' pace, so each kind has half of the budget, which
//! callers share by the rule. A solve ends at our pace, and may have whatever is free.

use std::collections::HashSet;

use slab::Slab;
use tokio::sync::oneshot;

use crate::{
    limits::share_of,
    resources::{
        fair_queue::{FairQueue, QueuePlace},
        holder::{CallerId, Holder},
        shares::Shares,
    },
};

/// What a solve takes, in bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Need {
    /// In all, with its message and its reply.
    pub(crate) memory: usize,
    /// The most that stays in the budget until its caller has read the reply.
    pub(crate) reply: usize,
}

/// What a request holds, or asks for.
#[derive(Clone, Copy, Debug)]
pub(super) enum Claim {
    Nothing,
    /// A message that is arriving, or that waits for its working memory.
    Upload(usize),
    Solve(Need),
    Reply(usize),
}

#[derive(Debug)]
pub(super) struct Ledger {
    capacity: usize,
    in_use: usize,
    /// The part of `in_use` that running solves hold.
    solving: usize,
    uploads: Shares,
    replies: Shares,
    accounts: Slab<Account>,
    waiting: FairQueue<Waiter>,
}

/// It is valid from [`Ledger::open`] to [`Ledger::close`].
#[derive(Clone, Copy, Debug)]
pub(super) struct AccountId(usize);

#[derive(Debug)]
struct Account {
    holder: Holder,
    message_length: usize,
    held: Claim,
    place: Option<QueuePlace>,
}

#[derive(Debug)]
struct Waiter {
    account: AccountId,
    claim: Claim,
    grant: oneshot::Sender<()>,
}

impl Claim {
    fn bytes(self) -> usize {
        match self {
            Self::Nothing => 0,
            Self::Upload(bytes) | Self::Reply(bytes) => bytes,
            Self::Solve(need) => need.memory,
        }
    }
}

impl Ledger {
    pub(super) fn new(capacity: usize) -> Self {
        let [uploads, replies] = [(); 2].map(|()| Shares::new(capacity / 2));
        let (accounts, waiting) = (Slab::new(), FairQueue::new());
        Self { capacity, in_use: 0, solving: 0, uploads, replies, accounts, waiting }
    }

    pub(super) fn in_use(&self) -> usize {
        self.in_use
    }

    pub(super) fn open(&mut self, holder: Holder, message_length: usize) -> AccountId {
        let account = Account { holder, message_length, held: Claim::Nothing, place: None };
        AccountId(self.accounts.insert(account))
    }

    /// Sends on `grant` once the account holds the claim. It is dropped instead if the messages that
    /// wait could then never all be solved.
    pub(super) fn ask(&mut self, id: AccountId, claim: Claim, grant: oneshot::Sender<()>) {
        if let Account { held: Claim::Solve(_), message_length, .. } = self.accounts[id.0] {
            // Nobody waits while holding working memory.
            self.set(id, Claim::Upload(message_length));
        }
        self.enqueue(Waiter { account: id, claim, grant });
        if matches!(claim, Claim::Solve(_)) && !self.can_solve_all() {
            self.stop_waiting(id);
        }
    }

    pub(super) fn try_to_grow(&mut self, account: AccountId, need: Need) -> bool {
        let is_met = |held| match held {
            Claim::Solve(held) => held.memory >= need.memory && held.reply >= need.reply,
            _ => false,
        };
        if !is_met(self.accounts[account.0].held) {
            let grant = oneshot::channel().0;
            self.enqueue(Waiter { account, claim: Claim::Solve(need), grant });
            self.stop_waiting(account);
        }
        is_met(self.accounts[account.0].held)
    }

    pub(super) fn shrink_to_reply(&mut self, id: AccountId, bytes: usize) {
        self.set(id, Claim::Reply(bytes.min(self.accounts[id.0].held.bytes())));
        self.serve_waiters();
    }

    pub(super) fn close(&mut self, id: AccountId) {
        self.set(id, Claim::Nothing);
        self.accounts.remove(id.0).place.map(|place| self.waiting.cancel(place));
        self.serve_waiters();
    }

    fn enqueue(&mut self, waiter: Waiter) {
        let account = &mut self.accounts[waiter.account.0];
        account.place = Some(self.waiting.push(account.holder, waiter));
        self.serve_waiters();
    }

    fn stop_waiting(&mut self, id: AccountId) {
        if let Some(place) = self.accounts[id.0].place.take() {
            self.waiting.cancel(place);
            self.serve_waiters();
        }
    }

    fn serve_waiters(&mut self) {
        while let Some(waiter) = self.next_turn().and_then(|place| self.waiting.serve(place)) {
            self.accounts[waiter.account.0].place = None;
            self.set(waiter.account, waiter.claim);
            _ = waiter.grant.send(());
        }
    }

    /// The first waiter that can have its claim. One that lacks memory holds back those behind it, so
    /// that it is not starved.
    fn next_turn(&self) -> Option<QueuePlace> {
        let free = self.capacity - self.in_use;
        let (mut uploads_wait, mut solves_wait) = (false, false);
        let mut with_earlier_upload = HashSet::new();
        for (place, Holder { caller, .. }, waiter) in self.waiting.iter() {
            let held = self.accounts[waiter.account.0].held.bytes();
            let more = waiter.claim.bytes().saturating_sub(held);
            if let Claim::Solve(need) = waiter.claim {
                if solves_wait || !self.has_room_for_reply(caller, need.reply) {
                    continue;
                } else if more <= free {
                    return Some(place);
                }
                // If the running solves will not free enough, later ones must free their messages too.
                (uploads_wait, solves_wait) = (true, more <= free + self.solving);
                continue;
            }
            let own_uploads = self.uploads.held_by(caller);
            // With no solve running, some caller may keep the earlier waiter waiting for long. Then each
            // caller still gets one request at a time.
            let may_pass = || self.solving == 0 && own_uploads + self.replies.held_by(caller) == 0;
            if !with_earlier_upload.insert(caller)
                || (uploads_wait && !may_pass())
                || !self.has_room_for_reply(caller, own_uploads + more)
            {
                continue;
            } else if more <= free && self.uploads.allows(caller, self.counted_upload(more)) {
                return Some(place);
            }
            uploads_wait |= own_uploads == 0;
        }
        None
    }

    /// A caller can always have one reply, however many the others leave unread.
    fn has_room_for_reply(&self, caller: CallerId, bytes: usize) -> bool {
        self.replies.held_by(caller) == 0 || self.replies.allows(caller, bytes)
    }

    /// An upload that is larger than any share counts as the largest, and so is admitted when alone.
    fn counted_upload(&self, length: usize) -> usize {
        length.min(share_of(self.uploads.limit()))
    }

    /// Goes through solving the whole messages that wait, one after another, the least needy first.
    fn can_solve_all(&self) -> bool {
        let solves = self.waiting.iter().filter(|(.., it)| matches!(it.claim, Claim::Solve(_)));
        let sizes = solves.map(|(.., waiter)| {
            let length = self.accounts[waiter.account.0].message_length;
            (waiter.claim.bytes().saturating_sub(length), length)
        });
        let mut sizes: Vec<_> = sizes.collect();
        sizes.sort_unstable();
        let mut messages = 0;
        sizes.into_iter().rev().all(|(working_memory, length)| {
            messages += length;
            working_memory <= self.capacity - messages
        })
    }

    fn set(&mut self, id: AccountId, claim: Claim) {
        let account = &mut self.accounts[id.0];
        let (caller, old) = (account.holder.caller, std::mem::replace(&mut account.held, claim));
        let parts = |claim| match claim {
            Claim::Nothing => [0, 0, 0],
            Claim::Upload(length) => [self.counted_upload(length), 0, 0],
            Claim::Solve(need) => [0, need.memory, need.reply],
            Claim::Reply(bytes) => [0, 0, bytes],
        };
        let ([old_upload, old_solve, old_reply], [upload, solve, reply]) =
            (parts(old), parts(claim));
        self.in_use = self.in_use - old.bytes() + claim.bytes();
        self.solving = self.solving - old_solve + solve;
        self.uploads.give_back(caller, old_upload);
        self.uploads.take(caller, upload);
        self.replies.give_back(caller, old_reply);
        self.replies.take(caller, reply);
    }
}
