//! The games of all callers: whose turn it is to send, and whose deadline comes next.

use std::{
    collections::{BTreeSet, VecDeque},
    mem,
    time::Instant,
};

use bytes::Bytes;
use rustc_hash::FxHashMap;

use super::{
    caller_games::CallerGames,
    event::{Action, Submission},
    game::{GameId, Size, UnansweredGame},
    ids::{Attempt, CallerId},
};
use crate::Error;

/// One caller's games, and where that caller stands in the shared queues.
#[derive(Debug, Default)]
struct CallerEntry {
    games: CallerGames,
    /// For each size, whether the caller is in [`PendingGames::turns`].
    has_turn: [bool; 2],
    /// The caller's entry in [`PendingGames::deadlines`]. None of its games expires sooner.
    next_deadline: Option<Instant>,
    is_finished_submitting: bool,
}

#[derive(Debug, Default)]
pub(super) struct PendingGames {
    /// The client chooses these ids itself, so a fast, unkeyed hash is safe.
    callers: FxHashMap<CallerId, CallerEntry>,
    /// For each size, the callers with games to send. They take turns, one game each.
    turns: [VecDeque<CallerId>; 2],
    deadlines: BTreeSet<(Instant, CallerId)>,
    /// The callers whose oldest game may have been settled in this step.
    deliverable: Vec<CallerId>,
    unanswered: usize,
}

impl PendingGames {
    pub(super) fn has_unanswered(&self) -> bool {
        self.unanswered > 0
    }

    pub(super) fn submit(
        &mut self,
        id: CallerId,
        games: Vec<Submission>,
        is_last: bool,
        first_attempt: Attempt,
        now: Instant,
    ) {
        let caller = self.callers.entry(id).or_default();
        caller.is_finished_submitting = is_last;
        let shortest_deadline = games.iter().filter_map(|game| game.deadline).min();
        if games.first().is_some_and(|game| game.request.is_err()) {
            self.deliverable.push(id);
        }
        self.unanswered += caller.games.extend(games, first_attempt, now);
        self.enqueue_turns(id);
        if let Some(deadline) = shortest_deadline {
            self.schedule_deadline_check(id, now + deadline);
        }
    }

    /// Forgets a caller. Replies to its games that are still in flight will be dropped.
    pub(super) fn remove_caller(&mut self, id: CallerId) {
        let Some(caller) = self.callers.remove(&id) else { return };
        self.unanswered -= caller.games.all_unanswered().count();
        if let Some(time) = caller.next_deadline {
            self.deadlines.remove(&(time, id));
        }
        // `peek` drops the turn of a caller that has gone, but only when that turn comes. During an
        // outage no turn comes, so stale turns are also cleared here.
        for turns in &mut self.turns {
            if turns.len() > 2 * self.callers.len() {
                turns.retain(|id| self.callers.contains_key(id));
            }
        }
    }

    /// The game, unless it has a result or its caller has gone.
    pub(super) fn unanswered(&mut self, game: GameId) -> Option<&mut UnansweredGame> {
        self.callers.get_mut(&game.caller)?.games.unanswered(game.index)
    }

    /// Whether this is its caller's oldest game, which all of that caller's later results wait for.
    pub(super) fn is_callers_oldest(&self, game: GameId) -> bool {
        self.callers.get(&game.caller).is_some_and(|caller| caller.games.first() == game.index)
    }

    /// How many callers have a turn for games of this size.
    pub(super) fn waiting_callers(&self, size: Size) -> usize {
        self.turns[size as usize].len()
    }

    /// The game whose turn it is to be sent, and its bytes.
    pub(super) fn peek(&mut self, size: Size) -> Option<(GameId, usize)> {
        let turns = &mut self.turns[size as usize];
        loop {
            let id = *turns.front()?;
            if let Some(caller) = self.callers.get_mut(&id) {
                if let Some((index, bytes)) = caller.games.peek(size) {
                    return Some((GameId { caller: id, index }, bytes));
                }
                caller.has_turn[size as usize] = false;
            }
            turns.pop_front();
        }
    }

    /// Takes the game whose turn it is out of its queue, and passes the turn on.
    pub(super) fn pop(&mut self, size: Size) -> Option<(GameId, &mut UnansweredGame)> {
        let (game, _) = self.peek(size)?;
        self.pass_turn(size);
        let caller = self.callers.get_mut(&game.caller)?;
        caller.games.pop(size);
        Some((game, caller.games.unanswered(game.index)?))
    }

    pub(super) fn pass_turn(&mut self, size: Size) {
        let turns = &mut self.turns[size as usize];
        if turns.len() > 1 {
            turns.rotate_left(1);
        }
    }

    /// Puts games back in their queues, ahead of their callers' newer games.
    pub(super) fn requeue(&mut self, games: &[GameId]) {
        // In reverse order, each game usually lands at the front of its queue, which is cheap.
        for game in games.iter().rev() {
            if let Some(caller) = self.callers.get_mut(&game.caller) {
                caller.games.requeue(game.index);
                self.enqueue_turns(game.caller);
            }
        }
    }

    fn enqueue_turns(&mut self, id: CallerId) {
        let Some(caller) = self.callers.get_mut(&id) else { return };
        for size in [Size::Small, Size::Large] {
            let has_turn = &mut caller.has_turn[size as usize];
            if caller.games.peek(size).is_some() && !mem::replace(has_turn, true) {
                self.turns[size as usize].push_back(id);
            }
        }
    }

    /// Gives a game its result. Only the first result of a game counts.
    pub(super) fn settle(&mut self, game: GameId, reply: Result<Bytes, Error>, now: Instant) {
        if let Some(caller) = self.callers.get_mut(&game.caller)
            && caller.games.settle(game.index, reply, now)
        {
            self.unanswered -= 1;
            if game.index == caller.games.first() {
                self.deliverable.push(game.caller);
            }
        }
    }

    /// Fails the unanswered games of all callers that `is_failed` picks.
    pub(super) fn fail(
        &mut self,
        error: &Error,
        now: Instant,
        is_failed: impl Fn(&UnansweredGame) -> bool,
    ) {
        for (&id, caller) in &mut self.callers {
            self.unanswered -=
                caller.games.fail(now, |game| is_failed(game).then(|| error.clone()));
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
            && let Some(caller) = self.callers.get_mut(&id)
        {
            self.unanswered -= caller.games.fail(now, |game| game.expired(now));
            let next = caller.games.all_unanswered().filter_map(UnansweredGame::expires_at).min();
            caller.next_deadline = next;
            self.deadlines.extend(next.map(|time| (time, id)));
            self.deliverable.push(id);
        }
    }

    fn schedule_deadline_check(&mut self, id: CallerId, time: Instant) {
        if let Some(caller) = self.callers.get_mut(&id)
            && caller.next_deadline.is_none_or(|next| time < next)
        {
            if let Some(later) = caller.next_deadline.replace(time) {
                self.deadlines.remove(&(later, id));
            }
            self.deadlines.insert((time, id));
        }
    }

    /// Hands each caller its results, up to its oldest game that has none.
    pub(super) fn deliver(&mut self, actions: &mut Vec<Action>) {
        let mut deliverable = mem::take(&mut self.deliverable);
        for id in deliverable.drain(..) {
            let Some(caller) = self.callers.get_mut(&id) else { continue };
            let results = caller.games.take_results();
            if results.is_empty() {
                continue;
            }
            let is_last = caller.is_finished_submitting && caller.games.is_empty();
            actions.push(Action::Deliver { caller: id, results, is_last });
            if is_last {
                self.remove_caller(id);
            }
        }
        self.deliverable = deliverable;
    }

    /// How many items all the collections hold together.
    #[cfg(test)]
    pub(super) fn footprint(&self) -> usize {
        let of = |caller: &CallerEntry| 1 + caller.games.footprint();
        let turns = self.turns.iter().flatten().count();
        self.callers.values().map(of).sum::<usize>() + turns + self.deadlines.len()
    }
}
