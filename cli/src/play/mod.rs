//! `treecolor play`: a [`table`] at which the solver answers each [`entry`] of a person.

mod entry;
mod table;

use std::{ffi::OsString, ops::ControlFlow};

use treecolor_client::Player;

use self::table::Table;
use crate::{
    connect,
    exit::{Exit, Failure},
    generate,
    input::{self, Draft, Given, Origin},
};

const EXAMPLES: &str = "\
Examples:
  treecolor play
  treecolor play --nodes 21 --seed 7 --as second
  treecolor play '[1,2,3,4,5,6,7,8,9,10,11]' -x 3

At the prompt, enter a node's value, or hint, undo or quit.";

/// Play against the perfect solver
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A file, whose first game is played, or the list itself [default: a random tree]
    #[arg(value_name = "INPUT")]
    input: Option<OsString>,
    /// Your side [default: whoever moves next]
    #[arg(long = "as", value_name = "SIDE")]
    side: Option<Side>,
    /// Start after this opening by the first player
    #[arg(short, value_name = "NODE", allow_negative_numbers = true)]
    x: Option<i32>,
    /// The size of the random tree
    #[arg(long, value_name = "N", default_value_t = 15, value_parser = generate::size, conflicts_with = "input")]
    nodes: u32,
    /// The same seed gives the same random tree [default: a new one each time]
    #[arg(long, value_name = "N", conflicts_with = "input")]
    seed: Option<u64>,
    #[command(flatten)]
    reading: input::Options,
    #[command(flatten)]
    connection: connect::Args,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Side {
    First,
    Second,
}

pub(crate) async fn run(args: Args) -> Result<Exit, Failure> {
    let (mut draft, name) = match args.input {
        Some(input) => (first_game(&Origin::of(input), args.reading)?, None),
        None => {
            let seed = args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
            let shape = generate::random_tree(args.nodes, seed);
            let name = format!("--nodes {} --seed {seed}", args.nodes);
            (Draft { shape, given: Given::default() }, Some(name))
        }
    };
    draft.given.x = args.x.or(draft.given.x);
    let side = args.side.map(|side| match side {
        Side::First => Player::First,
        Side::Second => Player::Second,
    });
    let table = Table::set(args.connection.connect().await?, draft, side).await?;
    if let Some(name) = name {
        table::say(format_args!("A random tree ({name})."))?;
    }
    table.play().await?;
    Ok(Exit::Success)
}

fn first_game(origin: &Origin, options: input::Options) -> Result<Draft, Failure> {
    if matches!(origin, Origin::Stdin) {
        let message = "standard input is for your moves; give the tree as a file or as a list";
        return Err(Failure::new(Exit::Usage, message));
    }
    let mut first = None;
    let take = |entry: input::Entry| {
        first = Some(entry.game);
        ControlFlow::Break(())
    };
    let message = match (input::read(origin, options, |_| (), take), first) {
        (Ok(()), Some(Ok(draft))) => return Ok(draft),
        (Ok(()), Some(Err(input::Fault { place, message, .. }))) => {
            format!("{origin}:{}:{}: {message}", place.line, place.column)
        }
        (Ok(()), None) => format!("{origin}: there is no game in it"),
        (Err(cause), _) => format!("{origin}: {cause}"),
    };
    Err(Failure::new(Exit::Failed, message))
}
