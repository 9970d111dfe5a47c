//! Who holds how much of the budget, and whose turn is next.
//!
//! A request holds one [`Claim`] at a time: its message, then all that its solve takes, and at last its
//! reply. The ledger keeps these invariants:
//!
//! 1. **The claims never add up to more than the capacity.** Only [`Ledger::try_to_book`] changes a claim,
//!    and it takes from an unsigned count of what is free.
//! 2. **No caller can sit on the budget.** Uploads and unread replies end at their callers' pace. So
//!    uploads have a quarter of the budget and replies a half, which callers share by the usual rule. A
//!    solve ends at our pace, and may have whatever is free. See [`Ledger::has_share_for_upload`] and
//!    [`Ledger::has_share_for_reply`].
//! 3. **Waiting cannot deadlock.** A request that waits holds only its message, and the messages that wait
//!    can all be solved in some order. See [`Ledger::can_solve_all`].
//! 4. **Nobody is starved.** A request that lacks memory holds back later uploads. It holds back later solves
//!    too, if the running solves will free enough for it. Uploads that are let past it do not reduce its
//!    share. See [`Turn`].

use slab::Slab;
use tokio::sync::oneshot;

use super::{
    claim::{Claim, Need},
    waiters::{Waiter, Waiters},
};
use crate::{
    limits::share_of,
    resources::{
        fair_queue::Ticket,
        holder::{CallerId, Holder},
        shares::Shares,
    },
};

#[derive(Debug)]
pub(super) struct Ledger {
    capacity: usize,
    free: usize,
    /// What the running solves hold.
    solving: usize,
    uploads: Shares,
    /// The part of `uploads` that was admitted past a request which held uploads back.
    passed_uploads: usize,
    /// The unread replies, and those that running solves may leave.
    replies: Shares,
    accounts: Slab<Account>,
    waiters: Waiters<AccountId>,
}

/// It is valid from [`Ledger::open`] to [`Ledger::close`].
#[derive(Clone, Copy, Debug)]
pub(super) struct AccountId(usize);

/// One request.
#[derive(Debug)]
struct Account {
    holder: Holder,
    message_length: usize,
    held: Claim,
    /// Whether its upload was admitted past a request which held uploads back.
    has_passed: bool,
    /// This is set while the request waits for a further claim.
    ticket: Option<Ticket>,
}

/// What a waiter can do now, and what that means for those behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Turn {
    Go,
    /// It is an upload that goes although an earlier waiter holds uploads back.
    Pass,
    /// It waits for its own caller, or for an earlier waiter. It holds back nobody.
    StepAside,
    /// It lacks memory that other requests' messages or replies hold. Later uploads would take more of
    /// that, so they are held back. Later solves go on, since each frees its message.
    HoldBackUploads,
    /// It lacks only memory that the running solves will free. It holds back everybody until then.
    HoldBackAll,
}

impl Ledger {
    pub(super) fn new(capacity: usize) -> Self {
        Self {
            capacity,
            free: capacity,
            solving: 0,
            uploads: Shares::new(capacity / 4),
            passed_uploads: 0,
            replies: Shares::new(capacity / 2),
            accounts: Slab::new(),
            waiters: Waiters::new(),
        }
    }

    pub(super) fn in_use(&self) -> usize {
        self.capacity - self.free
    }

    pub(super) fn has_waiters(&self) -> bool {
        self.waiters.candidates().next().is_some()
    }

    /// Opens an account that holds nothing yet, and asks for room for its message. `grant` is sent once it
    /// has that.
    pub(super) fn open(
        &mut self,
        holder: Holder,
        message_length: usize,
        grant: oneshot::Sender<()>,
    ) -> AccountId {
        let account = Account {
            holder,
            message_length,
            held: Claim::Nothing,
            has_passed: false,
            ticket: None,
        };
        let id = AccountId(self.accounts.insert(account));
        self.wait_for(id, Claim::Message(message_length), grant);
        id
    }

    /// Notes that a message has turned out shorter than the room that was asked for it.
    pub(super) fn shrink_message(&mut self, id: AccountId, length: usize) {
        let account = &mut self.accounts[id.0];
        account.message_length = account.message_length.min(length);
        self.shrink_to_message(id);
        self.serve_waiters();
    }

    /// Takes what a solve needs, if it is the request's turn at once. Returns whether it did.
    pub(super) fn try_to_grow(&mut self, id: AccountId, need: Need) -> bool {
        if !self.accounts[id.0].held.covers(need) {
            let (grant, _) = oneshot::channel();
            self.wait_for(id, self.claim_for_solve(id, need), grant);
            self.stop_waiting(id);
        }
        self.accounts[id.0].held.covers(need)
    }

    /// Asks for what a solve needs. `grant` is sent once the request has that. It is dropped instead if
    /// waiting could deadlock.
    pub(super) fn grow(&mut self, id: AccountId, need: Need, grant: oneshot::Sender<()>) {
        self.shrink_to_message(id);
        self.wait_for(id, self.claim_for_solve(id, need), grant);
        let is_waiting = self.accounts[id.0].ticket.is_some();
        if is_waiting && !self.can_solve_all() {
            self.stop_waiting(id);
        }
    }

    pub(super) fn shrink_to_reply(&mut self, id: AccountId, length: usize) {
        let held = self.accounts[id.0].held.bytes();
        self.try_to_book(id, Claim::Reply(length.min(held)));
        self.serve_waiters();
    }

    pub(super) fn close(&mut self, id: AccountId) {
        self.try_to_book(id, Claim::Nothing);
        if let Some(ticket) = self.accounts.remove(id.0).ticket {
            self.waiters.cancel(ticket);
        }
        self.serve_waiters();
    }

    /// A solve holds at least its message. So going back to the message never takes more.
    fn claim_for_solve(&self, id: AccountId, need: Need) -> Claim {
        let memory = need.memory.max(self.accounts[id.0].message_length);
        Claim::Solve(Need { memory, ..need })
    }

    fn shrink_to_message(&mut self, id: AccountId) {
        self.try_to_book(id, Claim::Message(self.accounts[id.0].message_length));
    }

    fn wait_for(&mut self, id: AccountId, claim: Claim, grant: oneshot::Sender<()>) {
        let account = &mut self.accounts[id.0];
        let waiter = Waiter { holder: account.holder, account: id, claim, grant };
        account.ticket = Some(self.waiters.push(waiter));
        self.serve_waiters();
    }

    fn stop_waiting(&mut self, id: AccountId) {
        if let Some(ticket) = self.accounts[id.0].ticket.take() {
            self.waiters.cancel(ticket);
            self.serve_waiters();
        }
    }

    fn serve_waiters(&mut self) {
        while let Some((ticket, turn)) = self.next_to_go()
            && let Some(waiter) = self.waiters.serve(ticket)
        {
            let account = &mut self.accounts[waiter.account.0];
            account.ticket = None;
            account.has_passed |= turn == Turn::Pass;
            if self.try_to_book(waiter.account, waiter.claim) {
                _ = waiter.grant.send(());
            }
        }
    }

    /// The first waiter that can have its claim, and that no earlier one holds back.
    fn next_to_go(&self) -> Option<(Ticket, Turn)> {
        let mut uploads_are_held_back = false;
        for (ticket, waiter) in self.waiters.candidates() {
            let caller = waiter.holder.caller;
            let turn = match waiter.claim {
                Claim::Solve(need) => self.turn_of_solve(waiter.account, caller, need),
                upload if uploads_are_held_back => {
                    self.turn_of_later_upload(caller, upload.bytes())
                }
                upload => self.turn_of_upload(caller, upload.bytes()),
            };
            match turn {
                Turn::Go | Turn::Pass => return Some((ticket, turn)),
                Turn::StepAside => {}
                Turn::HoldBackUploads => uploads_are_held_back = true,
                Turn::HoldBackAll => return None,
            }
        }
        None
    }

    fn turn_of_solve(&self, id: AccountId, caller: CallerId, need: Need) -> Turn {
        let more = need.memory.saturating_sub(self.accounts[id.0].held.bytes());
        if !self.has_share_for_reply(caller, need.reply) {
            Turn::StepAside
        } else if more <= self.free {
            Turn::Go
        } else if more <= self.free + self.solving {
            Turn::HoldBackAll
        } else {
            Turn::HoldBackUploads
        }
    }

    fn turn_of_upload(&self, caller: CallerId, length: usize) -> Turn {
        let own_uploads = self.uploads.held_by(caller);
        // An upload becomes a reply, so a caller who leaves its replies unread gets no further one.
        if !self.has_share_for_reply(caller, own_uploads + length) {
            Turn::StepAside
        } else if length <= self.free && self.has_share_for_upload(caller, length) {
            Turn::Go
        } else if own_uploads > 0 {
            Turn::StepAside
        } else {
            Turn::HoldBackUploads
        }
    }

    /// While no solve is running, the waiter that holds uploads back is itself waiting for some caller,
    /// who may be slow. Meanwhile every other caller still gets one request at a time.
    fn turn_of_later_upload(&self, caller: CallerId, length: usize) -> Turn {
        let holds_nothing = self.uploads.held_by(caller) == 0 && self.replies.held_by(caller) == 0;
        let has_room =
            length <= self.free && self.uploads.allows(caller, self.counted_upload(length));
        if self.solving == 0 && holds_nothing && has_room { Turn::Pass } else { Turn::StepAside }
    }

    /// A caller's first upload is not kept waiting by those that have passed. If they overlapped, an
    /// upload that needs a whole share would never get it.
    fn has_share_for_upload(&self, caller: CallerId, length: usize) -> bool {
        let counted = self.counted_upload(length);
        if self.uploads.held_by(caller) > 0 {
            return self.uploads.allows(caller, counted);
        }
        let others = self.uploads.total() - self.passed_uploads;
        counted <= share_of(self.uploads.limit().saturating_sub(others))
    }

    /// An upload that is larger than any share counts as the largest, and so is admitted when it is alone.
    fn counted_upload(&self, length: usize) -> usize {
        length.min(share_of(self.uploads.limit()))
    }

    /// A caller can always have one reply, however many the others leave unread.
    fn has_share_for_reply(&self, caller: CallerId, length: usize) -> bool {
        self.replies.held_by(caller) == 0 || self.replies.allows(caller, length)
    }

    /// Whether the requests that wait for a solve could all have it, if the least needy went first.
    fn can_solve_all(&self) -> bool {
        let mut solves = Vec::new();
        for (_, waiter) in self.waiters.candidates() {
            if let Claim::Solve(need) = waiter.claim {
                let message = self.accounts[waiter.account.0].message_length;
                solves.push((need.memory - message, message));
            }
        }
        solves.sort_unstable();
        let mut messages: usize = solves.iter().map(|&(_, message)| message).sum();
        for (working_memory, message) in solves {
            if messages + working_memory > self.capacity {
                return false;
            }
            messages -= message;
        }
        true
    }

    /// Replaces the account's claim, unless the new one needs more than is free. Returns whether it did.
    fn try_to_book(&mut self, id: AccountId, claim: Claim) -> bool {
        let Account { holder: Holder { caller, .. }, held, has_passed, .. } = self.accounts[id.0];
        let Some(free) = (self.free + held.bytes()).checked_sub(claim.bytes()) else {
            return false;
        };
        self.free = free;
        self.accounts[id.0].held = claim;
        self.solving = self.solving - held.solving() + claim.solving();
        let old_upload = self.counted_upload(held.message());
        let new_upload = self.counted_upload(claim.message());
        self.uploads.give_back(caller, old_upload);
        self.uploads.take(caller, new_upload);
        if has_passed {
            self.passed_uploads = self.passed_uploads - old_upload + new_upload;
        }
        self.replies.give_back(caller, held.reply());
        self.replies.take(caller, claim.reply());
        true
    }
}
