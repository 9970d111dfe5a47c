//! The rows of one game in a table, as they are checked and collected.

use std::collections::HashSet;

use super::{
    layout::{Games, Header, Layout, may_be_edge},
    row::{Row, SPACES},
};
use crate::input::{
    columns::{self, Columns},
    draft::{Draft, DraftForm, FoundGame, Given},
    edges::{EdgeRows, Ends},
    fault::{Fault, quote},
    options::Options,
    word::{self, Class, Word},
};

pub(super) struct TableGame<'a> {
    layout: &'a Layout,
    options: &'a Options,
    first_row: Row,
    n: Option<i32>,
    /// Each candidate collects every row, since only all of them show which is right.
    candidates: Vec<Columns>,
    /// The fault of the first bad row. No row is added after it.
    fault: Option<Fault>,
}

impl<'a> TableGame<'a> {
    /// Starts a game at a row that holds its `n`, or else its first edge.
    pub(super) fn new(row: &Row, n: Option<i32>, layout: &'a Layout, options: &'a Options) -> Self {
        let candidates = layout.candidates.clone();
        let mut game = Self { layout, options, first_row: row.clone(), n, candidates, fault: None };
        if n.is_none() {
            game.add(row);
        }
        game
    }

    pub(super) fn has_fault(&self) -> bool {
        self.fault.is_some()
    }

    pub(super) fn add(&mut self, row: &Row) {
        if self.fault.is_none() {
            self.fault = self.try_add(row).err();
        }
    }

    pub(super) fn finish(self) -> FoundGame {
        let line = self.first_row.line;
        let note = &self.layout.note;
        let game = match self.into_draft() {
            Ok(Draft { tree, given }) => Ok(Draft { tree: tree.with_note(note), given }),
            Err(fault) => Err(fault.with_note(note)),
        };
        FoundGame::at(line, game)
    }

    fn try_add(&mut self, row: &Row) -> Result<(), Fault> {
        let rows_so_far = self.candidates[0].rows.len();
        if let Some(count) = row.closing_count() {
            return check_closing_count(count, rows_so_far, row.line);
        }
        if rows_so_far > self.options.max_nodes {
            return Err(Fault::too_large(self.options));
        }
        check_row(row, self.layout).map_err(|cause| Fault::at(row.line, cause))?;

        // Among spaces an empty cell leaves no trace, so a cell by itself is the root.
        let is_lone_root = self.layout.separator == SPACES && row.len() == 1;
        for Columns { parent, child, rows, .. } in &mut self.candidates {
            let words = if is_lone_root {
                ["", row.cell(0)]
            } else {
                [row.cell(parent.position), row.cell(child.position)]
            };
            rows.push(row.line, words);
        }
        Ok(())
    }

    fn into_draft(self) -> Result<Draft, Fault> {
        let Self { layout, options, first_row, mut n, candidates, fault } = self;
        if let Some(fault) = fault {
            return Err(fault);
        }
        let mut columns = columns::choose(candidates)?;

        // Without a header or an n, only the rows below it show whether the first row is an edge.
        if layout.header == Header::None && n.is_none() && columns.rows.len() > 1 {
            if is_padded_n(&first_row, &columns.rows) {
                n = first_row.lone_number();
                columns.rows = columns.rows.without_first();
            } else if options.skip_rows.is_none()
                && let Some(other) = other_reading(&first_row, &columns.rows)
            {
                return Err(may_be_edge(first_row.line, other));
            }
        }

        let is_lone_node = layout.games == Games::Tests && n == Some(1) && columns.rows.is_empty();
        let tree = if is_lone_node {
            DraftForm::LevelOrder(vec![1]).into()
        } else {
            columns.to_tree(n.is_some(), options)?
        };
        Ok(Draft { tree, given: Given { n, ..Given::default() } })
    }
}

fn check_closing_count(count: usize, rows: usize, line: u64) -> Result<(), Fault> {
    if count == rows {
        return Ok(());
    }
    Err(Fault::at(line, format!("this counts {count} rows, but the table has {rows}")))
}

/// Refuses a row in which the keys may not be where the layout says.
fn check_row(row: &Row, layout: &Layout) -> Result<(), String> {
    let columns = &layout.candidates[0];
    let may_have_lost_cell = layout.header == Header::Known
        && layout.separator == SPACES
        && layout.width > 2
        && row.len() < layout.width;
    let cause = if row.has_open_quote(layout.width, columns.positions()) {
        "a quote in this row may run into the next"
    } else if row.may_be_comment() {
        "this may be a row or a comment; take it out, or put its first cell in quotes"
    } else if !layout.is_ragged && !row.fits_in(layout.width) {
        "the row has more columns than those above it"
    } else if may_have_lost_cell {
        "the row has fewer columns than the header; separate them with commas"
    } else if row.len() == 1 && columns.ends == Ends::Unnamed {
        &format!("the row has one value, {}, but an edge takes two", quote(row.cell(0)))
    } else {
        return Ok(());
    };
    Err(cause.to_owned())
}

/// Whether the `first` row is n. A spreadsheet pads it, as in `4,`, so that it looks like a root's row.
fn is_padded_n(first: &Row, rows: &EdgeRows) -> bool {
    first.lone_number().is_some() && counts_nodes_below(first, rows)
}

/// What else the `first` row could be, if the rows below it make sense without it.
fn other_reading(first: &Row, rows: &EdgeRows) -> Option<&'static str> {
    let has_node_0 = || numbers_below_first(rows).any(|word| word.value() == Some(0));
    match (first.separator, first.count_numbers()) {
        (SPACES, 2) if counts_nodes_below(first, rows) => Some("n and another number"),
        (',' | '\t', 2..) if first.counts_columns() && !has_node_0() => {
            Some("the header of a data frame")
        }
        _ => None,
    }
}

/// Whether the first cell of the `first` row counts the nodes of a tree in the rows below it.
fn counts_nodes_below(first: &Row, rows: &EdgeRows) -> bool {
    // A tree has one more node than edges, and the first row would be no edge.
    let n = rows.len();
    word::value(first.cell(0)) == Ok(n as i32)
        && numbers_below_first(rows).map(Word::identity).collect::<HashSet<_>>().len() == n
}

fn numbers_below_first(rows: &EdgeRows) -> impl Iterator<Item = Word<'_>> {
    let words = rows.iter().skip(1).flat_map(|row| row.words);
    words.filter(|word| word.value().is_some() || word.class == Class::Code)
}
