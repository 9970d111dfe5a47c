//! The games of all submitters: whose turn it is to send, and whose deadline comes next.
//!
//! A game is *settled* once it has a result, which is a reply or an error. It is *delivered* to its
//! submitter once all of that submitter's earlier games are settled too.

mod game;
mod submitter_games;
mod tries;

use std::{
    collections::{BTreeSet, VecDeque},
    mem,
    time::Instant,
};

use bytes::Bytes;
use rustc_hash::FxHashMap;

pub(super) use self::game::{GameId, Size, UnansweredGame};
use self::submitter_games::SubmitterGames;
use super::{
    event::{Action, Submission},
    ids::{Attempt, SubmitterId},
};
use crate::Error;

/// One submitter's games, and where that submitter stands in the shared queues.
#[derive(Debug, Default)]
struct SubmitterEntry {
    games: SubmitterGames,
    /// For each size, whether the submitter is in [`PendingGames::turns`].
    has_turn: [bool; 2],
    /// The submitter's entry in [`PendingGames::deadlines`]. None of its games expires sooner.
    next_deadline: Option<Instant>,
    is_finished_submitting: bool,
}

#[derive(Debug, Default)]
pub(super) struct PendingGames {
    /// The client chooses these ids itself, so a fast, unkeyed hash is safe.
    submitters: FxHashMap<SubmitterId, SubmitterEntry>,
    /// For each size, the submitters with games to send. They take turns, one game each.
    turns: [VecDeque<SubmitterId>; 2],
    deadlines: BTreeSet<(Instant, SubmitterId)>,
    /// The submitters whose oldest game may have been settled in this step.
    deliverable: Vec<SubmitterId>,
    /// How many games of all submitters have no result.
    unanswered: usize,
}

impl PendingGames {
    pub(super) fn has_unanswered(&self) -> bool {
        self.unanswered > 0
    }

    pub(super) fn submit(
        &mut self,
        id: SubmitterId,
        games: Vec<Submission>,
        is_last: bool,
        first_attempt: Attempt,
        now: Instant,
    ) {
        let submitter = self.submitters.entry(id).or_default();
        submitter.is_finished_submitting = is_last;
        let shortest_deadline = games.iter().filter_map(|game| game.deadline).min();
        if games.first().is_some_and(|game| game.request.is_err()) {
            // A game that could not be encoded is settled from the start.
            self.deliverable.push(id);
        }
        self.unanswered += submitter.games.extend(games, first_attempt, now);
        self.enqueue_turns(id);
        if let Some(deadline) = shortest_deadline {
            self.schedule_deadline_check(id, now + deadline);
        }
    }

    /// Fails a submitter's unanswered games. Those that have answers keep them.
    pub(super) fn cancel(&mut self, id: SubmitterId) {
        let Some(submitter) = self.submitters.get_mut(&id) else { return };
        let error = Error::cancelled();
        self.unanswered -= submitter.games.fail(|_| Some(error.clone()));
        self.deliverable.push(id);
    }

    /// Forgets a submitter. Replies to its games that are still in flight will be dropped.
    pub(super) fn remove_submitter(&mut self, id: SubmitterId) {
        let Some(submitter) = self.submitters.remove(&id) else { return };
        self.unanswered -= submitter.games.all_unanswered().count();
        if let Some(time) = submitter.next_deadline {
            self.deadlines.remove(&(time, id));
        }
        // `peek` drops the turn of a submitter that has gone, but only when that turn comes. During
        // an outage no turn comes, so stale turns are also cleared here.
        for turns in &mut self.turns {
            if turns.len() > 2 * self.submitters.len() {
                turns.retain(|id| self.submitters.contains_key(id));
            }
        }
    }

    /// The game, unless it has a result or its submitter has gone.
    pub(super) fn unanswered(&self, game: GameId) -> Option<&UnansweredGame> {
        self.submitters.get(&game.submitter)?.games.unanswered(game.index)
    }

    pub(super) fn unanswered_mut(&mut self, game: GameId) -> Option<&mut UnansweredGame> {
        self.submitters.get_mut(&game.submitter)?.games.unanswered_mut(game.index)
    }

    /// Whether this is its submitter's oldest game, for which all its later results wait.
    pub(super) fn is_submitters_oldest(&self, game: GameId) -> bool {
        self.submitters
            .get(&game.submitter)
            .is_some_and(|submitter| submitter.games.first() == game.index)
    }

    /// How many submitters have a turn for games of this size.
    pub(super) fn waiting_submitters(&self, size: Size) -> usize {
        self.turns[size as usize].len()
    }

    /// The game whose turn it is to be sent, and its bytes.
    pub(super) fn peek(&mut self, size: Size) -> Option<(GameId, usize)> {
        let turns = &mut self.turns[size as usize];
        loop {
            let id = *turns.front()?;
            if let Some(submitter) = self.submitters.get_mut(&id) {
                if let Some((index, bytes)) = submitter.games.peek(size) {
                    return Some((GameId { submitter: id, index }, bytes));
                }
                submitter.has_turn[size as usize] = false;
            }
            turns.pop_front();
        }
    }

    /// Takes the game whose turn it is out of its queue, and passes the turn on.
    pub(super) fn pop(&mut self, size: Size) -> Option<(GameId, &mut UnansweredGame)> {
        let (game, _) = self.peek(size)?;
        self.pass_turn(size);
        let submitter = self.submitters.get_mut(&game.submitter)?;
        submitter.games.pop(size);
        Some((game, submitter.games.unanswered_mut(game.index)?))
    }

    pub(super) fn pass_turn(&mut self, size: Size) {
        let turns = &mut self.turns[size as usize];
        if turns.len() > 1 {
            turns.rotate_left(1);
        }
    }

    /// Puts games back in their queues, ahead of their submitters' newer games.
    pub(super) fn requeue(&mut self, games: &[GameId]) {
        // In reverse order, each game usually lands at the front of its queue, which is cheap.
        for game in games.iter().rev() {
            if let Some(submitter) = self.submitters.get_mut(&game.submitter) {
                submitter.games.requeue(game.index);
                self.enqueue_turns(game.submitter);
            }
        }
    }

    fn enqueue_turns(&mut self, id: SubmitterId) {
        let Some(submitter) = self.submitters.get_mut(&id) else { return };
        for size in [Size::Small, Size::Large] {
            let has_turn = &mut submitter.has_turn[size as usize];
            if submitter.games.peek(size).is_some() && !*has_turn {
                *has_turn = true;
                self.turns[size as usize].push_back(id);
            }
        }
    }

    /// Gives a game its result. Only the first result of a game counts.
    pub(super) fn settle(&mut self, game: GameId, reply: Result<Bytes, Error>) {
        if let Some(submitter) = self.submitters.get_mut(&game.submitter)
            && submitter.games.settle(game.index, reply)
        {
            self.unanswered -= 1;
            if game.index == submitter.games.first() {
                self.deliverable.push(game.submitter);
            }
        }
    }

    /// Fails the unanswered games of all submitters that `is_failed` picks.
    pub(super) fn fail(&mut self, error: &Error, is_failed: impl Fn(&UnansweredGame) -> bool) {
        for (&id, submitter) in &mut self.submitters {
            self.unanswered -= submitter.games.fail(|game| is_failed(game).then(|| error.clone()));
            self.deliverable.push(id);
        }
    }

    pub(super) fn next_deadline(&self) -> Option<Instant> {
        self.deadlines.first().map(|&(time, _)| time)
    }

    /// Fails the games that are past their deadlines.
    pub(super) fn expire(&mut self, now: Instant) {
        while self.next_deadline().is_some_and(|time| time <= now)
            && let Some((_, id)) = self.deadlines.pop_first()
            && let Some(submitter) = self.submitters.get_mut(&id)
        {
            self.unanswered -= submitter.games.fail(|game| game.deadline()?.check(now));
            let deadlines = submitter.games.all_unanswered().filter_map(UnansweredGame::deadline);
            submitter.next_deadline = deadlines.map(|deadline| deadline.at()).min();
            if let Some(next) = submitter.next_deadline {
                self.deadlines.insert((next, id));
            }
            self.deliverable.push(id);
        }
    }

    fn schedule_deadline_check(&mut self, id: SubmitterId, time: Instant) {
        if let Some(submitter) = self.submitters.get_mut(&id)
            && submitter.next_deadline.is_none_or(|next| time < next)
        {
            if let Some(later) = submitter.next_deadline.replace(time) {
                self.deadlines.remove(&(later, id));
            }
            self.deadlines.insert((time, id));
        }
    }

    /// Hands each submitter its results, up to its oldest game that has none.
    pub(super) fn deliver(&mut self, now: Instant, actions: &mut Vec<Action>) {
        let mut deliverable = mem::take(&mut self.deliverable);
        for id in deliverable.drain(..) {
            let Some(submitter) = self.submitters.get_mut(&id) else { continue };
            let results = submitter.games.take_results(now);
            if results.is_empty() {
                continue;
            }
            let is_last = submitter.is_finished_submitting && submitter.games.is_empty();
            actions.push(Action::Deliver { submitter: id, results, is_last });
            if is_last {
                self.remove_submitter(id);
            }
        }
        // The empty list goes back, to keep its allocation.
        self.deliverable = deliverable;
    }

    /// How many items all the collections hold together.
    #[cfg(test)]
    pub(super) fn footprint(&self) -> usize {
        let games: usize = self.submitters.values().map(|entry| entry.games.footprint()).sum();
        let turns = self.turns.iter().flatten().count();
        self.submitters.len() + games + turns + self.deadlines.len()
    }
}
