//! The flags of `treecolor solve`.

use std::{ffi::OsString, path::PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};

use crate::{
    client::ClientArgs,
    flags,
    input::{self, Given},
};

const EXAMPLES: &str = "\
Examples:
  treecolor solve '[1,2,3,4,5,6,7,8,9,10,11]' -x 3
  treecolor solve '[1,2,3,4,5,6,7,8,9,10,11]' -x 3 -y 2 --moves 1,4 --top all --line
  treecolor solve edges.csv --opening --draw --svg opening.svg
  treecolor solve staff.csv --columns name,boss -x Ada";

const DETAILS: &str = "  treecolor solve games.jsonl --json --server a:50051,b:50051

Exit status: 0 if every game was solved; 1 if any was rejected or a file could not be read or
written; 2 for wrong usage; 3 if the server could not be reached, refused the client or timed out.";

/// Say how games end under perfect play
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, after_long_help = format!("{EXAMPLES}\n{DETAILS}"))]
#[command(mut_args = flags::hide_server_flag)]
pub(crate) struct Args {
    /// Files, - for standard input, or the list itself [default: -]
    #[arg(value_name = "INPUT")]
    pub(super) inputs: Vec<OsString>,
    #[command(flatten)]
    pub(super) question: QuestionFlags,
    #[command(flatten)]
    pub(super) output: OutputFlags,
    #[command(flatten)]
    pub(super) reading: input::Options,
    #[command(flatten)]
    pub(super) client: ClientArgs,
}

/// Each of these flags replaces the input's own value.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Position")]
pub(super) struct QuestionFlags {
    /// The first player's opening node
    #[arg(short, value_name = "NODE", allow_negative_numbers = true)]
    x: Option<String>,
    /// The second player's reply
    #[arg(short, value_name = "NODE", allow_negative_numbers = true)]
    y: Option<String>,
    /// The number of nodes, to be checked against the tree
    #[arg(short, value_name = "N", allow_negative_numbers = true)]
    n: Option<i32>,
    /// The nodes colored after x and y, such as 4,5
    #[arg(long, value_name = "NODES", value_delimiter = ',', value_parser = node)]
    moves: Option<Vec<String>>,
    /// Find the best opening on the empty board
    #[arg(long, conflicts_with_all = ["x", "y", "moves"])]
    opening: bool,
    /// Rate the N best moves, or all
    #[arg(long, value_name = "N|all", value_parser = top, help_heading = "Output")]
    top: Option<usize>,
    /// List a perfect game to the end
    #[arg(long, help_heading = "Output")]
    line: bool,
    /// With --json, list every node with its parent, color and final owner
    #[arg(long, requires = "json", help_heading = "Output")]
    board: bool,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputFlags {
    /// Print one line of JSON for each game
    #[arg(long)]
    pub(super) json: bool,
    /// Draw each game; with --json, on standard error
    #[arg(long)]
    pub(super) draw: bool,
    /// Write a picture of one game to this file
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(svg_file))]
    pub(super) svg: Option<PathBuf>,
}

impl OutputFlags {
    pub(super) fn has_pictures(&self) -> bool {
        self.draw || self.svg.is_some()
    }
}

impl From<QuestionFlags> for Given {
    fn from(QuestionFlags { x, y, n, moves, opening, top, line, board }: QuestionFlags) -> Self {
        Self {
            n,
            x,
            y,
            moves,
            find_opening: opening,
            top_moves: top,
            include_line: line,
            include_board: board,
            ..Self::default()
        }
    }
}

fn node(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" => Err("give nodes with commas between, such as 4,5"),
        key => Ok(key.to_owned()),
    }
}

/// Refuses a name that promises another format than SVG.
fn svg_file(path: PathBuf) -> Result<PathBuf, String> {
    const OTHER_FORMATS: &str =
        "png apng jpg jpeg gif webp bmp tif tiff ico avif heic jxl pdf eps ps svgz";
    let extension = path.extension().unwrap_or_default();
    match OTHER_FORMATS.split(' ').find(|other| extension.eq_ignore_ascii_case(other)) {
        Some(other) => Err(format!(
            "only SVG is written; name the file {}, and convert that to .{other}",
            path.with_extension("svg").display()
        )),
        None => Ok(path),
    }
}

fn top(text: &str) -> Result<usize, &'static str> {
    if text.eq_ignore_ascii_case("all") {
        Ok(usize::MAX)
    } else {
        text.parse().map_err(|_| "give a number, or all")
    }
}
