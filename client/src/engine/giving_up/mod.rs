//! Deciding when games should wait no longer. Nothing outside this module fails a game for want of an
//! answer, but for the game's own deadline.
//!
//! | when | these games fail |
//! |---|---|
//! | every replica refuses the client | those that are not in flight |
//! | every replica has failed for `retry_for`, and once more: an [`outage`] | all, until a server is back |
//! | a game has been turned away, or has stalled, for `retry_for` and once more | that game |
//! | a game has broken two connections by itself | that game |
//! | `retry_for` is zero | each one that has had its try |

mod outage;

use std::mem;

pub(super) use self::outage::Outage;
use self::outage::Situation;
use super::{
    Engine,
    call::{Call, SentGame},
    connection::{ConnectionRole, ConnectionState},
    game::Size,
};
use crate::{Error, failure::FailureKind};

/// A game fails after breaking this many connections on its own. One break could be chance.
const MAX_BREAKS_ALONE: u8 = 2;

impl Engine {
    /// Fails the games that no replica is going to answer.
    pub(super) fn give_up_if_due(&mut self) {
        if self.retry_for.is_zero() {
            return self.fail_games_that_had_their_try();
        }
        if self.games.has_unanswered() && self.replicas.are_all_refusing(self.now) {
            self.games.fail(&self.replicas.error(""), |game| game.copies == 0);
        }
        let mut calls = self.connections.iter().flat_map(ConnectionState::calls);
        let situation = Situation {
            now: self.now,
            retry_for: self.retry_for,
            has_games: self.games.has_unanswered(),
            has_large_game_in_flight: calls.any(|call| call.carries(Size::Large)),
        };
        self.outage.advance(situation, &mut self.replicas);
        if let Outage::GaveUp(error) = &self.outage {
            if self.games.has_unanswered() {
                self.games.fail(error, |_| true);
            }
            // Giving up normally ends when a probe succeeds. A replica that is ready gets no
            // further probe, so in that case it ends here.
            if self.replicas.has_ready() {
                self.outage = Outage::None;
            }
        }
    }

    /// Without retries, an unsent game fails once every replica has failed a probe that began after
    /// the game was submitted.
    fn fail_games_that_had_their_try(&mut self) {
        if self.games.has_unanswered()
            && let Some(since) = self.replicas.all_failed_a_probe_since()
        {
            let error = self.replicas.error("");
            self.games.fail(&error, |game| game.copies == 0 && game.first_attempt <= since);
        }
    }

    /// Takes note that a call of the connection at index `at` has failed, and fails those of its games
    /// that are to have no more tries.
    pub(super) fn count_failed_try(
        &mut self,
        at: usize,
        call: &Call,
        kind: FailureKind,
        error: &Error,
    ) {
        let connection = &self.connections[at];
        if kind == FailureKind::Stalled && connection.role == ConnectionRole::Shared {
            self.outage.try_stalled(connection.id.attempt, call.time_without_progress(self.now));
        }
        let was_alone =
            connection.role == ConnectionRole::Isolating && connection.games_sent() == 1;
        for sent in call.sent() {
            self.count_against_game(sent, kind, was_alone, error);
        }
    }

    /// Records on a game that its call failed, and fails the game if it is to have no more tries.
    fn count_against_game(
        &mut self,
        sent: &SentGame,
        kind: FailureKind,
        was_alone: bool,
        error: &Error,
    ) {
        let id = sent.game;
        let Some(game) = self.games.unanswered(id) else { return };
        match kind {
            FailureKind::Broken | FailureKind::TurnedAway => {
                game.failures = game.failures.saturating_add(1)
            }
            FailureKind::Stalled => game.stalls = game.stalls.saturating_add(1),
            _ => {}
        }
        game.breaks_alone += u8::from(was_alone && kind == FailureKind::Broken);
        // The first time that a game is left unread does not count as a try.
        let is_unread = matches!(
            kind,
            FailureKind::NotStarted | FailureKind::Overloaded | FailureKind::Refused(_)
        );
        let was_tried = !is_unread || mem::replace(&mut game.was_left_unread, true);
        // Each game has its own `retry_for` limit, because it can be turned away for ever without
        // an outage: other games may be answered meanwhile, and an outage is paused during an
        // upload. Only a try that was under way after that limit is the last.
        let is_out_of_time = kind != FailureKind::Broken && {
            let since = *game.first_failed_at.get_or_insert(self.now);
            let tried_at = if kind == FailureKind::Stalled { self.now } else { sent.at };
            tried_at > since && tried_at - since >= self.retry_for
        };
        let error = if game.breaks_alone >= MAX_BREAKS_ALONE {
            let error = error.prefixed("the game breaks every connection that it is sent on: ");
            tracing::warn!(%error, "giving up on one game");
            error
        } else if was_tried && self.retry_for.is_zero() {
            error.clone()
        } else if is_out_of_time {
            error.prefixed(format_args!("no server took the game for {:?}: ", self.retry_for))
        } else {
            return;
        };
        self.games.settle(id, Err(error));
    }
}
