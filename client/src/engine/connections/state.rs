//! The engine's record of one connection to a replica, and of the calls on it.

use std::time::{Duration, Instant};

use bytes::Bytes;

use super::{
    call::Call,
    speed::{Speed, cost},
};
use crate::engine::{
    event::Action,
    games::{GameId, Size, UnansweredGame},
    ids::{CallId, ConnectionId, ReplicaAddress},
};

/// The most calls that carry games of one size.
const MAX_CALLS_OF_A_SIZE: usize = 16;

/// A call that has carried no game for this long is finished, since a server limits open calls.
const IDLE_TIMEOUT: Duration = Duration::from_secs(5);

/// After a server has turned an extra call away, no more are opened for this long.
const OVERLOAD_PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ConnectionRole {
    /// The connection waits for the answer to its probe, and then becomes
    /// [`ConnectionRole::Shared`].
    Probing,
    /// The connection carries the games of all submitters. Each replica has at most one of these.
    Shared,
    /// The connection carries one group of games that are suspected of breaking connections.
    Isolating,
    /// The connection gets no more games, and is closed when its calls have ended.
    Retired,
}

#[derive(Debug)]
pub(crate) struct ConnectionState {
    pub(crate) id: ConnectionId,
    pub(crate) address: ReplicaAddress,
    pub(crate) role: ConnectionRole,
    /// The number of the turn in which this connection was last chosen.
    pub(crate) last_turn: u64,
    /// When any of its calls last got an answer.
    answered_at: Instant,
    /// The most calls that the peer takes at once. A further one would wait unseen in the
    /// transport.
    max_calls: usize,
    calls: Vec<Call>,
    calls_opened: u64,
    games_sent: u64,
    no_new_calls_until: Instant,
    /// How fast the connection answers games of each size.
    speeds: [Speed; 2],
}

/// Where a call is in its connection's list. It is valid until a call is removed.
#[derive(Clone, Copy)]
pub(crate) struct CallIndex(usize);

impl ConnectionState {
    pub(super) fn new(
        id: ConnectionId,
        address: ReplicaAddress,
        role: ConnectionRole,
        now: Instant,
    ) -> Self {
        Self {
            id,
            address,
            role,
            last_turn: 0,
            answered_at: now,
            max_calls: usize::MAX,
            calls: Vec::new(),
            calls_opened: 0,
            games_sent: 0,
            no_new_calls_until: now,
            speeds: [Speed::new(now), Speed::new(now)],
        }
    }

    pub(crate) fn calls(&self) -> &[Call] {
        &self.calls
    }

    pub(crate) fn call(&self, id: CallId) -> Option<&Call> {
        self.calls.iter().find(|call| call.id == id)
    }

    pub(super) fn call_mut(&mut self, id: CallId) -> Option<&mut Call> {
        self.calls.iter_mut().find(|call| call.id == id)
    }

    pub(crate) fn answered_at(&self) -> Instant {
        self.answered_at
    }

    pub(crate) fn set_max_calls(&mut self, limit: usize) {
        self.max_calls = limit.max(1);
    }

    /// How many games the connection has ever carried.
    pub(crate) fn games_sent(&self) -> u64 {
        self.games_sent
    }

    pub(crate) fn speed(&self, size: Size) -> &Speed {
        &self.speeds[size as usize]
    }

    /// How long a game of `bytes` would take if it were sent now. The estimate is never shorter
    /// than the time for which a call has now gone without an answer, however fast the connection
    /// was before.
    pub(crate) fn expected_time(&self, bytes: usize, now: Instant) -> Duration {
        let size = Size::of(bytes);
        let speed = self.speed(size);
        // A large game that takes long says nothing about how fast small games are answered.
        let relevant = self.calls.iter().filter(|call| size == Size::Large || call.size() == size);
        let waited = relevant.map(|call| call.time_without_answer(now)).max().unwrap_or_default();
        speed.time_for(speed.in_flight() + cost(bytes)).max(waited)
    }

    /// How much more [`cost`] may be put in flight, in games of this size.
    pub(crate) fn free_window(&self, size: Size) -> usize {
        let speed = self.speed(size);
        let window = match size {
            Size::Small => speed.short_queue_window(),
            // Large games go on parallel calls, so they form no queue that must be kept short.
            Size::Large => speed.slow_start_window(),
        };
        window.saturating_sub(speed.in_flight())
    }

    /// Whether a call has room for a game of `bytes`, or one more call may be opened.
    pub(crate) fn has_call_for(&self, bytes: usize, now: Instant) -> bool {
        let has_room = |call: &Call| self.has_room_in(call, bytes, now);
        if self.may_have_another_busy_call(Size::of(bytes)) {
            self.may_open_call(now) || self.calls.iter().any(has_room)
        } else {
            self.busy_calls().any(has_room)
        }
    }

    fn busy_calls(&self) -> impl Iterator<Item = &Call> {
        self.calls.iter().filter(|call| !call.is_idle())
    }

    fn may_have_another_busy_call(&self, size: Size) -> bool {
        // One of the peer's calls is left for games of the other size.
        let max_of_size = (self.max_calls - 1).clamp(1, MAX_CALLS_OF_A_SIZE);
        let of_size = self.busy_calls().filter(|call| call.carries(size)).count();
        of_size < max_of_size && self.busy_calls().count() < self.max_calls
    }

    fn may_open_call(&self, now: Instant) -> bool {
        now >= self.no_new_calls_until || self.calls.iter().all(Call::is_idle)
    }

    fn has_room_in(&self, call: &Call, bytes: usize, now: Instant) -> bool {
        // If the peer takes only one call, small and large games must share it.
        let may_mix = self.max_calls == 1;
        call.has_room_for(bytes, may_mix, now)
    }

    /// Finds the call for a game of `bytes`, and opens one if none has room. Busy calls are
    /// preferred, so that calls which are not needed become idle and are finished.
    pub(crate) fn call_for(&mut self, bytes: usize, now: Instant) -> CallIndex {
        let calls = self.calls.iter().enumerate();
        let with_room = calls.filter(|(_, call)| self.has_room_in(call, bytes, now));
        if let Some((index, _)) = with_room.min_by_key(|(_, call)| call.is_idle()) {
            return CallIndex(index);
        }
        self.calls_opened += 1;
        let id = CallId { connection: self.id, number: self.calls_opened };
        self.calls.push(Call::new(id, now));
        CallIndex(self.calls.len() - 1)
    }

    /// Puts a game in flight. Its request leaves with the next [`Self::flush`].
    pub(crate) fn send(
        &mut self,
        CallIndex(index): CallIndex,
        id: GameId,
        game: &mut UnansweredGame,
        now: Instant,
    ) {
        let call = &mut self.calls[index];
        game.copies += 1;
        call.push(id, game.request.clone(), now);
        self.speeds[call.size() as usize].sent(cost(game.request.len()), now);
        self.games_sent += 1;
    }

    /// Takes the oldest games off a call, and passes each with its reply to `settle`. Replies
    /// beyond the call's games are dropped.
    pub(crate) fn take_answered(
        &mut self,
        id: CallId,
        replies: Vec<Bytes>,
        now: Instant,
        mut settle: impl FnMut(GameId, Bytes),
    ) {
        let Some(call) = self.calls.iter_mut().find(|call| call.id == id) else { return };
        let cost_before = call.cost();
        let mut last_sent_at = None;
        for reply in replies {
            let Some(sent) = call.pop(now) else { break };
            settle(sent.game, reply);
            last_sent_at = Some(sent.at);
        }
        if let Some(sent_at) = last_sent_at {
            let cost_answered = cost_before - call.cost();
            self.speeds[call.size() as usize].answered(cost_answered, now - sent_at, now);
            self.answered_at = now;
        }
    }

    /// Takes out a call that has failed or is to be aborted.
    pub(crate) fn remove_call(&mut self, id: CallId, now: Instant) -> Option<Call> {
        let index = self.calls.iter().position(|call| call.id == id)?;
        let call = self.calls.remove(index);
        self.speeds[call.size() as usize].dropped(call.cost(), call.time_without_answer(now), now);
        Some(call)
    }

    pub(crate) fn pause_new_calls(&mut self, now: Instant) {
        self.no_new_calls_until = now + OVERLOAD_PAUSE;
    }

    pub(crate) fn forget_stale_speeds(&mut self, now: Instant) {
        for speed in &mut self.speeds {
            speed.forget_if_stale(now);
        }
    }

    /// Counts each call's wait for an answer from `now`. This is for a client that was suspended,
    /// since the wait so far is then not the replica's fault.
    pub(crate) fn restart_waits(&mut self, now: Instant) {
        for call in &mut self.calls {
            call.restart_wait(now);
        }
    }

    /// Sends the requests of this step, and finishes the calls that are no longer needed.
    pub(super) fn flush(&mut self, now: Instant, actions: &mut Vec<Action>) {
        self.calls.retain_mut(|call| {
            let requests = call.take_outbox();
            if !requests.is_empty() {
                actions.push(Action::Send { call: call.id, requests });
            }
            let is_reusable = self.role == ConnectionRole::Shared && !call.is_old(now);
            let is_finished = if is_reusable {
                call.has_been_idle_for(IDLE_TIMEOUT, now)
            } else {
                call.is_idle()
            };
            if is_finished {
                actions.push(Action::Finish { call: call.id });
            }
            !is_finished
        });
        let has_done_its_group = self.games_sent > 0 && self.calls.is_empty();
        if self.role == ConnectionRole::Isolating && has_done_its_group {
            self.role = ConnectionRole::Retired;
        }
    }
}
