//! What to do when a connection or a call fails, and which of its games to send again.

use std::mem;

use super::{
    Engine,
    call::{Call, SentGame},
    connection::ConnectionRole,
    event::Action,
    ids::{CallId, ConnectionId},
};
use crate::{
    Error, Reason, Rejection,
    failure::{Failure, FailureKind},
};

impl Engine {
    pub(super) fn connection_failed(&mut self, id: ConnectionId, failure: &Failure) {
        let Some(at) = self.connection_index(id) else { return };
        let connection = &mut self.connections[at];
        match connection.role {
            ConnectionRole::Probing | ConnectionRole::Shared => {
                connection.role = ConnectionRole::Retired;
                self.replicas.failed(id, failure, self.now);
            }
            ConnectionRole::Isolating => self.isolation_failed(at, failure),
            ConnectionRole::Retired => {}
        }
    }

    pub(super) fn call_failed(&mut self, id: CallId, failure: &Failure) {
        let Some((at, call)) = self.remove_call(id) else { return };
        let connection = &mut self.connections[at];
        let error = failure.at(&connection.address);
        let was_alone =
            connection.role == ConnectionRole::Isolating && connection.games_sent() == 1;
        match failure.kind {
            FailureKind::TooLarge { limit } => self.reject_too_large(&call, limit),
            // The server has accepted other calls on this connection, which can carry any games.
            FailureKind::Overloaded if call.is_idle() || !connection.calls().is_empty() => {
                connection.pause_new_calls(self.now);
            }
            kind => {
                self.connection_failed(id.connection, failure);
                for sent in call.sent() {
                    self.count_failure(sent, kind, was_alone, &error);
                }
            }
        }
        let may_be_a_game = matches!(failure.kind, FailureKind::Broken | FailureKind::TurnedAway);
        let games = self.send_again(&call, may_be_a_game);
        if games > 0 {
            tracing::info!(%error, games, "retrying unanswered games");
        }
    }

    /// Ends a call that is of no more use. Its games are not at fault.
    pub(super) fn abort_call(&mut self, id: CallId) {
        if let Some((_, call)) = self.remove_call(id) {
            self.send_again(&call, false);
        }
    }

    fn remove_call(&mut self, id: CallId) -> Option<(usize, Call)> {
        let at = self.connection_index(id.connection)?;
        let call = self.connections[at].remove_call(id, self.now)?;
        self.actions.push(Action::Abort { call: id });
        Some((at, call))
    }

    fn reject_too_large(&mut self, call: &Call, limit: usize) {
        let message =
            format!("the game is past the server's limit of {limit} bytes (--max-message-size)");
        let error = Error::from(Rejection::of_tree(Reason::TooLarge, message));
        let mut too_large: Vec<_> = call.sent().iter().filter(|sent| sent.bytes > limit).collect();
        if too_large.is_empty() {
            // No game is over the limit as encoded, so compression must have made the oldest one
            // larger.
            too_large.extend(call.sent().front());
        }
        for sent in too_large {
            self.games.settle(sent.game, Err(error.clone()));
        }
    }

    /// Records on a game that its call failed, and fails the game if it is to have no more tries.
    fn count_failure(
        &mut self,
        sent: &SentGame,
        kind: FailureKind,
        was_alone: bool,
        error: &Error,
    ) {
        /// A game fails after breaking this many connections on its own. One break could be chance.
        const MAX_BREAKS_ALONE: u8 = 2;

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

    /// Queues the unanswered games of an ended call to be sent again, and returns how many. A game
    /// that was copied from this call is left out if another call still carries it.
    fn send_again(&mut self, call: &Call, should_halve: bool) -> usize {
        let (mut ordinary, mut suspects) = (Vec::new(), Vec::new());
        for (place, sent) in call.sent().iter().enumerate() {
            let Some(game) = self.games.unanswered(sent.game) else { continue };
            game.copies -= 1;
            if game.copies == 0 || place >= call.hedged {
                if game.needs_isolation() { &mut suspects } else { &mut ordinary }.push(sent.game);
            }
        }
        let count = ordinary.len() + suspects.len();
        self.games.requeue(&ordinary);
        self.suspects.add(suspects, should_halve);
        count
    }
}
