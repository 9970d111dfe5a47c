//! A game as it was read.

use std::fmt;

use super::keys::{self, Names};

/// A game whose text could be read. The solver has yet to check that it follows the rules.
#[derive(Debug)]
pub(crate) struct Draft {
    pub(crate) tree: DraftTree,
    pub(crate) given: Given,
}

#[derive(Debug)]
pub(crate) struct DraftTree {
    pub(crate) form: DraftForm,
    /// The names or large numbers that the nodes of `form` stand for. It is `None` if `form` holds
    /// the input's own values.
    pub(crate) names: Option<Box<Names>>,
}

/// Every tree that is read is converted to one of these two forms.
#[derive(Clone, Debug)]
pub(crate) enum DraftForm {
    /// A level-order list, with -1 for a missing child.
    LevelOrder(Vec<i32>),
    /// A list of edges. Pictures draw the first node of the first edge as the root.
    Edges(Vec<(i32, i32)>),
}

/// A node as a flag or a game names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    Value(i32),
    /// A name, or a number that is too large for a value or is spelled unusually, such as `07`.
    Text(String),
}

/// Everything about a game but its tree, as the input or the flags give it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Given {
    pub(crate) n: Option<i32>,
    pub(crate) x: Option<Key>,
    pub(crate) y: Option<Key>,
    pub(crate) moves: Option<Vec<Key>>,
    pub(crate) find_opening: bool,
    pub(crate) top_moves: Option<usize>,
    pub(crate) only_winning: bool,
    pub(crate) include_line: bool,
    /// For each `Output:` or `expected` in the input, whether it says that the second player wins.
    pub(crate) expected: Vec<bool>,
}

impl From<DraftForm> for DraftTree {
    fn from(form: DraftForm) -> Self {
        Self { form, names: None }
    }
}

impl DraftTree {
    /// The number by which the solver would know the node that `key` names.
    pub(crate) fn node(&self, key: &Key) -> Option<i32> {
        match (&self.names, key) {
            (Some(names), _) => names.node(&key.to_string()),
            (None, Key::Value(value)) => Some(*value),
            (None, Key::Text(text)) => keys::value(text).ok(),
        }
    }

    /// Whether it has more than `nodes` nodes, assuming that it is a tree.
    pub(super) fn has_more_than(&self, nodes: usize) -> bool {
        match &self.form {
            DraftForm::LevelOrder(slots) if slots.len() <= nodes => false,
            DraftForm::LevelOrder(slots) => slots.iter().filter(|&&slot| slot >= 0).count() > nodes,
            DraftForm::Edges(edges) => edges.len() >= nodes,
        }
    }
}

impl From<&str> for Key {
    fn from(text: &str) -> Self {
        let text = text.trim();
        let is_plain = text == "0" || !text.trim_start_matches('-').starts_with(['0', '+']);
        let value = text.parse().ok().filter(|_| is_plain);
        value.map_or_else(|| Self::Text(text.to_owned()), Self::Value)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value(value) => value.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl Given {
    /// x, y and the later moves, in order.
    pub(crate) fn played(&self) -> impl Iterator<Item = &Key> {
        self.x.iter().chain(&self.y).chain(self.moves.iter().flatten())
    }

    /// Overrides the input's own values with those that `flags` has.
    pub(crate) fn replace_with(&mut self, flags: &Self) {
        let has_other_x = flags.x.is_some() && self.x.is_some() && flags.x != self.x;
        if flags.find_opening || has_other_x || (flags.y.is_some() && flags.y != self.y) {
            // The flags change the question, so the input's expected answer no longer applies.
            self.expected.clear();
        }
        if flags.find_opening {
            (self.x, self.y, self.moves) = (None, None, None);
        }
        self.n = flags.n.or(self.n);
        self.x = flags.x.clone().or(self.x.take());
        self.y = flags.y.clone().or(self.y.take());
        self.moves = flags.moves.clone().or(self.moves.take());
        self.find_opening = (self.find_opening || flags.find_opening) && self.x.is_none();
        self.top_moves = flags.top_moves.or(self.top_moves);
        self.include_line |= flags.include_line;
    }
}

/// Reads the word of an expected answer: whether the second player wins. Some judges print 1 or 0.
pub(super) fn expected_answer(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

/// Makes the moves of a list's items, in which a null is empty.
pub(super) fn moves(items: &[impl AsRef<str>]) -> Result<Vec<Key>, &'static str> {
    let node = |item: &str| (!item.is_empty()).then(|| item.into());
    let moves: Option<_> = items.iter().map(|item| node(item.as_ref())).collect();
    moves.ok_or("every move must be a node; passes are not listed")
}
