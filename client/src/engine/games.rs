//! Each caller's games, from when they are submitted until their results are delivered in order.

use std::{
    collections::{BTreeSet, VecDeque},
    mem,
    time::{Duration, Instant},
};

use bytes::Bytes;
use rustc_hash::FxHashMap;

use super::event::{Action, Attempt, CallerId, Settled, Submission};
use crate::{Error, ErrorKind, wire::request::Request};

/// The most bytes in a small game. The server answers these on the spot.
const MAX_SMALL: usize = 64 << 10;

/// Small and large games wait in separate queues and travel on separate calls, so that a small game
/// is never behind a large one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Size {
    Small,
    Large,
}

impl Size {
    pub(super) fn of(bytes: usize) -> Self {
        if bytes <= MAX_SMALL { Self::Small } else { Self::Large }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct GameId {
    caller: CallerId,
    /// The game's place among all that its caller has submitted.
    index: u64,
}

/// A game that has no result yet.
#[derive(Debug)]
pub(super) struct Unanswered {
    pub(super) request: Request,
    submitted_at: Instant,
    deadline: Option<Duration>,
    /// The first attempt to be begun after the game was submitted.
    pub(super) first_attempt: Attempt,
    /// How many calls carry it now.
    pub(super) copies: u8,
    /// How many of its calls broke, and how many of those were on a connection that it had to itself.
    pub(super) breaks: u8,
    pub(super) breaks_alone: u8,
    /// Whether a replica has ever turned away a call that carried it.
    pub(super) was_turned_away: bool,
}

impl Unanswered {
    fn expires_at(&self) -> Option<Instant> {
        self.deadline.map(|deadline| self.submitted_at + deadline)
    }

    fn settled(&self, reply: Result<Bytes, Error>, now: Instant) -> Entry {
        let share = |deadline: Duration| {
            (now - self.submitted_at).div_duration_f32(deadline.max(Duration::from_nanos(1)))
        };
        Entry::Settled(Settled { reply, deadline_used: self.deadline.map(share) })
    }
}

#[derive(Debug)]
enum Entry {
    Unanswered(Unanswered),
    Settled(Settled),
}

#[derive(Debug, Default)]
struct Caller {
    /// The games that are not yet delivered, and the index of the first.
    entries: VecDeque<Entry>,
    first: u64,
    /// For each size, the indexes of the games that wait to be sent, in order.
    queues: [VecDeque<u64>; 2],
    /// For each size, whether the caller is in [`Games::turns`].
    has_turn: [bool; 2],
    /// The caller's time in [`Games::deadlines`]. No game of its expires sooner.
    next_deadline: Option<Instant>,
    is_finished_submitting: bool,
}

impl Caller {
    fn entry(&mut self, index: u64) -> Option<&mut Entry> {
        self.entries.get_mut(index.checked_sub(self.first)? as usize)
    }

    fn unanswered(&mut self, index: u64) -> Option<&mut Unanswered> {
        match self.entry(index)? {
            Entry::Unanswered(game) => Some(game),
            Entry::Settled(_) => None,
        }
    }

    /// Fails each unanswered game that `verdict` gives an error for, and returns how many.
    fn fail(
        &mut self,
        now: Instant,
        mut verdict: impl FnMut(&Unanswered) -> Option<Error>,
    ) -> usize {
        let mut failed = 0;
        for entry in &mut self.entries {
            if let Entry::Unanswered(game) = entry
                && let Some(error) = verdict(game)
            {
                *entry = game.settled(Err(error), now);
                failed += 1;
            }
        }
        let mut queues = mem::take(&mut self.queues);
        for queue in &mut queues {
            queue.retain(|&index| self.unanswered(index).is_some());
        }
        self.queues = queues;
        failed
    }
}

#[derive(Debug, Default)]
pub(super) struct Games {
    /// The ids are the client's own, so a plain hash is safe.
    callers: FxHashMap<CallerId, Caller>,
    /// For each size, the callers with games to send. They take turns, one game each.
    turns: [VecDeque<CallerId>; 2],
    deadlines: BTreeSet<(Instant, CallerId)>,
    /// The callers whose oldest game may have been settled in this step.
    deliverable: Vec<CallerId>,
    unanswered: usize,
}

impl Games {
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
        caller.entries.reserve(games.len());
        let shortest_deadline = games.iter().filter_map(|game| game.deadline).min();
        for Submission { request, deadline } in games {
            let entry = match request {
                Ok(request) => {
                    let index = caller.first + caller.entries.len() as u64;
                    caller.queues[Size::of(request.len()) as usize].push_back(index);
                    self.unanswered += 1;
                    Entry::Unanswered(Unanswered {
                        request,
                        submitted_at: now,
                        deadline,
                        first_attempt,
                        copies: 0,
                        breaks: 0,
                        breaks_alone: 0,
                        was_turned_away: false,
                    })
                }
                Err(error) => {
                    self.deliverable.push(id);
                    Entry::Settled(Settled { reply: Err(error), deadline_used: None })
                }
            };
            caller.entries.push_back(entry);
        }
        self.give_turns(id);
        if let Some(deadline) = shortest_deadline {
            self.check_deadlines_by(id, now + deadline);
        }
    }

    /// Forgets a caller. Its games that are in flight become unwanted.
    pub(super) fn remove_caller(&mut self, id: CallerId) {
        let Some(caller) = self.callers.remove(&id) else { return };
        self.unanswered -=
            caller.entries.iter().filter(|entry| matches!(entry, Entry::Unanswered(_))).count();
        if let Some(time) = caller.next_deadline {
            self.deadlines.remove(&(time, id));
        }
        // A turn is dropped when it comes, but during an outage none comes.
        for turns in &mut self.turns {
            if turns.len() > 2 * self.callers.len() {
                turns.retain(|id| self.callers.contains_key(id));
            }
        }
    }

    /// The game, unless it has a result or its caller has gone.
    pub(super) fn unanswered(&mut self, game: GameId) -> Option<&mut Unanswered> {
        self.callers.get_mut(&game.caller)?.unanswered(game.index)
    }

    /// Whether its caller can be given no result until this game has one.
    pub(super) fn is_callers_oldest(&self, game: GameId) -> bool {
        self.callers.get(&game.caller).is_some_and(|caller| caller.first == game.index)
    }

    /// How many callers have a turn for games of this size.
    pub(super) fn waiting_callers(&self, size: Size) -> usize {
        self.turns[size as usize].len()
    }

    /// The game whose turn it is to be sent, and its bytes.
    pub(super) fn peek(&mut self, size: Size) -> Option<(GameId, usize)> {
        let size = size as usize;
        while let Some(&id) = self.turns[size].front() {
            if let Some(caller) = self.callers.get_mut(&id) {
                while let Some(&index) = caller.queues[size].front() {
                    if let Some(game) = caller.unanswered(index) {
                        return Some((GameId { caller: id, index }, game.request.len()));
                    }
                    caller.queues[size].pop_front();
                }
                caller.has_turn[size] = false;
            }
            self.turns[size].pop_front();
        }
        None
    }

    /// Takes the game whose turn it is out of its queue, and passes the turn on.
    pub(super) fn pop(&mut self, size: Size) -> Option<(GameId, &mut Unanswered)> {
        let (game, _) = self.peek(size)?;
        self.pass_turn(size);
        let caller = self.callers.get_mut(&game.caller)?;
        caller.queues[size as usize].pop_front();
        Some((game, caller.unanswered(game.index)?))
    }

    pub(super) fn pass_turn(&mut self, size: Size) {
        let turns = &mut self.turns[size as usize];
        if turns.len() > 1 {
            turns.rotate_left(1);
        }
    }

    /// Puts games back in their queues, ahead of their callers' newer games.
    pub(super) fn requeue(&mut self, games: &[GameId]) {
        // From the last to the first, each usually lands at the very front, which is cheap.
        for game in games.iter().rev() {
            if let Some(caller) = self.callers.get_mut(&game.caller)
                && let Some(unanswered) = caller.unanswered(game.index)
            {
                let size = Size::of(unanswered.request.len());
                let queue = &mut caller.queues[size as usize];
                queue.insert(queue.partition_point(|&index| index < game.index), game.index);
                self.give_turns(game.caller);
            }
        }
    }

    fn give_turns(&mut self, id: CallerId) {
        let Some(caller) = self.callers.get_mut(&id) else { return };
        for (size, turns) in self.turns.iter_mut().enumerate() {
            if !caller.queues[size].is_empty() && !mem::replace(&mut caller.has_turn[size], true) {
                turns.push_back(id);
            }
        }
    }

    /// Gives a game its result. Only the first result of a game counts.
    pub(super) fn settle(&mut self, game: GameId, reply: Result<Bytes, Error>, now: Instant) {
        if let Some(caller) = self.callers.get_mut(&game.caller)
            && let Some(entry) = caller.entry(game.index)
            && let Entry::Unanswered(unanswered) = entry
        {
            *entry = unanswered.settled(reply, now);
            self.unanswered -= 1;
            if game.index == caller.first {
                self.deliverable.push(game.caller);
            }
        }
    }

    /// Fails the unanswered games of all callers that `is_failed` picks.
    pub(super) fn fail(
        &mut self,
        error: &Error,
        now: Instant,
        is_failed: impl Fn(&Unanswered) -> bool,
    ) {
        for (&id, caller) in &mut self.callers {
            self.unanswered -= caller.fail(now, |game| is_failed(game).then(|| error.clone()));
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
            let mut next = None::<Instant>;
            self.unanswered -= caller.fail(now, |game| {
                let (time, deadline) = game.expires_at().zip(game.deadline)?;
                if time > now {
                    next = Some(next.map_or(time, |next| next.min(time)));
                    return None;
                }
                let message = format!("the game got no answer within its deadline of {deadline:?}");
                Some(Error::new(ErrorKind::DeadlineExceeded, message))
            });
            caller.next_deadline = next;
            self.deadlines.extend(next.map(|time| (time, id)));
            self.deliverable.push(id);
        }
    }

    fn check_deadlines_by(&mut self, id: CallerId, time: Instant) {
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
            let is_settled = |entry: &&Entry| matches!(entry, Entry::Settled(_));
            let count = caller.entries.iter().take_while(is_settled).count();
            if count == 0 {
                continue;
            }
            let mut results = Vec::with_capacity(count);
            for entry in caller.entries.drain(..count) {
                if let Entry::Settled(settled) = entry {
                    results.push(settled);
                }
            }
            caller.first += count as u64;
            let is_last = caller.is_finished_submitting && caller.entries.is_empty();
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
        let of =
            |caller: &Caller| 1 + caller.entries.len() + caller.queues.iter().flatten().count();
        let turns = self.turns.iter().flatten().count();
        self.callers.values().map(of).sum::<usize>() + turns + self.deadlines.len()
    }
}
