//! What is wrong with a game.

use super::NodeName;

/// A fault in a game, from [`Error::rejection`](crate::Error::rejection).
///
/// Show people its message. A program can find the fault from the other fields. With the `serde`
/// feature, a rejection can be written and read as JSON.
///
/// ```
/// # use treecolor_client::{Game, Reason, Tree};
/// # #[tokio::main] async fn main() {
/// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
/// let error = client.solve(Game::new(Tree::text("[1,7,7]"), 1)).await.unwrap_err();
/// let rejection = error.rejection().unwrap();
/// assert_eq!(rejection.reason, Reason::DuplicateNode);
/// assert_eq!(rejection.index, Some(2));
/// assert_eq!(rejection.nodes, [7]);
/// # }
/// ```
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
    /// The nodes at fault: a repeated value, a value without a parent, the two ends of a bad edge,
    /// a node from each of two parts, or the node of a bad move.
    pub nodes: Vec<NodeName>,
    /// The position, from 0, of the list's item or the edge at fault. For a repeat it is the later
    /// one.
    pub index: Option<u32>,
    /// Where a [text](crate::Tree::text) stops being readable, in bytes from 0.
    pub offset: Option<u32>,
    /// The message with `{0}` and `{1}` in place of the nodes. It is empty if there are no nodes.
    pub message_format: String,
}

impl Rejection {
    /// A rejection of your own, for a fault that you find before the game is sent.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// let error = Error::from(Rejection::new(Reason::MissingMove, "x", "choose a node first"));
    /// assert_eq!(error.kind(), ErrorKind::Rejected);
    /// ```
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

    /// The same rejection, with each node's value replaced by your own name for it, in
    /// [`Self::nodes`] and in the message. A [`KeyedGame`](crate::KeyedGame) does this itself.
    ///
    /// ```
    /// # use treecolor_client::{Game, NodeName, Tree};
    /// # #[tokio::main] async fn main() {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let error = client.solve(Game::new(Tree::text("[1,2,3]"), 9)).await.unwrap_err();
    /// let rejection = error.rejection().unwrap().clone();
    /// let rejection = rejection.with_names(|node| NodeName::of(format!("room {node}")));
    /// assert_eq!(rejection.message, r#"x is "room 9", but the tree has no such node"#);
    /// # }
    /// ```
    pub fn with_names(mut self, mut name: impl FnMut(i32) -> NodeName) -> Self {
        for node in &mut self.nodes {
            if let Some(value) = node.value() {
                *node = name(value);
            }
        }
        if !self.message_format.is_empty() {
            // A name may itself hold `{1}`, so the format is split before any name goes in.
            let first = self.nodes.first().map(NodeName::quoted).unwrap_or_default();
            let second = self.nodes.get(1).map(NodeName::quoted).unwrap_or_default();
            let parts = self.message_format.split("{0}").map(|part| part.replace("{1}", &second));
            self.message = Vec::from_iter(parts).join(&first);
        }
        self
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
