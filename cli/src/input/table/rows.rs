//! Cutting a table into rows and cells.

use std::{
    io::{self, Cursor, Read},
    mem,
};

use csv::{ReaderBuilder, StringRecord};
use regex::regex;

use crate::input::{keys, source::Source};

#[derive(Clone, Default)]
pub(super) struct Row {
    pub(super) line: u64,
    cells: StringRecord,
    /// Its lines as they are written.
    pub(super) text: String,
    separator: char,
    /// The input ends within one of its quotes.
    is_cut: bool,
}

impl Row {
    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    /// A cell without the space and the quotes around it. Past the row's end it is empty.
    pub(super) fn cell(&self, position: usize) -> &str {
        let cell = self.cells.get(position).unwrap_or("");
        let is_bare = |end: Option<u8>| end.is_some_and(|byte| byte.is_ascii_alphanumeric());
        if is_bare(cell.bytes().next()) && is_bare(cell.bytes().next_back()) {
            return cell;
        }
        let cell = cell.trim();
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

    /// Whether it starts with `#` or `//`, and not in quotes.
    pub(super) fn has_comment_sign(&self) -> bool {
        matches!(self.text.trim_start_matches(' ').as_bytes(), [b'#', ..] | [b'/', b'/', ..])
    }

    /// Whether it is a comment in a table of this `width`. A name may start with such a sign too, so
    /// a space must follow it, and the row must not be one of the table's.
    pub(super) fn is_comment(&self, width: usize) -> bool {
        self.has_comment_sign()
            && regex!(r"^ *(#+|//+)( .*)?\n$").is_match(&self.text)
            && (self.separator == ' ' || self.len() != width)
    }

    /// Whether a row above a table of numbers is a title or a header. One that looks like an edge with
    /// a typo, or with another separator, is not: skipping it would solve a different tree.
    pub(super) fn is_title(&self) -> bool {
        let text = self.filled().collect::<Vec<_>>().join(" ");
        let is_date = regex!(r"^[0-9]+[-/.][0-9]+[-/.][0-9]").is_match(&text);
        let is_like_edge = regex!(r"^[0-9]\S* [0-9]\S*$|^[\W0-9]*[0-9][\W0-9]*$").is_match(&text);
        self.count_numbers() == 0 && (is_date || !is_like_edge)
    }

    /// Whether the row is empty, a code fence, or a rule: dashes, or signs of which three touch.
    fn is_decoration(&self) -> bool {
        if self.text.starts_with(|c: char| c.is_ascii_alphanumeric()) {
            return false;
        }
        let rule = regex!(r#"^([-|:\s,;"│┆，；]*$|[\W_]*[-=+_~*─-╿]{3})"#);
        let is_sign = |c| matches!(c, '─'..='╿') || " \t\u{a0}\"-=+|:_~*".contains(c);
        let is_rule = self.cells.as_slice().chars().all(is_sign) && rule.is_match(&self.text);
        is_rule || self.cell(0).starts_with("```")
    }

    /// The count of a closing line such as `(7 rows)` or `7 rows in set`.
    pub(super) fn closing_count(&self) -> Option<usize> {
        let closing = regex!(r"^[(\[]?([0-9]+) rows?(\)|\(s\)|s$| (in set|selected|affected|x))");
        // On a short row, looking for one byte is cheaper than setting up a search.
        let has_word = self.text.bytes().any(|byte| byte == b'w') && self.text.contains("row");
        let line = has_word.then(|| self.filled().collect::<Vec<_>>().join(" "))?;
        closing.captures(&line)?[1].parse().ok()
    }

    /// Whether a stray quote or a ditto mark may have taken in other rows, which have this `width`
    /// and their keys at these `positions`.
    pub(super) fn has_open_quote(&self, width: usize, positions: [usize; 2]) -> bool {
        if self.is_cut || !self.cells.as_slice().bytes().any(|byte| byte == b'\n') {
            return self.is_cut;
        }
        let cells = |line| str::split(line, self.separator).map(str::trim);
        let has_width = |line| cells(line).count() == width;
        let is_row = |line| {
            positions.iter().all(|&at| cells(line).nth(at).is_some_and(keys::is_number))
                || cells(line).skip(1).any(|cell| cell == "\"")
        };
        let is_well_quoted = |cell: &str| self.text.contains(&(cell.replace('"', "\"\"") + "\""));
        self.has_comment_sign()
            || self.text.lines().take(1).chain(self.text.lines().last()).all(has_width)
            || self.text.lines().skip(1).any(is_row)
            || !self.cells.iter().filter(|cell| cell.contains('\n')).take(100).all(is_well_quoted)
    }

    /// Whether a row that is no comment by the rule may have been meant as one.
    pub(super) fn may_be_comment(&self) -> bool {
        self.has_comment_sign() && (self.len() == 1 || self.cell(0).starts_with("// "))
    }
}

pub(super) struct Rows<'s, 'a>(csv::Reader<Lines<'s, 'a>>);

/// Gives `csv` one line at a time, so that it never reads beyond its row.
struct Lines<'s, 'a> {
    source: &'s mut Source<'a>,
    line: Cursor<String>,
    /// The row that is being read.
    row: Row,
}

impl<'s, 'a> Rows<'s, 'a> {
    /// A space as the `separator` stands for any run of white space.
    pub(super) fn new(source: &'s mut Source<'a>, separator: char) -> Self {
        let lines =
            Lines { source, line: Cursor::default(), row: Row { separator, ..Row::default() } };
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
            let read = &mut self.0.get_mut().row;
            (row.line, row.separator, row.is_cut) = (read.line, read.separator, read.is_cut);
            mem::swap(&mut row.text, &mut read.text);
            read.text.clear();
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
            let (number, line, row) = (self.source.line, self.line.get_mut(), &mut self.row);
            row.is_cut = !self.source.read_line(line)?;
            if self.source.is_too_large {
                return Err(io::Error::other("a row has more numbers than --max-nodes allows"));
            }
            let is_word = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_graphic);
            let mut words = line.trim_end_matches('\n').as_bytes().split(|&byte| byte == b' ');
            if row.separator == ' ' && !row.is_cut && !words.all(is_word) {
                *line = line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n";
            }
            // `csv` skips the empty lines between rows.
            if row.text.is_empty() || row.text == "\n" {
                row.line = number;
                row.text.clear();
            }
            row.text.push_str(line);
            if !row.separator.is_ascii() {
                *line = line.replace('\t', " ").replace(row.separator, "\t");
            }
        }
        self.line.read(bytes)
    }
}
