//! A stream's games in flight, from when each is taken in until its answer is taken out.

use std::collections::VecDeque;

use super::pacing::Pacing;
use crate::{
    Answer,
    engine::{SettledGame, Submission},
    settings::Settings,
    wire::{request::Request, response},
};

pub(super) struct Window<T> {
    games: VecDeque<InFlight<T>>,
    /// The results of the oldest games. A reply is smaller encoded, so it is decoded as it leaves.
    results: VecDeque<SettledGame>,
    /// The index of the oldest game in the stream.
    first: u64,
    /// The games in the window, and the bytes of their requests. Replies are in proportion to
    /// requests, so this bounds them too.
    used: WindowUsage,
    /// How much has left the window since the last refill.
    freed: WindowUsage,
    limit: WindowUsage,
    pacing: Pacing,
}

struct InFlight<T> {
    tag: T,
    id: String,
    bytes: usize,
}

#[derive(Clone, Copy, Default)]
struct WindowUsage {
    games: usize,
    bytes: usize,
}

impl<T> Window<T> {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            games: VecDeque::new(),
            results: VecDeque::new(),
            first: 0,
            used: WindowUsage::default(),
            freed: WindowUsage::default(),
            limit: WindowUsage {
                games: settings.max_games_in_flight,
                bytes: settings.max_bytes_in_flight,
            },
            pacing: Pacing::default(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.games.is_empty()
    }

    pub(super) fn has_room(&self) -> bool {
        self.used.games < self.limit.games
            && self.used.bytes < self.limit.bytes
            && self.pacing.has_room()
    }

    /// Whether enough games have left the window to take in a new batch. Refilling after every
    /// answer would send each game in a frame of its own.
    pub(super) fn is_due_a_refill(&self) -> bool {
        self.freed.games > self.limit.games / 32 || self.freed.bytes > self.limit.bytes / 32
    }

    pub(super) fn refilled(&mut self) {
        self.freed = WindowUsage::default();
    }

    /// Adds a game, and returns the bytes that it counts for.
    pub(super) fn push(&mut self, tag: T, id: String, game: &Submission) -> usize {
        let bytes = game.request.as_ref().map_or(id.len(), Request::len);
        self.used.games += 1;
        self.used.bytes += bytes;
        self.pacing.taken_in(bytes, game.deadline.is_some());
        self.games.push_back(InFlight { tag, id, bytes });
        bytes
    }

    /// Stores the results of the oldest games that had none.
    pub(super) fn settle(&mut self, results: Vec<SettledGame>) {
        for (game, result) in self.games.range(self.results.len()..).zip(&results) {
            self.pacing.settled(game.bytes, result.deadline_used, result.reply.is_ok());
        }
        self.results.extend(results);
    }

    /// Takes out the oldest game's answer, if it has come.
    pub(super) fn pop(&mut self) -> Option<(T, Answer)> {
        let SettledGame { reply, .. } = self.results.pop_front()?;
        let InFlight { tag, id, bytes } = self.games.pop_front()?;
        self.used.games -= 1;
        self.used.bytes -= bytes;
        self.freed.games += 1;
        self.freed.bytes += bytes;
        let index = self.first;
        self.first += 1;
        let result = reply.and_then(|reply| response::decode(&reply, &id));
        Some((tag, Answer { index, id, result }))
    }
}
