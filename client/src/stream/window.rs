//! The games in flight, in the order of their answers.

use std::{collections::VecDeque, time::Duration};

use bytes::Bytes;
use tokio::time::Instant;

use crate::{
    Answer, Error, ErrorKind, Game,
    builder::Settings,
    wire::{request::Encoder, response},
};

/// A game's place in its stream.
pub(super) type Index = u64;

#[derive(Debug)]
pub(super) struct Window {
    encoder: Encoder,
    entries: VecDeque<Entry>,
    /// The index of the first entry.
    first: Index,
    /// The open games that are on no call, in order.
    unsent: VecDeque<Index>,
    open: usize,
    /// What the requests took. Replies are in proportion to them, so this stands for those too.
    load: Load,
    /// How much has left since the last refill.
    freed: Load,
    limit: Load,
    deadline: Option<Duration>,
    /// When each game is due, in order. Empty without a deadline.
    due: VecDeque<(Index, Instant)>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Load {
    games: usize,
    bytes: usize,
}

#[derive(Debug)]
struct Entry {
    id: String,
    bytes: usize,
    state: State,
}

#[derive(Debug)]
enum State {
    Open(Bytes),
    /// A response is smaller encoded, so it is decoded only as it leaves.
    Settled(Result<Bytes, Error>),
}

impl Window {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            encoder: Encoder::default(),
            entries: VecDeque::new(),
            first: 0,
            unsent: VecDeque::new(),
            open: 0,
            load: Load::default(),
            freed: Load::default(),
            limit: Load { games: settings.max_games, bytes: settings.max_bytes },
            deadline: settings.deadline,
            due: VecDeque::new(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn has_room(&self) -> bool {
        self.load.games < self.limit.games && self.load.bytes < self.limit.bytes
    }

    /// Whether enough has left to be worth a write. Refilling after every answer would send each
    /// game in a frame of its own.
    pub(super) fn is_due_a_refill(&mut self) -> bool {
        let is_due =
            self.freed.games > self.limit.games / 32 || self.freed.bytes > self.limit.bytes / 32;
        if is_due {
            self.freed = Load::default();
        }
        is_due
    }

    /// Whether any game still waits for a server.
    pub(super) fn has_open(&self) -> bool {
        self.open > 0
    }

    pub(super) fn push(&mut self, game: Game) {
        let index = self.first + self.entries.len() as Index;
        let (id, request) = self.encoder.encode(game);
        let bytes = request.as_ref().map_or(id.len(), Bytes::len);
        let state = match request {
            Ok(request) => {
                self.open += 1;
                self.unsent.push_back(index);
                self.due.extend(self.deadline.map(|deadline| (index, Instant::now() + deadline)));
                State::Open(request)
            }
            Err(error) => State::Settled(Err(error)),
        };
        self.load.games += 1;
        self.load.bytes += bytes;
        self.entries.push_back(Entry { id, bytes, state });
    }

    /// The next answer, if it is there.
    pub(super) fn pop(&mut self) -> Option<Answer> {
        let entry = self.entries.pop_front_if(|entry| matches!(entry.state, State::Settled(_)))?;
        let State::Settled(result) = entry.state else { return None };
        let result = result.and_then(|response| response::decode(&response, &entry.id));
        self.load.games -= 1;
        self.load.bytes -= entry.bytes;
        self.freed.games += 1;
        self.freed.bytes += entry.bytes;
        self.first += 1;
        Some(Answer { index: self.first - 1, id: entry.id, result })
    }

    /// The request of a game that is still open.
    pub(super) fn request(&self, index: Index) -> Option<&Bytes> {
        match &self.entries.get(index.checked_sub(self.first)? as usize)?.state {
            State::Open(request) => Some(request),
            State::Settled(_) => None,
        }
    }

    /// Takes the first open game that is on no call.
    pub(super) fn next_unsent(&mut self) -> Option<(Index, Bytes)> {
        loop {
            let index = self.unsent.pop_front()?;
            if let Some(request) = self.request(index) {
                return Some((index, request.clone()));
            }
        }
    }

    pub(super) fn take_back(&mut self, mut games: Vec<Index>) {
        games.retain(|&index| self.request(index).is_some());
        self.unsent.extend(games);
        self.unsent.make_contiguous().sort_unstable();
    }

    pub(super) fn answer(&mut self, index: Index, response: Bytes) {
        self.settle(index, || Ok(response));
    }

    pub(super) fn fail(&mut self, index: Index, error: &Error) {
        self.settle(index, || Err(error.clone()));
    }

    /// Fails the games that are past their deadline, and returns when the next will be.
    pub(super) fn expire(&mut self, now: Instant) -> Option<Instant> {
        let deadline = self.deadline?;
        while let Some(&(index, due)) = self.due.front() {
            if due > now && self.request(index).is_some() {
                return Some(due);
            }
            self.due.pop_front();
            self.unsent.pop_front_if(|unsent| *unsent == index);
            let message = || format!("the game got no answer within its deadline of {deadline:?}");
            self.settle(index, || Err(Error::new(ErrorKind::DeadlineExceeded, message())));
        }
        None
    }

    /// A game is settled once: whatever comes later is ignored.
    fn settle(&mut self, index: Index, result: impl FnOnce() -> Result<Bytes, Error>) {
        let entry = index.checked_sub(self.first).and_then(|at| self.entries.get_mut(at as usize));
        if let Some(entry) = entry.filter(|entry| matches!(entry.state, State::Open(_))) {
            entry.state = State::Settled(result());
            self.open -= 1;
        }
    }
}
