//! What is wrong with a game, and how words from the input are shown in its message.

use regex::{Captures, regex};
use treecolor_client::{NodeName, Reason, Rejection};

use super::options::Options;

/// A message shows at most this many characters of a word.
const MOST_QUOTED: usize = 40;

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

    /// The `rejection`, in which each node that has a `key` is called by that and not by its number.
    pub(crate) fn naming<'a>(rejection: Rejection, key: impl Fn(i32) -> Option<&'a str>) -> Self {
        // In the list of nodes a key is text, as it is in a solution.
        let in_list = |node: &NodeName| match node.value().and_then(&key) {
            Some(key) => NodeName::Text(key.to_owned()),
            None => node.clone(),
        };
        // In the message, a key that is a number has no quotes.
        let in_message = |node: i32| match key(node) {
            Some(key) => plain_number(key).map_or(NodeName::of(key), NodeName::Number),
            None => node.into(),
        };
        let nodes = rejection.nodes.iter().map(in_list).collect();
        let mut rejection = rejection.with_names(in_message);
        rejection.nodes = nodes;
        Self { rejection: rejection.into(), line: None, column: None }
    }

    /// The text at `line` cannot be read.
    pub(super) fn at(line: u64, message: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(Reason::Malformed, "", message) }
    }

    pub(super) fn not_a_tree(message: impl Into<String>) -> Self {
        Self::new(Reason::NotATree, "tree", message)
    }

    pub(super) fn no_tree(advice: &str) -> Self {
        Self::new(Reason::EmptyTree, "tree", format!("the game has no tree; {advice}"))
    }

    pub(super) fn too_large(options: &Options) -> Self {
        let limit = options.max_nodes;
        let message = format!("the game is past the limit of {limit} nodes (--max-nodes)");
        Self::new(Reason::TooLarge, "tree", message)
    }

    /// Adds `note` to the end of its message.
    pub(crate) fn with_note(mut self, note: &str) -> Self {
        self.rejection.message.push_str(note);
        self
    }
}

/// Puts a word from the input in quotes for a message. A long word is shortened, and characters that
/// cannot be seen are escaped. A number gets no quotes.
pub(super) fn quote(word: &str) -> String {
    if plain_number(word).is_some() {
        return word.to_owned();
    }
    let shown: String = word.chars().take(MOST_QUOTED).collect();
    let ellipsis = if shown.len() < word.len() { "..." } else { "" };
    let escape = |unseen: &Captures<'_>| unseen[0].escape_default().to_string();
    let shown = regex!(r"[\pZ\pC\p{DI}--\x20]").replace_all(&shown, escape);
    format!("\"{shown}{ellipsis}\"")
}

/// The number that `word` is, if it is written just as that number is printed.
pub(super) fn plain_number(word: &str) -> Option<i128> {
    word.parse().ok().filter(|number: &i128| number.to_string() == word)
}

/// Writes a word as it must be typed into a shell.
pub(super) fn for_shell(word: &str) -> String {
    if word.chars().all(|c| c.is_alphanumeric() || "-_./@,".contains(c)) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
