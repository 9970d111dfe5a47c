//! Why a call or a connection ended. The transport says which kind it was, and the engine acts on
//! it.

use std::{fmt::Display, sync::Arc};

use crate::{Error, ErrorKind, Setting, error::Source, message::Message};

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Failure {
    pub(crate) kind: FailureKind,
    message: String,
    setting: Option<Setting>,
    cause: Option<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FailureKind {
    /// The replica cannot serve at present, through no fault of any game: it is down or draining.
    Unavailable,
    /// The replica turned the call away unread, so the first time, that does not count as a try.
    NotStarted,
    /// The replica turned the call away because it has too many open.
    Overloaded,
    /// The call got a status or a page that does not say whether one of its games is the cause.
    Unexplained,
    /// The call made no progress for too long. The engine finds this out itself.
    TimedOut,
    /// The call ended without a status, and one of its games may be the cause.
    Broken,
    /// Trying again will not help until someone changes a setting. Games get an error of the
    /// given kind.
    Refused(ErrorKind),
    /// The games of more than `limit` bytes are at fault, and the replica is not.
    TooLarge { limit: usize },
}

impl FailureKind {
    pub(crate) fn may_be_caused_by_a_game(self) -> bool {
        matches!(self, Self::Broken | Self::Unexplained)
    }

    /// Whether the replica turned the call away before it read any game.
    pub(crate) fn leaves_games_unread(self) -> bool {
        matches!(self, Self::NotStarted | Self::Overloaded | Self::Refused(_))
    }
}

impl Failure {
    /// The message may quote the peer, and users will print it, so control characters are
    /// dropped.
    pub(crate) fn new(kind: FailureKind, message: impl Display) -> Self {
        Self {
            kind,
            message: message.to_string().replace(char::is_control, ""),
            setting: None,
            cause: None,
        }
    }

    /// Names the setting that the user should look at.
    pub(crate) fn mended_by(self, setting: impl Into<Option<Setting>>) -> Self {
        Self { setting: setting.into(), ..self }
    }

    pub(crate) fn caused_by(self, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { cause: Some(Arc::new(cause)), ..self }
    }

    /// The error that games get for this failure of the replica at `address`.
    pub(crate) fn at(&self, address: impl Display) -> Error {
        let kind = match self.kind {
            FailureKind::Refused(kind) => kind,
            _ => ErrorKind::Unavailable,
        };
        let message = Message::new(format_args!("{address}: {self}"), self.setting);
        Error::caused_by(self.cause.clone(), kind, message)
    }
}
