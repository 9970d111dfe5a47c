//! JSON: one game, an array of games, JSON Lines, or the rows of one tree.
//!
//! 1. The [`parser`] reads each top-level value, which the [`builder`] adds to a [`document`].
//! 2. This module decides whether the value is a game, or one row of a tree that spans the input.
//! 3. A [`game`] is made of its [`members`] and its [`tree`], which may be a list, [`links`],
//!    [`nested`] nodes or [`rows`].
//!
//! The keys that mean something are in the [`vocabulary`].

mod builder;
mod document;
mod game;
mod links;
mod members;
mod nested;
mod parser;
mod rows;
mod tree;
mod vocabulary;

use std::io;

use self::{builder::Builder, parser::Parser};
use super::{
    draft::{Emit, FoundGame},
    fault::Fault,
    options::Options,
    source::Source,
};

/// What the top-level values so far have been.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Start,
    /// None has held a tree, so they stay in the document as the rows of one.
    Rows,
    /// The last was a game on one line, as in JSON Lines. So a broken line costs only itself.
    AfterGameOnOneLine,
    AfterGameOnSeveralLines,
    /// One was broken. The objects that follow may be its parts, and must not pass for whole trees,
    /// so all are skipped up to one that names its tree.
    Skipping,
}

struct Reader<'s, 'a> {
    parser: Parser<'s, 'a>,
    builder: Builder,
    state: State,
    options: &'a Options,
    emit: Emit<'s>,
}

pub(super) fn read(source: &mut Source<'_>, emit: Emit<'_>) -> io::Result<()> {
    let options = source.options;
    let parser = Parser::new(source);
    let builder = Builder::new(options);
    let mut reader = Reader { parser, builder, state: State::Start, options, emit };
    while reader.parser.find_value()? {
        reader.read_value()?;
    }
    reader.finish()
}

impl Reader<'_, '_> {
    fn read_value(&mut self) -> io::Result<()> {
        let line = self.parser.line;
        if self.state != State::Rows {
            self.parser.begin_game();
            self.builder.begin_game(line);
        }
        let index = self.builder.document.len();
        match self.parser.read_value(&mut self.builder)? {
            Ok(()) => self.add_value(index),
            Err(fault) => self.add_fault(line, fault),
        }
    }

    fn add_value(&mut self, index: usize) -> io::Result<()> {
        let value = self.builder.document.value(index);
        let names_tree = vocabulary::names_tree(value);
        let may_be_row = value.is_object() && !names_tree;
        match self.state {
            State::Skipping if !names_tree => return Ok(()),
            State::Rows if may_be_row => return Ok(()),
            State::Start if may_be_row && rows::may_be_first_row(value, self.options) => {
                self.state = State::Rows;
                return Ok(());
            }
            State::Rows => {
                // Games follow, so what came before was a game without a tree.
                let above = self.builder.document.top_level();
                let first = above.children().next().unwrap_or(above);
                (self.emit)(FoundGame::at(above.line(), Err(tree::missing(first))))?;
            }
            _ => {}
        }
        self.state = if self.parser.line == value.line() {
            State::AfterGameOnOneLine
        } else {
            State::AfterGameOnSeveralLines
        };
        (self.emit)(game::read(value, self.options))
    }

    /// Refuses the value that starts at `line`, and could not be parsed.
    fn add_fault(&mut self, line: u64, mut fault: Fault) -> io::Result<()> {
        // A value that was only too large has been parsed to its end, and its fault has no line.
        let is_broken = fault.line.is_some();
        let may_have_more_parts = match self.state {
            State::Skipping => return Ok(()),
            State::Rows => true,
            State::Start | State::AfterGameOnSeveralLines => is_broken,
            State::AfterGameOnOneLine => false,
        };
        if may_have_more_parts {
            self.state = State::Skipping;
            fault = fault.with_note("; all up to the next game is skipped");
        }
        (self.emit)(FoundGame::at(line, Err(fault)))
    }

    fn finish(self) -> io::Result<()> {
        if self.parser.is_in_array && self.state != State::Skipping {
            return (self.emit)(parser::cut_short(self.parser.line).into());
        }
        if self.state != State::Rows {
            return Ok(());
        }
        // An object that stands alone may be a whole game, with its rows and an x within it.
        let all = self.builder.document.top_level();
        let mut values = all.children();
        let only = values.next().filter(|_| values.next().is_none());
        (self.emit)(game::read(only.unwrap_or(all), self.options))
    }
}
