//! `treecolor play`: a [`session`] in which the solver answers what a person types at the [`prompt`].

mod prompt;
mod session;
mod state;

use std::{ffi::OsString, io};

use treecolor_client::Player;

use self::{session::Session, state::PlayState};
use crate::{
    connect,
    exit::{CommandError, Exit},
    flags, generate,
    input::{self, Draft, Fault, Given, Origin},
    position::InputPosition,
};

const EXAMPLES: &str = "\
Examples:
  treecolor play
  treecolor play --nodes 21 --seed 7 --as second
  treecolor play '[1,2,3,4,5,6,7,8,9,10,11]' -x 3

At the prompt, enter a node, or hint, undo or quit. Once the colors have met, finish ends the game.";

/// Play against the perfect solver
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_args = flags::hide_server_flag)]
pub(crate) struct Args {
    /// A file, whose first game is played, or the list itself [default: a random tree]
    #[arg(value_name = "INPUT")]
    input: Vec<OsString>,
    /// Your side [default: whoever moves next]
    #[arg(long = "as", value_name = "SIDE")]
    side: Option<PlayerFlag>,
    /// Start after this opening by the first player
    #[arg(short, value_name = "NODE", allow_negative_numbers = true)]
    x: Option<String>,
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
enum PlayerFlag {
    First,
    Second,
}

pub(crate) async fn run(mut args: Args) -> Result<Exit, CommandError> {
    args.reading.max_nodes = args.connection.max_nodes();
    let usage = |message: &str| CommandError::new(Exit::Usage, message);
    let (mut draft, random) = match &Origin::all(args.input).map_err(|it| usage(&it))?[..] {
        [] => {
            let seed = args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
            let draft = Draft {
                tree: generate::random_tree(args.nodes, seed).into(),
                given: Given::default(),
            };
            (draft, Some(format!("A random tree (--nodes {} --seed {seed}).", args.nodes)))
        }
        [Origin::Stdin] => {
            return Err(usage(
                "standard input is for your moves; give the tree as a file or as a list",
            ));
        }
        [origin] => (first_game(origin, &args.reading)?, None),
        _ => return Err(usage("give one file or one list")),
    };
    let given = &mut draft.given;
    given.replace_with(&Given { x: args.x, ..Given::default() });
    (given.find_opening, given.top_moves, given.include_line) = (given.x.is_none(), None, false);
    let position = InputPosition::new(draft);
    let client = args.connection.connect().await?;
    let state = PlayState::new(client.clone(), position).await?;
    random.map_or(Ok(()), session::say)?;
    let side = args.side.map(|side| match side {
        PlayerFlag::First => Player::First,
        PlayerFlag::Second => Player::Second,
    });
    Session::new(state, side).play().await?;
    client.close().await;
    Ok(Exit::Success)
}

fn first_game(origin: &Origin, options: &input::Options) -> Result<Draft, CommandError> {
    let mut first = None;
    let mut keep_first = |found: input::FoundGame| {
        first = Some((found.line, found.game));
        Err(io::Error::other("the rest is not needed"))
    };
    let read = origin.open().and_then(|bytes| input::read(bytes, options, &mut keep_first));
    let message = match (first, read) {
        (Some((_, Ok(draft))), _) => return Ok(draft),
        (Some((start, Err(Fault { line, column, rejection }))), _) => {
            let column = column.map_or(String::new(), |column| format!(":{column}"));
            format!("{origin}:{}{column}: {rejection}", line.unwrap_or(start))
        }
        (None, Ok(())) => format!("{origin}: there is no game in it"),
        (None, Err(cause)) => format!("{origin}: {cause}"),
    };
    Err(CommandError::new(Exit::Failed, message))
}
