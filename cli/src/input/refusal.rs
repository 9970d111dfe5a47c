//! What is wrong with a game, and where.

use regex::regex;
use serde::Serialize;
use treecolor_client::{Reason, Rejection};

use super::options::Options;

/// Why a game gets no answer, whether a reader or the server says so.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Refusal {
    pub(crate) reason: Reason,
    /// What is wrong, and what to do.
    pub(crate) message: String,
    /// The part of the game that is at fault, such as `x`, or nothing.
    pub(crate) field: String,
    /// Where the fault is, if that is known better than by the line at which the game starts.
    #[serde(skip)]
    pub(crate) line: Option<u64>,
    #[serde(skip)]
    pub(crate) column: Option<u64>,
}

impl Refusal {
    pub(crate) fn new(reason: Reason, field: &str, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), field: field.into(), line: None, column: None }
    }

    pub(super) fn at(line: u64, message: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(Reason::Malformed, "", message) }
    }

    pub(super) fn not_a_tree(message: impl Into<String>) -> Self {
        Self::new(Reason::NotATree, "tree", message)
    }

    pub(super) fn no_tree(advice: &str) -> Self {
        Self::new(Reason::EmptyTree, "tree", format!("the game has no tree; {advice}"))
    }

    pub(crate) fn with_note(self, note: &str) -> Self {
        Self { message: self.message + note, ..self }
    }

    pub(super) fn too_large(options: &Options) -> Self {
        let limit = options.max_nodes;
        let message = format!("the game is past the limit of {limit} nodes (--max-nodes)");
        Self::new(Reason::TooLarge, "tree", message)
    }
}

impl From<&Rejection> for Refusal {
    fn from(rejection: &Rejection) -> Self {
        // The rest of the field names the form in which the tree was sent, which the user did not
        // choose.
        let field = rejection.field.split('.').next().unwrap_or_default();
        Self::new(rejection.reason, field, &rejection.message)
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
    pub(super) fn refuse(self, offset: usize, cause: impl AsRef<str>) -> Refusal {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(offset));
        let left = &before[before.floor_char_boundary(before.len().saturating_sub(12))..];
        let right = &after[..after.floor_char_boundary(24)];
        let near: String = left.rsplit('\n').take(1).chain(right.lines().take(1)).collect();
        let (line, column) = Span { text: before, ..self }.end();
        let message = format!("{} (near `{}`)", cause.as_ref(), near.trim());
        Refusal { column: Some(column), ..Refusal::at(line, message) }
    }
}

/// Puts a word from the input in quotes for a message, shortened, and with escapes for the characters
/// that cannot be seen.
pub(crate) fn quote(word: &str) -> String {
    let (start, rest) = word.split_at(word.char_indices().nth(40).map_or(word.len(), |it| it.0));
    let escape = |unseen: &regex::Captures<'_>| unseen[0].escape_default().to_string();
    let start = regex!(r"[\pZ\pC\p{DI}--\x20]").replace_all(start, escape);
    format!("\"{start}{}\"", if rest.is_empty() { "" } else { "..." })
}

/// A word as it is typed into a shell.
pub(super) fn for_shell(word: &str) -> String {
    match word.chars().all(|c| c.is_alphanumeric() || "-_./@,".contains(c)) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
