//! The games in flight on one `Solve` call. The server answers them in order.

use std::{
    collections::VecDeque,
    mem,
    time::{Duration, Instant},
};

use super::speed::cost;
use crate::{
    engine::{
        games::{GameId, Size},
        ids::CallId,
    },
    wire::request::Request,
};

/// The most [`cost`] of one size in flight on one call. A server's flow control lets a call send
/// about this much in one round trip, so a link with a long round trip needs several calls.
const MAX_COST: usize = 1 << 20;

/// A call this old gets no more games, and ends when it has answered those that it has. Each new
/// call lets a proxy choose a replica again, and shows whether the connection has had a GOAWAY.
const MAX_AGE: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub(crate) struct Call {
    pub(crate) id: CallId,
    /// Whether the call is for small or large games. An idle call can take either size.
    size: Size,
    sent: VecDeque<SentGame>,
    /// The total [`cost`] of the games in flight, for each size.
    costs: [usize; 2],
    /// The requests that were added in this step. They are sent together at its end.
    outbox: Vec<Request>,
    /// How many of the oldest games have been copied to another replica, or no longer need to be.
    hedged: usize,
    /// When the call last got an answer or stopped being idle.
    waiting_since: Instant,
    /// When the call last wrote part of a large request, or read part of a reply.
    moved_bytes_at: Instant,
    opened_at: Instant,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct SentGame {
    pub(crate) game: GameId,
    pub(crate) bytes: usize,
    pub(crate) at: Instant,
}

impl Call {
    pub(super) fn new(id: CallId, now: Instant) -> Self {
        Self {
            id,
            size: Size::Small,
            sent: VecDeque::new(),
            costs: [0; 2],
            outbox: Vec::new(),
            hedged: 0,
            waiting_since: now,
            moved_bytes_at: now,
            opened_at: now,
        }
    }

    /// The games in flight, the oldest first.
    pub(crate) fn sent(&self) -> &VecDeque<SentGame> {
        &self.sent
    }

    pub(crate) fn size(&self) -> Size {
        self.size
    }

    pub(super) fn cost(&self) -> usize {
        self.costs.iter().sum()
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.sent.is_empty()
    }

    pub(crate) fn carries(&self, size: Size) -> bool {
        self.costs[size as usize] > 0
    }

    pub(super) fn is_old(&self, now: Instant) -> bool {
        now >= self.opened_at + MAX_AGE
    }

    /// Whether the call has had no game in flight for `time`.
    pub(super) fn has_been_idle_for(&self, time: Duration, now: Instant) -> bool {
        self.is_idle() && now >= self.waiting_since + time
    }

    /// Whether a game of `bytes` may be added.
    ///
    /// An idle call takes any game, so one that is over [`MAX_COST`] gets a call to itself. Only a
    /// call that `may_mix` sizes takes both at once. Each size then has room of its own, so that
    /// neither keeps the other out.
    pub(super) fn has_room_for(&self, bytes: usize, may_mix: bool, now: Instant) -> bool {
        let size = Size::of(bytes);
        let takes_size = may_mix || self.is_idle() || self.size == size;
        let fits = !self.carries(size) || self.costs[size as usize] + cost(bytes) <= MAX_COST;
        !self.is_old(now) && takes_size && fits
    }

    /// How long the call has had games in flight without an answer.
    pub(crate) fn time_without_answer(&self, now: Instant) -> Duration {
        if self.is_idle() { Duration::ZERO } else { now - self.waiting_since }
    }

    /// How long the call has had games in flight without an answer, and without moving bytes.
    pub(crate) fn time_without_progress(&self, now: Instant) -> Duration {
        self.time_without_answer(now).min(now - self.moved_bytes_at)
    }

    pub(crate) fn moved_bytes(&mut self, now: Instant) {
        self.moved_bytes_at = now;
    }

    /// Counts the wait for an answer from `now`.
    pub(super) fn restart_wait(&mut self, now: Instant) {
        if !self.is_idle() {
            self.waiting_since = now;
        }
    }

    /// The oldest game that hedging has not yet dealt with.
    pub(crate) fn next_to_hedge(&self) -> Option<SentGame> {
        self.sent.get(self.hedged).copied()
    }

    /// Records that the game from [`Self::next_to_hedge`] has a copy, or needs none.
    pub(crate) fn mark_hedged(&mut self) {
        self.hedged += 1;
    }

    /// Whether hedging has dealt with the game at this index of [`Self::sent`].
    pub(crate) fn was_hedged(&self, index: usize) -> bool {
        index < self.hedged
    }

    pub(super) fn push(&mut self, game: GameId, request: Request, now: Instant) {
        let bytes = request.len();
        if self.is_idle() {
            self.size = Size::of(bytes);
            self.waiting_since = now;
        }
        self.sent.push_back(SentGame { game, bytes, at: now });
        self.costs[Size::of(bytes) as usize] += cost(bytes);
        self.outbox.push(request);
    }

    /// Takes the oldest game, which has just been answered.
    pub(super) fn pop(&mut self, now: Instant) -> Option<SentGame> {
        let sent = self.sent.pop_front()?;
        self.costs[Size::of(sent.bytes) as usize] -= cost(sent.bytes);
        self.hedged = self.hedged.saturating_sub(1);
        self.waiting_since = now;
        Some(sent)
    }

    pub(super) fn take_outbox(&mut self) -> Vec<Request> {
        mem::take(&mut self.outbox)
    }
}
