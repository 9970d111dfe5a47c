//! JSON: one game, an array of games, JSON Lines, or the rows of one tree.
//!
//! The [`parser`] reads each top-level value into a [`document`], which is made into a [`game`]. Its
//! [`tree`] may be a list, edges, [`nested`] nodes or [`rows`].

mod document;
mod game;
mod nested;
mod parser;
mod rows;
mod tree;

use std::{io, mem};

use self::{document::Document, parser::Parser};
use super::{Emit, FoundGame, source::Source};

pub(super) fn read(source: &mut Source<'_>, emit: Emit<'_>) -> io::Result<()> {
    let (options, mut parser, mut document) =
        (source.options, Parser::new(source), Document::default());
    // Leading objects that hold no tree are kept in the document, as the rows of one tree.
    let (mut has_rows, mut has_games) = (false, false);
    let (mut is_by_lines, mut is_skipping) = (false, false);
    while parser.find_value()? {
        if !has_rows {
            parser.begin(&mut document);
        }
        let (line, index) = (parser.line, document.len());
        let parsed = parser.value(&mut document)?;
        is_skipping &= parsed.is_err() || !tree::is_in(document.value(index));
        if is_skipping {
            continue;
        } else if let Err(refusal) = parsed {
            // The objects that follow may be parts of this game, and must not pass for whole trees.
            is_skipping = mem::take(&mut has_rows) || (refusal.line.is_some() && !is_by_lines);
            let note = if is_skipping { "; all up to the next game is skipped" } else { "" };
            emit(FoundGame::at(line, Err(refusal.with_note(note))))?;
            continue;
        }
        let value = document.value(index);
        let may_be_row = !has_games && value.is_object() && !tree::is_in(value);
        if may_be_row && (has_rows || rows::is_row(value, options)) {
            has_rows = true;
            continue;
        } else if mem::take(&mut has_rows) {
            emit(FoundGame::at(document.value(0).line(), Err(tree::missing(document.value(1)))))?;
        }
        (has_games, is_by_lines) = (true, parser.line == line);
        emit(game::read(value, options))?;
    }
    if parser.is_in_array && !is_skipping {
        emit(parser::cut_short(parser.line).into())
    } else if has_rows {
        let (all, first) = (document.value(0), document.value(1));
        emit(game::read(if all.children().nth(1).is_some() { all } else { first }, options))
    } else {
        Ok(())
    }
}
