//! What is wrong with a game.

/// A fault in a game.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Rejection {
    /// The kind of fault.
    pub reason: Reason,
    /// What is wrong, where, and what to do. The wording may change.
    pub message: String,
    /// The request field at fault, such as `x`, `moves[3]` or `tree.text`. It may be empty.
    pub field: String,
}

impl Rejection {
    /// A rejection of your own, for a fault that you find before the game is sent.
    pub fn new(reason: Reason, field: impl Into<String>, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), field: field.into() }
    }

    pub(crate) fn of_tree(reason: Reason, message: String) -> Self {
        Self::new(reason, "tree", message)
    }
}

/// The kinds of fault in a game. Each displays as its name in JSON.
///
/// ```
/// assert_eq!(treecolor_client::Reason::NotATree.to_string(), "not_a_tree");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Reason {
    /// The tree has no nodes.
    EmptyTree,
    /// The text cannot be read, a value is out of range, or the id is too long.
    Malformed,
    /// A value has no parent slot, or the edges have a cycle or fall into several parts.
    NotATree,
    /// A value appears twice.
    DuplicateNode,
    /// `n` is not the number of nodes.
    CountMismatch,
    /// There is no x, or there are moves without y.
    MissingMove,
    /// A move names no node.
    UnknownNode,
    /// A move's node is taken or out of reach, or the game is over.
    IllegalMove,
    /// The game is past one of the server's limits.
    TooLarge,
    /// A reason that is newer than this SDK.
    #[cfg_attr(feature = "serde", serde(other))]
    Other,
}
