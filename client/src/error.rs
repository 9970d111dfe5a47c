//! The one error type.

use std::{fmt::Display, sync::Arc};

use crate::Rejection;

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
    #[error("{1}")]
    Outage(ErrorKind, String),
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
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

impl Display for ErrorKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Rejected => "rejected",
            Self::Unavailable => "unavailable",
            Self::DeadlineExceeded => "deadline_exceeded",
            Self::Refused => "refused",
            Self::InvalidSetting => "invalid_setting",
            Self::Protocol => "protocol",
        })
    }
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self(Arc::new(Cause::Failed(kind, message.to_string())))
    }

    pub(crate) fn outage(kind: ErrorKind, message: impl Display) -> Self {
        Self(Arc::new(Cause::Outage(kind, message.to_string())))
    }

    pub(crate) fn invalid_setting(message: impl Display) -> Self {
        Self::new(ErrorKind::InvalidSetting, message)
    }

    /// What went wrong, for programs.
    pub fn kind(&self) -> ErrorKind {
        match *self.0 {
            Cause::Rejected(_) => ErrorKind::Rejected,
            Cause::Failed(kind, _) | Cause::Outage(kind, _) => kind,
        }
    }

    /// Whether no server is left: every replica is down, or refuses the client. The next games will
    /// fail too, so a batch may as well stop. Any other error is about its own game alone.
    pub fn is_outage(&self) -> bool {
        matches!(*self.0, Cause::Outage(..))
    }

    /// What is wrong with the game, if the game is at fault.
    pub fn rejection(&self) -> Option<&Rejection> {
        match &*self.0 {
            Cause::Rejected(rejection) => Some(rejection),
            Cause::Failed(..) | Cause::Outage(..) => None,
        }
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        Self(Arc::new(Cause::Rejected(rejection)))
    }
}
