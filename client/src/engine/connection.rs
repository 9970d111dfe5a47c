//! The engine's record of one connection to a replica, and of the calls on it.

use std::time::{Duration, Instant};

use super::{
    call::Call,
    event::Action,
    game::{GameId, Size, UnansweredGame},
    ids::{CallId, ConnectionId, ReplicaAddress},
    speed::{Speed, cost},
};

/// The most calls that carry games of one size.
const MAX_CALLS_OF_A_SIZE: usize = 16;

/// A call that has carried no game for this long is finished, to free its place on the server.
const IDLE_TIMEOUT: Duration = Duration::from_secs(5);

/// After a server has turned an extra call away, no more are opened for this long.
const OVERLOAD_PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ConnectionRole {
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
pub(super) struct ConnectionState {
    pub(super) id: ConnectionId,
    pub(super) address: ReplicaAddress,
    pub(super) role: ConnectionRole,
    /// The engine's count of turns when this connection was last chosen for games.
    pub(super) last_turn: u64,
    /// When any of its calls last got an answer.
    pub(super) answered_at: Instant,
    /// The most calls that the peer takes at once. A further one would wait unseen in the transport.
    pub(super) max_calls: usize,
    calls: Vec<Call>,
    calls_opened: u64,
    games_sent: u64,
    no_new_calls_until: Instant,
    speeds: [Speed; 2],
}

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

    pub(super) fn calls(&self) -> &[Call] {
        &self.calls
    }

    pub(super) fn call_mut(&mut self, id: CallId) -> Option<&mut Call> {
        self.calls.iter_mut().find(|call| call.id == id)
    }

    /// How many games the connection has ever carried.
    pub(super) fn games_sent(&self) -> u64 {
        self.games_sent
    }

    pub(super) fn speed(&self, size: Size) -> &Speed {
        &self.speeds[size as usize]
    }

    /// How long a game of `bytes` would take if it were sent now. The estimate is never shorter
    /// than the time for which a call has now gone without an answer, however fast the connection
    /// was before.
    pub(super) fn expected_time(&self, bytes: usize, now: Instant) -> Duration {
        let size = Size::of(bytes);
        let speed = self.speed(size);
        // A large game that takes long says nothing about how fast small games are answered.
        let relevant = self.calls.iter().filter(|call| size == Size::Large || call.size() == size);
        let waited = relevant.map(|call| call.time_without_answer(now)).max().unwrap_or_default();
        speed.time_for(speed.in_flight() + cost(bytes)).max(waited)
    }

    /// How much more [`cost`] may be put in flight, in games of this size.
    pub(super) fn free_window(&self, size: Size) -> usize {
        let speed = self.speed(size);
        let window = match size {
            Size::Small => speed.short_queue_window(),
            // Large games go on parallel calls, so they form no queue that must be kept short.
            Size::Large => speed.slow_start_window(),
        };
        window.saturating_sub(speed.in_flight())
    }

    /// Whether a call has room for a game of `bytes`, or one more call may be opened.
    pub(super) fn has_call_for(&self, bytes: usize, now: Instant) -> bool {
        // One of the peer's calls is left for games of the other size.
        let most = (self.max_calls - 1).clamp(1, MAX_CALLS_OF_A_SIZE);
        let busy = self.calls.iter().filter(|call| !call.is_idle());
        let of_this_size = busy.clone().filter(|call| call.carries(Size::of(bytes))).count();
        let may_add = of_this_size < most && busy.count() < self.max_calls;
        let may_open = now >= self.no_new_calls_until || self.calls.iter().all(Call::is_idle);
        let is_usable =
            |call: &Call| self.has_room_in(call, bytes, now) && (!call.is_idle() || may_add);
        (may_open && may_add) || self.calls.iter().any(is_usable)
    }

    /// If the peer takes only one call, small and large games must share it.
    fn has_room_in(&self, call: &Call, bytes: usize, now: Instant) -> bool {
        call.has_room_for(bytes, self.max_calls == 1, now)
    }

    /// Returns the index of the call for a game of `bytes`, and opens a call if none has room. Busy
    /// calls are preferred, so that calls which are not needed become idle and are finished.
    pub(super) fn call_for(&mut self, bytes: usize, now: Instant) -> usize {
        let usable =
            self.calls.iter().enumerate().filter(|(_, call)| self.has_room_in(call, bytes, now));
        usable.min_by_key(|(_, call)| call.is_idle()).map(|(at, _)| at).unwrap_or_else(|| {
            self.calls_opened += 1;
            let id = CallId { connection: self.id, number: self.calls_opened };
            self.calls.push(Call::new(id, now));
            self.calls.len() - 1
        })
    }

    /// Sends a game on the call that has the index `call` in [`Self::calls`].
    pub(super) fn send(
        &mut self,
        call: usize,
        id: GameId,
        game: &mut UnansweredGame,
        now: Instant,
    ) {
        let call = &mut self.calls[call];
        game.copies += 1;
        call.push(id, game.request.clone(), now);
        self.speeds[call.size() as usize].sent(cost(game.request.len()), now);
        self.games_sent += 1;
    }

    /// Removes the `count` oldest games of a call, which have been answered, and passes each to
    /// `each`.
    pub(super) fn take_answered(
        &mut self,
        id: CallId,
        count: usize,
        now: Instant,
        mut each: impl FnMut(GameId),
    ) {
        let Some(call) = self.calls.iter_mut().find(|call| call.id == id) else { return };
        let (cost_before, mut last_sent_at) = (call.cost(), None);
        for sent in std::iter::from_fn(|| call.pop(now)).take(count) {
            each(sent.game);
            last_sent_at = Some(sent.at);
        }
        if let Some(sent_at) = last_sent_at {
            self.speeds[call.size() as usize].answered(
                cost_before - call.cost(),
                now - sent_at,
                now,
            );
            self.answered_at = now;
        }
    }

    /// Takes out a call that has failed or is to be aborted.
    pub(super) fn remove_call(&mut self, id: CallId, now: Instant) -> Option<Call> {
        let call = self.calls.remove(self.calls.iter().position(|call| call.id == id)?);
        self.speeds[call.size() as usize].dropped(call.cost(), call.time_without_answer(now), now);
        Some(call)
    }

    pub(super) fn pause_new_calls(&mut self, now: Instant) {
        self.no_new_calls_until = now + OVERLOAD_PAUSE;
    }

    pub(super) fn forget_stale_speeds(&mut self, now: Instant) {
        self.speeds.iter_mut().for_each(|speed| speed.forget_if_stale(now));
    }

    /// Restarts each call's wait for an answer from `now`. This is for a client that was suspended, since the
    /// wait so far is then not the replica's fault.
    pub(super) fn restart_waits(&mut self, now: Instant) {
        for call in self.calls.iter_mut().filter(|call| !call.is_idle()) {
            call.waiting_since = now;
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
            let is_kept =
                !call.is_idle() || (is_reusable && now < call.waiting_since + IDLE_TIMEOUT);
            if !is_kept {
                actions.push(Action::Finish { call: call.id });
            }
            is_kept
        });
        if self.role == ConnectionRole::Isolating && self.games_sent > 0 && self.calls.is_empty() {
            self.role = ConnectionRole::Retired;
        }
    }
}
