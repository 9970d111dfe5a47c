//! How a table is laid out, as its first rows show.

use crate::input::{columns::Columns, fault::Fault};

pub(super) struct Layout {
    pub(super) separator: char,
    /// The line of the first row of data.
    pub(super) line: u64,
    pub(super) header: Header,
    pub(super) games: Games,
    /// The columns that may hold the edges. There is at least one candidate.
    pub(super) candidates: Vec<Columns>,
    /// How many cells a row has.
    pub(super) width: usize,
    /// A row may have more cells than that, since the table is known to hold more than edges.
    pub(super) is_ragged: bool,
    /// What to add to any fault of the table.
    pub(super) note: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Header {
    None,
    /// It names the columns, but in words that mean nothing here.
    Unknown,
    /// It says that the first row counts the nodes and the edges, as `n m` does.
    Counts,
    /// The columns were chosen by its names.
    Known,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Games {
    One,
    /// The first row counts the tests that follow, and each of those starts with its n.
    Tests,
}

/// The fault of a first row, at `line`, that may be an edge or something `other`.
pub(super) fn may_be_edge(line: u64, other: &str) -> Fault {
    let advice = format!("--skip-rows {} if it is an edge, or --skip-rows {line}", line - 1);
    Fault::at(line, format!("this row may be an edge, or {other}; add {advice} if it is not"))
}
