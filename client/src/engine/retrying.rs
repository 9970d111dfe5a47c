//! What to do when a connection or a call fails, and which of its games to send again.

use super::{
    Engine,
    call::Call,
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
        match failure.kind {
            FailureKind::TooLarge { limit } => self.reject_too_large(&call, limit),
            // The server has accepted other calls on this connection, which can carry any games.
            FailureKind::Overloaded if call.is_idle() || !connection.calls().is_empty() => {
                connection.pause_new_calls(self.now);
            }
            kind => {
                self.count_failed_try(at, &call, kind, &error);
                self.connection_failed(id.connection, failure);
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
