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
    pattern::pattern,
    refusal::Refusal,
    source::Source,
};

/// If several separators fit equally well the first wins, since a table of semicolons may hold
/// decimal commas. If none fits, rows are split at spaces.
const SEPARATORS: [char; 8] = ['│', '┆', '|', '\t', ';', '；', ',', '，'];
/// How many lines the layout is worked out from.
const SAMPLED_LINES: usize = 300;

pub(super) struct Layout {
    pub(super) separator: char,
    /// The line of the first row of data.
    pub(super) first_line: u64,
    pub(super) header: Header,
    pub(super) columns: Columns,
    /// How many cells a row has, and how many it may have.
    pub(super) width: usize,
    pub(super) most_cells: usize,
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
pub(super) fn find(source: &mut Source<'_>) -> io::Result<Option<Result<Layout, Refusal>>> {
    let (options, first_line, mut lines, mut counts) = (source.options, source.line, 0, 0);
    // For a contest's tests, stop at the first edge, so that each is answered as it comes.
    let text = source.look_ahead(b'\n', |line| {
        lines += usize::from(!line.trim().is_empty());
        counts += usize::from(keys::is_number(line.trim()));
        lines < SAMPLED_LINES && !(counts >= 2 && lines == counts + 1)
    })?;
    let (text, mut samples) = (String::from_utf8_lossy(&text), Vec::new());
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
    samples.sort_by_key(|it| (it.separator == ' ', Reverse(it.count(|row| row.len() > 1))));
    let by_names = samples.iter().find_map(|sample| sample.by_names(options));
    let best = samples.iter().min_by_key(|it| Reverse(it.count(|row| row.count_numbers() > 1)));
    Ok(by_names.map(Ok).or_else(|| best?.by_positions(options)))
}

impl Sample {
    fn count(&self, fits: impl Fn(&Row) -> bool) -> usize {
        self.rows.iter().filter(|row| !row.is_comment(None) && fits(row)).count()
    }

    /// The layout of a table whose header names the two columns.
    fn by_names(&self, options: &Options) -> Option<Layout> {
        let cells: Vec<Vec<_>> = self.rows.iter().map(|row| row.cells().collect()).collect();
        let first_edge =
            self.rows.iter().position(|row| !row.is_comment(None) && row.count_numbers() > 1);
        (0..first_edge.map_or(cells.len(), |at| at + 1)).find_map(|at| {
            let (names, below) = (self.names(at), &cells[at + 1..]);
            let known = columns::by_header(&names, below).filter(|it| !self.is_edge(at, it));
            let is_above_numbers = first_edge.is_some_and(|it| (at + 2..=at + 4).contains(&it));
            let columns = match &options.columns {
                // It is a title, since the real header follows.
                _ if is_above_numbers && columns::by_header(&below[0], &[]).is_some() => None,
                // With `--columns 1,2` this row may be data, unless it is a header that we know.
                Some(flag)
                    if flag.iter().all(|it| keys::is_number(it))
                        && (known.is_none() || self.rows[at].count_numbers() > 0) =>
                {
                    None
                }
                Some(flag) => columns::by_flag(flag, &names).ok(),
                None => known,
            };
            // The words of a title may only look like columns.
            let (width, separator) = (names.len(), self.separator);
            let is_as_wide =
                |row: &Vec<_>| if separator == ' ' { row.len() == width } else { row.len() > 1 };
            let columns =
                columns.filter(|_| below.len() <= 1 || below.iter().take(20).any(is_as_wide))?;
            let (first_line, header) = (self.rows[at].next_line(), Header::Known);
            Some(Layout {
                separator,
                first_line,
                header,
                columns,
                width,
                most_cells: width,
                has_tests: false,
            })
        })
    }

    /// Whether row `at` only looks like a header, as `ann,boss` does: one word means nothing to us, and
    /// the row shares a node with another.
    fn is_edge(&self, at: usize, columns: &Columns) -> bool {
        let ends = |row: usize| columns.positions.map(|position| self.rows[row].cell(position));
        let mut others = (0..self.rows.len()).filter(|&row| row != at).flat_map(ends);
        columns.ends != Ends::SourceAndTarget
            && !columns::is_word_for_child(ends(at)[1])
            && others.any(|node| !node.is_empty() && ends(at).contains(&node))
    }

    /// The layout of a table without such a header. Its columns are those of `--columns`, the only
    /// two that are filled, or the only two that hold whole numbers.
    fn by_positions(&self, options: &Options) -> Option<Result<Layout, Refusal>> {
        let last = self.rows.iter().rfind(|row| row.len() > 1 && !row.is_comment(None));
        // Above names, only a row of one cell is known to be a title.
        let has_names =
            options.columns.is_some() && last.is_some_and(|row| row.count_numbers() < 2);
        let is_title = |row: &Row| row.is_title() && (!has_names || row.filled().count() < 2);
        let is_comment = |row: &Row| row.is_comment(Some(last.unwrap_or(row).len()));
        let mut first = self.rows.iter().position(|row| !is_comment(row) && !is_title(row))?;
        // A data frame calls its columns `,0,1`.
        let (top, is_numbered) = (&self.rows[first], self.names(first).first() == Some(&""));
        first += usize::from(
            is_numbered
                && top.counts_columns()
                && self.has_row_numbers(first + 1, top.filled().count() + 1),
        );
        let names = first.checked_sub(1).map_or(Vec::new(), |at| self.names(at));
        let data: Vec<_> = self.rows[first..].iter().filter(|row| !is_comment(row)).collect();
        let width = data.iter().map(|row| row.len()).max()?;

        let cells = |at| data.iter().filter(|row| row.len() > 1).map(move |row| row.cell(at));
        let unnamed = if names.len() == width {
            names.iter().take_while(|it| it.is_empty()).count()
        } else {
            0
        };
        let mut used: Vec<_> =
            (unnamed..width.min(1000)).filter(|&at| cells(at).any(|it| !it.is_empty())).collect();
        let most_cells =
            if used.len() > 2 || options.columns.is_some() { usize::MAX } else { width.max(2) };
        if used.len() > 2 && names.iter().filter(|name| !name.is_empty()).count() <= 2 {
            used.retain(|&at| holds_whole_numbers(cells(at)));
        }
        let unnamed =
            |positions| Ok(Columns { positions, ends: Ends::Unnamed, allowed: Allowed::Values });
        let columns = match (&options.columns, &used[..]) {
            (Some(flag), _) => columns::by_flag(flag, &[]),
            (None, &[first, second]) => unnamed([first, second]),
            (None, []) => unnamed([0, 1]),
            _ => {
                Err("it is not clear which two columns hold the edges; choose them with --columns \
                      CHILD,PARENT, or name them in a header such as child,parent"
                    .to_owned())
            }
        };
        let counts =
            pattern!(r"(?i)^\W*(n|v|(num\w*? ?)?(nodes|vertices)) (m|e|(num\w*? ?)?edges)\s*$");
        let header = match names.len() {
            _ if counts.is_match(&names.join(" ")) => Header::Counts,
            // Among spaces, words are more likely a title.
            2.. if self.separator != ' ' => Header::Unknown,
            _ => Header::None,
        };
        let has_tests = data.len() > 1 && data[..2].iter().all(|row| row.lone_number().is_some());
        let (separator, first_line) = (self.separator, self.rows[first].line);
        let layout = |columns| Layout {
            separator,
            first_line,
            header,
            columns,
            width,
            most_cells,
            has_tests,
        };
        Some(columns.map(layout).map_err(|cause| Refusal::at(first_line, cause)))
    }

    /// The names in the header at row `at`. A column of row numbers gets an empty one.
    fn names(&self, at: usize) -> Vec<&str> {
        let is_sign = |cell: &&str| self.separator == ' ' && ["#", "%", "//"].contains(cell);
        let cells = self.rows[at].cells().skip_while(is_sign);
        let mut names: Vec<_> =
            cells.map(|name| if name == "Unnamed: 0" { "" } else { name }).collect();
        let is_header = !self.rows[at].is_comment(None) && (names.len() > 1 || names == ["0"]);
        if is_header && self.has_row_numbers(at + 1, names.len() + 1) {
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
}

/// Whether at least half of the cells are whole numbers, and none is a fraction. A typo must not
/// hide a column, or two others could be taken.
fn holds_whole_numbers<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let (numbers, texts): (Vec<_>, Vec<_>) =
        cells.filter(|it| !parents::is_null(it)).partition(|it| keys::is_number(it));
    let is_fraction = |cell: &&str| cell.replace(',', ".").parse::<f64>().is_ok();
    numbers.len() >= texts.len().max(1) && !texts.iter().any(is_fraction)
}
