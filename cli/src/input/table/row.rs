//! One row of a table, and the tests that tell data from titles, comments and decoration.

use csv::StringRecord;
use regex::regex;

use crate::input::word;

/// As a separator, this stands for any run of white space.
pub(super) const SPACES: char = ' ';

#[derive(Clone, Default)]
pub(super) struct Row {
    pub(super) line: u64,
    /// The line at which it ends. A cell in quotes may hold line breaks.
    pub(super) last_line: u64,
    pub(super) record: StringRecord,
    /// Its lines as they are written.
    pub(super) text: String,
    pub(super) separator: char,
    /// The input ends within one of its quotes.
    pub(super) is_cut: bool,
}

impl Row {
    pub(super) fn len(&self) -> usize {
        self.record.len()
    }

    /// A cell without the space and the quotes around it. Past the row's end it is empty.
    pub(super) fn cell(&self, position: usize) -> &str {
        let cell = self.record.get(position).unwrap_or_default().trim();
        // `csv` leaves the quotes of a cell that has a space before them.
        let inside_quotes = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        inside_quotes.map_or(cell, str::trim)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|position| self.cell(position))
    }

    pub(super) fn filled_cells(&self) -> impl Iterator<Item = &str> {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// Whether no cell after the first `width` is filled.
    pub(super) fn fits_in(&self, width: usize) -> bool {
        (width..self.len()).all(|position| self.cell(position).is_empty())
    }

    pub(super) fn count_numbers(&self) -> usize {
        self.cells().filter(|cell| word::is_number(cell)).count()
    }

    /// The number that stands alone in the row, as a contest's n does.
    pub(super) fn lone_number(&self) -> Option<i32> {
        if self.fits_in(1) { word::value(self.cell(0)).ok() } else { None }
    }

    /// Whether the cells are 0, 1 and so on, as a data frame calls columns that have no names.
    pub(super) fn counts_columns(&self) -> bool {
        self.filled_cells().enumerate().all(|(position, cell)| cell == position.to_string())
    }

    /// Whether it starts with `#` or `//`, and not in quotes.
    pub(super) fn has_comment_sign(&self) -> bool {
        let text = self.text.trim_start_matches(' ');
        text.starts_with('#') || text.starts_with("//")
    }

    /// Whether it is a comment in a table of this `width`. A name may start with such a sign too, so
    /// a space must follow the sign, and the row must not be as wide as the table's.
    pub(super) fn is_comment(&self, width: usize) -> bool {
        self.has_comment_sign()
            && regex!(r"^ *(#+|//+)( .*)?\n$").is_match(&self.text)
            && (self.separator == SPACES || self.len() != width)
    }

    /// Whether a row that is no comment by that rule may still have been meant as one.
    pub(super) fn may_be_comment(&self) -> bool {
        self.has_comment_sign() && (self.len() == 1 || self.cell(0).starts_with("// "))
    }

    /// Whether a row above a table of numbers is a title or a header. One that looks like an edge with
    /// a typo, or with another separator, is not: skipping it would solve a different tree.
    pub(super) fn may_stand_above_numbers(&self) -> bool {
        let text = self.joined_cells();
        let is_date = regex!(r"^[0-9]+[-/.][0-9]+[-/.][0-9]").is_match(&text);
        let is_like_edge = regex!(r"^[0-9]\S* [0-9]\S*$|^[\W0-9]*[0-9][\W0-9]*$").is_match(&text);
        self.count_numbers() == 0 && (is_date || !is_like_edge)
    }

    /// Whether the row is empty, the fence of a block of code, or a rule.
    pub(super) fn is_decoration(&self) -> bool {
        let starts_with_word = self.text.starts_with(|c: char| c.is_ascii_alphanumeric());
        !starts_with_word && (self.is_rule() || self.cell(0).starts_with("```"))
    }

    /// A rule has only dashes and separators, or has signs of which three touch. So `_,*` is an edge.
    fn is_rule(&self) -> bool {
        let is_sign = |c| matches!(c, '─'..='╿') || " \t\u{a0}\"-=+|:_~*".contains(c);
        let rule = regex!(r#"^([-|:\s,;"│┆，；]*$|[\W_]*[-=+_~*─-╿]{3})"#);
        self.record.as_slice().chars().all(is_sign) && rule.is_match(&self.text)
    }

    /// The count in a closing line such as `(7 rows)` or `7 rows in set`.
    pub(super) fn closing_count(&self) -> Option<usize> {
        if !self.text.as_bytes().windows(3).any(|bytes| bytes == b"row") {
            return None;
        }
        let closing = regex!(r"^[(\[]?([0-9]+) rows?(\)|\(s\)|s$| (in set|selected|affected|x))");
        closing.captures(&self.joined_cells())?[1].parse().ok()
    }

    /// Whether a stray quote or a ditto mark may have taken other rows into this one. Rows have this
    /// `width`, and their keys at these `positions`.
    pub(super) fn has_open_quote(&self, width: usize, positions: [usize; 2]) -> bool {
        let spans_lines = self.last_line > self.line;
        self.is_cut || (spans_lines && !self.is_surely_one_row(width, positions))
    }

    /// Whether a row of several lines has them only because a cell in quotes does, such as an address.
    fn is_surely_one_row(&self, width: usize, positions: [usize; 2]) -> bool {
        let is_full = |line: &str| line.split(self.separator).count() == width;
        let lines: Vec<_> = self.text.lines().collect();
        let ends_are_full_rows =
            lines.first().into_iter().chain(lines.last()).all(|it| is_full(it));
        let has_other_row = lines.iter().skip(1).any(|line| self.looks_like_row(line, positions));
        !self.has_comment_sign() && !ends_are_full_rows && !has_other_row && self.is_well_quoted()
    }

    /// Whether a line has numbers where the keys stand, or has a ditto mark.
    fn looks_like_row(&self, line: &str, positions: [usize; 2]) -> bool {
        let cells = || line.split(self.separator).map(str::trim);
        let has_number = |&position: &usize| cells().nth(position).is_some_and(word::is_number);
        positions.iter().all(has_number) || cells().skip(1).any(|cell| cell == "\"")
    }

    /// Whether each cell of several lines ends at its closing quote, as a program would write it.
    fn is_well_quoted(&self) -> bool {
        /// Each check searches the whole row, so their number has a limit.
        const MOST_CHECKED: usize = 100;
        let mut long_cells =
            self.record.iter().filter(|cell| cell.contains('\n')).take(MOST_CHECKED);
        long_cells.all(|cell| self.text.contains(&(cell.replace('"', "\"\"") + "\"")))
    }

    fn joined_cells(&self) -> String {
        self.filled_cells().collect::<Vec<_>>().join(" ")
    }
}
