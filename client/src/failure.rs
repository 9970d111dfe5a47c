//! Why a call or a connection ended. The transport says which kind it was, and the engine acts on
//! it.

use std::fmt::Display;

use crate::{Error, ErrorKind};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Failure {
    pub(crate) kind: FailureKind,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FailureKind {
    /// The replica cannot serve at present, through no fault of any game: it is down or draining.
    Unavailable,
    /// The replica turned the call away unread, so sending its games again is not a retry.
    NotStarted,
    /// The replica turned the call away because it has too many open.
    Overloaded,
    /// The call ended abruptly, and one of its games may be the cause.
    Broken,
    /// Trying again will not help until someone changes a setting. Callers get an error of the
    /// given kind.
    Refused(ErrorKind),
    /// The games of more than `limit` bytes are at fault, and the replica is not.
    TooLarge { limit: usize },
}

impl Failure {
    /// The message may quote the peer, and callers will print it, so control characters are
    /// dropped.
    pub(crate) fn new(kind: FailureKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string().replace(char::is_control, "") }
    }

    /// The error that callers get for this failure of the replica at `address`.
    pub(crate) fn at(&self, address: impl Display) -> Error {
        let kind = match self.kind {
            FailureKind::Refused(kind) => kind,
            _ => ErrorKind::Unavailable,
        };
        Error::new(kind, format!("{address}: {self}"))
    }
}
