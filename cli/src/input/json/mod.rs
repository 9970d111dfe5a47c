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

use std::io;

use self::{
    document::{Document, Value},
    parser::{Parsed, Parser},
};
use super::{
    Emit, FoundGame,
    draft::{Draft, Given},
    options::Options,
    refusal::Refusal,
    source::Source,
};

pub(super) fn read(source: &mut Source<'_>, emit: Emit<'_>) -> io::Result<()> {
    let (options, mut parser, mut document) =
        (source.options, Parser::new(source), Document::default());
    // Objects without a tree at the start of the input stay in the document, as the rows of one.
    let (mut rows, mut has_games) = (0, false);
    let (mut in_array, mut has_one_line_games, mut is_skipping) = (false, false, false);
    loop {
        if rows == 0 {
            parser.source.begin_game();
        }
        match parser.peek()? {
            [] => break,
            [b'{', ..] => {}
            [b'[', rest @ ..]
                if !is_skipping && !in_array && matches!(rest.trim_ascii(), [] | [b'{', ..]) =>
            {
                in_array = true;
                parser.skip(1);
                continue;
            }
            [b']', ..] if in_array => {
                in_array = false;
                parser.skip(1);
                continue;
            }
            rest if is_skipping || matches!(rest, [b'#' | b'`', ..] | [b'/', b'/', ..]) => {
                parser.skip_line()?;
                continue;
            }
            _ => {}
        }
        let (line, is_object) = (parser.line, parser.peek()?.starts_with(b"{"));
        if rows == 0 {
            document.begin(line);
            parser.items = 0;
        }
        let index = document.len();
        let mut refusal = match parser.value(&mut document)? {
            Parsed::TooLarge => Refusal::too_large(options),
            Parsed::Broken(refusal) => refusal,
            Parsed::Whole => {
                let value = document.value(index);
                if is_skipping && !tree::is_in(value) {
                    parser.skip_line()?;
                } else if !has_games
                    && value.is_object()
                    && !tree::is_in(value)
                    && (rows > 1 || rows::is_row(value, options))
                {
                    rows += 1;
                } else {
                    let game = game::read(value, options);
                    (has_games, is_skipping) = (true, false);
                    has_one_line_games |= parser.line == line;
                    if std::mem::take(&mut rows) > 0 {
                        document.truncate(index);
                        emit_rows(document.value(0), Some(&game), options, emit)?;
                    }
                    emit(game)?;
                }
                continue;
            }
        };
        // The objects that follow may be parts of this one, and must not pass for whole trees.
        let is_broken = refusal.line.is_some() && is_object && !has_one_line_games;
        if std::mem::take(&mut rows) > 0 || is_broken {
            is_skipping = true;
            refusal.message +=
                "; all up to the next object with a \"root\", \"edges\" or \"tree\" is skipped";
        }
        in_array &= !is_skipping;
        emit(FoundGame { id: None, line, game: Err(refusal) })?;
    }
    if in_array {
        let cause = "the JSON ends too early, since its array is not closed";
        return emit(FoundGame {
            id: None,
            line: parser.line,
            game: Err(Refusal::at(parser.line, cause)),
        });
    }
    if rows > 0 { emit_rows(document.value(0), None, options, emit) } else { Ok(()) }
}

/// Emits the objects of `array` as one tree or, if they name no parents, each as a game.
fn emit_rows(
    array: Value<'_>,
    next: Option<&FoundGame>,
    options: &Options,
    emit: Emit<'_>,
) -> io::Result<()> {
    let Some(members) = rows::choose(array, options).filter(|_| array.children().nth(1).is_some())
    else {
        return array.children().try_for_each(|object| emit(game::read(object, options)));
    };
    let tree = match next {
        Some(next) => Err(Refusal::at(next.line, "this is no row, as the objects before it are")),
        None => members.read(array, false, options),
    };
    emit(FoundGame {
        id: None,
        line: array.line(),
        game: tree.map(|tree| Draft { tree, given: Given::default() }),
    })
}
