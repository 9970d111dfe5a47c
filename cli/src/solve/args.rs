//! The flags of `treecolor solve`.

use std::{ffi::OsString, path::PathBuf};

use treecolor_client::Game;

use crate::{
    connect,
    input::{self, Draft},
};

const EXAMPLES: &str = "\
Examples:
  treecolor solve '[1,2,3,4,5,6,7,8,9,10,11]' -x 3
  treecolor solve '[1,2,3,4,5,6,7,8,9,10,11]' -x 3 -y 2 --moves 1,4 --top all --line
  treecolor solve edges.csv --opening --draw --svg opening.svg
  treecolor solve games.jsonl --json --server a:50051,b:50051

Exit status: 0 if every game was solved; 1 if any was rejected or a file could not be read or
written; 2 for wrong usage; 3 if the server could not be reached, refused the client or timed out.";

/// Say how games end under perfect play
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Files, - for standard input, or the list itself [default: -]
    #[arg(value_name = "INPUT")]
    pub(super) inputs: Vec<OsString>,
    #[command(flatten)]
    pub(super) question: Question,
    #[command(flatten)]
    pub(super) output: Output,
    #[command(flatten)]
    pub(super) reading: input::Options,
    #[command(flatten)]
    pub(super) connection: connect::Args,
}

/// Each of these replaces the input's own value.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Position")]
pub(super) struct Question {
    /// The first player's opening node
    #[arg(short, value_name = "NODE", allow_negative_numbers = true)]
    x: Option<i32>,
    /// The second player's reply
    #[arg(short, value_name = "NODE", allow_negative_numbers = true)]
    y: Option<i32>,
    /// The number of nodes, to be checked against the tree
    #[arg(short, value_name = "N", allow_negative_numbers = true)]
    n: Option<i32>,
    /// The nodes colored after x and y, such as 4,5
    #[arg(long, value_name = "NODES", value_delimiter = ',', value_parser = node)]
    moves: Option<Vec<i32>>,
    /// Find the best opening on the empty board
    #[arg(long, conflicts_with_all = ["x", "y", "moves"])]
    opening: bool,
    /// Rate the N best moves, or all
    #[arg(long, value_name = "N|all", value_parser = top, help_heading = "Output")]
    top: Option<usize>,
    /// List a perfect game to the end
    #[arg(long, help_heading = "Output")]
    line: bool,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Output {
    /// Print one line of JSON for each game
    #[arg(long)]
    pub(super) json: bool,
    /// Draw each game; with --json, on standard error
    #[arg(long)]
    pub(super) draw: bool,
    /// Write a picture of one game to this file
    #[arg(long, value_name = "FILE")]
    pub(super) svg: Option<PathBuf>,
}

impl Output {
    pub(super) fn has_pictures(&self) -> bool {
        self.draw || self.svg.is_some()
    }
}

impl Question {
    /// Puts the flags in the place of the input's own values.
    pub(super) fn apply(&self, draft: &mut Draft) {
        let given = &mut draft.given;
        given.n = self.n.or(given.n);
        if self.opening {
            (given.x, given.y, given.moves) = (None, None, None);
        } else {
            (given.x, given.y) = (self.x.or(given.x), self.y.or(given.y));
            given.moves = self.moves.clone().or(given.moves.take());
        }
    }

    pub(super) fn game(&self, Draft { shape, given }: &Draft) -> Game {
        let game = given.game(shape.to_tree(), self.opening).top_moves(self.top.unwrap_or(0));
        if self.line { game.include_line() } else { game }
    }
}

fn node(text: &str) -> Result<i32, &'static str> {
    text.trim().parse().map_err(|_| "give node values with commas between, such as 4,5")
}

fn top(text: &str) -> Result<usize, &'static str> {
    if text.eq_ignore_ascii_case("all") {
        Ok(usize::MAX)
    } else {
        text.parse().map_err(|_| "give a number, or all")
    }
}
