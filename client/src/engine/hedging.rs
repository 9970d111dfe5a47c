//! Copying overdue games.
//!
//! An overdue game is copied to another replica, and the first answer counts. gRPC calls this
//! hedging (gRFC A6). It is safe because solving has no side effects.

use std::time::Duration;

use super::{Engine, connection::ConnectionState, ids::CallId, speed::cost};

/// A game is overdue after this long, plus three times what it would take on another replica.
const HEDGE_DELAY: Duration = Duration::from_millis(50);

/// The most calls that carry one game at once. If the game's replica has stalled, the
/// limit rises to the number of connections.
const MAX_COPIES: usize = 3;

impl Engine {
    /// Copies the overdue games of a call to other replicas. `from` is the index of the call's
    /// connection. If that whole replica has stalled, the hedge budget does not apply.
    pub(super) fn hedge(&mut self, from: usize, id: CallId, has_replica_stalled: bool) {
        let (now, mut copies) = (self.now, 0);
        let most_copies = self.connections.len().clamp(MAX_COPIES, usize::from(u8::MAX / 2));
        while let Some(call) = self.connections[from].call_mut(id)
            && let Some(sent) = call.sent().get(call.hedged)
        {
            let (game_id, bytes, waited) = (sent.game, sent.bytes, now - sent.at);
            let is_other =
                |it: &ConnectionState| it.id != id.connection && it.has_call_for(bytes, now);
            let is_overdue = |&(_, time): &(usize, Duration)| {
                waited >= HEDGE_DELAY + if has_replica_stalled { time } else { 3 * time }
            };
            let Some((to, _)) = self.fastest(bytes, is_other).filter(is_overdue) else { break };
            let game = self.games.unanswered(game_id);
            if let Some(game) = game.filter(|it| usize::from(it.copies) < most_copies) {
                let is_copied_enough = usize::from(game.copies) >= MAX_COPIES;
                if !has_replica_stalled
                    && (is_copied_enough || !self.hedge_budget.try_spend(cost(bytes)))
                {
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
