//! The games of one submitter, in its own order.

use std::{collections::VecDeque, mem, time::Instant};

use bytes::Bytes;

use super::game::{Deadline, Size, UnansweredGame};
use crate::{
    Error,
    engine::{
        event::{SettledGame, Submission},
        ids::Attempt,
    },
};

#[derive(Debug, Default)]
pub(super) struct SubmitterGames {
    /// The games that are not yet delivered, the oldest first.
    games: VecDeque<Stage>,
    /// The index of the front of `games` among all that the submitter has submitted.
    first: u64,
    /// For each size, the indexes of the games that wait to be sent, in order.
    queues: [VecDeque<u64>; 2],
}

#[derive(Debug)]
enum Stage {
    Unanswered(UnansweredGame),
    Settled(Result<Bytes, Error>, Option<Deadline>),
}

impl SubmitterGames {
    pub(super) fn is_empty(&self) -> bool {
        self.games.is_empty()
    }

    /// The index of the oldest game that is not yet delivered.
    pub(super) fn first(&self) -> u64 {
        self.first
    }

    /// Adds games, and returns how many of them need a server.
    pub(super) fn extend(
        &mut self,
        games: Vec<Submission>,
        attempt: Attempt,
        now: Instant,
    ) -> usize {
        let mut unanswered = 0;
        self.games.reserve(games.len());
        for Submission { request, deadline } in games {
            let index = self.first + self.games.len() as u64;
            self.games.push_back(match request {
                Ok(request) => {
                    self.queues[Size::of(request.len()) as usize].push_back(index);
                    unanswered += 1;
                    Stage::Unanswered(UnansweredGame::new(request, deadline, attempt, now))
                }
                Err(error) => Stage::Settled(Err(error), None),
            });
        }
        unanswered
    }

    /// Where in `games` the game with this index would be, unless it was delivered.
    fn offset(&self, index: u64) -> Option<usize> {
        Some(index.checked_sub(self.first)? as usize)
    }

    fn stage_mut(&mut self, index: u64) -> Option<&mut Stage> {
        self.games.get_mut(self.offset(index)?)
    }

    pub(super) fn unanswered(&self, index: u64) -> Option<&UnansweredGame> {
        match self.games.get(self.offset(index)?)? {
            Stage::Unanswered(game) => Some(game),
            Stage::Settled(..) => None,
        }
    }

    pub(super) fn unanswered_mut(&mut self, index: u64) -> Option<&mut UnansweredGame> {
        match self.stage_mut(index)? {
            Stage::Unanswered(game) => Some(game),
            Stage::Settled(..) => None,
        }
    }

    pub(super) fn all_unanswered(&self) -> impl Iterator<Item = &UnansweredGame> {
        self.games.iter().filter_map(|stage| match stage {
            Stage::Unanswered(game) => Some(game),
            Stage::Settled(..) => None,
        })
    }

    /// The index and the bytes of the first game of this size that waits to be sent. Games
    /// that got a result while they waited leave the queue here.
    pub(super) fn peek(&mut self, size: Size) -> Option<(u64, usize)> {
        loop {
            let index = *self.queues[size as usize].front()?;
            match self.unanswered(index) {
                Some(game) => return Some((index, game.request.len())),
                None => self.pop(size),
            }
        }
    }

    /// Takes the game that [`Self::peek`] has shown out of its queue.
    pub(super) fn pop(&mut self, size: Size) {
        self.queues[size as usize].pop_front();
    }

    /// Puts a game back in its queue, ahead of the newer ones.
    pub(super) fn requeue(&mut self, index: u64) {
        let Some(game) = self.unanswered(index) else { return };
        let size = Size::of(game.request.len());
        let queue = &mut self.queues[size as usize];
        queue.insert(queue.partition_point(|&queued| queued < index), index);
    }

    /// Gives a game its result, unless it has one already. Returns whether the result was taken.
    pub(super) fn settle(&mut self, index: u64, reply: Result<Bytes, Error>) -> bool {
        let Some(stage) = self.stage_mut(index) else { return false };
        let Stage::Unanswered(game) = stage else { return false };
        *stage = Stage::Settled(reply, game.deadline());
        true
    }

    /// Fails each unanswered game that `error_of` gives an error for, and returns how many.
    pub(super) fn fail(&mut self, error_of: impl Fn(&UnansweredGame) -> Option<Error>) -> usize {
        let mut failed = 0;
        for stage in &mut self.games {
            if let Stage::Unanswered(game) = stage
                && let Some(error) = error_of(game)
            {
                *stage = Stage::Settled(Err(error), game.deadline());
                failed += 1;
            }
        }
        // During an outage nothing else would take the failed games out of the queues.
        let mut queues = mem::take(&mut self.queues);
        for queue in &mut queues {
            queue.retain(|&index| self.unanswered(index).is_some());
        }
        self.queues = queues;
        failed
    }

    /// Takes the results up to the oldest game that has none.
    pub(super) fn take_results(&mut self, now: Instant) -> Vec<SettledGame> {
        let count =
            self.games.iter().take_while(|stage| matches!(stage, Stage::Settled(..))).count();
        let mut results = Vec::with_capacity(count);
        for stage in self.games.drain(..count) {
            if let Stage::Settled(reply, deadline) = stage {
                let deadline_used = deadline.map(|deadline| deadline.share_used(now));
                results.push(SettledGame { reply, deadline_used });
            }
        }
        self.first += count as u64;
        results
    }

    #[cfg(test)]
    pub(super) fn footprint(&self) -> usize {
        self.games.len() + self.queues.iter().flatten().count()
    }
}
