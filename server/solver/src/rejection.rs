//! Why a game cannot be solved.

/// A fault in a tree or a question.
///
/// ```
/// use treecolor_solver::Tree;
///
/// let rejection = "[1,7,null,7]".parse::<Tree>().unwrap_err();
/// assert_eq!((rejection.nodes, rejection.index), (vec![7], Some(3)));
/// assert_eq!(rejection.message_format.replace("{0}", "7"), rejection.message);
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Rejection {
    /// The kind of fault.
    pub reason: Reason,
    /// What is wrong, where, and what to do.
    pub message: String,
    /// The request field at fault, such as `x`, `moves[3]` or `tree`.
    pub field: String,
    /// The nodes at fault: a repeated value, a value without a parent, the two ends of a bad edge, a
    /// node from each of two parts, or the node of a bad move.
    pub nodes: Vec<i32>,
    /// The position, from 0, of the list's item or the edge at fault. For a repeated value or edge
    /// it is the later one.
    pub index: Option<u32>,
    /// Where a text stops being readable, in bytes from 0.
    pub offset: Option<u32>,
    /// If there are nodes: the message, with `{0}` in place of the first and `{1}` of the second, for
    /// callers who know their nodes by other names. It holds no text from the input.
    pub message_format: String,
}

impl Rejection {
    /// A fault in `field` that concerns no node. This is for code that reads trees in a form of its own.
    #[cold]
    pub fn new(reason: Reason, field: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            reason,
            message: message.into(),
            field: field.into(),
            nodes: Vec::new(),
            index: None,
            offset: None,
            message_format: String::new(),
        }
    }

    /// A fault of these `nodes`, which `format` calls `{0}` and `{1}`.
    ///
    /// ```
    /// use treecolor_solver::{Reason, Rejection};
    ///
    /// let rejection = Rejection::about(&[4, 7], Reason::NotATree, "tree", "{0} is above {1} twice");
    /// assert_eq!(rejection.message, "4 is above 7 twice");
    /// ```
    #[cold]
    pub fn about(nodes: &[i32], reason: Reason, field: &str, format: impl Into<String>) -> Self {
        let message_format = format.into();
        let mut message = message_format.clone();
        for (index, node) in nodes.iter().enumerate() {
            message = message.replace(&format!("{{{index}}}"), &node.to_string());
        }
        Self { nodes: nodes.to_vec(), message_format, ..Self::new(reason, field, message) }
    }

    /// Sets the [`index`](Self::index).
    #[must_use]
    pub fn at(self, index: usize) -> Self {
        Self { index: index.try_into().ok(), ..self }
    }

    /// Adds `words` to the end of the message, and of its format.
    #[must_use]
    pub fn followed_by(mut self, words: &str) -> Self {
        self.message.push_str(words);
        if !self.nodes.is_empty() {
            self.message_format.push_str(words);
        }
        self
    }

    #[cold]
    pub(crate) fn of_tree(reason: Reason, message: impl Into<String>) -> Self {
        Self::new(reason, "tree", message)
    }

    #[cold]
    pub(crate) fn unknown_node(field: &str, value: i32) -> Self {
        let format = format!("{field} is {{0}}, but the tree has no such node");
        Self::about(&[value], Reason::UnknownNode, field, format)
    }

    #[cold]
    pub(crate) fn missing_opening() -> Self {
        let message = "x is missing; give the first player's node as x, or ask for the best opening \
                       (find_opening, or --opening on the command line)";
        Self::new(Reason::MissingMove, "x", message)
    }
}

/// The kinds of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reason {
    /// The tree has no nodes.
    EmptyTree,
    /// The input cannot be read, holds a value out of range, or contradicts itself.
    Malformed,
    /// The nodes do not form one tree.
    NotATree,
    /// A value appears twice.
    DuplicateNode,
    /// `n` is not the number of nodes.
    CountMismatch,
    /// A move is absent that the question needs.
    MissingMove,
    /// A move names no node.
    UnknownNode,
    /// A move breaks the rules.
    IllegalMove,
    /// The tree or the answer is past a limit.
    TooLarge,
}
