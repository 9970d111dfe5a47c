//! Reading games as people write them.
//!
//! An input is read rightly or refused. Where it has two valid readings, the [`Fault`] names the
//! flag for each. Nothing that could be a node, a move or a game is dropped in silence, and no
//! result depends on when the bytes arrive. `docs/inputs.md` gives the rules as users see them.
//!
//! # The stages
//!
//! ```text
//!                   .-> examples  --.--> list ------------------.
//!                   |-> bare_list --'                           |
//! source --> kind --|                                           |--> draft
//!                   |-> table ------.--> columns --> edges -----'
//!                   '-> json -------'
//! ```
//!
//! | stage | decides |
//! |---|---|
//! | [`source`] | how bytes become lines of text, and when a game is too long |
//! | [`kind`] | which one of the four readers gets the whole input |
//! | [`examples`] | in pasted text, which lists are games, and which values belong to each |
//! | [`bare_list`] | which line holds a list that has no brackets |
//! | [`table`] | the separator, the header, and which lines are rows |
//! | [`json`] | which values are games, and in what form each holds its tree |
//! | [`list`] | the tree that a flat list stands for, in level order or another layout |
//! | [`columns`] | which two columns of a table, or keys of JSON rows, hold the child and the parent |
//! | [`edges`] | which words of those columns are nodes, and which node is the root |
//!
//! The picture shows the usual routes. An example or a JSON game may also hold [`pairs`], which go
//! straight to [`edges`], and a JSON game may hold a [`list`] or nested nodes.
//!
//! The result is a [`Draft`]. The solver checks that it is a tree, and that the moves are legal.
//!
//! # What the stages share
//!
//! A [`word`] is classified once, as a number, a code, a name, a null or a placeholder. [`keys`]
//! looks at all the words of one tree, and gives each node the number by which the solver knows it.
//! A [`fault`] says what is wrong, and a [`span`] where.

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
mod names;
mod options;
mod origin;
mod pairs;
mod source;
mod span;
mod table;
mod word;

use std::io::{self, Read};

use self::{draft::Emit, kind::Kind, source::Source};
pub(crate) use self::{
    draft::{Draft, DraftForm, DraftTree, FoundGame, Given},
    fault::Fault,
    names::Names,
    options::Options,
    origin::Origin,
};

const NO_GAME: &str = "there is no game in it; give a list such as [1,2,3], JSON, or edges (names \
                       need a header such as child,parent, or --columns); save a spreadsheet as \
                       CSV, and text as UTF-8";

/// Reads one input, and calls `emit` with each game as soon as it has ended.
///
/// A bad game is emitted with its [`Fault`], and the reading goes on. An error is about the input
/// as a whole, and ends it.
pub(crate) fn read(bytes: impl Read, options: &Options, emit: Emit<'_>) -> io::Result<()> {
    let mut source = Source::new(bytes, options);
    source.skip_lines(options.skip_rows.unwrap_or(0))?;
    let reader = match kind::of(&mut source)? {
        Kind::Examples => examples::read,
        Kind::BareList => bare_list::read,
        Kind::Table => table::read,
        Kind::Json => json::read,
    };

    let mut found_games = 0;
    let mut faults = 0;
    reader(&mut source, &mut |mut found| {
        if found.game.as_ref().is_ok_and(|game| game.tree.has_more_than(options.max_nodes)) {
            found.game = Err(Fault::too_large(options));
        }
        found_games += 1_u64;
        faults += u64::from(found.game.is_err());
        emit(found)
    })?;
    if faults == found_games {
        // What was taken for bad games may have been the code beside the comments.
        kind::refuse_games_in_comments(&source.start())?;
    }
    if found_games == 0 { Err(io::Error::other(NO_GAME)) } else { Ok(()) }
}
