//! A game as it was read.

use super::keys::{self, Names};

/// Two nodes, with the parent first if that is known.
pub(super) type Edge = (i32, i32);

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
    /// The node that pictures of edges have at the top, if the input says which.
    pub(crate) root: Option<i32>,
    /// The items or edges of `form` are in the input's order, so their positions mean something there.
    pub(crate) is_in_order: bool,
    /// The input gave it as the schema's `LevelOrder` or `Edges`, in which another tool may have
    /// turned a null into 0. It is sent as it stands, so that the server's rule for a node 0 applies.
    pub(crate) is_packed: bool,
    /// Which two columns it was read from, for the end of a refusal. It is empty if it had none.
    pub(crate) note: String,
}

/// Every tree that is read is converted to one of these two forms.
#[derive(Clone, Debug)]
pub(crate) enum DraftForm {
    /// A level-order list, with -1 for a missing child.
    LevelOrder(Vec<i32>),
    Edges(Vec<Edge>),
}

/// Everything about a game but its tree, as the input or the flags give it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Given {
    pub(crate) n: Option<i32>,
    pub(crate) x: Option<String>,
    pub(crate) y: Option<String>,
    pub(crate) moves: Option<Vec<String>>,
    pub(crate) find_opening: bool,
    pub(crate) top_moves: Option<usize>,
    pub(crate) only_winning: bool,
    pub(crate) include_line: bool,
    pub(crate) include_played: bool,
    pub(crate) include_board: bool,
    /// For each `Output:` or `expected` in the input, whether it says that the second player wins.
    pub(crate) expected: Vec<bool>,
}

impl From<DraftForm> for DraftTree {
    fn from(form: DraftForm) -> Self {
        Self {
            form,
            names: None,
            root: None,
            is_in_order: true,
            is_packed: false,
            note: String::new(),
        }
    }
}

impl DraftTree {
    /// The tree of `edges`, or of the one node `root` if there are none.
    pub(super) fn new(names: Option<Box<Names>>, root: Option<i32>, edges: Vec<Edge>) -> Self {
        let lone = edges.is_empty().then(|| DraftForm::LevelOrder(Vec::from_iter(root)));
        Self { names, root, ..lone.unwrap_or(DraftForm::Edges(edges)).into() }
    }

    /// The number by which the solver would know the node that `key` names.
    pub(crate) fn node(&self, key: &str) -> Option<i32> {
        match &self.names {
            Some(names) => names.node(key),
            None => keys::whole_number(key.trim())?.try_into().ok(),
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

impl Given {
    /// x, y and the later moves, in order.
    pub(crate) fn played(&self) -> impl Iterator<Item = &String> {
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
        self.include_board |= flags.include_board;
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
pub(super) fn moves(items: &[impl AsRef<str>]) -> Result<Vec<String>, &'static str> {
    let node = |item: &str| (!item.is_empty()).then(|| item.into());
    let moves: Option<_> = items.iter().map(|item| node(item.as_ref())).collect();
    moves.ok_or("every move must be a node; passes are not listed")
}
