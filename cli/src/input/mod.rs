//! Reading games as people write them.
//!
//! A [`source`] turns an input into text, and its first lines say which reader takes it: [`json`],
//! [`pasted`] lists and examples, or an edge [`table`]. Each gives an [`Entry`] for every game, good
//! or bad, and holds one game at a time.

mod detect;
mod draft;
mod fault;
mod json;
mod list;
mod number;
mod origin;
mod pasted;
mod signs;
mod source;
mod table;

use std::{io, ops::ControlFlow};

use treecolor_client::Reason;

use self::{detect::Kind, source::Source};
pub(crate) use self::{
    draft::{Draft, Given, Shape},
    fault::{Fault, Place},
    origin::Origin,
};

/// How to read the input.
#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Input")]
pub(crate) struct Options {
    /// How the input is laid out
    #[arg(long, value_name = "FORMAT", default_value = "auto")]
    format: Format,
    /// Refuse a game whose text is longer
    #[arg(long, value_name = "SIZE", value_parser = crate::flags::size, default_value = "512MiB")]
    max_game_size: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// Level-order lists, examples, JSON or edges, told apart by their look
    Auto,
    /// Lists are heap-indexed, with the children of item i at 2i+1 and 2i+2
    Heap,
    /// Lists give the parent of nodes 0, 1, 2 and so on, with -1 at the root
    Parents,
}

/// A game of the input, or what stood in the place of one.
#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) id: Option<String>,
    /// Where it starts.
    pub(crate) line: u64,
    pub(crate) game: Result<Draft, Fault>,
}

/// Gives each entry of `origin` to `take`, until that breaks off. `progress` is told of bytes read.
pub(crate) fn read(
    origin: &Origin,
    options: Options,
    progress: impl Fn(u64),
    mut take: impl FnMut(Entry) -> ControlFlow<()>,
) -> io::Result<()> {
    let mut source = Source::open(origin, options.max_game_size, &progress)?;
    let mut entries: Box<dyn Iterator<Item = io::Result<Entry>>> = match detect::kind(&mut source)?
    {
        Kind::Json => Box::new(json::Reader::new(source, options.format)),
        Kind::Pasted { has_preamble } => {
            Box::new(pasted::Reader::new(source, options.format, has_preamble))
        }
        Kind::Bare => Box::new(read_whole(source, options.format)?.map(Ok).into_iter()),
    };
    let none =
        || io::Error::other("there is no game in it; give a list such as [1,2,3], JSON, or edges");
    let mut next = Some(entries.next().ok_or_else(none)?);
    while let Some(entry) = next.transpose()?
        && take(entry).is_continue()
    {
        next = entries.next();
    }
    Ok(())
}

/// An input without brackets is one game: a list if it is one line, and an edge table otherwise.
fn read_whole(mut source: Source<'_>, format: Format) -> io::Result<Option<Entry>> {
    let text = source.read_to_end()?;
    let body = text.trim();
    if !body.contains(|c: char| c.is_ascii_digit()) {
        return Ok(None);
    }
    let game = if !body.contains('\n') || format != Format::Auto {
        list::read(&text, Place::START, format)
            .map(|shape| Draft { shape, given: Given::default() })
    } else {
        table::read(&text)
    };
    let line = Place::START.after(&text.as_bytes()[..text.len() - text.trim_start().len()]).line;
    Ok(Some(Entry { id: None, line, game }))
}

/// The fault of a game that names no tree.
fn no_tree(place: Place, advice: &str) -> Fault {
    Fault::at(place, format!("the game has no tree; {advice}")).because(Reason::EmptyTree)
}
