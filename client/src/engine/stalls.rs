//! Watching the calls for one that has stalled: it has games in flight, and answers none.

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

/// A call has stalled when it has gone this long without an answer, plus four times what its oldest
/// game should take.
const STALL_DELAY: Duration = Duration::from_secs(1);

/// A call that makes no progress for this long has failed, even if pings are answered, as they are
/// by a proxy in front of a frozen server. The last mebibyte of a request may be on its way unseen,
/// so this also sets the slowest usable link: 30 KB/s.
const STALL_TIMEOUT: Duration = Duration::from_secs(45);

impl Engine {
    pub(super) fn check_calls(&mut self) {
        // While the process was suspended, no answer could be read.
        let was_suspended = self.now > self.checked_at + 2 * IDLE_CHECK_INTERVAL;
        self.checked_at = self.now;
        for connection in &mut self.connections {
            connection.forget_stale_speeds(self.now);
            if was_suspended {
                connection.restart_waits(self.now);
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
        let (waited, has_stalled) =
            (call.time_without_answer(self.now), self.has_stalled(connection, call));
        let has_replica_stalled = has_stalled && self.now >= connection.answered_at + STALL_DELAY;
        let may_hedge = connection.role != ConnectionRole::Isolating && !self.retry_for.is_zero();
        let oldest = call.sent().front().and_then(|sent| self.games.unanswered(sent.game));
        // A huge game may simply take that long to solve, so its third try and later ones get more.
        let doublings = match call.size() {
            Size::Small => 0,
            Size::Large => oldest.map_or(0, |game| game.stalls.saturating_sub(1).min(4)),
        };
        let mut wanted = call.sent().iter().map(|sent| self.games.unanswered(sent.game).is_some());
        let no_answer = |kind| {
            Failure::new(kind, format!("no answer for {:?}", Duration::from_secs(waited.as_secs())))
        };

        if call.size() == Size::Large && !wanted.any(|is_wanted| is_wanted) {
            self.abort_call(id);
        } else if call.time_without_progress(self.now) >= STALL_TIMEOUT * (1 << doublings) {
            self.call_failed(id, &no_answer(FailureKind::Stalled));
        } else if call.size() == Size::Small && has_stalled && wanted.next() == Some(false) {
            // The call has stalled at a game that has expired, was cancelled or was answered
            // elsewhere. The replica gets no more games until it answers a probe on a new
            // connection.
            self.connection_failed(id.connection, &no_answer(FailureKind::Unavailable));
            self.abort_call(id);
        } else if may_hedge {
            self.hedge(at, id, has_replica_stalled);
        }
    }

    fn has_stalled(&self, connection: &ConnectionState, call: &Call) -> bool {
        // Large games share the link, so the oldest may need as long as all of them together.
        let ahead = match call.size() {
            Size::Small => call.sent().front().map_or(0, |oldest| cost(oldest.bytes)),
            Size::Large => connection.speed(Size::Large).in_flight(),
        };
        call.time_without_answer(self.now)
            >= STALL_DELAY + 4 * connection.speed(call.size()).time_for(ahead)
    }
}
