//! Which words of the rows are nodes, and which stand for no parent.
//!
//! `--root` and `--no-parent` have the first say. Among numbers, a word's class settles the rest.
//! Among names it does not, since `NA` may be North America.

use std::collections::HashSet;

use super::{Ends, rows::EdgeRows};
use crate::input::{
    draft::Edge,
    fault::{Fault, for_shell, quote},
    keys::Keys,
    options::Options,
    word::{Class, Null, Word},
};

/// The words that `--root` and `--no-parent` give.
#[derive(Clone, Copy)]
pub(super) struct Flags<'a> {
    root: Option<Word<'a>>,
    no_parent: Option<Word<'a>>,
}

impl<'a> Flags<'a> {
    pub(super) fn new(options: &'a Options) -> Self {
        Self {
            root: options.root.as_deref().map(Word::new),
            no_parent: options.no_parent.as_deref().map(Word::new),
        }
    }

    pub(super) fn with_no_parent(self, word: Word<'a>) -> Self {
        Self { no_parent: Some(word), ..self }
    }

    #[inline]
    pub(super) fn is_root(&self, word: Word<'_>) -> bool {
        self.root.is_some_and(|root| is_named_by(word, root))
    }

    /// Whether `word` is a node, if either flag names it.
    #[inline]
    pub(super) fn say_is_node(&self, word: Word<'_>) -> Option<bool> {
        if self.is_root(word) {
            Some(true)
        } else if self.no_parent.is_some_and(|no_parent| is_named_by(word, no_parent)) {
            Some(false)
        } else {
            None
        }
    }

    /// Whether two values are an edge whatever the header says: they differ, and both are nodes.
    #[inline]
    pub(super) fn is_plain_edge(&self, (first, second): Edge) -> bool {
        let no_parent = self.no_parent.and_then(Word::value);
        first != second && no_parent != Some(first) && no_parent != Some(second)
    }

    /// Whether `--root` names a word of the rows that is no value, such as `TBD` above numbers. The
    /// user has then said that the keys are mixed.
    pub(super) fn names_odd_root(&self, rows: &EdgeRows) -> bool {
        self.root.is_some_and(|root| root.value().is_none())
            && rows.words().any(|word| self.is_root(word))
    }
}

/// Whether `word` is the value of a `flag`, however the two are spelled.
fn is_named_by(word: Word<'_>, flag: Word<'_>) -> bool {
    word.identity() == flag.identity()
        || (!word.text.is_ascii() && word.usual_spelling() == flag.text)
}

/// Tells the nodes of one tree from its nulls.
pub(super) struct Nulls<'a> {
    flags: Flags<'a>,
    ends: Ends,
    has_names: bool,
    /// The doubtful words that have rows of their own.
    with_rows: HashSet<&'a str>,
}

impl<'a> Nulls<'a> {
    pub(super) fn new(rows: &'a EdgeRows, ends: Ends, keys: &Keys, flags: Flags<'a>) -> Self {
        let has_names = matches!(keys, Keys::Names(_));
        let mut with_rows = HashSet::new();
        if has_names && matches!(ends, Ends::ParentAnd(_)) {
            let doubtful = rows.children().filter(|&child| is_doubtful_among_names(child));
            with_rows.extend(doubtful.map(|child| child.text));
        }
        Self { flags, ends, has_names, with_rows }
    }

    /// Whether `word` is a node. It is a fault if nothing says whether it is.
    #[inline]
    pub(super) fn is_node(&self, word: Word<'_>, line: u64) -> Result<bool, Fault> {
        if let Some(is_node) = self.flags.say_is_node(word) {
            Ok(is_node)
        } else if self.has_names && is_doubtful_among_names(word) {
            self.settle(word).ok_or_else(|| Fault { line: Some(line), ..ambiguous(word.text) })
        } else {
            Ok(!word.is_null())
        }
    }

    /// Whether a doubtful word is a node, if the input says.
    fn settle(&self, word: Word<'_>) -> Option<bool> {
        // A lone `N` is a null in lists, but in a table it is as likely a name.
        let is_usual_null = word.is_null() && !word.text.eq_ignore_ascii_case("n");
        match self.ends {
            Ends::Nodes => Some(true),
            Ends::ParentAnd(_) if self.with_rows.contains(word.text) => Some(true),
            Ends::ParentAnd(_) if is_usual_null => Some(false),
            _ => None,
        }
    }
}

/// Whether a word may be a name, or stand for no parent.
fn is_doubtful_among_names(word: Word<'_>) -> bool {
    matches!(word.class, Class::Null(Null::Spelled | Null::MinusOne) | Class::Placeholder)
}

/// The fault of a word that may be a node or stand for no parent, with the flag for each reading.
pub(super) fn ambiguous(text: &str) -> Fault {
    let value = for_shell(text);
    Fault::not_a_tree(format!(
        "{} may be a node, or stand for no parent; add --root {value} if it is a node, or \
         --no-parent {value} if it is not",
        quote(text)
    ))
}
