//! Finding a game that breaks every connection that it is sent on, or that a proxy turns away.
//!
//! Games whose calls have failed twice are suspects, and leave the shared connections. Each group
//! of them is sent on an isolating connection of its own, and is halved whenever that fails. So the
//! harmless games are soon answered, and the harmful one ends up alone. Only a break without a
//! status is then held against it: a game that is turned away still has all of `retry_for`.

use std::{collections::VecDeque, time::Instant};

use super::{
    backoff::Backoff,
    connections::{ConnectionRole, ConnectionState, Connections},
    games::{GameId, PendingGames},
    ids::ReplicaAddress,
    replicas::Replicas,
};
use crate::failure::Failure;

const MAX_ISOLATING_CONNECTIONS: usize = 3;

#[derive(Debug)]
pub(super) struct Isolation {
    /// The groups of suspects that wait for an isolating connection, the next one first.
    groups: VecDeque<Vec<GameId>>,
    backoff: Backoff,
    /// No isolating connection is opened before this time.
    paused_until: Instant,
}

impl Isolation {
    pub(super) fn new(now: Instant, seed: u64) -> Self {
        Self { groups: VecDeque::new(), backoff: Backoff::new(seed), paused_until: now }
    }

    pub(super) fn add_group(&mut self, suspects: Vec<GameId>) {
        if !suspects.is_empty() {
            self.groups.push_front(suspects);
        }
    }

    /// Adds the suspects as two groups, of which the older is tried first.
    pub(super) fn add_halves(&mut self, mut suspects: Vec<GameId>) {
        let newer = suspects.split_off(suspects.len() / 2);
        self.add_group(newer);
        self.add_group(suspects);
    }

    /// Drops the groups in which every game has a result.
    pub(super) fn forget_settled(&mut self, games: &PendingGames) {
        self.groups.retain(|group| group.iter().any(|&game| games.unanswered(game).is_some()));
    }

    /// When another isolating connection may be opened, if one is needed and a replica is ready for
    /// it.
    pub(super) fn next_connection_due(
        &self,
        games: &PendingGames,
        replicas: &Replicas,
        connections: &Connections,
    ) -> Option<Instant> {
        let isolating = || connections.with_role(ConnectionRole::Isolating);
        let unused = isolating().filter(|connection| connection.games_sent() == 0).count();
        if self.groups.len() <= unused || !games.has_unanswered() {
            return None;
        }
        let is_possible = isolating().count() < MAX_ISOLATING_CONNECTIONS && replicas.has_ready();
        is_possible.then_some(self.paused_until)
    }

    /// Sends the next group on one call of an isolating connection, whose probe has been answered.
    pub(super) fn send_group(
        &mut self,
        connection: &mut ConnectionState,
        games: &mut PendingGames,
        now: Instant,
    ) {
        self.forget_settled(games);
        let Some(group) = self.groups.pop_front() else {
            connection.role = ConnectionRole::Retired;
            return;
        };
        let mut call = None;
        for id in group {
            let Some(game) = games.unanswered_mut(id) else { continue };
            let call = *call.get_or_insert_with(|| connection.call_for(game.request.len(), now));
            connection.send(call, id, game, now);
        }
        let games = connection.games_sent();
        tracing::debug!(replica = %connection.address, games, "retrying suspect games apart");
    }

    /// Records that an isolating connection has had an answer.
    pub(super) fn answered(&mut self) {
        self.backoff.reset();
    }

    /// Handles the failure of an isolating connection.
    pub(super) fn connection_failed(
        &mut self,
        connection: &mut ConnectionState,
        failure: &Failure,
        games: &mut PendingGames,
        replicas: &mut Replicas,
        now: Instant,
    ) {
        // The call's own failure is still to come, and tells what became of the games.
        if !connection.calls().is_empty() {
            return;
        }
        connection.role = ConnectionRole::Retired;
        self.paused_until = now + self.backoff.take();
        if connection.games_sent() > 0 {
            replicas.isolating_connection_failed(&connection.address, connection.id, failure);
        } else if let Some(group) = self.groups.pop_front() {
            // The server may accept no further connection, so the group goes back to the shared
            // ones rather than wait for ever.
            games.requeue(&group);
        }
    }

    /// How many suspects wait.
    #[cfg(test)]
    pub(super) fn footprint(&self) -> usize {
        self.groups.iter().flatten().count()
    }
}

/// Chooses the replica for an isolating connection. The one that has gone longest without a failure
/// is the least likely to be at fault itself.
pub(super) fn choose_replica(
    replicas: &Replicas,
    connections: &mut Connections,
) -> Option<ReplicaAddress> {
    let chosen = connections
        .with_role(ConnectionRole::Shared)
        .min_by_key(|shared| (replicas.last_failure(&shared.address), shared.last_turn))?;
    Some(connections.take_turn(chosen.id)?.address.clone())
}
