//! Telling the kinds of input apart, by the first line that shows one.

use std::io;

use super::{
    columns, examples, keys,
    options::{ListFormat, Options},
    source::{PIECE_BYTES, Source},
};

/// After this many lines of a table, the text is no longer searched for an example below it.
const TABLE_LINES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Examples,
    BareList,
    Table,
    Json,
}

/// What the lines so far have shown. Empty lines and comments are not counted.
#[derive(Default)]
struct Evidence {
    lines: usize,
    /// The lines that hold nothing but numbers.
    numeric_lines: usize,
    /// The lines from the first header or row of numbers on.
    table_lines: usize,
    /// Opening brackets whose first item is still to come.
    brackets: String,
    has_game_in_comment: bool,
}

pub(super) fn of(source: &mut Source<'_>) -> io::Result<Kind> {
    let (options, mut seen, mut kind) = (source.options, Evidence::default(), None);
    // A piece may end at a brace, since a JSON game need not wait for the end of its line.
    let text = source.look_ahead(b'}', |piece| {
        kind = seen.add(piece, options);
        kind.is_none()
    })?;
    refuse_other_formats(&String::from_utf8_lossy(&text), options)?;
    Ok(match (kind, options.format) {
        (Some(kind @ (Kind::Json | Kind::Examples)), _) => kind,
        _ if !seen.brackets.is_empty() => Kind::Examples,
        _ if seen.has_game_in_comment && seen.table_lines == 0 && seen.numeric_lines == 0 => {
            return Err(io::Error::other("its games are all in comments; take out their // or #"));
        }
        (_, ListFormat::Auto) if seen.lines != 1 || options.columns.is_some() => Kind::Table,
        (_, ListFormat::Edges) => Kind::Table,
        _ => Kind::BareList,
    })
}

impl Evidence {
    fn add(&mut self, piece: &str, options: &Options) -> Option<Kind> {
        let line = piece.trim();
        if is_blank(line) {
            let comment = line.trim_start_matches(['#', '/']);
            self.has_game_in_comment |=
                starts_json(comment) || examples::has_game(comment, options);
            return None;
        }
        if self.table_lines == 0 {
            let is_open = !self.brackets.is_empty();
            self.brackets.push_str(line);
            if starts_json(&self.brackets) {
                return Some(Kind::Json);
            } else if self.brackets.chars().all(|c| "[{ ".contains(c)) {
                return None;
            }
            self.brackets.clear();
            if is_open || examples::has_game(piece, options) {
                return Some(Kind::Examples);
            }
        } else if line.to_lowercase().contains("input") && examples::has_game(piece, options) {
            return Some(Kind::Examples);
        }
        let cells = line.split([',', ';', '\t', '|', '│']).take(100).collect::<Vec<_>>();
        let words = || line.split([',', ';', '\t', '|', '│', ' ']).filter(|word| !word.is_empty());
        let is_numeric = words().all(keys::is_number);
        let is_table = self.table_lines > 0
            || (is_numeric && words().nth(1).is_some())
            || columns::by_header(&cells, &[]).is_some()
            || options.columns.is_some();
        self.lines += 1;
        self.numeric_lines += usize::from(is_numeric);
        self.table_lines += usize::from(is_table);
        let is_settled = self.table_lines >= TABLE_LINES
            || (self.lines > 1 && self.numeric_lines == self.lines)
            || (piece.len() >= PIECE_BYTES && self.lines == 1);
        is_settled.then_some(Kind::Table)
    }
}

/// Whether a trimmed line is empty, a comment, or the fence of a block of code.
pub(super) fn is_blank(line: &str) -> bool {
    line.is_empty() || ["#", "//", "```"].iter().any(|sign| line.starts_with(sign))
}

/// Whether an object, or an array of objects, starts here. A list in braces has no colon.
fn starts_json(text: &str) -> bool {
    let Some(inside) = text.trim_start_matches(['[', ' ']).strip_prefix('{') else { return false };
    let inside = inside.trim_start();
    let after_key = match inside.chars().next() {
        Some(quote @ ('"' | '\'')) => inside[1..].split_once(quote).map_or("", |(_, after)| after),
        _ => inside.trim_start_matches(char::is_alphanumeric),
    };
    after_key.trim_start().starts_with(':')
}

/// Names the formats that people try but that are not read.
fn refuse_other_formats(start: &str, options: &Options) -> io::Result<()> {
    let first = start.lines().map(str::trim).find(|line| !is_blank(line)).unwrap_or_default();
    let tree = first.trim_start_matches("[&R]").trim_start_matches("[&U]").trim_start();
    let is_graph = ["digraph", "graph", "strict "].iter().any(|word| first.starts_with(word));
    let is_nested = tree.starts_with('(') && options.format != ListFormat::Edges;
    let format = match () {
        () if is_graph && start.contains('{') && !first.contains('=') => "Graphviz",
        () if start.starts_with("#NEXUS") || (is_nested && start.trim_end().ends_with(';')) => {
            "Newick"
        }
        () => return Ok(()),
    };
    Err(io::Error::other(format!(
        "it looks like {format}, which is not read; export the tree as a table of edges, with a \
         header such as parent,child"
    )))
}
