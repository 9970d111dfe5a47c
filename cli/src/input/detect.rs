//! Telling the kinds of input apart. The first line that shows a kind decides, so a title or a bad
//! game above it does no harm.

use std::io;

use super::{
    columns, json,
    markup::{LINE_BREAK, Markup},
    options::{Format, Options},
    pasted::{self, Label, Lead, Surroundings},
    source::Source,
};

/// After so many rows of a table, no game is looked for in its cells.
const ROWS: usize = 200;
/// How many lines of text may stand above a header for it to count here.
const TITLE_LINES: usize = 10;
/// How many bytes below an unlabelled game a labelled one is looked for.
const LOOKAHEAD: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Json,
    Pasted(Surroundings),
    /// An edge table, or a list without brackets.
    Table,
}

/// What the lines so far have shown.
#[derive(Default)]
struct Evidence {
    lines: usize,
    rows: usize,
    has_header: bool,
    /// The number of cells in the last line, if that could be a header.
    header_width: Option<usize>,
    has_code: bool,
    has_label: bool,
    has_doubtful_list: bool,
    has_game_in_comment: bool,
}

pub(super) fn kind(source: &mut Source<'_>, options: &Options) -> io::Result<Kind> {
    let mut seen = Evidence { has_header: options.columns.is_some(), ..Evidence::default() };
    let mut without_comments = Markup::default();
    let mut with_comments = Markup { keeps_comments: true, closer: None };
    // `top` is where the block comments at the start end. Only pasted text needs to see them.
    let (mut at, mut top) = (0, 0);
    while seen.rows < ROWS {
        let has_text_above = seen.lines > 0;
        // An array of games may be one endless line, so this comes before looking for its end.
        let mut kind = (without_comments.closer.is_none() && json::starts_at(source, at)?)
            .then_some(Kind::Json);
        if kind.is_none() {
            let Some(end) = source.line_end(at)? else { break };
            let line = String::from_utf8_lossy(&source.ahead()[at..end]);
            let was_in_block = without_comments.closer.is_some();
            let text = without_comments.strip(&line, pasted::is_no_comment(&line, false));
            let text = text.as_deref().unwrap_or(&line);
            if !has_text_above {
                refuse_other_formats(text, options)?;
            }
            kind = text.split(LINE_BREAK).find_map(|part| seen.add(part)).map(Kind::Pasted);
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
            Some(Kind::Json | Kind::Pasted(Surroundings::None))
                if has_text_above && has_example_ahead(source, at)? =>
            {
                return Ok(Kind::Pasted(Surroundings::Prose));
            }
            Some(Kind::Json) => {
                source.consume(top);
                return Ok(Kind::Json);
            }
            Some(kind) => return Ok(kind),
            None => {}
        }
    }
    if seen.rows == 0 {
        refuse_other_formats(&String::from_utf8_lossy(source.ahead()), options)?;
    }
    let kind = match seen {
        Evidence { rows: 1.., has_code: false, .. } => Kind::Table,
        Evidence { has_game_in_comment: true, .. } => Kind::Pasted(Surroundings::Comments),
        Evidence { has_doubtful_list: false, .. } => Kind::Table,
        Evidence { has_label: true, .. } => Kind::Pasted(Surroundings::Prose),
        Evidence { has_label: false, .. } => Kind::Pasted(Surroundings::None),
    };
    if kind == Kind::Table {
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
            && pasted::leads(text, 0).any(|it| it.1 == Lead::Label(Label::Input))
        {
            return Ok(true);
        }
        at = end;
    }
    Ok(false)
}

impl Evidence {
    /// Takes note of a line without markup. If it holds a game, says how to read the text.
    fn add(&mut self, line: &str) -> Option<Surroundings> {
        let mut is_after_input = false;
        for (at, lead) in pasted::leads(line, 0) {
            match lead {
                Lead::Label(label) => {
                    (self.has_label, is_after_input) = (true, label == Label::Input)
                }
                Lead::Values => {}
                // A name that starts the text has no prose before it.
                Lead::Game { .. } if at == 0 && self.lines == 0 => return Some(Surroundings::None),
                Lead::LikelyList if !self.has_code && line[..at].trim().is_empty() => {
                    return Some(if self.has_label {
                        Surroundings::Prose
                    } else {
                        Surroundings::None
                    });
                }
                Lead::DoubtfulList | Lead::LikelyList if !is_after_input => {
                    self.has_doubtful_list = true
                }
                Lead::Game { is_named }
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

/// Code has such lines too, but there they end with a comma.
fn is_row_of_numbers(line: &str) -> bool {
    let is_in_row = |c: char| c.is_ascii_digit() || c.is_whitespace() || ",;|.-\"".contains(c);
    let mut numbers =
        line.split(|c: char| !c.is_ascii_digit() && c != '.').filter(|it| !it.is_empty());
    line.trim_end_matches("{}").chars().all(is_in_row)
        && !line.ends_with(',')
        && numbers.nth(1).is_some()
}

/// Refuses by name the formats that people try and we do not read. `text` is the input's first line
/// that is no comment, or all of the input.
fn refuse_other_formats(text: &str, options: &Options) -> io::Result<()> {
    let text = text.trim();
    let start = text[..text.floor_char_boundary(200)].to_lowercase();
    let words: Vec<_> = start.trim_start_matches("strict ").split_whitespace().collect();
    let is_graph = match words[..] {
        ["digraph"] | ["digraph", _] => true,
        ["digraph" | "graph", ..] => start.contains('{') && !start.contains("= {"),
        [first, ..] => first.starts_with("digraph{") || first.starts_with("graph{"),
        [] => false,
    };
    let tree = text.trim_start_matches("[&R]").trim_start_matches("[&U]").trim_start();
    let is_newick = start.starts_with("#nexus")
        || (tree.starts_with('(') && text.ends_with(';') && options.format != Format::Edges);
    if !is_graph && !is_newick {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "it looks like {}, which is not read; export the tree as a table of edges, with a header \
         such as parent,child",
        if is_graph { "Graphviz" } else { "Newick" }
    )))
}
