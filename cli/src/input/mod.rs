//! Reading games as people write them. An input is read rightly, or refused with the flag that
//! would settle it.
//!
//! ```text
//! bytes -> lines of text -> which kind? -> example, table or JSON -> a draft game
//! ```
//!
//! A [`source`] gives the text, and [`kind`] chooses its reader: [`examples`], a [`bare_list`], a
//! [`table`] or [`json`]. Tables and JSON rows choose their [`columns`] alike and end as [`edges`],
//! where the rule about [`parents`] is applied.

mod bare_list;
mod columns;
mod draft;
mod edges;
mod examples;
mod fault;
mod json;
mod keys;
mod kind;
mod list;
mod options;
mod origin;
mod pairs;
mod parents;
mod source;
mod table;

use std::io::{self, Read};

pub(crate) use self::{
    draft::{Draft, DraftForm, DraftTree, Given},
    fault::Fault,
    keys::Names,
    options::Options,
    origin::Origin,
};
use self::{kind::Kind, source::Source};

/// A game of the input, or the refusal of text that should have been one.
#[derive(Debug)]
pub(crate) struct FoundGame {
    pub(crate) id: Option<String>,
    /// The line at which it starts.
    pub(crate) line: u64,
    pub(crate) game: Result<Draft, Fault>,
}

impl FoundGame {
    fn at(line: u64, game: Result<Draft, Fault>) -> Self {
        Self { id: None, line, game }
    }
}

impl From<Fault> for FoundGame {
    fn from(refusal: Fault) -> Self {
        Self::at(refusal.line.unwrap_or(1), Err(refusal))
    }
}

/// Takes each game that a reader finds. An error ends the reading.
type Emit<'a> = &'a mut dyn FnMut(FoundGame) -> io::Result<()>;

/// Reads one input, and calls `emit` with each game as soon as it has ended.
pub(crate) fn read(bytes: impl Read, options: &Options, emit: Emit<'_>) -> io::Result<()> {
    let mut has_games = false;
    let mut emit = |mut found: FoundGame| {
        has_games = true;
        if found.game.as_ref().is_ok_and(|game| game.tree.has_more_than(options.max_nodes)) {
            found.game = Err(Fault::too_large(options));
        }
        emit(found)
    };
    let mut source = Source::new(bytes, options);
    source.skip_lines(options.skip_rows.unwrap_or(0))?;
    let reader = match kind::of(&mut source)? {
        Kind::Examples => examples::read,
        Kind::BareList => bare_list::read,
        Kind::Table => table::read,
        Kind::Json => json::read,
    };
    reader(&mut source, &mut emit)?;
    let none = "there is no game in it; give a list such as [1,2,3], JSON, or edges (names need a \
                header such as child,parent, or --columns); save a spreadsheet as CSV, and text as UTF-8";
    if has_games { Ok(()) } else { Err(io::Error::other(none)) }
}
