//! Choosing a replica for each game.
//!
//! Replicas take turns, but only those that would answer about as soon as the fastest. If all of
//! those are full, the game waits rather than go to a slow replica, because answers are delivered
//! in order and one late answer holds up the rest of its stream.

use std::time::{Duration, Instant};

use super::{
    connections::{ConnectionRole, ConnectionState, Connections, cost},
    games::{PendingGames, Size},
    hedging::Hedging,
};

/// A replica counts as fast if it is expected to take at most twice the best time, plus this.
const TOLERANCE: Duration = Duration::from_millis(5);

/// The most [`cost`] that goes to one replica before a replica is chosen again.
const MAX_COST_PER_TURN: usize = 32 << 10;

/// Sends as many waiting games as the connections have room for. What is sent earns `hedging` its
/// budget.
pub(super) fn dispatch(
    games: &mut PendingGames,
    connections: &mut Connections,
    hedging: &mut Hedging,
    now: Instant,
) {
    while let Some(sent) = dispatch_small(games, connections, now) {
        hedging.earn(sent);
    }
    let mut turns_passed = 0;
    while let Some(sent) = dispatch_large(games, connections, &mut turns_passed, now) {
        hedging.earn(sent);
    }
}

/// Sends one connection its turn of small games, and returns their cost.
fn dispatch_small(
    games: &mut PendingGames,
    connections: &mut Connections,
    now: Instant,
) -> Option<usize> {
    let (_, bytes) = games.peek(Size::Small)?;
    let Turn { connection, room } = choose(connections, bytes, WindowRule::Keep, now)?;
    let call = connection.call_for(bytes, now);
    let mut sent = 0;
    while sent < room
        && let Some((id, game)) = games.pop(Size::Small)
    {
        sent += cost(game.request.len());
        connection.send(call, id, game, now);
    }
    Some(sent)
}

/// Sends one large game, and returns its cost. A submitter whose game finds no room passes its
/// turn, until `turns_passed` shows that every submitter has had one.
fn dispatch_large(
    games: &mut PendingGames,
    connections: &mut Connections,
    turns_passed: &mut usize,
    now: Instant,
) -> Option<usize> {
    loop {
        let (next, bytes) = games.peek(Size::Large)?;
        // A submitter's oldest game may exceed the window. Otherwise one submitter's huge game,
        // which can fill a window for a long time, would stop all other submitters.
        let is_oldest = games.is_submitters_oldest(next);
        let window_rule = if is_oldest { WindowRule::MayExceed } else { WindowRule::Keep };
        if let Some(Turn { connection, .. }) = choose(connections, bytes, window_rule, now) {
            let (id, game) = games.pop(Size::Large)?;
            let call = connection.call_for(bytes, now);
            connection.send(call, id, game, now);
            return Some(cost(bytes));
        }
        if is_oldest || *turns_passed >= games.waiting_submitters(Size::Large) {
            return None;
        }
        games.pass_turn(Size::Large);
        *turns_passed += 1;
    }
}

/// Whether a game may go to a connection whose window is full.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WindowRule {
    Keep,
    MayExceed,
}

struct Turn<'a> {
    connection: &'a mut ConnectionState,
    /// How much [`cost`] may be sent before a connection is chosen again.
    room: usize,
}

/// Among the fast connections with room for a game of `bytes`, chooses the one that has waited
/// longest for a turn.
fn choose(
    connections: &mut Connections,
    bytes: usize,
    window_rule: WindowRule,
    now: Instant,
) -> Option<Turn<'_>> {
    let size = Size::of(bytes);
    let (_, best_time) = connections.fastest(bytes, now, |_| true)?;
    let time_limit = 2 * best_time + TOLERANCE;
    let chosen = connections
        .with_role(ConnectionRole::Shared)
        .filter(|connection| connection.has_call_for(bytes, now))
        .filter(|connection| {
            window_rule == WindowRule::MayExceed || connection.free_window(size) > 0
        })
        .filter(|connection| connection.expected_time(bytes, now) <= time_limit)
        .min_by_key(|connection| connection.last_turn)?;
    let connection = connections.take_turn(chosen.id)?;

    let speed = connection.speed(size);
    let room_in_time = speed.cost_within(time_limit).saturating_sub(speed.in_flight());
    let room = room_in_time.min(connection.free_window(size)).clamp(1, MAX_COST_PER_TURN);
    Some(Turn { connection, room })
}
