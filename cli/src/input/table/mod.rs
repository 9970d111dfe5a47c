//! A table with an edge in each row. Contest input is such a table too, with n above the edges, and
//! perhaps a count of tests above that.

mod layout;
mod rows;

use std::{collections::HashSet, io};

use treecolor_client::Reason;

use self::{
    layout::{Header, Layout},
    rows::{Row, Rows},
};
use super::{
    Emit, FoundGame,
    draft::{Draft, DraftForm, Given},
    edges::{EdgeRows, Ends},
    keys::{self, Allowed},
    options::Options,
    refusal::Refusal,
    source::Source,
};

/// The rows of one game.
#[derive(Default)]
struct Table {
    first_row: Row,
    n: Option<i32>,
    edges: EdgeRows,
    /// The line and the number of a closing `(7 rows)`.
    closing_count: Option<(u64, usize)>,
    refusal: Option<Refusal>,
}

pub(super) fn read(source: &mut Source<'_>, emit: Emit<'_>) -> io::Result<()> {
    let (options, line) = (source.options, source.line);
    let layout = match layout::find(source)? {
        Ok(Some(layout)) => layout,
        Ok(None) => return Ok(()),
        Err(refusal) => return emit(FoundGame { id: None, line, game: Err(refusal) }),
    };
    source.skip_lines(layout.first_line - line)?;
    let (mut rows, mut row) = (Rows::new(source, layout.separator), Row::default());
    let count = if layout.has_tests && rows.read(&mut row)? { row.lone_number() } else { None };
    let mut finish = |table: Table| {
        emit(FoundGame {
            id: None,
            line: table.first_row.line,
            game: table.finish(&layout, options),
        })
    };
    let (mut current, mut tests) = (None::<Table>, 0);
    while rows.read(&mut row)? {
        let is_sign = layout.separator == ' ' && row.cell(0) == "#";
        if row.is_comment(|width| width == layout.width && !is_sign)
            && !row.has_open_quote(layout.separator)
        {
            continue;
        }
        let n = match layout.header {
            Header::Known => None,
            Header::Counts if tests == 0 => keys::value(row.cell(0)).ok(),
            _ if layout.has_tests || (tests == 0 && row.len() == 1) => row.lone_number(),
            _ => None,
        };
        if n.is_some() || tests == 0 {
            current
                .replace(Table { first_row: row.clone(), n, ..Table::default() })
                .map_or(Ok(()), &mut finish)?;
            tests += 1;
        }
        match &mut current {
            Some(_) if n.is_some() && layout.has_tests => rows.begin_game(),
            Some(table @ Table { refusal: None, .. }) if n.is_none() => {
                table.refusal = table.add(&row, &layout, options).err()
            }
            Some(Table { refusal: Some(_), .. }) if !layout.has_tests => break,
            _ => {}
        }
    }
    current.map_or(Ok(()), finish)?;
    let Some(count) = count.filter(|&count| count != tests) else { return Ok(()) };
    let (line, cause) =
        (layout.first_line, format!("the input counts {count} tests, but has {tests}"));
    emit(FoundGame { id: None, line, game: Err(Refusal::at(line, cause)) })
}

impl Table {
    fn add(&mut self, row: &Row, layout: &Layout, options: &Options) -> Result<(), Refusal> {
        let (is_known, is_spaced) = (layout.header == Header::Known, layout.separator == ' ');
        let mut ends = layout.columns.positions.map(|position| row.cell(position));
        let cause = if let Some(count) = row.closing_count() {
            self.closing_count = Some((row.line, count));
            return Ok(());
        } else if self.edges.len() > options.max_nodes {
            return Err(Refusal::too_large(options));
        } else if row.has_open_quote(layout.separator) {
            "a quote in this row is not closed before the next row".to_owned()
        } else if is_known && row.cells().skip(layout.width).any(|cell| !cell.is_empty()) {
            "the row has more columns than the header".to_owned()
        } else if row.len() > layout.most_filled && row.filled().count() > layout.most_filled {
            "the row has more columns than those above it; choose two with --columns".to_owned()
        } else if is_known && is_spaced && row.len() < layout.width && layout.width > 2 {
            "the row has fewer columns than the header; separate them with commas".to_owned()
        } else if row.len() == 1 && !is_known && layout.columns.ends == Ends::Unnamed {
            format!("the row has one value, {}, but an edge takes two", super::quote(row.cell(0)))
        } else {
            // Among spaces an empty cell leaves no trace, so a cell by itself is the root.
            if is_spaced && row.len() == 1 {
                ends = ["", row.cell(0)];
            }
            self.edges.push(row.line, ends);
            return Ok(());
        };
        Err(Refusal::at(row.line, cause))
    }

    fn finish(mut self, layout: &Layout, options: &Options) -> Result<Draft, Refusal> {
        self.refusal.take().map_or(Ok(()), Err)?;
        let (rows, line) = (self.edges.len(), self.first_row.line);
        if let Some((line, count)) = self.closing_count.filter(|&(_, count)| count != rows) {
            return Err(Refusal::at(
                line,
                format!("this line counts {count} rows, but the table has {rows}"),
            ));
        }
        let is_first_row_open = layout.header == Header::None && self.n.is_none();
        // A spreadsheet pads the line that holds n, which makes it look like the root's row.
        if is_first_row_open
            && rows > 1
            && self.first_row.lone_number() == Some(rows as i32)
            && self.nodes_below() == rows
        {
            self.edges.remove_first();
            self.n = Some(rows as i32);
        } else if is_first_row_open
            && options.skip_rows.is_none()
            && let Some(other) = self.other_reading(layout)
        {
            return Err(Refusal::at(
                line,
                format!(
                    "this row may be an edge, or {other}; add --skip-rows {} if it is an edge, or --skip-rows {line} if it is not",
                    line - 1
                ),
            ));
        }
        let ends = if self.n.is_some() { Ends::Nodes } else { layout.columns.ends };
        let mut tree = match (self.n, rows) {
            (Some(1), 0) if layout.has_tests => Ok(DraftForm::LevelOrder(vec![1]).into()),
            _ => self.edges.to_tree(ends, layout.columns.allowed, options),
        };
        if let Err(Refusal { reason: Reason::NotATree, message, .. }) = &mut tree
            && layout.header != Header::Known
            && layout.columns.allowed == Allowed::Any
            && message.contains("not connected")
        {
            message.push_str(&format!("; if line {line} is a header, add --skip-rows {line}"));
        }
        Ok(Draft { tree: tree?, given: Given { n: self.n, ..Given::default() } })
    }

    /// What else the first row could be, if the rows below it make sense without it.
    fn other_reading(&self, layout: &Layout) -> Option<&'static str> {
        let (row, rows) = (&self.first_row, self.edges.len());
        let first = keys::value(row.cell(0)).ok()? as usize;
        let has_zero =
            || self.edges.words().skip(2).any(|(_, word)| keys::whole_number(word) == Some(0));
        match layout.separator {
            _ if rows < 2 || row.count_numbers() < 2 => None,
            ' ' if row.len() == 2 && first == rows && self.nodes_below() == first => {
                Some("n and another number")
            }
            ',' | '\t' if row.counts_columns() && !has_zero() => Some("the header of a data frame"),
            _ => None,
        }
    }

    /// How many nodes the rows after the first have.
    fn nodes_below(&self) -> usize {
        let nodes = self.edges.words().skip(2).filter_map(|(_, word)| keys::value(word).ok());
        nodes.collect::<HashSet<_>>().len()
    }
}
