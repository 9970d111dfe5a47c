//! Finding a game that breaks every connection that it is sent on.
//!
//! Games whose calls have broken twice become suspects, and leave the shared connections. Each
//! group of suspects is sent on an extra connection of its own, and is halved whenever that breaks.
//! So the innocent are soon answered, and the culprit ends up alone.

use std::{collections::VecDeque, time::Instant};

use super::{
    Engine,
    backoff::Backoff,
    connection::{Connection, Role},
    games::{GameId, Unanswered},
};
use crate::Error;

const MAX_EXTRA_CONNECTIONS: usize = 3;

/// One break is most likely a restart, which is no reason to slow the games down.
pub(super) fn is_suspect(game: &Unanswered) -> bool {
    game.breaks >= 2
}

#[derive(Debug)]
pub(super) struct Isolation {
    /// The groups of suspects that wait for a connection.
    groups: VecDeque<Vec<GameId>>,
    backoff: Backoff,
    /// No extra connection is opened before this time.
    paused_until: Instant,
}

impl Isolation {
    pub(super) fn new(now: Instant, seed: u64) -> Self {
        Self { groups: VecDeque::new(), backoff: Backoff::new(seed), paused_until: now }
    }

    /// Takes the suspects of one call, and halves them if that call broke.
    pub(super) fn add(&mut self, mut suspects: Vec<GameId>, did_break: bool) {
        let later = suspects.split_off(if did_break { suspects.len() / 2 } else { 0 });
        for group in [later, suspects].into_iter().filter(|group| !group.is_empty()) {
            self.groups.push_front(group);
        }
    }

    pub(super) fn answered(&mut self) {
        self.backoff.reset();
    }

    #[cfg(test)]
    pub(super) fn footprint(&self) -> usize {
        self.groups.iter().flatten().count()
    }
}

impl Engine {
    /// When another extra connection may be opened, if one is needed and a replica is ready for it.
    pub(super) fn suspects_due(&self) -> Option<Instant> {
        let extra = self.connections.iter().filter(|it| it.role == Role::Isolating);
        let unused = extra.clone().filter(|it| it.games_sent() == 0).count();
        let is_needed = self.isolation.groups.len() > unused && self.games.has_unanswered();
        (is_needed && extra.count() < MAX_EXTRA_CONNECTIONS && self.replicas.has_ready())
            .then_some(self.isolation.paused_until)
    }

    /// Drops the groups in which no game is still wanted.
    pub(super) fn forget_settled_suspects(&mut self) {
        let mut is_wanted = |&game: &GameId| self.games.unanswered(game).is_some();
        self.isolation.groups.retain(|group| group.iter().any(&mut is_wanted));
    }

    pub(super) fn connect_for_suspects(&mut self) {
        let is_shared = |connection: &&mut Connection| connection.role == Role::Shared;
        while self.suspects_due().is_some_and(|time| time <= self.now)
            && let Some(shared) =
                self.connections.iter_mut().filter(is_shared).min_by_key(|it| it.last_turn)
        {
            self.turns += 1;
            shared.last_turn = self.turns;
            let (address, id) = (shared.address.clone(), self.replicas.begin_attempt());
            self.open_connection(id, address, Role::Isolating);
        }
    }

    /// Sends the next group on the extra connection at this place, whose probe has been answered.
    pub(super) fn send_suspects(&mut self, at: usize) {
        self.forget_settled_suspects();
        let connection = &mut self.connections[at];
        let Some(group) = self.isolation.groups.pop_front() else {
            return connection.role = Role::Retired;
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

    /// The extra connection at this place has failed.
    pub(super) fn isolation_failed(&mut self, at: usize, error: Error) {
        let connection = &mut self.connections[at];
        // The call's own failure is still to come, and tells what became of the games.
        if !connection.calls().is_empty() {
            return;
        }
        connection.role = Role::Retired;
        self.isolation.paused_until = self.now + self.isolation.backoff.take();
        if connection.games_sent() > 0 {
            self.replicas.extra_failed(&connection.address, connection.id, error);
        } else if let Some(group) = self.isolation.groups.pop_front() {
            // The server may allow no extra connection, and the group must not wait for ever.
            self.games.requeue(&group);
        }
    }
}
