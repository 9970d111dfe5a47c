//! Telling the kinds of input apart, by the first line that shows one.

use std::io;

use regex::regex;

use super::{
    columns, examples, keys,
    options::ListFormat,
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

pub(super) fn of(source: &mut Source<'_>) -> io::Result<Kind> {
    let (options, mut kind) = (source.options, None);
    // Comments do not count. `table_lines` starts at a header or a row of numbers.
    let (mut lines, mut numeric_lines, mut table_lines) = (0, 0, 0);
    // The current line, after any earlier lines that held only opening brackets.
    let mut start = String::new();
    // A piece may end at a brace, since a JSON game need not wait for the end of its line.
    let text = source.look_ahead(b'}', 1 << 20, |piece| {
        let line = piece.trim();
        if is_blank(line) {
            return true;
        }
        start.push_str(line);
        if table_lines == 0 && line.chars().all(|c| "[{ ".contains(c)) {
            return true;
        }
        let words = || line.split([',', ';', '\t', '|', '│', ' ']).filter(|word| !word.is_empty());
        let is_numeric = words().all(keys::is_number);
        let may_be_game = table_lines == 0 || line.to_lowercase().contains("input");
        if table_lines == 0 && starts_json(&start) {
            kind = Some(Kind::Json);
        } else if may_be_game && examples::has_game(&start) {
            kind = Some(Kind::Examples);
        } else {
            let cells: Vec<_> = line.split([',', ';', '\t', '|', '│']).collect();
            let is_row = table_lines > 0 || (is_numeric && words().nth(1).is_some());
            let is_header = || options.columns.is_some() || columns::is_header(&cells);
            table_lines += usize::from(is_row || is_header());
            (lines, numeric_lines) = (lines + 1, numeric_lines + usize::from(is_numeric));
        }
        start.clear();
        let is_table = table_lines >= TABLE_LINES || (lines > 1 && numeric_lines == lines);
        let is_long_list = piece.len() >= PIECE_BYTES && regex!(r"^\W*[0-9]").is_match(line);
        kind.is_none() && !is_table && !(lines == 1 && is_long_list)
    })?;
    let text = String::from_utf8_lossy(&text);
    refuse_other_formats(&text, options.format)?;
    let is_game = |line: &str| starts_json(line) || examples::has_game(line);
    let mut comments = text.lines().map(|line| line.trim_start_matches(['#', '/', ' ']));
    Ok(match (kind, options.format) {
        (Some(kind), _) => kind,
        _ if !start.is_empty() => Kind::Examples,
        _ if table_lines + numeric_lines == 0 && comments.any(is_game) => {
            return Err(io::Error::other("its games are all in comments; take out their // or #"));
        }
        (_, ListFormat::Auto) if lines != 1 || options.columns.is_some() => Kind::Table,
        (_, ListFormat::Edges) => Kind::Table,
        _ => Kind::BareList,
    })
}

/// Whether a trimmed line is empty, a comment, or the fence of a block of code.
pub(super) fn is_blank(line: &str) -> bool {
    line.is_empty() || ["#", "//", "```"].iter().any(|sign| line.starts_with(sign))
}

/// Whether an object, or an array of objects, starts here. A list in braces has no colon.
fn starts_json(text: &str) -> bool {
    regex!(r#"^[\[\s]*\{\s*("[^"]*"|'[^']*'|[[:word:]]+)\s*:"#).is_match(text)
}

/// Names the formats that people try but that are not read.
fn refuse_other_formats(text: &str, format: ListFormat) -> io::Result<()> {
    let name = if regex!(r"(?m)^\s*(strict )?(di)?graph\b[^=\n]*\{").is_match(text) {
        "Graphviz"
    } else if regex!(r"(?s)^#NEXUS|^\s*(\[&[RU]\]\s*)?\(.*;\s*$").is_match(text)
        && format != ListFormat::Edges
    {
        "Newick"
    } else {
        return Ok(());
    };
    let advice = "export the tree as a table of edges, with a header such as parent,child";
    Err(io::Error::other(format!("it looks like {name}, which is not read; {advice}")))
}
