//! Watching the calls for one that has stalled: it has games in flight, and answers none.

use std::time::{Duration, Instant};

use super::{
    connections::{Call, ConnectionState, Connections, SentGame, cost},
    games::{PendingGames, Size},
    ids::CallId,
};
use crate::failure::{Failure, FailureKind};

/// How often the calls are checked for stalls and overdue games.
const CHECK_INTERVAL: Duration = Duration::from_millis(25);

/// How often the calls are checked while none of them has games in flight.
const IDLE_CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// A call has stalled when it has gone this long without an answer, plus four times what its oldest
/// game should take. That only makes its games get copies sooner. The call itself goes on.
const STALL_DELAY: Duration = Duration::from_secs(1);

/// A call that makes no progress for this long has timed out, even if pings are answered, as they are
/// by a proxy in front of a frozen server. The last mebibyte of a request may be on its way unseen,
/// so this also sets the slowest usable link: 30 KB/s.
const STALL_TIMEOUT: Duration = Duration::from_secs(45);

/// The schedule on which calls are checked.
#[derive(Debug)]
pub(super) struct StallChecks {
    checked_at: Instant,
}

impl StallChecks {
    pub(super) fn new(now: Instant) -> Self {
        Self { checked_at: now }
    }

    pub(super) fn is_due(&self, now: Instant) -> bool {
        now >= self.checked_at + CHECK_INTERVAL
    }

    /// When the next check is needed. None is while there are no calls.
    pub(super) fn next_due(&self, connections: &Connections) -> Option<Instant> {
        let interval_for =
            |call: &Call| if call.is_idle() { IDLE_CHECK_INTERVAL } else { CHECK_INTERVAL };
        let interval = connections.calls().map(interval_for).min()?;
        Some(self.checked_at + interval)
    }

    /// Begins a check, and returns the calls to [`diagnose`].
    pub(super) fn begin(&mut self, connections: &mut Connections, now: Instant) -> Vec<CallId> {
        // While the process was suspended, no answer could be read.
        let was_suspended = now > self.checked_at + 2 * IDLE_CHECK_INTERVAL;
        self.checked_at = now;
        for connection in connections.iter_mut() {
            connection.forget_stale_speeds(now);
            if was_suspended {
                connection.restart_waits(now);
            }
        }
        connections.calls().filter(|call| !call.is_idle()).map(|call| call.id).collect()
    }
}

/// How a call with games in flight is doing. A game is wanted until it expires, is cancelled or is
/// answered elsewhere.
pub(super) enum Diagnosis {
    /// The call carries large games, and none is wanted. Ending it spares the link and the server.
    Unwanted,
    /// The call has made no progress for so long that it has failed.
    TimedOut(Failure),
    /// The call has stalled at a small game that is not wanted. Its replica should get no more
    /// games until it answers a probe on a new connection.
    StuckAtUnwantedGame(Failure),
    /// The call may yet answer. Its replica has stalled if no other call there is answering either.
    Waiting { has_replica_stalled: bool },
}

pub(super) fn diagnose(
    call: &Call,
    connection: &ConnectionState,
    games: &PendingGames,
    now: Instant,
) -> Diagnosis {
    let is_wanted = |sent: &SentGame| games.unanswered(sent.game).is_some();
    let no_answer = |kind| {
        let seconds = call.time_without_answer(now).as_secs();
        Failure::new(kind, format!("no answer for {:?}", Duration::from_secs(seconds)))
    };

    if call.size() == Size::Large && !call.sent().iter().any(is_wanted) {
        return Diagnosis::Unwanted;
    }
    if call.time_without_progress(now) >= timeout_of(call, games) {
        return Diagnosis::TimedOut(no_answer(FailureKind::TimedOut));
    }
    let has_stalled = has_stalled(call, connection, now);
    let is_oldest_unwanted = call.sent().front().is_some_and(|oldest| !is_wanted(oldest));
    if call.size() == Size::Small && has_stalled && is_oldest_unwanted {
        return Diagnosis::StuckAtUnwantedGame(no_answer(FailureKind::Unavailable));
    }
    let is_connection_silent = now >= connection.answered_at() + STALL_DELAY;
    Diagnosis::Waiting { has_replica_stalled: has_stalled && is_connection_silent }
}

/// How long a call may go without progress. A huge game may simply take long to solve, so the time
/// doubles with its third try and with each later one, until it is 16 times as long.
fn timeout_of(call: &Call, games: &PendingGames) -> Duration {
    let oldest = call.sent().front().and_then(|sent| games.unanswered(sent.game));
    match (call.size(), oldest) {
        (Size::Large, Some(game)) => {
            let doublings = game.tries.stalls.saturating_sub(1).min(4);
            STALL_TIMEOUT * (1 << doublings)
        }
        _ => STALL_TIMEOUT,
    }
}

fn has_stalled(call: &Call, connection: &ConnectionState, now: Instant) -> bool {
    let speed = connection.speed(call.size());
    let cost_until_answer = match call.size() {
        Size::Small => call.sent().front().map_or(0, |oldest| cost(oldest.bytes)),
        // Large games share the link, so the oldest may need as long as all of them together.
        Size::Large => speed.in_flight(),
    };
    call.time_without_answer(now) >= STALL_DELAY + 4 * speed.time_for(cost_until_answer)
}
