//! Why a game cannot be solved.

/// A fault in a tree or a question.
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
}

impl Rejection {
    /// A fault in `field`.
    #[cold]
    #[doc(hidden)]
    pub fn new(reason: Reason, field: impl Into<String>, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), field: field.into() }
    }

    #[cold]
    pub(crate) fn of_tree(reason: Reason, message: impl Into<String>) -> Self {
        Self::new(reason, "tree", message)
    }

    #[cold]
    pub(crate) fn unknown_node(field: &str, value: i32) -> Self {
        let message = format!("{field} is {value}, but no node of the tree has that value");
        Self::new(Reason::UnknownNode, field, message)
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
