//! A table with an edge in each row. Contest input is such a table too, with n above the edges, and
//! perhaps a count of tests above that.

mod layout;
mod rows;

use std::{collections::HashSet, io, mem};

use self::{
    layout::{Header, Layout},
    rows::{Row, Rows},
};
use super::{
    Emit, FoundGame,
    columns::{self, Columns},
    draft::{Draft, DraftForm, Given},
    edges::{EdgeRows, Ends},
    fault::{Fault, quote},
    keys,
    options::Options,
    source::Source,
};

/// The rows of one game.
struct Table {
    first_row: Row,
    n: Option<i32>,
    pairs: Vec<Columns>,
    refusal: Option<Fault>,
}

pub(super) fn read(source: &mut Source<'_>, emit: Emit<'_>) -> io::Result<()> {
    let (options, line) = (source.options, source.line);
    let layout = match layout::find(source)? {
        Some(Ok(layout)) => layout,
        other => return other.and_then(Result::err).map_or(Ok(()), |refusal| emit(refusal.into())),
    };
    source.skip_lines(layout.line - line)?;
    let (mut rows, mut row) = (Rows::new(source, layout.separator), Row::default());
    let count = if layout.has_tests && rows.read(&mut row)? { row.lone_number() } else { None };
    let mut finish =
        |table: Table| emit(FoundGame::at(table.first_row.line, table.finish(&layout, options)));
    let (mut current, mut tests) = (None::<Table>, 0);
    while rows.read(&mut row)? {
        if row.is_comment(layout.width) {
            continue;
        }
        let n = match layout.header {
            Header::Counts if tests == 0 => keys::value(row.cell(0)).ok(),
            Header::Known => None,
            _ if layout.has_tests || (tests == 0 && row.len() == 1) => row.lone_number(),
            _ => None,
        };
        if n.is_some() || tests == 0 {
            let (first_row, pairs) = (row.clone(), layout.pairs.clone());
            let next = Table { first_row, n, pairs, refusal: None };
            current.replace(next).map_or(Ok(()), &mut finish)?;
            tests += 1;
        }
        match &mut current {
            Some(_) if n.is_some() && layout.has_tests => rows.begin_game(),
            Some(Table { refusal: Some(_), .. }) if !layout.has_tests => break,
            Some(table @ Table { refusal: None, .. }) if n.is_none() => {
                table.refusal = table.add(&row, &layout, options).err();
            }
            _ => {}
        }
    }
    current.map_or(Ok(()), finish)?;
    let Some(count) = count.filter(|&count| count != tests) else { return Ok(()) };
    let cause = format!("this counts {count} tests, but there are {tests}");
    emit(Fault::at(layout.line, cause).into())
}

impl Table {
    fn add(&mut self, row: &Row, layout: &Layout, options: &Options) -> Result<(), Fault> {
        let (is_known, is_spaced) = (layout.header == Header::Known, layout.separator == ' ');
        let cause = match (row.closing_count(), self.pairs[0].rows.len()) {
            (Some(count), rows) if count == rows => return Ok(()),
            (Some(count), rows) => &format!("this counts {count} rows, but the table has {rows}"),
            (_, rows) if rows > options.max_nodes => return Err(Fault::too_large(options)),
            _ if row.has_open_quote(layout.width, self.pairs[0].positions) => {
                "a quote in this row may run into the next"
            }
            _ if row.may_be_comment() => {
                "this may be a row or a comment; take it out, or put its first cell in quotes"
            }
            _ if !layout.is_ragged && row.cells().skip(layout.width).any(|it| !it.is_empty()) => {
                "the row has more columns than those above it"
            }
            _ if is_known && is_spaced && row.len() < layout.width && layout.width > 2 => {
                "the row has fewer columns than the header; separate them with commas"
            }
            _ if row.len() == 1 && layout.pairs[0].ends == Ends::Unnamed => {
                &format!("the row has one value, {}, but an edge takes two", quote(row.cell(0)))
            }
            _ => {
                for Columns { positions, rows, .. } in &mut self.pairs {
                    let ends = positions.map(|position| row.cell(position));
                    // Among spaces an empty cell leaves no trace, so a cell by itself is the root.
                    let is_root = is_spaced && row.len() == 1;
                    rows.push(row.line, if is_root { ["", row.cell(0)] } else { ends });
                }
                return Ok(());
            }
        };
        Err(Fault::at(row.line, cause))
    }

    fn finish(mut self, layout: &Layout, options: &Options) -> Result<Draft, Fault> {
        self.refusal.map_or(Ok(()), Err)?;
        let mut columns = columns::choose(self.pairs)?;
        let edges = &mut columns.rows;
        let (first, line) = (&self.first_row, self.first_row.line);
        let is_open = layout.header == Header::None && self.n.is_none() && edges.len() > 1;
        // A spreadsheet pads the line that holds n, which makes it look like the root's row.
        if is_open && first.lone_number().is_some() && is_n(first.cell(0), edges) {
            self.n = first.lone_number();
            let with_n = mem::take(edges);
            with_n.rows().skip(1).for_each(|(line, ends)| edges.push(line, ends));
        } else if is_open
            && options.skip_rows.is_none()
            && let Some(other) = other_reading(first, edges, layout.separator)
        {
            return Err(Fault::may_be_edge(line, other));
        }
        let tree = match (self.n, edges.len()) {
            (Some(1), 0) if layout.has_tests => DraftForm::LevelOrder(vec![1]).into(),
            _ => columns.to_tree(self.n.is_some(), options)?,
        };
        Ok(Draft { tree, given: Given { n: self.n, ..Given::default() } })
    }
}

/// What else the `first` row could be, if the rows below it make sense without it.
fn other_reading(first: &Row, edges: &EdgeRows, separator: char) -> Option<&'static str> {
    match (separator, first.count_numbers()) {
        (' ', 2) if is_n(first.cell(0), edges) => Some("n and another number"),
        (',' | '\t', 2..) if first.counts_columns() && nodes_below(edges).all(|it| it != 0) => {
            Some("the header of a data frame")
        }
        _ => None,
    }
}

/// Whether a cell of the first row counts the nodes of a tree in the rows below it.
fn is_n(cell: &str, edges: &EdgeRows) -> bool {
    let n = edges.len();
    keys::value(cell) == Ok(n as i32) && nodes_below(edges).collect::<HashSet<_>>().len() == n
}

fn nodes_below(edges: &EdgeRows) -> impl Iterator<Item = i32> {
    edges.words().skip(2).filter_map(|(_, word)| keys::value(word).ok())
}
