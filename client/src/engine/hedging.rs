//! Copying overdue games.
//!
//! An overdue game is copied to another connection, usually of another replica, and the first
//! answer counts. gRPC calls this hedging (gRFC A6). It is safe because solving has no side effects.
//!
//! A budget keeps copies from overloading slow servers. It does not apply to the games of a replica
//! that has stalled altogether, since those would otherwise get no answer.

use std::time::{Duration, Instant};

use super::{
    connections::{ConnectionState, Connections, SentGame, cost},
    games::PendingGames,
    ids::{CallId, ConnectionId},
};

/// A game is overdue after this long, plus three times what it would take on another connection. If
/// its own replica has stalled, the factor is one instead of three.
const HEDGE_DELAY: Duration = Duration::from_millis(50);

/// The most calls that carry one game at once. If the game's replica has stalled, the limit rises
/// to the number of connections.
const MAX_COPIES: usize = 3;

const INITIAL_BUDGET: isize = 1 << 20;
const MAX_BUDGET: isize = 16 << 20;

#[derive(Debug)]
pub(super) struct Hedging {
    /// The [`cost`] that may still be spent on copies. It may go negative, so that a game of any
    /// size can be copied.
    budget: isize,
}

impl Default for Hedging {
    fn default() -> Self {
        Self { budget: INITIAL_BUDGET }
    }
}

impl Hedging {
    /// Adds a tenth of the cost of games that were sent to the budget.
    pub(super) fn earn(&mut self, sent: usize) {
        self.budget = MAX_BUDGET.min(self.budget.saturating_add_unsigned(sent / 10));
    }

    /// Pays for one more copy of a game that `copies` calls carry, if that is allowed.
    fn try_spend(&mut self, copies: usize, bytes: usize) -> bool {
        let is_allowed = copies < MAX_COPIES && self.budget > 0;
        if is_allowed {
            self.budget = self.budget.saturating_sub_unsigned(cost(bytes));
        }
        is_allowed
    }

    /// Copies the overdue games of the call `from` to other replicas, the oldest first.
    pub(super) fn copy_overdue_games(
        &mut self,
        from: CallId,
        has_replica_stalled: bool,
        games: &mut PendingGames,
        connections: &mut Connections,
        now: Instant,
    ) {
        // The upper bound keeps a game's count of copies within its `u8`.
        let max_copies = connections.count().clamp(MAX_COPIES, usize::from(u8::MAX / 2));
        let mut copied = 0;
        while let Some(sent) = connections.call_mut(from).and_then(|call| call.next_to_hedge())
            && let Some(to) = faster_connection(sent, from, has_replica_stalled, connections, now)
        {
            if let Some(game) = games.unanswered_mut(sent.game)
                && usize::from(game.copies) < max_copies
                && let Some(connection) = connections.get_mut(to)
            {
                if !has_replica_stalled && !self.try_spend(game.copies.into(), sent.bytes) {
                    break;
                }
                let call = connection.call_for(sent.bytes, now);
                connection.send(call, sent.game, game, now);
                copied += 1;
            }
            if let Some(call) = connections.call_mut(from) {
                call.mark_hedged();
            }
        }
        if copied > 0
            && let Some(connection) = connections.get(from.connection)
        {
            tracing::info!(replica = %connection.address, games = copied, "hedging overdue games");
        }
    }
}

/// The connection to copy a game to, if the game is overdue.
fn faster_connection(
    sent: SentGame,
    from: CallId,
    has_replica_stalled: bool,
    connections: &Connections,
    now: Instant,
) -> Option<ConnectionId> {
    let can_take_copy = |connection: &ConnectionState| {
        connection.id != from.connection && connection.has_call_for(sent.bytes, now)
    };
    let (other, time_there) = connections.fastest(sent.bytes, now, can_take_copy)?;
    let patience = if has_replica_stalled { time_there } else { 3 * time_there };
    (now - sent.at >= HEDGE_DELAY + patience).then_some(other)
}
