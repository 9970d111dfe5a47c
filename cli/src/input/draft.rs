//! What the readers give: a game as it was read, before the solver has checked it.

use std::{collections::HashSet, io};

use super::{fault::Fault, names::Names, word};

/// Two nodes, with the parent first if that is known.
pub(super) type Edge = (i32, i32);

/// What stands for a missing child in [`DraftForm::LevelOrder`].
pub(super) const NO_NODE: i32 = -1;

/// Takes each game that a reader finds. An error ends the reading.
pub(super) type Emit<'a> = &'a mut dyn FnMut(FoundGame) -> io::Result<()>;

/// A game of the input, or the fault of text that should have been one.
#[derive(Debug)]
pub(crate) struct FoundGame {
    pub(crate) id: Option<String>,
    /// The line at which it starts.
    pub(crate) line: u64,
    pub(crate) game: Result<Draft, Fault>,
}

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
    /// What to add to a rejection of the tree, such as the columns that it was read from.
    pub(crate) note: String,
    /// It is a table of names, so a header that was not recognized may have become one of its edges.
    pub(crate) may_have_header_as_edge: bool,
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

impl FoundGame {
    pub(super) fn at(line: u64, game: Result<Draft, Fault>) -> Self {
        Self { id: None, line, game }
    }
}

impl From<Fault> for FoundGame {
    fn from(fault: Fault) -> Self {
        Self::at(fault.line.unwrap_or(1), Err(fault))
    }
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
            may_have_header_as_edge: false,
        }
    }
}

impl DraftTree {
    /// The tree of `edges`, or of the one node `root` if there are none.
    pub(super) fn new(names: Option<Box<Names>>, root: Option<i32>, edges: Vec<Edge>) -> Self {
        let form = if edges.is_empty() {
            DraftForm::LevelOrder(Vec::from_iter(root))
        } else {
            DraftForm::Edges(edges)
        };
        Self { names, root, ..form.into() }
    }

    /// The number by which the solver would know the node that `key` names.
    pub(crate) fn node(&self, key: &str) -> Option<i32> {
        match &self.names {
            Some(names) => names.node(key),
            None => word::whole_number(key.trim())?.try_into().ok(),
        }
    }

    /// Adds to its [`note`](Self::note).
    pub(super) fn with_note(mut self, note: &str) -> Self {
        self.note.push_str(note);
        self
    }

    /// The numbers of its nodes.
    pub(super) fn nodes(&self) -> HashSet<i32> {
        match &self.form {
            DraftForm::LevelOrder(slots) => {
                slots.iter().copied().filter(|&slot| slot != NO_NODE).collect()
            }
            DraftForm::Edges(edges) => edges.iter().flat_map(|&(a, b)| [a, b]).collect(),
        }
    }

    /// Whether it has more than `nodes` nodes, assuming that it is a tree.
    pub(super) fn has_more_than(&self, nodes: usize) -> bool {
        match &self.form {
            DraftForm::LevelOrder(slots) => {
                slots.len() > nodes && slots.iter().filter(|&&slot| slot != NO_NODE).count() > nodes
            }
            DraftForm::Edges(edges) => edges.len() >= nodes,
        }
    }
}

impl Given {
    /// Returns x, y and the later moves, in order.
    pub(crate) fn played(&self) -> impl Iterator<Item = &String> {
        self.x.iter().chain(&self.y).chain(self.moves.iter().flatten())
    }

    /// Overrides the input's own values with those that `flags` has. `--opening` also erases x, y and
    /// the moves.
    ///
    /// This comes after the reading, so no flag here saves a game that has a [`Fault`].
    pub(crate) fn replace_with(&mut self, flags: &Self) {
        if self.is_changed_by(flags) {
            self.expected.clear();
        }
        if flags.find_opening {
            self.x = None;
            self.y = None;
            self.moves = None;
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

    /// Whether `flags` ask another question than the one that the input's expected answer is for.
    fn is_changed_by(&self, flags: &Self) -> bool {
        let has_other_x = flags.x.is_some() && self.x.is_some() && flags.x != self.x;
        let has_other_y = flags.y.is_some() && flags.y != self.y;
        flags.find_opening || has_other_x || has_other_y
    }
}

/// Reads `true` or `false` in any letter case. Some judges print 1 or 0.
pub(super) fn truth(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

/// Makes the moves of a list's items, in which a null is empty.
pub(super) fn moves(items: &[impl AsRef<str>]) -> Result<Vec<String>, &'static str> {
    if items.iter().any(|item| item.as_ref().is_empty()) {
        return Err("every move must be a node; passes are not listed");
    }
    Ok(items.iter().map(|item| item.as_ref().to_owned()).collect())
}
