//! Finding a game that breaks every connection that it is sent on, or that a proxy turns away.
//!
//! Games whose calls have failed twice leave the shared connections. Each group of them is sent on
//! an isolating connection of its own, and is halved whenever that fails. So the harmless games are
//! soon answered, and the harmful one ends up alone. Only a break without a status is then held
//! against it: a game that is turned away still has all of `retry_for`.

use std::time::Instant;

use super::{
    Engine,
    connection::{ConnectionRole, ConnectionState},
};
use crate::failure::Failure;

const MAX_ISOLATING_CONNECTIONS: usize = 3;

impl Engine {
    /// When another isolating connection may be opened, if one is needed and a replica is ready for
    /// it.
    pub(super) fn suspects_due(&self) -> Option<Instant> {
        let isolating = self.connections.iter().filter(|it| it.role == ConnectionRole::Isolating);
        let unused = isolating.clone().filter(|it| it.games_sent() == 0).count();
        let is_needed = self.suspects.groups().len() > unused && self.games.has_unanswered();
        (is_needed && isolating.count() < MAX_ISOLATING_CONNECTIONS && self.replicas.has_ready())
            .then_some(self.suspects.paused_until())
    }

    pub(super) fn forget_settled_suspects(&mut self) {
        self.suspects.retain(|&game| self.games.unanswered(game).is_some());
    }

    pub(super) fn connect_for_suspects(&mut self) {
        let is_shared =
            |connection: &&mut ConnectionState| connection.role == ConnectionRole::Shared;
        // The replica that has gone longest without a failure is the least likely to be at fault.
        while self.suspects_due().is_some_and(|time| time <= self.now)
            && let Some(shared) = (self.connections.iter_mut().filter(is_shared))
                .min_by_key(|it| (self.replicas.last_failure(&it.address), it.last_turn))
        {
            self.turns += 1;
            shared.last_turn = self.turns;
            let (address, id) = (shared.address.clone(), self.replicas.begin_connection());
            self.open_connection(id, address, ConnectionRole::Isolating);
        }
    }

    /// Sends the next group of suspects on the isolating connection at index `at`, whose probe has
    /// been answered.
    pub(super) fn send_suspects(&mut self, at: usize) {
        self.forget_settled_suspects();
        let connection = &mut self.connections[at];
        let Some(group) = self.suspects.take_group() else {
            connection.role = ConnectionRole::Retired;
            return;
        };
        let mut call = None;
        for id in group {
            if let Some(game) = self.games.unanswered(id) {
                let bytes = game.request.len();
                let call = *call.get_or_insert_with(|| connection.call_for(bytes, self.now));
                connection.send(call, id, game, self.now);
            }
        }
        let games = connection.games_sent();
        tracing::debug!(replica = %connection.address, games, "retrying suspect games apart");
    }

    /// Handles the failure of the isolating connection at index `at`.
    pub(super) fn isolation_failed(&mut self, at: usize, failure: &Failure) {
        let connection = &mut self.connections[at];
        // The call's own failure is still to come, and tells what became of the games.
        if !connection.calls().is_empty() {
            return;
        }
        connection.role = ConnectionRole::Retired;
        self.suspects.connection_failed(self.now);
        if connection.games_sent() > 0 {
            let error = failure.at(&connection.address);
            self.replicas.isolating_connection_failed(
                &connection.address,
                connection.id.attempt,
                error,
            );
        } else if let Some(group) = self.suspects.take_group() {
            // The server may accept no further connection, so the group goes back to the shared
            // ones rather than wait for ever.
            self.games.requeue(&group);
        }
    }
}
