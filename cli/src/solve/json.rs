//! The lines of `--json`. The SDK defines their shape, and a rejection gains its file and line.
//! Programs depend on these keys: add to them, but never change one.

use std::io::{self, Write};

use serde::Serialize;
use treecolor_client::{Rejection, Solution};

use crate::input::Names;

#[derive(Serialize)]
struct SolutionLine<'a, K> {
    id: &'a str,
    #[serde(flatten)]
    solution: &'a Solution<K>,
}

#[derive(Serialize)]
struct RejectionLine<'a> {
    id: &'a str,
    rejection: LocatedRejection<'a>,
}

#[derive(Serialize)]
struct LocatedRejection<'a> {
    #[serde(flatten)]
    rejection: &'a Rejection,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
}

pub(super) fn solved(
    out: &mut impl Write,
    id: &str,
    solution: &Solution,
    names: Option<&Names>,
) -> io::Result<()> {
    match names {
        None => write_line(out, SolutionLine { id, solution }),
        Some(names) => {
            let solution = &solution.clone().map_nodes(|node| names.name(node));
            write_line(out, SolutionLine { id, solution })
        }
    }
}

pub(super) fn rejected(
    out: &mut impl Write,
    id: &str,
    rejection: &Rejection,
    file: Option<String>,
    line: Option<u64>,
) -> io::Result<()> {
    write_line(out, RejectionLine { id, rejection: LocatedRejection { rejection, file, line } })
}

fn write_line(out: &mut impl Write, line: impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, &line)?;
    out.write_all(b"\n")
}
