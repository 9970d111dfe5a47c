//! What every reader needs: the flags, and somewhere to put what it finds.

use std::{cell::Cell, io};

use super::{
    draft::{Draft, Given},
    error::{InputError, Span},
    options::Options,
};

/// What a reader emits, in the order of the input.
#[derive(Debug)]
pub(crate) enum InputEvent {
    Game(FoundGame),
    /// The input could also be read in another way, which the message names.
    Warning {
        line: u64,
        message: String,
    },
    /// The reader needs more input, so the games so far should be sent without waiting for a full
    /// batch.
    CaughtUp,
    /// A live input has sent nothing for a while, so nothing should wait for its next game.
    Quiet,
}

/// A game of the input, or the error for text that should have been a game.
#[derive(Debug)]
pub(crate) struct FoundGame {
    pub(crate) id: Option<String>,
    /// The line at which it starts.
    pub(crate) line: u64,
    pub(crate) game: Result<Draft, InputError>,
}

/// The games of a text that is read whole, each with the part of the text at which it starts.
pub(super) type LocatedGames<'a> = Vec<(Span<'a>, Result<Draft, InputError>)>;

/// What the readers of one input share.
pub(super) struct Reading<'a> {
    pub(super) options: &'a Options,
    pub(super) flags: &'a Given,
    emit: &'a dyn Fn(InputEvent) -> io::Result<()>,
    has_games: Cell<bool>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(
        options: &'a Options,
        flags: &'a Given,
        emit: &'a dyn Fn(InputEvent) -> io::Result<()>,
    ) -> Self {
        Self { options, flags, emit, has_games: Cell::new(false) }
    }

    pub(super) fn has_games(&self) -> bool {
        self.has_games.get()
    }

    /// Emits a game, after the flags have overridden its own values.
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
        (self.emit)(InputEvent::Game(FoundGame { id, line, game }))
    }

    /// Emits a warning. A failure to do so is ignored, since emitting the next game will fail too.
    pub(super) fn warn(&self, line: u64, message: impl Into<String>) {
        _ = (self.emit)(InputEvent::Warning { line, message: message.into() });
    }

    pub(super) fn report(&self, event: InputEvent) -> io::Result<()> {
        (self.emit)(event)
    }
}
