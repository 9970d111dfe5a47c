//! The games that are suspected of breaking connections, and wait to be tried apart from the rest.

use std::{collections::VecDeque, time::Instant};

use super::{backoff::Backoff, game::GameId};

#[derive(Debug)]
pub(super) struct Suspects {
    groups: VecDeque<Vec<GameId>>,
    backoff: Backoff,
    paused_until: Instant,
}

impl Suspects {
    pub(super) fn new(now: Instant, seed: u64) -> Self {
        Self { groups: VecDeque::new(), backoff: Backoff::new(seed), paused_until: now }
    }

    /// Adds the suspects of one call as a group, or as two halves.
    pub(super) fn add(&mut self, mut games: Vec<GameId>, should_halve: bool) {
        let later = games.split_off(if should_halve { games.len() / 2 } else { 0 });
        for group in [later, games].into_iter().filter(|group| !group.is_empty()) {
            self.groups.push_front(group);
        }
    }

    pub(super) fn groups(&self) -> &VecDeque<Vec<GameId>> {
        &self.groups
    }

    pub(super) fn take_group(&mut self) -> Option<Vec<GameId>> {
        self.groups.pop_front()
    }

    /// Drops the groups in which no game is still wanted.
    pub(super) fn retain(&mut self, mut is_wanted: impl FnMut(&GameId) -> bool) {
        self.groups.retain(|group| group.iter().any(&mut is_wanted));
    }

    /// No isolating connection is opened before this time.
    pub(super) fn paused_until(&self) -> Instant {
        self.paused_until
    }

    pub(super) fn connection_failed(&mut self, now: Instant) {
        self.paused_until = now + self.backoff.take();
    }

    pub(super) fn answered(&mut self) {
        self.backoff.reset();
    }
}
