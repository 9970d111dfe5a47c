//! Cutting a table into rows and cells.

use std::ops::ControlFlow;

use csv::{ReaderBuilder, StringRecord};

use crate::input::{error::Span, keys, markup};

/// The delimiters that are tried, where `None` is white space. Of those that fit equally well the
/// last is taken, since a decimal comma may stand in a table of semicolons.
pub(super) const DELIMITERS: [Option<u8>; 5] =
    [None, Some(b'|'), Some(b','), Some(b';'), Some(b'\t')];

#[derive(Clone)]
pub(super) struct Row<'a> {
    /// The text from the row's start on.
    pub(super) span: Span<'a>,
    cells: StringRecord,
}

impl<'a> Row<'a> {
    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    /// A cell without the space and the quotes around it. Past the row's end it is empty.
    pub(super) fn cell(&self, position: usize) -> &str {
        let cell = self.cells.get(position).unwrap_or("");
        if let [first, .., last] = cell.as_bytes()
            && first.is_ascii_alphanumeric()
            && last.is_ascii_alphanumeric()
        {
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

    pub(super) fn line(&self) -> &'a str {
        self.span.text.lines().next().unwrap_or("")
    }

    /// Whether the row is a comment. A cell such as `#5` or `#N/A` starts with a comment's sign
    /// too, but has no space after it.
    pub(super) fn is_comment(&self) -> bool {
        let is_sign = |word: &str| !word.contains(char::is_alphanumeric);
        let line = self.line().trim_start().trim_start_matches('"');
        markup::is_comment(line)
            && !self.cell(0).is_empty()
            && (line.split_whitespace().next().is_some_and(is_sign)
                || line.contains(['=', '[', ':']))
    }

    /// Whether the row holds no data: it is empty, a code fence, a horizontal rule, or a database's
    /// count of rows.
    fn is_decoration(&self) -> bool {
        // This is a fast path, since nearly every row starts with a name or with two numbers.
        let first_byte = |position| self.cells.get(position).and_then(|cell| cell.bytes().next());
        if let (Some(b'a'..=b'z' | b'A'..=b'Z'), _) | (Some(b'0'..=b'9'), Some(b'0'..=b'9')) =
            (first_byte(0), first_byte(1))
        {
            return false;
        }
        let line = self.line().trim();
        let is_rule =
            !line.contains(char::is_alphanumeric) && line.matches(['-', '=', '─']).count() > 1;
        let count = line.trim_start_matches(['"', '(', '[']);
        let noun = count.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_count = noun.len() < count.len()
            && [" row)", " rows)", " rows ", " row in "].iter().any(|it| noun.starts_with(it));
        self.filled().next().is_none() || line.starts_with("```") || is_rule || is_count
    }
}

/// Calls `visit` with each row that holds data.
pub(super) fn each_row<'a, B>(
    table: Span<'a>,
    delimiter: Option<u8>,
    mut visit: impl FnMut(&Row<'a>) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let mut row = Row { span: table, cells: StringRecord::new() };
    let mut visit =
        |row: &Row<'a>| if row.is_decoration() { ControlFlow::Continue(()) } else { visit(row) };
    let Some(delimiter) = delimiter else {
        return table.text.lines().try_for_each(|line| {
            row.span = table.of(line);
            row.cells.clear();
            if line.is_ascii() {
                row.cells.extend(line.split_ascii_whitespace());
            } else {
                let cells = line.split(|c: char| c.is_whitespace() || c == '，' || c == '│');
                row.cells.extend(cells.filter(|cell| !cell.is_empty()));
            }
            visit(&row)
        });
    };
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    let mut rows = builder.from_reader(table.text.as_bytes());
    // A flexible reader of a string in memory has no way to fail.
    while let Ok(true) = rows.read_record(&mut row.cells) {
        let start = row.cells.position().map_or(0, |position| position.byte() as usize);
        row.span = table.of(table.skip(start).text.trim_start_matches('\n'));
        visit(&row)?;
    }
    ControlFlow::Continue(())
}
