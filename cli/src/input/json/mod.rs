//! JSON: one game, an array of games, JSON Lines, or the rows of one tree.
//!
//! 1. The [`parser`] reads each top-level value, which the [`builder`] adds to a [`document`].
//! 2. This module decides whether the value is a game, or may be a part of one tree that spans many
//!    values: one of its [`rows`], or one of its [`entries`].
//! 3. A [`game`] is taken out of its [`envelope`], if it has one. It is made of its [`members`] and its
//!    [`tree`], which may be a list, [`links`], [`nested`] nodes or rows.
//! 4. Nodes that stand [`beside`] that tree are refused.
//!
//! The keys that mean something are in the [`vocabulary`].

mod beside;
mod builder;
mod document;
mod entries;
mod envelope;
mod game;
mod links;
mod members;
mod nested;
mod parser;
mod rows;
mod tree;
mod vocabulary;

use std::io;

use self::{
    builder::Builder,
    document::Value,
    entries::AnsweredLines,
    members::Members,
    parser::{Next, Parser},
};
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
    /// The last ones hold no tree, so they stay in the document to the end, as the rows of one.
    Rows,
    /// The last ones are nested trees in an array, without any key of a game. They stay in the
    /// document until the array ends, since only then is it known whether they join into one tree.
    Entries(Extent),
    AfterGame(Extent),
    /// One was broken. The objects that follow may be its parts, and must not pass for whole trees,
    /// so all are skipped up to one that names its tree.
    Skipping,
}

/// How the last value was laid out. If each has a line, a broken line costs only itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Extent {
    OneLine,
    SeveralLines,
}

/// What is done with a top-level value that has been parsed.
enum Treatment {
    /// It is a game, and is answered or refused now.
    Answer,
    /// It is answered now too, but may yet prove to be an entry, so a copy is kept.
    AnswerAndKeep,
    /// It is held or skipped, as this next state says.
    Withhold(State),
}

struct Reader<'s, 'a> {
    parser: Parser<'s, 'a>,
    builder: Builder,
    state: State,
    answered_lines: AnsweredLines,
    options: &'a Options,
    emit: Emit<'s>,
}

pub(super) fn read(source: &mut Source<'_>, emit: Emit<'_>) -> io::Result<()> {
    let options = source.options;
    let parser = Parser::new(source);
    let builder = Builder::new(options);
    let answered_lines = AnsweredLines::new();
    let mut reader = Reader { parser, builder, state: State::Start, answered_lines, options, emit };
    loop {
        // The input's writer may be waiting for the answers that this byte would release.
        let awaited = if matches!(reader.state, State::Entries(_)) { b']' } else { b'}' };
        match reader.parser.find_next(awaited)? {
            Next::Value => reader.read_value()?,
            Next::EndOfArray => reader.release_entries(reader.builder.document.len())?,
            Next::EndOfInput => return reader.finish(),
        }
    }
}

impl Reader<'_, '_> {
    fn read_value(&mut self) -> io::Result<()> {
        let line = self.parser.line;
        match self.state {
            State::Rows => {}
            // Together they count toward `--max-game-size`, but each has its own limit on nodes.
            State::Entries(_) => self.builder.count_items_from_zero(),
            State::Start | State::AfterGame(_) | State::Skipping => {
                self.parser.begin_game();
                self.builder.begin_game(line);
            }
        }
        let index = self.builder.document.len();
        match self.parser.read_value(&mut self.builder)? {
            Ok(()) => self.add_value(index),
            Err(fault) => {
                self.release_entries(index)?;
                self.add_fault(line, fault)
            }
        }
    }

    fn add_value(&mut self, index: usize) -> io::Result<()> {
        let value = self.builder.document.value(index);
        let is_on_one_line = self.parser.line == value.line();
        let extent = if is_on_one_line { Extent::OneLine } else { Extent::SeveralLines };
        match self.treatment(value, extent) {
            Treatment::Answer => {}
            Treatment::AnswerAndKeep => self.answered_lines.keep(top_of(value, self.options)),
            Treatment::Withhold(state) => {
                self.state = state;
                return Ok(());
            }
        }

        if self.state == State::Rows {
            // Games follow, so what came before was a game without a tree.
            let above = self.builder.document.top_level();
            let first = above.children().next().unwrap_or(above);
            (self.emit)(FoundGame::at(above.line(), Err(tree::missing(first))))?;
        }
        self.release_entries(index)?;
        self.state = State::AfterGame(extent);
        (self.emit)(game::read(self.builder.document.value(index), self.options))
    }

    fn treatment(&self, value: Value<'_>, extent: Extent) -> Treatment {
        use Treatment::{Answer, AnswerAndKeep, Withhold};
        if envelope::names_tree(value, self.options) {
            return Answer;
        }
        let is_tree =
            || vocabulary::is_node(value) || envelope::wrapped_top(value, self.options).is_some();
        let may_be_entry = || !Members::of([value]).are_of_game();
        match self.state {
            State::Skipping => Withhold(State::Skipping),
            _ if !value.is_object() => Answer,
            State::Rows => Withhold(State::Rows),
            State::Start if rows::may_be_first_row(value, self.options) => Withhold(State::Rows),
            State::AfterGame(_) if rows::is_lone_row(value, self.options) => Withhold(State::Rows),
            // The entry of a leaf need not look like a node.
            State::Entries(_) if may_be_entry() => Withhold(State::Entries(extent)),
            _ if !(may_be_entry() && is_tree()) => Answer,
            _ if self.parser.is_in_array => Withhold(State::Entries(extent)),
            _ => AnswerAndKeep,
        }
    }

    /// Answers the entries that are held before the index `end`, or refuses them together.
    fn release_entries(&mut self, end: usize) -> io::Result<()> {
        let State::Entries(extent) = self.state else { return Ok(()) };
        let all = self.builder.document.top_level();
        let held: Vec<_> = all.children().take_while(|entry| entry.index < end).collect();
        let tops: Vec<_> = held.iter().map(|&entry| top_of(entry, self.options)).collect();
        if let Err(fault) = entries::refuse_if_joined(&tops) {
            // If the array goes on, more parts of that tree follow.
            self.state =
                if self.parser.is_in_array { State::Skipping } else { State::AfterGame(extent) };
            return (self.emit)(FoundGame::at(all.line(), Err(fault)));
        }
        self.state = State::AfterGame(extent);
        for entry in held {
            (self.emit)(game::read(entry, self.options))?;
        }
        Ok(())
    }

    /// Refuses the value that starts at `line`, and could not be parsed.
    fn add_fault(&mut self, line: u64, mut fault: Fault) -> io::Result<()> {
        // A value that was only too large has been parsed to its end, and its fault has no line.
        let is_broken = fault.line.is_some();
        let may_have_more_parts = match self.state {
            State::Skipping => return Ok(()),
            State::Rows => true,
            State::AfterGame(Extent::OneLine) => false,
            State::Start | State::AfterGame(Extent::SeveralLines) | State::Entries(_) => is_broken,
        };
        if may_have_more_parts {
            self.state = State::Skipping;
            fault = fault.with_note("; all up to the next game is skipped");
        }
        (self.emit)(FoundGame::at(line, Err(fault)))
    }

    fn finish(mut self) -> io::Result<()> {
        self.release_entries(self.builder.document.len())?;
        if let Err(fault) = self.answered_lines.refuse_if_joined() {
            (self.emit)(fault.into())?;
        }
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

/// The top node of an entry, which may be wrapped in an envelope.
fn top_of<'a>(entry: Value<'a>, options: &Options) -> Value<'a> {
    envelope::wrapped_top(entry, options).unwrap_or(entry)
}
