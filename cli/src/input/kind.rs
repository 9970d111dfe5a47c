//! Telling the kinds of input apart, by looking at the first lines.
//!
//! The first line that starts JSON or an example decides. Without one, a single line is a bare list,
//! and several lines are a table.

use std::{io, mem};

use regex::regex;

use super::{
    columns, examples,
    options::{ListFormat, Options},
    source::{PIECE_BYTES, SEARCHED_BYTES, Source},
    table::SEPARATORS,
    word,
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

/// What the lines so far have shown. Blank lines and comments do not count.
struct Survey<'a> {
    options: &'a Options,
    /// The kind that a line has shown beyond doubt.
    shown: Option<Kind>,
    /// Lines that held only opening brackets. They are judged together with the line that follows.
    open_brackets: String,
    lines: usize,
    /// How many of the lines hold only numbers.
    numeric_lines: usize,
    /// How many lines there are from the first header or row of numbers on.
    table_lines: usize,
}

/// Finds the kind of the input, and leaves all its text to be read.
pub(super) fn of(source: &mut Source<'_>) -> io::Result<Kind> {
    let options = source.options;
    let mut survey = Survey {
        options,
        shown: None,
        open_brackets: String::new(),
        lines: 0,
        numeric_lines: 0,
        table_lines: 0,
    };
    // A piece may end at a brace, since a JSON game need not wait for the end of its line.
    let text = source.look_ahead(b'}', SEARCHED_BYTES, |piece| {
        survey.add(piece.trim());
        !survey.has_seen_enough(piece)
    })?;
    let text = String::from_utf8_lossy(&text);
    refuse_other_formats(&text, options.format)?;
    if survey.has_only_prose() {
        refuse_games_in_comments(&text)?;
    }
    Ok(survey.kind())
}

impl Survey<'_> {
    fn add(&mut self, line: &str) {
        if is_blank(line) {
            return;
        }
        let is_in_table = self.table_lines > 0;
        if !is_in_table && line.chars().all(|c| "[{ ".contains(c)) {
            self.open_brackets.push_str(line);
            return;
        }
        let with_brackets = mem::take(&mut self.open_brackets) + line;
        // A table's cells may hold lists, so within one only a label starts an example.
        let may_be_example = !is_in_table || line.to_lowercase().contains("input");
        if !is_in_table && starts_json(&with_brackets) {
            self.shown = Some(Kind::Json);
        } else if may_be_example && examples::may_start_game(&with_brackets) {
            self.shown = Some(Kind::Examples);
        } else {
            self.count(line);
        }
    }

    /// Counts a line that starts neither JSON nor an example.
    fn count(&mut self, line: &str) {
        let cells: Vec<_> = line.split(SEPARATORS).collect();
        let mut words = cells.iter().flat_map(|cell| cell.split(' ')).filter(|it| !it.is_empty());
        let is_numeric = words.clone().all(word::is_number);
        let is_row_of_numbers = is_numeric && words.nth(1).is_some();
        let is_table_line = self.table_lines > 0
            || is_row_of_numbers
            || self.options.columns.is_some()
            || columns::is_header(&cells);
        self.lines += 1;
        self.numeric_lines += usize::from(is_numeric);
        self.table_lines += usize::from(is_table_line);
    }

    /// Whether no later line could change the kind. `piece` is the last that was added.
    fn has_seen_enough(&self, piece: &str) -> bool {
        let has_only_numbers = self.lines > 1 && self.numeric_lines == self.lines;
        let is_long_list = self.lines == 1
            && piece.len() >= PIECE_BYTES
            && !is_blank(piece.trim())
            && regex!(r"^\W*[0-9]").is_match(piece);
        self.shown.is_some() || self.table_lines >= TABLE_LINES || has_only_numbers || is_long_list
    }

    fn has_only_prose(&self) -> bool {
        self.shown.is_none()
            && self.open_brackets.is_empty()
            && self.table_lines == 0
            && self.numeric_lines == 0
    }

    fn kind(&self) -> Kind {
        if let Some(kind) = self.shown {
            return kind;
        }
        if !self.open_brackets.is_empty() {
            // The reader of examples says that they are never closed.
            return Kind::Examples;
        }
        match self.options.format {
            ListFormat::Auto if self.lines == 1 && self.options.columns.is_none() => Kind::BareList,
            ListFormat::Auto | ListFormat::Edges => Kind::Table,
            // The flag has named a layout of lists.
            _ => Kind::BareList,
        }
    }
}

/// Whether a trimmed line is empty, a comment, or the fence of a block of code.
pub(super) fn is_blank(line: &str) -> bool {
    line.is_empty() || ["#", "//", "```"].iter().any(|sign| line.starts_with(sign))
}

/// Whether an object, or an array of objects, starts here. A list in braces has no colon.
fn starts_json(text: &str) -> bool {
    regex!(r#"^[\[\s]*\{\s*("[^"]*"|'[^']*'|[[:word:]]+)\s*:"#).is_match(text)
}

/// Says so if a `text` in which no game could be read has one in a comment, as a solution's source
/// file often has.
pub(super) fn refuse_games_in_comments(text: &str) -> io::Result<()> {
    let lines = text.split(['\n', '\r']).map(str::trim_start);
    let comments = lines.filter(|line| line.starts_with('#') || line.starts_with("//"));
    for comment in comments.map(|line| line.trim_start_matches(['#', '/', ' '])) {
        if starts_json(comment) || examples::may_start_game(comment) {
            let message =
                "the games that could be read are all in comments; take out their // or #";
            return Err(io::Error::other(message));
        }
    }
    Ok(())
}

/// Names the formats that people try but that are not read.
fn refuse_other_formats(text: &str, format: ListFormat) -> io::Result<()> {
    let graphviz = regex!(r"(?m)^\s*(strict )?(di)?graph\b[^=\n]*\{");
    let newick = regex!(r"(?s)^#NEXUS|^\s*(\[&[RU]\]\s*)?\(.*;\s*$");
    let name = if graphviz.is_match(text) {
        "Graphviz"
    } else if newick.is_match(text) && format != ListFormat::Edges {
        "Newick"
    } else {
        return Ok(());
    };
    let advice = "export the tree as a table of edges, with a header such as parent,child";
    Err(io::Error::other(format!("it looks like {name}, which is not read; {advice}")))
}
