//! Telling the kinds of input apart by their first lines.

use std::io;

use super::{json, signs, source::Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Json,
    /// Lists in brackets. If an `Input:` comes first, all before it is prose.
    Pasted {
        has_preamble: bool,
    },
    /// An edge table, or one list without brackets.
    Bare,
}

/// The first line that shows a kind decides, so a title or a bad game above it does no harm.
pub(super) fn kind(source: &mut Source<'_>) -> io::Result<Kind> {
    const LINES: usize = 200;
    const LINE_START: usize = 4096;
    let (mut at, mut lines, mut has_preamble) = (0, 0, false);
    while lines < LINES {
        // An array of games may be one endless line, so this comes before looking for its end.
        if json::starts_at(source, at)? {
            return Ok(Kind::Json);
        }
        let Some(end) = source.line_end(at)? else { break };
        let line = String::from_utf8_lossy(&source.ahead()[at..end.min(at + LINE_START)]);
        has_preamble |= signs::find_input_label(&line).is_some();
        if signs::has_a_list(&line) {
            return Ok(Kind::Pasted { has_preamble });
        }
        lines += usize::from(!line.trim().is_empty());
        at = end;
    }
    Ok(Kind::Bare)
}
