//! A game as it was read.

use std::{convert::Infallible, fmt, str::FromStr};

use treecolor_client::KeyedTree;

/// A game that is well spelled. Whether it follows the rules is for the solver to say.
#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub(crate) tree: Tree,
    pub(crate) given: Given,
}

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub(crate) form: Form,
    /// The input's own keys for the numbers in the form, unless the numbers are its keys.
    pub(crate) keys: Option<KeyedTree<String>>,
}

/// The two forms that every input comes down to.
#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// With -1 for a missing child.
    LevelOrder(Vec<i32>),
    /// A picture hangs from the first end of the first edge.
    Edges(Vec<(i32, i32)>),
}

/// A node as a flag or a game names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    Value(i32),
    /// A name, or a number that is large or not plainly spelled.
    Text(String),
}

/// What an input or the flags say beside the tree.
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
    /// Each `Output:` or `expected` of the input: whether it says that the second player wins.
    pub(crate) expected: Vec<bool>,
}

impl From<Form> for Tree {
    fn from(form: Form) -> Self {
        Self { form, keys: None }
    }
}

impl From<Tree> for Draft {
    fn from(tree: Tree) -> Self {
        Self { tree, given: Given::default() }
    }
}

impl Tree {
    /// The number of nodes, if they make a tree.
    pub(super) fn node_count(&self) -> usize {
        match &self.form {
            Form::LevelOrder(slots) => slots.iter().filter(|&&slot| slot >= 0).count(),
            Form::Edges(edges) => edges.len() + 1,
        }
    }
}

impl FromStr for Key {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let text = text.trim();
        let value = text.parse().ok().filter(|value: &i32| value.to_string() == text);
        Ok(value.map_or_else(|| Self::Text(text.to_owned()), Self::Value))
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

    /// Puts each value that `flags` has in the place of the input's own.
    pub(super) fn replace_with(&mut self, flags: &Self) {
        let has_other_x = flags.x.is_some() && self.x.is_some() && flags.x != self.x;
        if flags.find_opening || has_other_x || (flags.y.is_some() && flags.y != self.y) {
            // What the input expects is the answer to another question.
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
