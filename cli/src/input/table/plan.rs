//! Working out from a table's first rows how it is laid out: its delimiter, its header and its
//! columns.

use std::ops::ControlFlow;

use super::rows::{DELIMITERS, Row, each_row};
use crate::input::{
    columns::{self, Columns},
    edges::{Direction, is_no_parent},
    error::{InputError, Span},
    keys::{self, Allowed},
};

/// How many bytes the plan is made from.
const SAMPLED_BYTES: usize = 128 << 10;

pub(super) struct Plan<'a> {
    pub(super) delimiter: Option<u8>,
    /// The first row of data, if there is one.
    pub(super) first_row: Option<Span<'a>>,
    /// `None` means that each row has just two cells that are not empty.
    pub(super) columns: Option<Columns>,
    pub(super) header: Header,
    /// A row that was taken for a header or for units, although it could be an edge.
    pub(super) doubtful_row: Option<Span<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Header {
    None,
    /// The header names the columns, but in words that are not recognized.
    Unknown,
    /// The header says that the first row holds the counts of nodes and edges, as `n m` does.
    Counts,
    /// The columns were chosen by the header's names. The header has `width` cells.
    Known {
        width: usize,
    },
}

/// The first rows of a table, as one delimiter cuts them.
struct FirstRows<'a> {
    delimiter: Option<u8>,
    rows: Vec<Row<'a>>,
    /// The text after those rows.
    rest: &'a str,
}

/// Tries each delimiter, and keeps the one that gives the most edges.
pub(super) fn make<'a>(
    table: Span<'a>,
    flag: Option<&[String; 2]>,
) -> Result<Plan<'a>, InputError> {
    let cut = table.skip(SAMPLED_BYTES).text;
    let rest = cut.split_once('\n').map_or("", |(_, rest)| rest);
    let text = table.of(&table.text[..table.text.len() - rest.len()]);
    let try_delimiter = |delimiter: Option<u8>| {
        let mut first_rows = FirstRows { delimiter, rows: Vec::new(), rest };
        _ = each_row(text, delimiter, |row| {
            first_rows.rows.push(row.clone());
            ControlFlow::<()>::Continue(())
        });
        let chosen = first_rows
            .by_names(flag)
            .map(Ok)
            .or_else(|| flag.map(|flag| first_rows.by_positions(flag, table)));
        let edges = match &chosen {
            Some(Ok(Plan { columns: Some(columns), .. })) => {
                first_rows.count_edges(columns.positions)
            }
            Some(_) => (0, 0),
            None => (first_rows.rows.iter().filter(|row| row.count_numbers() >= 2).count(), 0),
        };
        let is_present = delimiter.is_none_or(|byte| text.text.contains(char::from(byte)));
        ((edges, is_present), chosen.unwrap_or_else(|| first_rows.by_numbers()))
    };
    let [first, others @ ..] = DELIMITERS.map(try_delimiter);
    others.into_iter().fold(first, |best, next| if next.0 >= best.0 { next } else { best }).1
}

impl<'a> FirstRows<'a> {
    fn plan(&self, first_row: usize, columns: Option<Columns>, header: Header) -> Plan<'a> {
        let first_row = self.rows.get(first_row).map(|row| row.span);
        Plan { delimiter: self.delimiter, first_row, columns, header, doubtful_row: None }
    }

    /// The plan for a table whose header has the names that `flag` gives, or else names that we know.
    fn by_names(&self, flag: Option<&[String; 2]>) -> Option<Plan<'a>> {
        let choose = |names: &[&str], sample: &[Vec<&str>]| match flag {
            Some(flag) if flag.iter().all(|it| keys::is_number(it)) => {
                columns::by_header(names, sample).and(columns::by_flag(flag, names).ok())
            }
            Some(flag) => columns::by_flag(flag, names).ok(),
            None => columns::by_header(names, sample),
        };
        let header_at = |at: usize| {
            let names = self.names(at);
            choose(&names, &[])?;
            // Where spaces split the cells, the words of a title only look like columns.
            let below = &self.rows[at + 1..];
            let is_as_wide = below.iter().take(20).any(|row| row.len() == names.len());
            (self.delimiter.is_some() || is_as_wide || below.len() == 1).then_some((at, names))
        };
        let first_edge =
            self.rows.iter().position(|row| !row.is_comment() && row.count_numbers() >= 2);
        let mut headers =
            (0..first_edge.map_or(self.rows.len(), |at| at + 1)).filter_map(header_at);
        let (mut at, mut names) = headers.next()?;
        // A title may look like a header too. If rows of numbers follow closely, the real header is
        // the last one above them.
        if first_edge.is_some_and(|first_edge| first_edge <= at + 4) {
            (at, names) = headers.next_back().unwrap_or((at, names));
        }
        let sample: Vec<Vec<_>> =
            self.rows[at + 1..].iter().map(|row| row.cells().collect()).collect();
        let columns = choose(&names, &sample)?;
        let mut plan = self.plan(at + 1, Some(columns), Header::Known { width: names.len() });
        // A row of units may stand between the names and the numbers.
        if let [units, next, ..] = &self.rows[at + 1..]
            && self.is_title(units)
            && columns
                .positions
                .iter()
                .all(|&it| keys::is_number(next.cell(it)) || is_no_parent(next.cell(it)))
            && columns.allowed != Allowed::Any
            && !units.line().contains('#')
        {
            (plan.first_row, plan.doubtful_row) = (Some(next.span), Some(units.span));
        }
        Some(plan)
    }

    /// The plan for `--columns` with positions. The table may or may not have a header.
    fn by_positions(&self, flag: &[String; 2], table: Span<'a>) -> Result<Plan<'a>, InputError> {
        let columns = columns::by_flag(flag, &[]).map_err(|cause| table.error(cause))?;
        let (edges, numbers) = self.count_edges(columns.positions);
        let has_numbers = 2 * numbers >= edges;
        // A row that shares no node with any other cannot be an edge.
        let is_apart = |at: usize| {
            let mut ends = columns.positions.iter().map(|&it| self.rows[at].cell(it));
            let others = || {
                self.rows[at + 1..].iter().flat_map(|row| columns.positions.map(|it| row.cell(it)))
            };
            ends.all(|end| {
                end.is_empty()
                    || !(others().any(|it| it == end) || (!has_numbers && self.rest.contains(end)))
            })
        };
        let is_above = |at: usize| {
            let row = &self.rows[at];
            let has_number = columns.positions.iter().any(|&it| keys::is_number(row.cell(it)));
            row.is_comment()
                || (!has_number && at < 20 && (row.len() > 1 || self.is_title(row)) && is_apart(at))
        };
        let last = self.rows.len().saturating_sub(1);
        let first_row = (0..last).find(|&at| !is_above(at)).unwrap_or(last);
        let above = self.rows[..first_row].last().filter(|row| !row.is_comment());
        let names = above.map_or(Vec::new(), |_| self.names(first_row - 1));
        let mut plan =
            self.plan(first_row, columns::by_flag(flag, &names).ok(), self.header(first_row));
        plan.doubtful_row = above.filter(|_| !has_numbers).map(|row| row.span);
        Ok(plan)
    }

    /// The plan for a table whose two columns are known only by holding whole numbers.
    fn by_numbers(&self) -> Result<Plan<'a>, InputError> {
        let mut first_row =
            self.rows.iter().position(|row| !self.is_title(row)).unwrap_or(self.rows.len());
        // A data frame without names has the header `,0,1`.
        first_row += usize::from(
            self.rows.get(first_row).is_some_and(|row| row.cells().eq(["", "0", "1"]))
                && self.counts_rows(first_row + 1),
        );
        let rows =
            || self.rows[first_row..].iter().filter(|row| row.len() > 1 && !row.is_comment());
        let mut plan = self.plan(first_row, None, self.header(first_row));
        let Some(wide) = rows().find(|row| row.filled().count() > 2) else { return Ok(plan) };

        let is_numbered = first_row > 0 && self.names(first_row - 1).first() == Some(&"");
        let mut whole = Vec::new();
        for column in usize::from(is_numbered)..rows().map(Row::len).max().unwrap_or(0).min(1000) {
            let cells =
                || rows().map(|row| (row, row.cell(column))).filter(|it| !is_no_parent(it.1));
            let numbers = cells().filter(|it| keys::is_number(it.1)).count();
            let is_text = |cell: &str| cell.replace(',', ".").parse::<f64>().is_err();
            match cells().find(|it| is_text(it.1)) {
                _ if numbers > 0 && numbers == cells().count() => whole.push(column),
                // A column of mostly numbers has a typo. Ignoring the column could pick two others,
                // and solve a different tree.
                Some((row, cell)) if 2 * numbers >= cells().count() && numbers > 0 => {
                    let at = row.span.skip(row.line().find(cell).unwrap_or(0));
                    let cause = keys::value(cell).err().unwrap_or_default();
                    return Err(at.error(format!(
                        "{cause}; mend it, or choose two other columns with --columns"
                    )));
                }
                _ => {}
            }
        }
        let Ok(positions) = whole[..].try_into() else {
            return Err(too_many_columns(wide));
        };
        plan.columns =
            Some(Columns { positions, direction: Direction::Unknown, allowed: Allowed::Values });
        Ok(plan)
    }

    /// The names in the header at row `at`. If the rows below are numbered in a column that the
    /// header leaves out, an empty name is added for that column.
    fn names(&self, at: usize) -> Vec<&str> {
        let is_sign = |cell: &&str| self.delimiter.is_none() && ["#", "%", "//"].contains(cell);
        let mut names: Vec<_> = self.rows[at].cells().skip_while(is_sign).collect();
        if self.rows.get(at + 1).is_some_and(|row| row.len() == names.len() + 1)
            && self.counts_rows(at + 1)
        {
            names.insert(0, "");
        } else if let Some(name) = names.first_mut().filter(|name| **name == "Unnamed: 0") {
            *name = "";
        }
        names
    }

    /// Whether the first column counts up by one, from the row `start` on.
    fn counts_rows(&self, start: usize) -> bool {
        let numbers = || self.rows.iter().skip(start).map(|row| keys::whole_number(row.cell(0)));
        [0, 1].into_iter().any(|first| numbers().zip(first..).all(|(it, due)| it == Some(due)))
            && numbers().nth(1).is_some()
    }

    /// The kind of header above `first_row`, in a table whose columns were not chosen by name.
    fn header(&self, first_row: usize) -> Header {
        let is_one_of = |name: &str, words: [&str; 4]| {
            let name = ["numberof", "num", "count"]
                .iter()
                .fold(name.to_owned(), |name, it| name.replace(it, ""));
            words.contains(&name.as_str())
        };
        let said = (0..first_row).rev().find_map(|at| {
            let names =
                self.names(at).into_iter().map(columns::simplify).filter(|it| !it.is_empty());
            match &names.collect::<Vec<_>>()[..] {
                [a, b]
                    if is_one_of(a, ["n", "v", "nodes", "vertices"])
                        && is_one_of(b, ["m", "e", "edge", "edges"]) =>
                {
                    Some(Header::Counts)
                }
                [a, b] if a != "n" && (self.delimiter.is_some() || a.len() + b.len() <= 2) => {
                    Some(Header::Unknown)
                }
                _ => None,
            }
        });
        said.unwrap_or(Header::None)
    }

    /// How many rows have keys in these two columns, and how many of those are numbers.
    fn count_edges(&self, [parent, child]: [usize; 2]) -> (usize, usize) {
        let is_key = |cell: &str| cell.contains(char::is_alphanumeric);
        let rows = || {
            self.rows
                .iter()
                .filter(|row| row.len() > 1)
                .map(|row| (row.cell(parent), row.cell(child)))
        };
        let edges =
            rows().filter(|(parent, child)| (is_key(parent) || parent.is_empty()) && is_key(child));
        (edges.count(), rows().filter(|it| keys::is_number(it.0) && keys::is_number(it.1)).count())
    }

    /// Whether the row is a title or a header, which a row with no integer usually is. A row that
    /// looks like an edge with a typo, or with another delimiter, is not: skipping it would solve a
    /// different tree.
    fn is_title(&self, row: &Row<'_>) -> bool {
        let text = row.cells().collect::<Vec<_>>().join(" ");
        let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
        let is_wordless = !text.contains(char::is_alphabetic);
        let is_mistyped_edge = row.filled().count() == 2
            && row.filled().all(|cell| cell.starts_with(|c: char| c.is_ascii_digit()));
        let has_integer = row.count_numbers() > 0
            || (is_wordless && text.split([',', ';', '\t', ' ', '|', '，']).any(keys::is_number));
        row.is_comment()
            || !(has_integer || is_mistyped_edge || (is_wordless && numbers.count() == 2))
    }
}

pub(super) fn too_many_columns(row: &Row<'_>) -> InputError {
    row.span.error(format!(
        "the row has {} columns; choose two with --columns, or name them in a header such as \
         child,parent; a list needs brackets unless it is the only line",
        row.filled().count()
    ))
}
