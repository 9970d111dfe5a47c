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
    draft::{Draft, DraftForm, Given},
    edges::{EdgeRows, Ends},
    keys,
    options::Options,
    refusal::{Refusal, quote},
    source::Source,
};

/// The rows of one game.
#[derive(Default)]
struct Table {
    first_row: Row,
    n: Option<i32>,
    edges: EdgeRows,
    refusal: Option<Refusal>,
}

pub(super) fn read(source: &mut Source<'_>, emit: Emit<'_>) -> io::Result<()> {
    let (options, line) = (source.options, source.line);
    let layout = match layout::find(source)? {
        Some(Ok(layout)) => layout,
        other => return other.and_then(Result::err).map_or(Ok(()), |refusal| emit(refusal.into())),
    };
    source.skip_lines(layout.first_line - line)?;
    let (mut rows, mut row) = (Rows::new(source, layout.separator), Row::default());
    let count = if layout.has_tests && rows.read(&mut row)? { row.lone_number() } else { None };
    let mut finish =
        |table: Table| emit(FoundGame::at(table.first_row.line, table.finish(&layout, options)));
    let (mut current, mut tests) = (None::<Table>, 0);
    while rows.read(&mut row)? {
        let has_names = layout.columns.ends != Ends::Unnamed;
        if row.is_comment(Some(layout.width))
            && !row.has_open_quote(layout.separator)
            && !(has_names && row.may_be_path(layout.width))
        {
            continue;
        }
        let n = match layout.header {
            Header::Counts if tests == 0 => keys::value(row.cell(0)).ok(),
            Header::Known => None,
            _ if layout.has_tests || (tests == 0 && row.len() == 1) => row.lone_number(),
            _ => None,
        };
        if n.is_some() || tests == 0 {
            let next = Table { first_row: row.clone(), n, ..Table::default() };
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
    emit(
        Refusal::at(layout.first_line, format!("this counts {count} tests, but there are {tests}"))
            .into(),
    )
}

impl Table {
    fn add(&mut self, row: &Row, layout: &Layout, options: &Options) -> Result<(), Refusal> {
        let (is_known, is_spaced) = (layout.header == Header::Known, layout.separator == ' ');
        let cause = match (row.closing_count(), self.edges.len()) {
            (Some(count), rows) if count == rows => return Ok(()),
            (Some(count), rows) => {
                &format!("this line counts {count} rows, but the table has {rows}")
            }
            (_, rows) if rows > options.max_nodes => return Err(Refusal::too_large(options)),
            _ if row.has_open_quote(layout.separator) => {
                "a quote in this row is not closed before the next row"
            }
            _ if row.cell(0).starts_with("//") => {
                "this row may be a comment or an edge; put a space after the //, or take it off the name"
            }
            _ if row.cells().skip(layout.most_cells).any(|cell| !cell.is_empty()) => {
                "the row has more columns than those above it"
            }
            _ if is_known && is_spaced && row.len() < layout.width && layout.width > 2 => {
                "the row has fewer columns than the header; separate them with commas"
            }
            _ if row.len() == 1 && layout.columns.ends == Ends::Unnamed => {
                &format!("the row has one value, {}, but an edge takes two", quote(row.cell(0)))
            }
            _ => {
                // Among spaces an empty cell leaves no trace, so a cell by itself is the root.
                let ends = layout.columns.positions.map(|position| row.cell(position));
                self.edges.push(
                    row.line,
                    if is_spaced && row.len() == 1 { ["", row.cell(0)] } else { ends },
                );
                return Ok(());
            }
        };
        Err(Refusal::at(row.line, cause))
    }

    fn finish(mut self, layout: &Layout, options: &Options) -> Result<Draft, Refusal> {
        self.refusal.take().map_or(Ok(()), Err)?;
        let is_open = layout.header == Header::None && self.n.is_none() && self.edges.len() > 1;
        // A spreadsheet pads the line that holds n, which makes it look like the root's row.
        if is_open && self.first_row.lone_number().is_some() && self.starts_with_n() {
            self.n = self.first_row.lone_number();
            let with_n = mem::take(&mut self.edges);
            with_n.rows().skip(1).for_each(|(line, ends)| self.edges.push(line, ends));
        } else if is_open
            && options.skip_rows.is_none()
            && let Some(other) = self.other_reading(layout.separator)
        {
            let (line, above) = (self.first_row.line, self.first_row.line - 1);
            let advice = format!(
                "add --skip-rows {above} if it is an edge, or --skip-rows {line} if it is not"
            );
            return Err(Refusal::at(
                line,
                format!("this row may be an edge, or {other}; {advice}"),
            ));
        }
        let ends = if self.n.is_some() { Ends::Nodes } else { layout.columns.ends };
        let tree = match (self.n, self.edges.len()) {
            (Some(1), 0) if layout.has_tests => DraftForm::LevelOrder(vec![1]).into(),
            _ => self.edges.to_tree(ends, layout.columns.allowed, options)?,
        };
        Ok(Draft { tree, given: Given { n: self.n, ..Given::default() } })
    }

    /// What else the first row could be, if the rows below it make sense without it.
    fn other_reading(&self, separator: char) -> Option<&'static str> {
        match (separator, self.first_row.count_numbers()) {
            (' ', 2) if self.starts_with_n() => Some("n and another number"),
            (',' | '\t', 2..)
                if self.first_row.counts_columns() && self.nodes_below().all(|it| it != 0) =>
            {
                Some("the header of a data frame")
            }
            _ => None,
        }
    }

    /// Whether the first cell counts the nodes of a tree in the rows below it.
    fn starts_with_n(&self) -> bool {
        let n = self.edges.len();
        keys::value(self.first_row.cell(0)) == Ok(n as i32)
            && self.nodes_below().collect::<HashSet<_>>().len() == n
    }

    fn nodes_below(&self) -> impl Iterator<Item = i32> {
        self.edges.words().skip(2).filter_map(|(_, word)| keys::value(word).ok())
    }
}
