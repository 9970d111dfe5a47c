//! Writing for people. Styles go through `anstream`, which drops them for pipes and `NO_COLOR`.

use std::{
    fmt::{self, Display, Write as _},
    io::{self, Write},
};

use anstyle::{AnsiColor, Style};
use terminal_size::{Height, Width};

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

/// Shows text from outside, such as an id or a file name, with an escape sequence in the place of
/// each character that could control a terminal or reorder a line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Escaped<'a>(pub(crate) &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for c in self.0.chars() {
            if is_unsafe(c) {
                c.escape_default().fmt(f)?;
            } else {
                f.write_char(c)?;
            }
        }
        Ok(())
    }
}

fn is_unsafe(c: char) -> bool {
    let breaks_or_reorders_lines = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_forbidden_in_xml = matches!(c, '\u{fffe}' | '\u{ffff}');
    c.is_control() || breaks_or_reorders_lines || is_forbidden_in_xml
}

/// Writes an error to standard error, as one line.
pub(crate) fn error(message: impl Display) -> io::Result<()> {
    diagnose(ERROR, "error", &message)
}

/// Writes a warning to standard error, as one line.
pub(crate) fn warning(message: impl Display) -> io::Result<()> {
    diagnose(WARNING, "warning", &message)
}

fn diagnose(style: Style, kind: &str, message: &dyn Display) -> io::Result<()> {
    let line = format!("{style}{kind}:{style:#} {}\n", Escaped(&message.to_string()));
    anstream::stderr().write_all(line.as_bytes())
}

/// The start of `text`, with an ellipsis if it has more than `length` characters.
pub(crate) fn shorten(mut text: String, length: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(length) {
        text.replace_range(end.., "…");
    }
    text
}

/// The width to draw for, given the size of the terminal if the output is one.
pub(crate) fn columns(size: Option<(Width, Height)>) -> u16 {
    size.map_or(100, |(Width(columns), _)| columns)
}

/// A number and its noun: "1 node", "2 nodes".
pub(crate) fn count(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
