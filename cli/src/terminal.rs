//! Writing for people. Styles go through `anstream`, which drops them for pipes and `NO_COLOR`.

use std::{
    fmt::{self, Display, Write as _},
    io::Write,
};

use anstyle::{AnsiColor, Style};
use terminal_size::{Height, Width};

const ERROR: Style = AnsiColor::Red.on_default().bold();

/// Shows text from outside, such as an id or a file name, with all that could steer a terminal or
/// reorder a line escaped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inert<'a>(pub(crate) &'a str);

impl Display for Inert<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| {
            let steers = c.is_control()
                || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
            if steers { c.escape_default().fmt(f) } else { f.write_char(c) }
        })
    }
}

/// Writes one line of diagnosis to standard error.
pub(crate) fn complain(message: impl Display) {
    let line = format!("{ERROR}error:{ERROR:#} {}\n", Inert(&message.to_string()));
    // There is nowhere left to report a failure to.
    _ = anstream::stderr().write_all(line.as_bytes());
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
