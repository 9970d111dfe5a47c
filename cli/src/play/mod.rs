//! `treecolor play`: a [`session`] in which the solver answers what a person types at the [`prompt`].

mod prompt;
mod session;
mod state;

use std::{ffi::OsString, io};

use treecolor_client::Player;

use self::{session::Session, state::PlayState};
use crate::{
    client::ClientArgs,
    exit::{CommandError, Exit},
    flags, generate,
    input::{self, Draft, Fault, FoundGame, Given, Origin},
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
    client: ClientArgs,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum PlayerFlag {
    First,
    Second,
}

impl From<PlayerFlag> for Player {
    fn from(flag: PlayerFlag) -> Self {
        match flag {
            PlayerFlag::First => Self::First,
            PlayerFlag::Second => Self::Second,
        }
    }
}

pub(crate) async fn run(mut args: Args) -> Result<Exit, CommandError> {
    args.reading.max_nodes = args.client.max_nodes();
    let origin = only_origin(args.input)?;
    let seed = args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
    let mut draft = match &origin {
        Some(origin) => first_game(origin, &args.reading)?,
        None => {
            Draft { tree: generate::random_tree(args.nodes, seed).into(), given: Given::default() }
        }
    };
    ask_only_for_the_verdict(&mut draft.given, args.x);

    let client = args.client.connect().await?;
    let state = PlayState::new(client.clone(), InputPosition::new(draft)).await?;
    if origin.is_none() {
        session::say(format_args!("A random tree (--nodes {} --seed {seed}).", args.nodes))?;
    }
    Session::new(state, args.side.map(Player::from)).play().await?;
    client.close().await;
    Ok(Exit::Success)
}

/// The file or the list to play on, if the arguments give one.
fn only_origin(arguments: Vec<OsString>) -> Result<Option<Origin>, CommandError> {
    let usage = |message: &str| CommandError::new(Exit::Usage, message);
    let mut origins = Origin::all(arguments).map_err(|cause| usage(&cause))?;
    match origins[..] {
        [Origin::Stdin] => {
            Err(usage("standard input is for your moves; give the tree as a file or as a list"))
        }
        [] | [_] => Ok(origins.pop()),
        _ => Err(usage("give one file or one list")),
    }
}

/// Keeps the input's position, with the `x` of the flag if there is one, and drops the lists that
/// the input asks for.
fn ask_only_for_the_verdict(given: &mut Given, x: Option<String>) {
    given.replace_with(&Given { x, ..Given::default() });
    given.find_opening = given.x.is_none();
    given.top_moves = None;
    given.only_winning = false;
    given.include_line = false;
    given.include_played = false;
    given.include_board = false;
}

fn first_game(origin: &Origin, options: &input::Options) -> Result<Draft, CommandError> {
    let mut first = None;
    let mut keep_first = |found: FoundGame| {
        first = Some(found);
        Err(io::Error::other("the rest is not needed"))
    };
    let read = origin.open().and_then(|bytes| input::read(bytes, options, &mut keep_first));

    let failed = |message: String| CommandError::new(Exit::Failed, message);
    let Some(found) = first else {
        return Err(failed(match read {
            Ok(()) => format!("{origin}: there is no game in it"),
            Err(cause) => format!("{origin}: {cause}"),
        }));
    };
    found.game.map_err(|Fault { line, column, rejection }| {
        let line = line.unwrap_or(found.line);
        failed(match column {
            Some(column) => format!("{origin}:{line}:{column}: {rejection}"),
            None => format!("{origin}:{line}: {rejection}"),
        })
    })
}
