//! Cutting a table into rows and cells.

use std::io::{self, Cursor, Read};

use csv::{ReaderBuilder, StringRecord};

use crate::input::{
    keys,
    pattern::pattern,
    source::{Line, Source},
};

#[derive(Clone, Default)]
pub(super) struct Row {
    pub(super) line: u64,
    cells: StringRecord,
}

impl Row {
    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    /// The line after this row, whose cells may hold line breaks.
    pub(super) fn next_line(&self) -> u64 {
        self.line + 1 + self.cells.as_slice().matches('\n').count() as u64
    }

    /// A cell without the space and the quotes around it. Past the row's end it is empty.
    pub(super) fn cell(&self, position: usize) -> &str {
        let cell = self.cells.get(position).unwrap_or("").trim();
        cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|position| self.cell(position))
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub(super) fn count_numbers(&self) -> usize {
        self.cells().filter(|cell| keys::is_number(cell)).count()
    }

    /// The number that stands alone in the row, as a contest's n does.
    pub(super) fn lone_number(&self) -> Option<i32> {
        keys::value(self.cells().skip(1).all(str::is_empty).then(|| self.cell(0))?).ok()
    }

    /// Whether the cells are 0, 1 and so on, as a data frame calls columns that have no names.
    pub(super) fn counts_columns(&self) -> bool {
        self.filled().zip(0..).all(|(cell, position)| cell.parse() == Ok(position))
    }

    /// Whether the row is a comment. One that starts with `#` is data if it has the table's `width`.
    pub(super) fn is_comment(&self, width: Option<usize>) -> bool {
        let first = self.cell(0);
        first.starts_with("//")
            || (first.starts_with('#') && (first == "#" || width != Some(self.len())))
    }

    /// Whether a comment may also be a row whose first name starts with `//`, as a path can.
    pub(super) fn may_be_path(&self, width: usize) -> bool {
        self.len() == width && pattern!(r"^//[^\s0-9/]").is_match(self.cell(0))
    }

    /// Whether a row above a table of numbers is a title or a header. One that looks like an edge with
    /// a typo, or with another separator, is not: skipping it would solve a different tree.
    pub(super) fn is_title(&self) -> bool {
        let text = self.filled().collect::<Vec<_>>().join(" ");
        let is_date = pattern!(r"^[0-9]+[-/.][0-9]+[-/.][0-9]").is_match(&text);
        let is_like_edge = pattern!(r"^[0-9]\S* [0-9]\S*$|^[\W0-9]*[0-9][\W0-9]*$").is_match(&text);
        self.count_numbers() == 0 && (is_date || !is_like_edge)
    }

    /// Whether the row is empty, a horizontal rule or a code fence.
    fn is_decoration(&self) -> bool {
        let is_rule =
            |c| matches!(c, '-' | '=' | '+' | '|' | ':' | '_' | '~' | '*' | ' ' | '─'..='╿');
        // Cells of one sign each, as in `_,*`, may be names.
        let are_signs = || {
            self.filled().all(|cell| cell.len() == 1)
                && self.filled().any(|cell| !"-=|".contains(cell))
        };
        (self.cells().all(|cell| cell.chars().all(is_rule)) && !are_signs())
            || self.cell(0).starts_with("```")
    }

    /// The count of a closing line such as `(7 rows)` or `7 rows in set`.
    pub(super) fn closing_count(&self) -> Option<usize> {
        let closing = pattern!(r"^[(\[]?([0-9]+) rows?(\)|\(s\)|s$| (in set|selected|affected|x))");
        let has_word = self.cells.as_slice().contains("row");
        let line = has_word.then(|| self.filled().collect::<Vec<_>>().join(" "))?;
        closing.captures(&line)?[1].parse().ok()
    }

    /// Whether a quote that was never closed has taken in the rows after it.
    pub(super) fn has_open_quote(&self, separator: char) -> bool {
        let is_row = |line: &str| line.split(separator).count() == self.len();
        self.cells.as_slice().contains('\n')
            && self.cells.iter().any(|cell| cell.lines().skip(1).any(is_row))
    }
}

pub(super) struct Rows<'s, 'a>(csv::Reader<Lines<'s, 'a>>);

/// Gives `csv` one line at a time, so that it never reads beyond its row.
struct Lines<'s, 'a> {
    source: &'s mut Source<'a>,
    separator: char,
    line: Cursor<String>,
    /// The line at which the row that is being read started.
    row_line: Option<u64>,
}

impl<'s, 'a> Rows<'s, 'a> {
    /// A space as the `separator` stands for any run of white space.
    pub(super) fn new(source: &'s mut Source<'a>, separator: char) -> Self {
        let lines = Lines { source, separator, line: Cursor::default(), row_line: None };
        let mut csv = ReaderBuilder::new();
        csv.delimiter(if separator.is_ascii() { separator as u8 } else { b'\t' });
        Self(csv.has_headers(false).flexible(true).from_reader(lines))
    }

    pub(super) fn begin_game(&mut self) {
        self.0.get_mut().source.begin_game();
    }

    /// Reads the next row that is not decoration. Returns false at the end of the input.
    pub(super) fn read(&mut self, row: &mut Row) -> io::Result<bool> {
        while self.0.read_record(&mut row.cells)? {
            row.line = self.0.get_mut().row_line.take().unwrap_or_default();
            if !row.is_decoration() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Read for Lines<'_, '_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64 {
            self.line.set_position(0);
            let (number, line) = (self.source.line, self.line.get_mut());
            if self.source.read_line(line)? == Line::TooLarge {
                return Err(io::Error::other("a row has more numbers than --max-nodes allows"));
            }
            if self.separator == ' ' && pattern!(r"^ |\s\s|[^\S \n]").is_match(line) {
                *line = line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n";
            } else if !self.separator.is_ascii() {
                *line = line.replace('\t', " ").replace(self.separator, "\t");
            }
            self.row_line = self.row_line.or((line != "\n").then_some(number));
        }
        self.line.read(bytes)
    }
}
