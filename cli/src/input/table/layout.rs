//! Working out from a table's first rows how it is laid out: its separator, its header and its
//! columns.

use std::{cmp::Reverse, io};

use regex::regex;

use super::rows::{Row, Rows};
use crate::input::{
    columns::{self, Columns},
    edges::Ends,
    fault::Fault,
    keys::{self, Allowed},
    options::Options,
    parents,
    source::Source,
};

/// If several separators fit equally well the first wins, since a table of semicolons may hold
/// decimal commas. If none fits, rows are split at spaces.
const SEPARATORS: [char; 8] = ['│', '┆', '|', '\t', ';', '；', ',', '，'];
/// How many lines the layout is worked out from, and how many bytes of them at most.
const SAMPLED_LINES: usize = 300;
const SAMPLED_BYTES: usize = 16 << 20;

pub(super) struct Layout {
    pub(super) separator: char,
    /// The line of the first row of data.
    pub(super) line: u64,
    pub(super) header: Header,
    /// The pairs of columns that may hold the edges, of which there is at least one.
    pub(super) pairs: Vec<Columns>,
    /// How many cells a row has. If the table `is_ragged`, one may have more.
    pub(super) width: usize,
    pub(super) is_ragged: bool,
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
pub(super) fn find(source: &mut Source<'_>) -> io::Result<Option<Result<Layout, Fault>>> {
    let (options, first_line, mut lines, mut counts) = (source.options, source.line, 0, 0);
    // For a contest's tests, stop at the first edge, so that each is answered as it comes.
    let text = source.look_ahead(b'\n', SAMPLED_BYTES, |line| {
        lines += usize::from(line.ends_with('\n') && !line.trim().is_empty());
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
    Ok(by_names.or_else(|| best?.by_positions(options)))
}

impl Sample {
    fn count(&self, fits: impl Fn(&Row) -> bool) -> usize {
        self.rows.iter().filter(|row| !row.has_comment_sign() && fits(row)).count()
    }

    /// The layout of a table whose header names the two columns.
    fn by_names(&self, options: &Options) -> Option<Result<Layout, Fault>> {
        let cells: Vec<Vec<_>> = self.rows.iter().map(|row| row.cells().collect()).collect();
        let first_edge =
            self.rows.iter().position(|row| !row.has_comment_sign() && row.count_numbers() > 1);
        (0..first_edge.map_or(cells.len(), |at| at + 1)).find_map(|at| {
            let (header, names, below) = (&self.rows[at], self.names(at), &cells[at + 1..]);
            let (width, separator) = (names.len(), self.separator);
            let others =
                (0..cells.len()).filter(|&it| it != at && !self.rows[it].is_comment(width));
            let others = || Vec::from_iter(others.map(|it| cells[it].clone()));
            let sample = columns::is_header(&names).then(others);
            let known = columns::by_header(&names, &sample.unwrap_or_default());
            let is_known = !known.as_ref().is_ok_and(Vec::is_empty);
            let may_be_data = !is_known || header.count_numbers() > 0;
            let is_above_numbers = first_edge.is_some_and(|it| (at + 2..=at + 4).contains(&it));
            let is_as_wide =
                |row: &Vec<_>| if separator == ' ' { row.len() == width } else { row.len() > 1 };
            let pairs = match &options.columns {
                // It is a title, since the real header follows, or no row below has its columns.
                _ if is_above_numbers && columns::is_header(&below[0]) => return None,
                _ if below.len() > 1 && !below.iter().take(20).any(is_as_wide) => return None,
                // With `--columns 1,2` this row may be data, unless it is a header that we know.
                Some(flag) if may_be_data && flag.iter().all(|it| keys::is_number(it)) => {
                    return None;
                }
                Some(flag) => Ok(vec![columns::by_flag(flag, &names).ok()?]),
                None => is_known.then_some(known)?,
            };
            let lines = header.text.lines().count() as u64;
            let (line, is_ragged, has_tests) = (header.line + lines, false, false);
            let header = Header::Known;
            let layout =
                |pairs| Layout { separator, line, header, pairs, width, is_ragged, has_tests };
            Some(pairs.map(layout).map_err(|cause| Fault::at(self.rows[at].line, cause)))
        })
    }

    /// The layout of a table without such a header. Its columns are those of `--columns`, the only
    /// two that are filled, or the only two that hold whole numbers.
    fn by_positions(&self, options: &Options) -> Option<Result<Layout, Fault>> {
        let last = self.rows.iter().rfind(|row| row.len() > 1 && !row.has_comment_sign());
        // Above names, only a row of one cell is known to be a title.
        let has_names =
            options.columns.is_some() && last.is_some_and(|row| row.count_numbers() < 2);
        let is_title = |row: &Row| row.is_title() && (!has_names || row.filled().count() < 2);
        let width = |row: &Row| last.unwrap_or(row).len();
        let is_note =
            |it: &Row| it.is_comment(width(it)) || (it.has_comment_sign() && it.len() != width(it));
        let mut first = self.rows.iter().position(|row| !is_note(row) && !is_title(row))?;
        // A data frame calls its columns `,0,1`.
        let top = &self.rows[first];
        let is_frame = self.names(first).first() == Some(&"") && top.counts_columns();
        first += usize::from(is_frame && self.has_row_numbers(first + 1, top.filled().count() + 1));
        let names = first.checked_sub(1).map_or(Vec::new(), |at| self.names(at));
        let data: Vec<_> = self.rows[first..].iter().filter(|row| !is_note(row)).collect();
        let width = data.iter().map(|row| row.len()).max()?;
        let (line, count) = (data[0].line, data[0].count_numbers());
        let is_narrower = |row: &&Row| row.cells().skip(count - 1).all(str::is_empty);
        let are_counts = count > 2 && count == data[0].filled().count() && data.len() > 1;
        if are_counts && data[1..].iter().all(is_narrower) && options.skip_rows != Some(line - 1) {
            return Some(Err(Fault::may_be_edge(line, "counts, since no other row is as long")));
        }

        let cells = |at| data.iter().filter(|row| row.len() > 1).map(move |row| row.cell(at));
        let unnamed = names.iter().take_while(|it| it.is_empty() && names.len() == width).count();
        let mut used: Vec<_> =
            (unnamed..width.min(1000)).filter(|&at| cells(at).any(|it| !it.is_empty())).collect();
        let is_ragged = used.len() > 2 || options.columns.is_some();
        if used.len() > 2 && names.iter().filter(|name| !name.is_empty()).count() <= 2 {
            used.retain(|&at| holds_whole_numbers(cells(at)));
        }
        let unnamed = |positions| Ok(Columns::new(positions, &[], Ends::Unnamed, Allowed::Values));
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
            regex!(r"(?i)^\W*(n|v|(num\w*? ?)?(nodes|vertices)) (m|e|(num\w*? ?)?edges)\s*$");
        let header = match names.len() {
            _ if counts.is_match(&names.join(" ")) => Header::Counts,
            // Among spaces, words are more likely a title.
            2.. if self.separator != ' ' => Header::Unknown,
            _ => Header::None,
        };
        let has_tests = data.len() > 1 && data[..2].iter().all(|row| row.lone_number().is_some());
        let (separator, width) = (self.separator, width.max(2));
        let layout = |pairs| Layout { separator, line, header, pairs, width, is_ragged, has_tests };
        Some(columns.map(|it| layout(vec![it])).map_err(|cause| Fault::at(line, cause)))
    }

    /// The names in the header at row `at`. A column of row numbers gets an empty one.
    fn names(&self, at: usize) -> Vec<&str> {
        let is_sign = |cell: &&str| self.separator == ' ' && ["#", "%", "//"].contains(cell);
        let cells = self.rows[at].cells().skip_while(is_sign);
        let mut names: Vec<_> =
            cells.map(|name| if name == "Unnamed: 0" { "" } else { name }).collect();
        let is_header = !self.rows[at].has_comment_sign() && (names.len() > 1 || names == ["0"]);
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
