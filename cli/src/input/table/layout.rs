//! Working out from a table's first rows how it is laid out: its separator, its header and its
//! columns.

use std::{cmp::Reverse, io};

use super::rows::{Row, Rows};
use crate::input::{
    columns::{self, Columns},
    edges::Ends,
    keys::{self, Allowed},
    options::Options,
    parents,
    refusal::Refusal,
    source::Source,
};

/// Of those that fit equally well the first is taken, since a decimal comma may stand in a table of
/// semicolons. A table that none fits is split at spaces.
const SEPARATORS: [char; 8] = ['│', '┆', '|', '\t', ';', '；', ',', '，'];
/// How many lines the layout is worked out from.
const SAMPLED_LINES: usize = 300;

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub(super) separator: char,
    /// The line of the first row of data.
    pub(super) first_line: u64,
    pub(super) header: Header,
    pub(super) columns: Columns,
    /// How many cells a row has.
    pub(super) width: usize,
    /// No more than this many of them may be filled.
    pub(super) most_filled: usize,
    /// The first row counts the tests that follow.
    pub(super) has_tests: bool,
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

/// The first rows of a table, as one separator cuts them.
struct Sample {
    separator: char,
    rows: Vec<Row>,
}

/// Finds the layout, or `None` if the text has no rows of data.
pub(super) fn find(source: &mut Source<'_>) -> io::Result<Result<Option<Layout>, Refusal>> {
    let (options, first_line) = (source.options, source.line);
    let (mut lines, mut counts) = (0, 0);
    let text = source.look_ahead(b'\n', |line| {
        // The first edge shows the layout of a contest's tests, so that they can be answered as they come.
        let is_count = keys::is_number(line.trim());
        let is_first_edge = counts >= 2 && counts == lines && !is_count && !line.trim().is_empty();
        (lines, counts) =
            (lines + usize::from(!line.trim().is_empty()), counts + usize::from(is_count));
        lines < SAMPLED_LINES && !is_first_edge
    })?;
    let text = String::from_utf8_lossy(&text);
    let mut samples = Vec::new();
    for separator in SEPARATORS.into_iter().filter(|&it| text.contains(it)).chain([' ']) {
        let mut source = Source::new(text.as_bytes(), options);
        source.line = first_line;
        let (mut reader, mut row, mut rows) =
            (Rows::new(&mut source, separator), Row::default(), Vec::new());
        while reader.read(&mut row)? {
            rows.extend(row.closing_count().is_none().then(|| row.clone()));
            reader.begin_game();
        }
        samples.push(Sample { separator, rows });
    }
    samples.sort_by_cached_key(|it| {
        (it.separator == ' ', Reverse(it.rows.iter().filter(|row| row.len() > 1).count()))
    });
    if let Some(layout) = samples.iter().find_map(|sample| sample.by_names(options)) {
        return Ok(Ok(Some(layout)));
    }
    let best = samples.iter().min_by_key(|sample| Reverse(sample.fit()));
    Ok(best.map_or(Ok(None), |sample| sample.by_positions(options)))
}

impl Sample {
    /// How well the separator fits: the rows with two numbers, and whether it splits most rows.
    fn fit(&self) -> (usize, bool) {
        let rows = || {
            self.rows
                .iter()
                .filter(|row| !row.is_comment(|_| false))
                .skip_while(|row| row.len() < 2)
        };
        let is_split = 2 * rows().filter(|row| row.len() > 1).count() > rows().count();
        (rows().filter(|row| row.count_numbers() > 1).count(), is_split)
    }

    /// The layout of a table whose header names the two columns.
    fn by_names(&self, options: &Options) -> Option<Layout> {
        let choose = |names: &[&str], rows: &[Vec<&str>]| match &options.columns {
            // A table with positions need not have a header, so it must be one that we know.
            Some(flag) if flag.iter().all(|it| keys::is_number(it)) => {
                let columns = columns::by_flag(flag, names).ok()?;
                let is_header = columns::by_header(names, rows).is_some();
                (is_header && !names.iter().any(|name| keys::is_number(name))).then_some(columns)
            }
            Some(flag) => columns::by_flag(flag, names).ok(),
            None => columns::by_header(names, rows),
        };
        let header_at = |at: usize| {
            let (names, below) = (self.names(at), &self.rows[at + 1..]);
            choose(&names, &[])?;
            // The words of a title may only look like columns.
            let is_as_wide = |row: &Row| {
                if self.separator == ' ' { row.len() == names.len() } else { row.len() > 1 }
            };
            (below.len() <= 1 || below.iter().take(20).any(is_as_wide)).then_some((at, names))
        };
        let first_edge =
            self.rows.iter().position(|row| !row.is_comment(|_| false) && row.count_numbers() > 1);
        let mut headers =
            (0..first_edge.map_or(self.rows.len(), |at| at + 1)).filter_map(header_at);
        let (mut at, mut names) = headers.next()?;
        // If rows of numbers follow closely, the header is the last such row above them.
        if first_edge.is_some_and(|first_edge| first_edge <= at + 4) {
            (at, names) = headers.next_back().unwrap_or((at, names));
        }
        let rows: Vec<Vec<_>> =
            self.rows[at + 1..].iter().map(|row| row.cells().collect()).collect();
        Some(Layout {
            separator: self.separator,
            first_line: self.rows[at].line + 1,
            header: Header::Known,
            columns: choose(&names, &rows)?,
            width: names.len(),
            most_filled: usize::MAX,
            has_tests: false,
        })
    }

    /// The layout of a table without such a header. Its columns are those of `--columns`, the only
    /// two that are filled, or the only two that hold whole numbers.
    fn by_positions(&self, options: &Options) -> Result<Option<Layout>, Refusal> {
        let chosen = options.columns.as_ref().map(|flag| columns::by_flag(flag, &[]));
        let chosen = chosen
            .transpose()
            .map_err(|cause| Refusal::at(self.rows.first().map_or(1, |row| row.line), cause))?;
        let width = self.rows.iter().rfind(|row| row.len() > 1 && !row.is_comment(|_| false));
        let is_comment = |row: &Row| row.is_comment(|it| width.is_none_or(|row| row.len() == it));
        let has_numbers = |row: &Row| {
            chosen.is_none_or(|it| it.positions.iter().any(|&at| keys::is_number(row.cell(at))))
        };
        // Above names, only a row with nothing in the two columns is known to be a title.
        let is_title = |row: &Row| match chosen {
            Some(chosen) if !self.rows.iter().rev().take(2).all(has_numbers) => {
                row.lone_number().is_none()
                    && row.filled().count() < 2
                    && !chosen.positions.iter().all(|&at| at < row.len() && self.separator == ' ')
            }
            _ => is_title(row),
        };
        let Some(mut first) = self.rows.iter().position(|row| !is_comment(row) && !is_title(row))
        else {
            return Ok(None);
        };
        first += usize::from(
            self.rows[first].counts_columns()
                && self.names(first).first() == Some(&"")
                && self.has_row_numbers(first + 1, self.rows[first].filled().count() + 1),
        );
        let names = first.checked_sub(1).map_or(Vec::new(), |at| self.names(at));
        let data: Vec<_> = self.rows[first..].iter().filter(|row| !is_comment(row)).collect();
        let width = data.iter().map(|row| row.len()).max().unwrap_or(0);

        let is_numbered = |at: usize| {
            names.len() > 1
                && names.len() == width
                && names[..=at].iter().all(|name| name.is_empty())
        };
        let cells = |at| {
            data.iter()
                .filter(|row| row.len() > 1)
                .map(move |row| row.cell(at))
                .filter(|it| !it.is_empty())
        };
        let filled: Vec<_> =
            (0..width.min(1000)).filter(|&at| cells(at).next().is_some()).collect();
        let mut used: Vec<_> = filled.iter().copied().filter(|&at| !is_numbered(at)).collect();
        let has_many_names = names.iter().filter(|name| !name.is_empty()).count() > 2;
        let most_filled =
            if chosen.is_some() || used.len() > 2 { usize::MAX } else { filled.len().max(2) };
        if used.len() > 2 && !has_many_names {
            // A typo must not hide a column, since two others could then be taken.
            let is_text = |cell: &&str| !parents::is_null(cell) && !keys::is_number(cell);
            let is_fraction = |cell: &str| cell.replace(',', ".").parse::<f64>().is_ok();
            used.retain(|&at| {
                let (numbers, texts) =
                    (cells(at).filter(|it| keys::is_number(it)).count(), cells(at).filter(is_text));
                numbers > 0 && texts.clone().count() <= numbers && !texts.clone().any(is_fraction)
            });
        }
        let positions = match (chosen, &used[..]) {
            (Some(chosen), _) => chosen.positions,
            (None, &[first, second]) => [first, second],
            (None, [] | [0]) if filled.len() < 2 => [0, 1],
            _ => {
                let cause = "it is not clear which two columns hold the edges; choose them with \
                             --columns CHILD,PARENT, or name them in a header such as child,parent";
                return Err(Refusal::at(self.rows[first.saturating_sub(1)].line, cause));
            }
        };
        Ok(Some(Layout {
            separator: self.separator,
            first_line: self.rows[first].line,
            header: self.header(&names),
            columns: chosen.unwrap_or(Columns {
                positions,
                ends: Ends::Unnamed,
                allowed: Allowed::Values,
            }),
            width,
            most_filled,
            has_tests: data.len() > 1 && data[..2].iter().all(|row| row.lone_number().is_some()),
        }))
    }

    /// The names in the header at row `at`. A column of row numbers gets an empty one.
    fn names(&self, at: usize) -> Vec<&str> {
        let is_sign = |cell: &&str| self.separator == ' ' && ["#", "%", "//"].contains(cell);
        let mut names: Vec<_> = self.rows[at].cells().skip_while(is_sign).collect();
        if let Some(name) = names.first_mut().filter(|name| **name == "Unnamed: 0") {
            *name = "";
        } else if !self.rows[at].is_comment(|_| false)
            && (names.len() > 1 || names == ["0"])
            && self.has_row_numbers(at + 1, names.len() + 1)
        {
            names.insert(0, "");
        }
        names
    }

    /// Whether the rows from `start` on have `width` cells, and the first of those keeps rising.
    fn has_row_numbers(&self, start: usize, width: usize) -> bool {
        let rows = &self.rows[start..];
        rows.len() > 1
            && rows.iter().all(|row| row.len() == width && keys::is_number(row.cell(0)))
            && rows.iter().any(|row| !row.cell(width - 1).is_empty())
            && rows.iter().map(|row| keys::whole_number(row.cell(0))).is_sorted_by(|a, b| a < b)
    }

    fn header(&self, names: &[&str]) -> Header {
        let plain = |name: &&str| {
            ["numberof", "num", "count"]
                .iter()
                .fold(columns::simplify(name), |name, it| name.replace(it, ""))
        };
        let names: Vec<_> = names.iter().map(plain).filter(|name| !name.is_empty()).collect();
        match names.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["n" | "v" | "nodes" | "vertices", "m" | "e" | "edge" | "edges"] => Header::Counts,
            // Among spaces, two words are more likely a title.
            [a, b] if a != "n" && (self.separator != ' ' || a.len() + b.len() <= 4) => {
                Header::Unknown
            }
            _ => Header::None,
        }
    }
}

/// Whether a row above a table of numbers is a title or a header. One that looks like an edge with
/// a typo, or with another separator, is not: skipping it would solve a different tree.
fn is_title(row: &Row) -> bool {
    let text = row.filled().collect::<Vec<_>>().join(" ");
    let is_date =
        text.split(['-', '/', '.']).take(3).filter(|it| it.starts_with(char::is_numeric)).count()
            == 3;
    let is_mistyped =
        row.filled().count() == 2 && row.filled().all(|cell| cell.starts_with(char::is_numeric));
    let is_wordless = !text.contains(char::is_alphabetic) && text.contains(char::is_numeric);
    row.count_numbers() == 0 && (is_date || !(is_mistyped || is_wordless))
}
