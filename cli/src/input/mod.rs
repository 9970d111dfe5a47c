//! Reading games as people write them.
//!
//! ```text
//! bytes -> text -> which kind? -> one reader a kind -> a draft game
//! ```
//!
//! [`decode`] turns bytes into text, and a [`source`] holds the part that is being read. [`detect`]
//! chooses the reader: [`json`], [`pasted`] lists and examples, or a [`table`]. The readers share
//! [`list`], [`pairs`], [`columns`], [`edges`] and [`keys`], and give a [`FoundGame`] for every game,
//! good or bad.

mod columns;
#[cfg(test)]
mod cuts;
mod decode;
mod detect;
mod draft;
mod edges;
mod error;
mod json;
mod keys;
mod list;
mod markup;
mod options;
mod origin;
mod other_formats;
mod pairs;
mod pasted;
mod reading;
mod source;
mod table;

use std::io::{self, Read};

use self::{detect::InputKind, reading::Reading, source::Source};
pub(crate) use self::{
    draft::{Draft, DraftForm, DraftTree, Given, Key},
    error::InputError,
    options::Options,
    origin::Origin,
    reading::{FoundGame, InputEvent},
};

/// Reads one input and calls `emit` with each game and warning, until `emit` returns an error.
/// `flags` replace each game's own values. A live input is one that may have to wait for its
/// writer, such as a pipe.
pub(crate) fn read(
    bytes: impl Read + Send + 'static,
    is_live: bool,
    options: &Options,
    flags: &Given,
    emit: &dyn Fn(InputEvent) -> io::Result<()>,
) -> io::Result<()> {
    let reading = Reading::new(options, flags, emit);
    let mut source = Source::open(bytes, is_live, &reading)?;
    match detect::kind(&mut source, options)? {
        InputKind::Json => json::read(source, &reading)?,
        InputKind::Pasted(surroundings) => pasted::read(source, surroundings, &reading)?,
        InputKind::Table => table::read(source.take_rest()?.span(), &reading)?,
    }
    if reading.has_games() {
        return Ok(());
    }
    Err(io::Error::other(
        "there is no game in it; give a list such as [1,2,3], JSON, or edges (names need a header \
         such as child,parent, or --columns)",
    ))
}
