//! The one error type.

use std::{
    error::Error as StdError,
    fmt::{self, Display},
    sync::Arc,
};

use crate::Rejection;

/// The error of the system, of TLS or of gRPC that lies behind an [`Error`].
pub(crate) type Source = Arc<dyn StdError + Send + Sync>;

/// Why a game has no solution, or a client could not be made. [`Error::kind`] says what to do.
///
/// The message tells the whole story. [`source`](StdError::source) gives programs the cause, such
/// as an [`io::Error`](std::io::Error).
#[derive(Clone, Debug)]
pub struct Error(Arc<Details>);

#[derive(Debug)]
enum Details {
    Rejected(Rejection),
    Failed { kind: ErrorKind, message: String, source: Option<Source>, is_outage: bool },
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "snake_case")]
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
    /// A setting of the [`Builder`](crate::Builder) is unusable, such as an address or a token.
    InvalidSetting,
    /// The peer does not speak treecolor's protocol. Check the address.
    Protocol,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self::caused_by(None, kind, message)
    }

    pub(crate) fn caused_by(
        source: Option<Source>,
        kind: ErrorKind,
        message: impl Display,
    ) -> Self {
        let message = message.to_string();
        Self(Arc::new(Details::Failed { kind, message, source, is_outage: false }))
    }

    pub(crate) fn invalid_setting(message: impl Display) -> Self {
        Self::new(ErrorKind::InvalidSetting, message)
    }

    /// The same error, with some words before its message.
    pub(crate) fn prefixed(&self, prefix: impl Display) -> Self {
        Self::caused_by(self.shared_source().cloned(), self.kind(), format!("{prefix}{self}"))
    }

    /// One error for the failures of all replicas. If any refused the client, it has the kind and
    /// the source of that refusal, since the user can do something about it.
    pub(crate) fn outage(prefix: &str, failures: &[&Self]) -> Self {
        let chief = failures.iter().min_by_key(|it| it.kind() == ErrorKind::Unavailable);
        let messages: Vec<_> = failures.iter().map(ToString::to_string).collect();
        Self(Arc::new(Details::Failed {
            kind: chief.map_or(ErrorKind::Unavailable, |it| it.kind()),
            message: format!("{prefix}{}", messages.join("; ")),
            source: chief.and_then(|it| it.shared_source()).cloned(),
            is_outage: true,
        }))
    }

    fn shared_source(&self) -> Option<&Source> {
        if let Details::Failed { source, .. } = &*self.0 { source.as_ref() } else { None }
    }

    /// What went wrong, for programs.
    pub fn kind(&self) -> ErrorKind {
        if let Details::Failed { kind, .. } = *self.0 { kind } else { ErrorKind::Rejected }
    }

    /// Whether no server is left: every replica is down, or refuses the client. The next games will
    /// fail too, so a batch may as well stop. Any other error is about its own game alone.
    pub fn is_outage(&self) -> bool {
        matches!(*self.0, Details::Failed { is_outage: true, .. })
    }

    /// What is wrong with the game, if the game is at fault.
    pub fn rejection(&self) -> Option<&Rejection> {
        if let Details::Rejected(rejection) = &*self.0 { Some(rejection) } else { None }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Details::Rejected(Rejection { message, .. }) | Details::Failed { message, .. }) =
            &*self.0;
        f.write_str(message)
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&**self.shared_source()?)
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        Self(Arc::new(Details::Rejected(rejection)))
    }
}
