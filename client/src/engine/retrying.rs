//! What becomes of the games of a call that failed.
//!
//! Solving has no side effects, so a game without an answer is always safe to send again. A
//! rejection is an answer. The transport says which [`FailureKind`] ended the call, or
//! [`stalls`](super::stalls) does. Then `Engine::call_failed` takes these steps:
//!
//! 1. [`blame`] says what was at fault: games that are too large, one call too many, or the
//!    connection.
//! 2. If it was the connection, that is retired, and its replica gets a new one after a backoff.
//!    [`giving_up`](super::giving_up) counts the try against each game, and fails those that are to
//!    have no more.
//! 3. [`games_to_send_again`] picks the games that still have no result. Most go back to the front
//!    of their queues, from which [`balancing`](super::balancing) sends them to any ready replica.
//!    Those that may be causing the failures go to [`isolation`](super::isolation).
//!
//! A game on a call that is only slow is not sent again in this way. [`hedging`](super::hedging)
//! copies it.

use super::{
    connections::{Call, ConnectionState},
    games::{GameId, PendingGames},
};
use crate::{Error, Reason, Rejection, failure::FailureKind};

/// What was at fault when a call failed.
pub(super) enum Blame {
    /// The games of more than `limit` bytes are rejected. The others lose no try.
    GamesOver { limit: usize },
    /// The server has no room for this call, but the connection's other calls can carry the games.
    /// No game loses a try.
    ExtraCall,
    /// The connection or its replica has failed.
    Connection,
}

/// `call` has already been taken out of `connection`.
pub(super) fn blame(kind: FailureKind, call: &Call, connection: &ConnectionState) -> Blame {
    let has_other_calls = !connection.calls().is_empty();
    match kind {
        FailureKind::TooLarge { limit } => Blame::GamesOver { limit },
        FailureKind::Overloaded if call.is_idle() || has_other_calls => Blame::ExtraCall,
        _ => Blame::Connection,
    }
}

pub(super) fn reject_too_large(call: &Call, limit: usize, games: &mut PendingGames) {
    let message =
        format!("the game is past the server's limit of {limit} bytes (--max-message-size)");
    let error = Error::from(Rejection::of_tree(Reason::TooLarge, message));
    let mut too_large: Vec<_> = call.sent().iter().filter(|sent| sent.bytes > limit).collect();
    if too_large.is_empty() {
        // The peer has named a wrong limit. It stopped at the oldest game, which would otherwise be
        // sent again for ever.
        too_large.extend(call.sent().front());
    }
    for sent in too_large {
        games.settle(sent.game, Err(error.clone()));
    }
}

/// Takes the unanswered games off an ended call. Returns those to be sent as usual, and those that
/// are suspected of causing failures.
pub(super) fn games_to_send_again(
    call: &Call,
    games: &mut PendingGames,
) -> (Vec<GameId>, Vec<GameId>) {
    let mut ordinary = Vec::new();
    let mut suspects = Vec::new();
    for (index, sent) in call.sent().iter().enumerate() {
        let Some(game) = games.unanswered_mut(sent.game) else { continue };
        game.copies -= 1;
        let has_copy_in_flight = call.was_hedged(index) && game.copies > 0;
        if has_copy_in_flight {
            continue;
        }
        if game.tries.is_suspect() {
            suspects.push(sent.game);
        } else {
            ordinary.push(sent.game);
        }
    }
    (ordinary, suspects)
}
