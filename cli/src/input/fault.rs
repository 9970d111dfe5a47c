//! What is wrong with a game, and where.

use regex::regex;
use treecolor_client::{NodeName, Reason, Rejection};

use super::options::Options;

/// Why a game gets no answer, whether a reader or the server says so.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) rejection: Box<Rejection>,
    /// Where the fault is, if that is known better than by the line at which the game starts.
    pub(crate) line: Option<u64>,
    pub(crate) column: Option<u64>,
}

impl Fault {
    fn new(reason: Reason, field: &str, message: impl Into<String>) -> Self {
        Self { rejection: Rejection::new(reason, field, message).into(), line: None, column: None }
    }

    /// The `rejection`, with each node's `key` in the place of its number, if it has one.
    pub(crate) fn naming<'a>(rejection: Rejection, key: impl Fn(i32) -> Option<&'a str>) -> Self {
        // Among the nodes a key is text, as it is in a solution. In the message a number is bare.
        let as_text = |node: &NodeName| Some(NodeName::Text(key(node.value()?)?.to_owned()));
        let nodes = rejection.nodes.iter().map(|it| as_text(it).unwrap_or(it.clone())).collect();
        let in_message = |key| plain_number(key).map_or(NodeName::of(key), NodeName::Number);
        let mut rejection = rejection.with_names(|node| key(node).map_or(node.into(), in_message));
        rejection.nodes = nodes;
        Self { rejection: rejection.into(), line: None, column: None }
    }

    pub(super) fn at(line: u64, message: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(Reason::Malformed, "", message) }
    }

    /// The refusal of a table's first row, which may also be something `other`.
    pub(super) fn may_be_edge(line: u64, other: &str) -> Self {
        let advice = format!("--skip-rows {} if it is an edge, or --skip-rows {line}", line - 1);
        Self::at(line, format!("this row may be an edge, or {other}; add {advice} if it is not"))
    }

    pub(super) fn not_a_tree(message: impl Into<String>) -> Self {
        Self::new(Reason::NotATree, "tree", message)
    }

    pub(super) fn no_tree(advice: &str) -> Self {
        Self::new(Reason::EmptyTree, "tree", format!("the game has no tree; {advice}"))
    }

    pub(crate) fn with_note(mut self, note: &str) -> Self {
        self.rejection.message.push_str(note);
        self
    }

    pub(super) fn too_large(options: &Options) -> Self {
        let limit = options.max_nodes;
        let message = format!("the game is past the limit of {limit} nodes (--max-nodes)");
        Self::new(Reason::TooLarge, "tree", message)
    }
}

/// A piece of the input, with the line and the column in characters at which it starts.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span<'a> {
    pub(super) text: &'a str,
    pub(super) line: u64,
    pub(super) column: u64,
}

impl Span<'_> {
    /// The line and the column of what follows it.
    pub(super) fn end(self) -> (u64, u64) {
        let (start, last) =
            self.text.rsplit_once('\n').map_or((self.column, self.text), |it| (1, it.1));
        (self.line + self.text.matches('\n').count() as u64, start + last.chars().count() as u64)
    }

    /// A refusal at the byte `offset`, with an excerpt of its line.
    pub(super) fn refuse(self, offset: usize, cause: impl AsRef<str>) -> Fault {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(offset));
        let left = &before[before.floor_char_boundary(before.len().saturating_sub(12))..];
        let right = &after[..after.floor_char_boundary(24)];
        let near: String = left.rsplit('\n').take(1).chain(right.lines().take(1)).collect();
        let (line, column) = Span { text: before, ..self }.end();
        let message = format!("{} (near `{}`)", cause.as_ref(), near.trim());
        Fault { column: Some(column), ..Fault::at(line, message) }
    }
}

/// Puts a word from the input in quotes for a message, shortened, and with escapes for the characters
/// that cannot be seen. A number stays bare.
pub(super) fn quote(word: &str) -> String {
    if plain_number(word).is_some() {
        return word.to_owned();
    }
    let (start, rest) = word.split_at(word.char_indices().nth(40).map_or(word.len(), |it| it.0));
    let escape = |unseen: &regex::Captures<'_>| unseen[0].escape_default().to_string();
    let start = regex!(r"[\pZ\pC\p{DI}--\x20]").replace_all(start, escape);
    format!("\"{start}{}\"", if rest.is_empty() { "" } else { "..." })
}

/// The number that `word` is, if it is spelled in the usual way.
pub(super) fn plain_number(word: &str) -> Option<i128> {
    word.parse().ok().filter(|number: &i128| number.to_string() == word)
}

/// A word as it is typed into a shell.
pub(super) fn for_shell(word: &str) -> String {
    match word.chars().all(|c| c.is_alphanumeric() || "-_./@,".contains(c)) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
