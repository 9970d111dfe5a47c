//! Choosing a replica for each game.
//!
//! Replicas take turns, but only those that would answer about as soon as the fastest. If all of
//! those are full, the game waits rather than go to a slow replica, because answers are delivered
//! in order and one late answer holds up the rest of its stream.

use std::time::Duration;

use super::{
    Engine,
    connection::{ConnectionRole, ConnectionState},
    game::Size,
    speed::cost,
};

/// A replica counts as fast if it is expected to take at most twice the best time, plus this.
const TOLERANCE: Duration = Duration::from_millis(5);

/// The most [`cost`] that goes to one replica before a replica is chosen again.
const MAX_COST_PER_TURN: usize = 32 << 10;

impl Engine {
    pub(super) fn dispatch(&mut self) {
        self.dispatch_small();
        self.dispatch_large();
    }

    fn dispatch_small(&mut self) {
        while let Some((_, bytes)) = self.games.peek(Size::Small)
            && let Some((at, room)) = self.choose(bytes, true)
        {
            let connection = &mut self.connections[at];
            let (call, mut dispatched) = (connection.call_for(bytes, self.now), 0);
            while dispatched < room
                && let Some((id, game)) = self.games.pop(Size::Small)
            {
                dispatched += cost(game.request.len());
                connection.send(call, id, game, self.now);
            }
            self.hedge_budget.earn(dispatched);
        }
    }

    fn dispatch_large(&mut self) {
        let mut passed = 0;
        while let Some((next, bytes)) = self.games.peek(Size::Large) {
            // A submitter's oldest game may exceed the window. Otherwise one submitter's huge game, which
            // can fill a window for a long time, would stop all other submitters.
            let is_oldest = self.games.is_submitters_oldest(next);
            if let Some((at, _)) = self.choose(bytes, !is_oldest)
                && let Some((id, game)) = self.games.pop(Size::Large)
            {
                let call = self.connections[at].call_for(bytes, self.now);
                self.connections[at].send(call, id, game, self.now);
                self.hedge_budget.earn(cost(bytes));
            } else if !is_oldest && passed < self.games.waiting_submitters(Size::Large) {
                self.games.pass_turn(Size::Large);
                passed += 1;
            } else {
                return;
            }
        }
    }

    /// Chooses the connection for a game of `bytes`. Returns its index, and how much [`cost`] may
    /// be sent on it before choosing again.
    fn choose(&mut self, bytes: usize, keeps_to_window: bool) -> Option<(usize, usize)> {
        let (size, now) = (Size::of(bytes), self.now);
        let limit = 2 * self.fastest(bytes, |_| true)?.1 + TOLERANCE;
        let (at, connection) = (self.connections.iter_mut().enumerate())
            .filter(|(_, it)| it.role == ConnectionRole::Shared && it.has_call_for(bytes, now))
            .filter(|(_, it)| !keeps_to_window || it.free_window(size) > 0)
            .filter(|(_, it)| it.expected_time(bytes, now) <= limit)
            .min_by_key(|(_, it)| it.last_turn)?;
        self.turns += 1;
        connection.last_turn = self.turns;

        let speed = connection.speed(size);
        let in_time = speed.cost_within(limit).saturating_sub(speed.in_flight());
        Some((at, in_time.min(connection.free_window(size)).clamp(1, MAX_COST_PER_TURN)))
    }

    /// Finds the shared connection that would answer a game of `bytes` first, among those that
    /// `is_eligible` accepts. Returns its index and the expected time.
    pub(super) fn fastest(
        &self,
        bytes: usize,
        is_eligible: impl Fn(&ConnectionState) -> bool,
    ) -> Option<(usize, Duration)> {
        (self.connections.iter().enumerate())
            .filter(|(_, it)| it.role == ConnectionRole::Shared && is_eligible(it))
            .map(|(at, it)| (at, it.expected_time(bytes, self.now)))
            .min_by_key(|&(_, time)| time)
    }
}
