//! What every reader needs: the flags, and somewhere to put what it finds.

use std::{cell::Cell, io};

use super::{
    draft::{Draft, Given},
    error::InputError,
    options::Options,
};

/// What an input gives, in order.
#[derive(Debug)]
pub(crate) enum Event {
    Game(Record),
    /// The input has a second plausible reading, which the message names.
    Warning {
        line: u64,
        message: String,
    },
    /// The reader has used up what it had read, so the games so far should be passed on.
    CaughtUp,
    /// A live input has sent nothing for a while, so nothing should wait for its next game.
    Quiet,
}

/// A game of the input, or what stood in the place of one.
#[derive(Debug)]
pub(crate) struct Record {
    pub(crate) id: Option<String>,
    /// The line at which it starts.
    pub(crate) line: u64,
    pub(crate) game: Result<Draft, InputError>,
}

pub(super) struct Reading<'a> {
    pub(super) options: &'a Options,
    pub(super) flags: &'a Given,
    emit: &'a dyn Fn(Event) -> io::Result<()>,
    has_games: Cell<bool>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(
        options: &'a Options,
        flags: &'a Given,
        emit: &'a dyn Fn(Event) -> io::Result<()>,
    ) -> Self {
        Self { options, flags, emit, has_games: Cell::new(false) }
    }

    pub(super) fn has_games(&self) -> bool {
        self.has_games.get()
    }

    /// Passes a game on, with the flags in the place of its own values.
    pub(super) fn game(
        &self,
        id: Option<String>,
        line: u64,
        mut game: Result<Draft, InputError>,
    ) -> io::Result<()> {
        if let Ok(draft) = &mut game {
            draft.given.replace_with(self.flags);
        }
        self.has_games.set(true);
        (self.emit)(Event::Game(Record { id, line, game }))
    }

    /// If nobody listens any more, the next game finds that out.
    pub(super) fn warn(&self, line: u64, message: impl Into<String>) {
        _ = (self.emit)(Event::Warning { line, message: message.into() });
    }

    pub(super) fn report(&self, event: Event) -> io::Result<()> {
        (self.emit)(event)
    }
}
