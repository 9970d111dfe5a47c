//! A piece of the input that knows where it stands, so that a fault in it can point there.

use super::fault::Fault;

/// How many bytes before a fault, and how many after it, a message shows.
pub(super) const SHOWN_BEFORE: usize = 12;
pub(super) const SHOWN_AFTER: usize = 24;

/// A text, with the line and the column at which it starts. Columns count characters, from 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span<'a> {
    pub(super) text: &'a str,
    pub(super) line: u64,
    pub(super) column: u64,
}

impl Span<'_> {
    /// The line and the column of what follows it.
    pub(super) fn end(self) -> (u64, u64) {
        let line = self.line + self.text.matches('\n').count() as u64;
        let column = match self.text.rsplit_once('\n') {
            Some((_, last_line)) => 1 + last_line.chars().count() as u64,
            None => self.column + self.text.chars().count() as u64,
        };
        (line, column)
    }

    /// A fault at the byte `offset`, with an excerpt of its line.
    pub(super) fn fault(self, offset: usize, cause: impl AsRef<str>) -> Fault {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(offset));
        let (line, column) = Span { text: before, ..self }.end();
        let message = format!("{} (near `{}`)", cause.as_ref(), excerpt(before, after).trim());
        Fault { column: Some(column), ..Fault::at(line, message) }
    }
}

/// Joins the end of `before` and the start of `after`, as far as they are on one line.
fn excerpt(before: &str, after: &str) -> String {
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(SHOWN_BEFORE))..];
    let after = &after[..after.floor_char_boundary(SHOWN_AFTER)];
    let before = before.rsplit('\n').next().unwrap_or_default();
    let after = after.lines().next().unwrap_or_default();
    format!("{before}{after}")
}
