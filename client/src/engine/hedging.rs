//! Watching the calls for games that are overdue.
//!
//! An overdue game is copied to another replica, and the first answer counts. gRPC calls this
//! hedging (gRFC A6). It is safe because solving has no side effects.

use std::time::Duration;

use super::{
    Engine, IDLE_CHECK_INTERVAL,
    call::Call,
    connection::{ConnectionRole, ConnectionState},
    game::Size,
    ids::CallId,
    speed::cost,
};
use crate::failure::{Failure, FailureKind};

/// A game is overdue after this long, plus three times what it would take on another replica.
const HEDGE_DELAY: Duration = Duration::from_millis(50);

/// A replica has stopped answering when it has been silent this long, plus four times what its
/// oldest game should take.
const STUCK_DELAY: Duration = Duration::from_secs(1);

/// A call that makes no progress for this long has failed, even if pings are answered, as they are
/// by a proxy in front of a frozen server. The last mebibyte of a request may be on its way unseen,
/// so this also sets the slowest usable link: 30 KB/s.
const STANDSTILL_LIMIT: Duration = Duration::from_secs(45);

/// The most calls that carry one game at once. If the game's replica has stopped answering, the
/// limit rises to the number of connections.
const MAX_COPIES: usize = 3;

impl Engine {
    pub(super) fn check_calls(&mut self) {
        let was_suspended = self.now > self.checked_at + 2 * IDLE_CHECK_INTERVAL;
        self.checked_at = self.now;
        for connection in &mut self.connections {
            connection.forget_stale_speeds(self.now);
            if was_suspended {
                connection.restart_silence(self.now);
            }
        }
        let calls = self.connections.iter().flat_map(ConnectionState::calls);
        let busy: Vec<_> = calls.filter(|call| !call.is_idle()).map(|call| call.id).collect();
        busy.into_iter().for_each(|call| self.check_call(call));
    }

    fn check_call(&mut self, id: CallId) {
        let Some(at) = self.connection_index(id.connection) else { return };
        let connection = &self.connections[at];
        let Some(call) = connection.calls().iter().find(|call| call.id == id) else { return };
        let (silence, is_stuck) = (call.silence(self.now), self.is_stuck(connection, call));
        let has_stopped = is_stuck && self.now >= connection.answered_at + STUCK_DELAY;
        let may_hedge = connection.role != ConnectionRole::Isolating && !self.retry_for.is_zero();
        let oldest = call.sent().front().and_then(|sent| self.games.unanswered(sent.game));
        // A huge game may simply take that long to solve, so its third try and later ones get more.
        let doublings = match call.size() {
            Size::Small => 0,
            Size::Large => oldest.map_or(0, |game| game.stalls.saturating_sub(1).min(4)),
        };
        let mut wanted = call.sent().iter().map(|sent| self.games.unanswered(sent.game).is_some());
        let no_answer = |kind| {
            Failure::new(
                kind,
                format!("no answer for {:?}", Duration::from_secs(silence.as_secs())),
            )
        };

        if call.size() == Size::Large && !wanted.any(|is_wanted| is_wanted) {
            self.abort_call(id);
        } else if call.standstill(self.now) >= STANDSTILL_LIMIT * (1 << doublings) {
            if connection.role == ConnectionRole::Shared {
                self.outage.try_stalled(id.connection, call.standstill(self.now));
            }
            self.call_failed(id, &no_answer(FailureKind::Stalled));
        } else if call.size() == Size::Small && is_stuck && wanted.next() == Some(false) {
            // The call is stuck at a game that has expired, was cancelled or was answered
            // elsewhere. The replica gets no more games until it answers a probe on a new
            // connection.
            self.connection_failed(id.connection, &no_answer(FailureKind::Unavailable));
            self.abort_call(id);
        } else if may_hedge {
            self.hedge(at, id, has_stopped);
        }
    }

    fn is_stuck(&self, connection: &ConnectionState, call: &Call) -> bool {
        // Large games share the link, so the oldest may need as long as all of them together.
        let ahead = match call.size() {
            Size::Small => call.sent().front().map_or(0, |oldest| cost(oldest.bytes)),
            Size::Large => connection.speed(Size::Large).in_flight(),
        };
        call.silence(self.now) >= STUCK_DELAY + 4 * connection.speed(call.size()).time_for(ahead)
    }

    /// Copies the overdue games of a call to other replicas. `from` is the index of the call's
    /// connection. If that replica `has_stopped` answering, the hedge budget does not apply.
    fn hedge(&mut self, from: usize, id: CallId, has_stopped: bool) {
        let (now, mut copies) = (self.now, 0);
        let most_copies = self.connections.len().clamp(MAX_COPIES, usize::from(u8::MAX / 2));
        while let Some(call) = self.connections[from].call_mut(id)
            && let Some(sent) = call.sent().get(call.hedged)
        {
            let (game_id, bytes, waited) = (sent.game, sent.bytes, now - sent.at);
            let is_other =
                |it: &ConnectionState| it.id != id.connection && it.has_call_for(bytes, now);
            let is_overdue = |&(_, time): &(usize, Duration)| {
                waited >= HEDGE_DELAY + if has_stopped { time } else { 3 * time }
            };
            let Some((to, _)) = self.fastest(bytes, is_other).filter(is_overdue) else { break };
            let game = self.games.unanswered(game_id);
            if let Some(game) = game.filter(|it| usize::from(it.copies) < most_copies) {
                let is_copied_enough = usize::from(game.copies) >= MAX_COPIES;
                if !has_stopped && (is_copied_enough || !self.hedge_budget.try_spend(cost(bytes))) {
                    break;
                }
                let call = self.connections[to].call_for(bytes, now);
                self.connections[to].send(call, game_id, game, now);
                copies += 1;
            }
            if let Some(call) = self.connections[from].call_mut(id) {
                call.hedged += 1;
            }
        }
        if copies > 0 {
            let replica = &self.connections[from].address;
            tracing::info!(%replica, games = copies, "hedging overdue games");
        }
    }
}
