//! The lines of `--json`. The SDK defines their shape, and a rejection gains its place in the input.
//! Programs depend on these keys: add to them, but never change one.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Serializer, ser::Formatter};
use treecolor_client::Solution;

use crate::input::{Names, Refusal};

#[derive(Serialize)]
struct SolutionLine<'a> {
    id: &'a str,
    #[serde(flatten)]
    solution: &'a Solution,
}

#[derive(Serialize)]
struct RejectionLine<'a> {
    id: &'a str,
    rejection: PlacedRefusal<'a>,
}

#[derive(Serialize)]
struct PlacedRefusal<'a> {
    #[serde(flatten)]
    refusal: &'a Refusal,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
}

/// Writes each node by its name, if it has one. In a solution every `i32` is a node, since counts
/// are unsigned.
struct NodeNames<'a>(Option<&'a Names>);

impl Formatter for NodeNames<'_> {
    fn write_i32<W: Write + ?Sized>(&mut self, out: &mut W, node: i32) -> io::Result<()> {
        match self.0.and_then(|names| names.name(node)) {
            Some(name) => Ok(serde_json::to_writer(out, name)?),
            None => self.write_i64(out, node.into()),
        }
    }
}

pub(super) fn solved(
    out: &mut impl Write,
    id: &str,
    solution: &Solution,
    names: Option<&Names>,
) -> io::Result<()> {
    SolutionLine { id, solution }
        .serialize(&mut Serializer::with_formatter(&mut *out, NodeNames(names)))?;
    out.write_all(b"\n")
}

pub(super) fn rejected(
    out: &mut impl Write,
    id: &str,
    refusal: &Refusal,
    file: Option<String>,
    line: Option<u64>,
) -> io::Result<()> {
    serde_json::to_writer(
        &mut *out,
        &RejectionLine { id, rejection: PlacedRefusal { refusal, file, line } },
    )?;
    out.write_all(b"\n")
}
