//! Telling the kinds of input apart. The first line that shows a kind decides, so a title or a bad
//! game above it does no harm.

use std::io;

use super::{
    columns, json,
    markup::{LINE_BREAK, Markup},
    options::Options,
    other_formats,
    pasted::{self, Candidate, Label, Surroundings},
    source::Source,
};

/// After this many rows that look like a table's, the input is taken for a table, and its cells are
/// no longer searched for a game.
const TABLE_ROWS: usize = 200;
/// A table's header is recognized here only within this many first lines of text.
const TITLE_LINES: usize = 10;
/// When a game has no label, this many bytes after it are searched for an `Input:`.
const LOOKAHEAD: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum InputKind {
    Json,
    Pasted(Surroundings),
    /// An edge table, or a list without brackets.
    Table,
}

/// What the lines that have been looked at say about the kind of input.
#[derive(Default)]
struct Evidence {
    /// How many lines had text outside comments.
    lines: usize,
    /// How many of those lines look like rows of a table.
    rows: usize,
    has_header: bool,
    /// The number of cells in the last line, if that could be a header.
    header_width: Option<usize>,
    /// A line ended with an opening bracket, as lines of code do.
    has_code: bool,
    has_label: bool,
    has_doubtful_list: bool,
    has_game_in_comment: bool,
}

/// Looks ahead in `source` until the kind of input is clear. It consumes at most the block comments
/// at the start.
pub(super) fn kind(source: &mut Source<'_>, options: &Options) -> io::Result<InputKind> {
    let mut seen = Evidence { has_header: options.columns.is_some(), ..Evidence::default() };
    let mut without_comments = Markup::default();
    let mut with_comments = Markup { keeps_comments: true, closer: None };
    // `top` is where the block comments at the start end. They are skipped for JSON and for tables,
    // and kept for pasted text, whose games may be inside them.
    let (mut at, mut top) = (0, 0);
    while seen.rows < TABLE_ROWS {
        let has_text_above = seen.lines > 0;
        // JSON is checked for before the end of the line is sought, since an array of games may be
        // one endless line.
        let mut kind = (without_comments.closer.is_none() && json::starts_at(source, at)?)
            .then_some(InputKind::Json);
        if kind.is_none() {
            let Some(end) = source.line_end(at)? else { break };
            let line = String::from_utf8_lossy(&source.ahead()[at..end]);
            let was_in_block = without_comments.closer.is_some();
            let text = without_comments.strip(&line, pasted::is_no_comment(&line, false));
            let text = text.as_deref().unwrap_or(&line);
            if !has_text_above {
                other_formats::refuse(text, options)?;
            }
            kind = text.split(LINE_BREAK).find_map(|part| seen.add(part)).map(InputKind::Pasted);
            if kind.is_none()
                && let Some(text) = with_comments.strip(&line, false)
            {
                let mut parts = text.split(LINE_BREAK);
                seen.has_game_in_comment |= parts.any(|it| Evidence::default().add(it).is_some());
            }
            let is_block = was_in_block || line.trim_start().starts_with("/*");
            top = if is_block && seen.lines == 0 { end } else { top };
            at = end;
        }
        match kind {
            Some(InputKind::Json | InputKind::Pasted(Surroundings::None))
                if has_text_above && has_example_ahead(source, at)? =>
            {
                return Ok(InputKind::Pasted(Surroundings::Prose));
            }
            Some(InputKind::Json) => {
                source.consume(top);
                return Ok(InputKind::Json);
            }
            Some(kind) => return Ok(kind),
            None => {}
        }
    }
    if seen.rows == 0 {
        other_formats::refuse(&String::from_utf8_lossy(source.ahead()), options)?;
    }
    let kind = match seen {
        Evidence { rows: 1.., has_code: false, .. } => InputKind::Table,
        Evidence { has_game_in_comment: true, .. } => InputKind::Pasted(Surroundings::Comments),
        Evidence { has_doubtful_list: false, .. } => InputKind::Table,
        Evidence { has_label: true, .. } => InputKind::Pasted(Surroundings::Prose),
        Evidence { has_label: false, .. } => InputKind::Pasted(Surroundings::None),
    };
    if kind == InputKind::Table {
        source.consume(top);
    }
    Ok(kind)
}

/// Whether an `Input:` comes soon after the offset `from`. What looked like a game there is then
/// more likely a part of the code above an example.
fn has_example_ahead(source: &mut Source<'_>, from: usize) -> io::Result<bool> {
    let (mut at, mut markup) = (from, Markup::default());
    while at < from + LOOKAHEAD && !source.goes_quiet(at)? {
        // A line past the size limit is for the reader to report, after the games before it.
        let end = match source.line_end(at) {
            Err(cause) if cause.kind() != io::ErrorKind::FileTooLarge => return Err(cause),
            end => end.ok().flatten(),
        };
        let Some(end) = end else { break };
        let line = String::from_utf8_lossy(&source.ahead()[at..end]);
        let text = markup.strip(&line, false);
        let text = text.as_deref().unwrap_or(&line).trim_start();
        if !text.starts_with(['{', '[', '"'])
            && pasted::candidates(text, 0).any(|it| it.1 == Candidate::Label(Label::Input))
        {
            return Ok(true);
        }
        at = end;
    }
    Ok(false)
}

impl Evidence {
    /// Adds the evidence of a line whose markup has been removed. If the line holds a pasted game,
    /// this returns what surrounds the games of the text.
    fn add(&mut self, line: &str) -> Option<Surroundings> {
        let mut is_after_input = false;
        for (at, candidate) in pasted::candidates(line, 0) {
            match candidate {
                Candidate::Label(label) => {
                    (self.has_label, is_after_input) = (true, label == Label::Input)
                }
                Candidate::Values => {}
                // A name that starts the text has no prose before it.
                Candidate::Game { .. } if at == 0 && self.lines == 0 => {
                    return Some(Surroundings::None);
                }
                Candidate::LikelyList if !self.has_code && line[..at].trim().is_empty() => {
                    return Some(if self.has_label {
                        Surroundings::Prose
                    } else {
                        Surroundings::None
                    });
                }
                Candidate::DoubtfulList | Candidate::LikelyList if !is_after_input => {
                    self.has_doubtful_list = true
                }
                Candidate::Game { is_named }
                    if !self.has_label && (!is_named || self.has_doubtful_list) =>
                {
                    return Some(Surroundings::None);
                }
                _ => return Some(Surroundings::Prose),
            }
        }
        let line = line.trim();
        if !line.is_empty() {
            self.lines += 1;
            let cells = || line.split([',', ';', '\t']);
            self.has_header |= self.header_width.is_some_and(|width| width == cells().count());
            self.rows += usize::from(self.has_header || is_row_of_numbers(line));
            self.has_code |= line.ends_with(['{', '[', '(']);
            let is_header = self.lines <= TITLE_LINES
                && !line.contains(['(', '=', '{'])
                && columns::by_header(&cells().take(100).collect::<Vec<_>>(), &[]).is_some();
            self.header_width = is_header.then(|| cells().count());
        }
        None
    }
}

/// Whether the line holds two or more numbers and nothing else. A line that ends with a comma does
/// not count, since it is more likely a part of an array in code.
fn is_row_of_numbers(line: &str) -> bool {
    let is_in_row = |c: char| c.is_ascii_digit() || c.is_whitespace() || ",;|.-\"".contains(c);
    let mut numbers =
        line.split(|c: char| !c.is_ascii_digit() && c != '.').filter(|it| !it.is_empty());
    line.trim_end_matches("{}").chars().all(is_in_row)
        && !line.ends_with(',')
        && numbers.nth(1).is_some()
}
