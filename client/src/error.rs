//! The one error type.

use std::{fmt::Display, sync::Arc};

/// Why a game has no solution, or a client could not be made. [`Error::kind`] says what to do.
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Arc<Cause>);

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error(transparent)]
    Rejected(Rejection),
    #[error("{1}")]
    Failed(ErrorKind, String),
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The game is at fault, and [`Error::rejection`] says how. Mend it before you send it again.
    Rejected,
    /// No server answered, for as long as the client was to retry. Send the game again later.
    Unavailable,
    /// The game's deadline passed. Send it again, perhaps with more time.
    DeadlineExceeded,
    /// The server refused the token, or TLS failed. Check the credentials.
    Refused,
    /// An address, a token or a certificate given to the [`Builder`](crate::Builder) is unusable.
    InvalidSetting,
    /// The peer does not speak treecolor's protocol. Check the address.
    Protocol,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self(Arc::new(Cause::Failed(kind, message.to_string())))
    }

    pub(crate) fn invalid_setting(message: impl Display) -> Self {
        Self::new(ErrorKind::InvalidSetting, message)
    }

    /// What went wrong, for programs.
    pub fn kind(&self) -> ErrorKind {
        match *self.0 {
            Cause::Rejected(_) => ErrorKind::Rejected,
            Cause::Failed(kind, _) => kind,
        }
    }

    /// What is wrong with the game, if the game is at fault.
    pub fn rejection(&self) -> Option<&Rejection> {
        match &*self.0 {
            Cause::Rejected(rejection) => Some(rejection),
            Cause::Failed(..) => None,
        }
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        Self(Arc::new(Cause::Rejected(rejection)))
    }
}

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
    pub(crate) fn of_tree(reason: Reason, message: String) -> Self {
        Self { reason, message, field: "tree".to_owned() }
    }
}

/// The kinds of fault in a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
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
    Other,
}
