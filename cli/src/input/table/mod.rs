//! An edge table, as typed or as a spreadsheet saves it.

mod header;
mod rows;

use std::ops::ControlFlow;

use csv::StringRecord;
use treecolor_client::Reason;

use self::{
    header::{Header, is_title},
    rows::{each_row, find_delimiter},
};
use super::{Draft, Fault, Given, Place, Shape, no_tree, number};

/// How a root's parent is written.
const NOBODY: [&str; 8] = ["", "-1", "null", "none", "nil", "nan", "na", "n/a"];

pub(super) fn read(text: &str) -> Result<Draft, Fault> {
    let delimiter = find_delimiter(text);
    let mut table = Table { text, is_spaced: delimiter.is_none(), ..Table::default() };
    let read = each_row(text, delimiter, |offset, cells| match table.add(offset, cells) {
        Ok(()) => ControlFlow::Continue(()),
        Err(fault) => ControlFlow::Break(fault),
    });
    read.break_value().map_or_else(|| table.finish(), Err)
}

fn is_nobody(cell: &str) -> bool {
    NOBODY.iter().any(|nobody| cell.eq_ignore_ascii_case(nobody))
}

#[derive(Debug, Default)]
struct Table<'a> {
    text: &'a str,
    is_spaced: bool,
    header: Option<Header>,
    /// The offset of the first row of numbers.
    first_row: Option<usize>,
    n: Option<i32>,
    root: Option<RootRow>,
    /// In the order of the columns, or parent first if the header names them.
    edges: Vec<(i32, i32)>,
}

/// A row without a parent.
#[derive(Clone, Copy, Debug)]
struct RootRow {
    node: i32,
    offset: usize,
    /// It shows that the first end of each edge is the child.
    is_child_first: bool,
}

impl Table<'_> {
    fn add(&mut self, row: usize, cells: &StringRecord) -> Result<(), Fault> {
        let mut filled = cells.iter().filter(|cell| !cell.is_empty());
        let Some(first) = filled.next().filter(|&cell| cell != "```" || cells.len() > 1) else {
            return Ok(());
        };
        if self.first_row.is_none() && is_title(cells, self.is_spaced) {
            // A row of units or dashes may stand below the names.
            self.header = Header::read(cells, self.is_spaced).or(self.header);
            return Ok(());
        }
        let is_first = *self.first_row.get_or_insert(row) == row;
        let (a, b) = match (self.header, filled.next(), filled.count()) {
            (Some(Header::Named { parent, child, width }), ..) => {
                self.named_cells(row, cells, [parent, child], width)?
            }
            (Some(Header::Counts), Some(_), 0) if is_first => return self.set_n(row, first),
            (_, None, _) if cells.len() == 1 && is_first => return self.set_n(row, first),
            (_, None, _) if cells.len() == 1 => {
                self.number(row, first)?;
                return Err(self.fault(row, "the row has one value, but an edge takes two"));
            }
            (_, None, _) if cells.iter().next_back() == Some(first) => ("", first),
            (_, second, 0) => (first, second.unwrap_or("")),
            (_, _, more) => {
                let advice = "keep two, or name them in a header, such as parent and child; \
                              a list needs brackets unless it is the only line";
                return Err(self.fault(row, format!("the row has {} columns; {advice}", more + 2)));
            }
        };

        let is_child_first = is_nobody(b) && !matches!(self.header, Some(Header::Named { .. }));
        if !is_child_first && !is_nobody(a) {
            self.edges.push((self.number(row, a)?, self.number(row, b)?));
            return Ok(());
        }
        let node = self.number(row, if is_child_first { a } else { b })?;
        match self.root.replace(RootRow { node, offset: row, is_child_first }) {
            None => Ok(()),
            Some(RootRow { node: other, .. }) => {
                let cause = format!(
                    "node {node} has no parent, and neither has node {other}; a tree has one root"
                );
                Err(self.fault(row, cause).because(Reason::NotATree))
            }
        }
    }

    fn named_cells<'c>(
        &self,
        row: usize,
        cells: &'c StringRecord,
        columns: [usize; 2],
        width: usize,
    ) -> Result<(&'c str, &'c str), Fault> {
        if cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err(self.fault(row, "the row has more columns than the header"));
        }
        // Spaces cannot show which cell is empty.
        match (self.is_spaced, width, cells.len()) {
            (true, 2, 1) => Ok(("", &cells[0])),
            (true, _, length) if length < width => {
                Err(self.fault(row, "the row has fewer columns than the header; use commas"))
            }
            _ => Ok(columns.map(|column| cells.get(column).unwrap_or("")).into()),
        }
    }

    fn set_n(&mut self, row: usize, cell: &str) -> Result<(), Fault> {
        self.n = Some(self.number(row, cell)?);
        Ok(())
    }

    fn finish(mut self) -> Result<Draft, Fault> {
        let Some(first_row) = self.first_row else {
            return Err(no_tree(Place::START, "no row holds two whole numbers"));
        };
        if let (None, None, None, Some(&(a, b))) =
            (self.header, self.n, self.root, self.edges.first())
            && usize::try_from(b) == Ok(self.edges.len() - 1)
            && i64::from(a) == i64::from(b) + 1
        {
            let cause = "the first row is ambiguous: it may be the counts of nodes and edges, or an \
                         edge; delete it, or put the header \"source target\" above it";
            return Err(self.fault(first_row, cause));
        }
        match self.root {
            Some(root) if self.edges.is_empty() => {
                return Ok(Draft {
                    shape: Shape::LevelOrder(vec![root.node]),
                    given: self.given(),
                });
            }
            // A spreadsheet pads the line that holds n.
            Some(root)
                if root.offset == first_row
                    && self.header.is_none()
                    && root.node as usize == self.edges.len() + 1 => {}
            Some(root) => self.hang_from(root)?,
            None => {}
        }
        Ok(Draft { given: self.given(), shape: Shape::Edges(self.edges) })
    }

    /// Checks that a row without a parent is the root's, and not one that has lost a cell.
    fn hang_from(&mut self, root: RootRow) -> Result<(), Fault> {
        if root.is_child_first {
            self.edges.iter_mut().for_each(|edge| *edge = (edge.1, edge.0));
        }
        let mut children: Vec<_> =
            self.edges.iter().map(|edge| edge.1).chain([root.node]).collect();
        children.sort_unstable();
        let twice = children.windows(2).find(|pair| pair[0] == pair[1]);
        let cause = match (twice, self.edges.iter().position(|edge| edge.0 == root.node)) {
            (Some(pair), _) => format!(
                "this row lacks a cell: it cannot be the root's, since node {} is listed as a child twice",
                pair[0]
            ),
            (None, None) => format!("node {} is not connected to the rest", root.node),
            (None, Some(at)) => {
                // The first source is drawn as the root.
                self.edges.swap(0, at);
                return Ok(());
            }
        };
        Err(self.fault(root.offset, cause).because(Reason::NotATree))
    }

    fn given(&self) -> Given {
        Given { n: self.n, ..Given::default() }
    }

    fn number(&self, row: usize, cell: &str) -> Result<i32, Fault> {
        let fault = |cause: String| {
            let line = self.text[row..].lines().next().unwrap_or("");
            self.fault(row + line.find(cell).unwrap_or(0), cause)
        };
        match number::read(cell) {
            _ if cell.is_empty() => Err(fault("the row names no node".to_owned())),
            Ok(value @ ..0) => Err(fault(format!("{value} is negative; node values start at 0"))),
            read => read.map_err(fault),
        }
    }

    fn fault(&self, offset: usize, cause: impl AsRef<str>) -> Fault {
        Fault::within(self.text, Place::START, offset, cause)
    }
}
