//! `treecolor generate`: each game gets a [`goal`], and a [`tree`] is grown to meet it.

mod goal;
mod sizes;
mod tree;

use std::io::{self, BufWriter, Write};

use fastrand::Rng;

pub(crate) use self::sizes::size;
use self::{
    goal::Goal,
    sizes::Sizes,
    tree::{GeneratedTree, TreeShape},
};
use crate::{
    exit::{CommandError, Exit},
    input,
};

const EXAMPLES: &str = "\
Examples:
  treecolor generate > games.jsonl
  treecolor generate --count 8 --nodes 5..15 --format leetcode
  treecolor generate --count 1 --nodes 100001 --shape chain --seed 7 | treecolor solve

The games of a seed may change between releases.";

/// Make test games that catch wrong solutions
///
/// Half of the games are won by the second player and half are lost, many by a single node. The first
/// ten include the smallest size and the largest.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// How many games
    #[arg(long, value_name = "N", default_value_t = 100)]
    count: u64,
    /// The size of each tree: exactly N, or any odd size from MIN to MAX
    #[arg(long, value_name = "N|MIN..MAX", default_value = "1..99")]
    nodes: Sizes,
    /// The shape of each tree
    #[arg(long, default_value = "mixed")]
    shape: TreeShape,
    /// The same seed and flags give the same games
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How to write the games
    #[arg(long, default_value = "jsonl")]
    format: OutputFormat,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum OutputFormat {
    /// A JSON object to a line, with the answer as "expected"
    Jsonl,
    /// The list, n and x, on three lines
    Leetcode,
}

pub(crate) fn run(args: &Args) -> Result<Exit, CommandError> {
    write_games(&mut BufWriter::new(io::stdout().lock()), args).map_err(CommandError::writing)?;
    Ok(Exit::Success)
}

/// A binary tree of the values from 1 to `nodes`.
pub(crate) fn random_tree(nodes: u32, seed: u64) -> input::DraftForm {
    let tree = GeneratedTree::grow(nodes, TreeShape::Random, None, &mut Rng::with_seed(seed));
    input::DraftForm::LevelOrder(tree.slots().map(|slot| slot.unwrap_or(-1)).collect())
}

fn write_games(out: &mut impl Write, args: &Args) -> io::Result<()> {
    let mut rng = Rng::with_seed(args.seed);
    let goals = Goal::sequence(args.nodes, rng.fork());
    for (id, goal) in (1..=args.count).zip(goals) {
        let n = goal.size(args.nodes, &mut rng);
        let tree = GeneratedTree::grow(n, args.shape, goal.subtree(n, &mut rng), &mut rng);
        let (x, expected) = goal.opening(&tree, &mut rng);
        match args.format {
            OutputFormat::Jsonl => writeln!(
                out,
                r#"{{"id":"{id}","root":{tree},"n":{n},"x":{x},"expected":{expected}}}"#
            ),
            OutputFormat::Leetcode => writeln!(out, "{tree}\n{n}\n{x}"),
        }?;
    }
    out.flush()
}
