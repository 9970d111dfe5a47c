//! The one error type.

use std::{
    error::Error as StdError,
    fmt::{self, Display},
    sync::Arc,
};

use crate::{Rejection, Setting, message::Message};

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
    Failed(Failed),
}

#[derive(Clone, Debug)]
struct Failed {
    kind: ErrorKind,
    message: Message,
    source: Option<Source>,
    is_outage: bool,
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
    /// The stream was [cancelled](crate::Answers::cancel) before the game's answer had arrived. Send
    /// the game again later.
    Cancelled,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self::caused_by(None, kind, Message::new(message, None))
    }

    pub(crate) fn caused_by(source: Option<Source>, kind: ErrorKind, message: Message) -> Self {
        Self::failed(Failed { kind, message, source, is_outage: false })
    }

    pub(crate) fn invalid_setting(message: impl Display) -> Self {
        Self::new(ErrorKind::InvalidSetting, message)
    }

    pub(crate) fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "the game was cancelled before its answer arrived")
    }

    pub(crate) fn runtime_stopped() -> Self {
        Self::outage("the client's runtime has stopped", &[])
    }

    /// The same error, with some words before its message.
    pub(crate) fn prefixed(&self, prefix: impl Display) -> Self {
        self.reworded(|message| Message::new(prefix, None).followed_by(message))
    }

    /// One error for the failures of all replicas. If any refused the client, it has the kind and
    /// the source of that refusal, since the user can do something about it.
    pub(crate) fn outage(prefix: &str, failures: &[&Self]) -> Self {
        let failures = failures.iter().filter_map(|error| error.as_failed());
        let chief = failures.clone().min_by_key(|it| it.kind == ErrorKind::Unavailable);
        let mut message = Message::new(prefix, None);
        for (place, failure) in failures.enumerate() {
            let separator = Message::new(if place == 0 { "" } else { "; " }, None);
            message = message.followed_by(&separator).followed_by(&failure.message);
        }
        Self::failed(Failed {
            kind: chief.map_or(ErrorKind::Unavailable, |it| it.kind),
            message,
            source: chief.and_then(|it| it.source.clone()),
            is_outage: true,
        })
    }

    fn failed(failed: Failed) -> Self {
        Self(Arc::new(Details::Failed(failed)))
    }

    fn as_failed(&self) -> Option<&Failed> {
        if let Details::Failed(failed) = &*self.0 { Some(failed) } else { None }
    }

    fn reworded(&self, reword: impl FnOnce(&Message) -> Message) -> Self {
        match self.as_failed() {
            Some(it) => Self::failed(Failed { message: reword(&it.message), ..it.clone() }),
            None => self.clone(),
        }
    }

    /// The same error, whose message calls each setting what `name` says. This is for a program
    /// whose users know the settings by its own flags.
    ///
    /// ```
    /// # use treecolor_client::{Error, Setting};
    /// fn for_users(error: &Error) -> Error {
    ///     error.with_setting_names(|setting| match setting {
    ///         Setting::TlsRoots => "--trust".to_owned(),
    ///         other => other.to_string(),
    ///     })
    /// }
    /// ```
    pub fn with_setting_names<N: Display>(&self, name: impl Fn(Setting) -> N) -> Self {
        self.reworded(|message| Message::new(message.naming(name), None))
    }

    /// What went wrong, for programs.
    pub fn kind(&self) -> ErrorKind {
        self.as_failed().map_or(ErrorKind::Rejected, |it| it.kind)
    }

    /// Whether no server is left: every replica is down, or refuses the client. The next games will
    /// fail too, so a batch may as well stop. Any other error is about its own game alone.
    pub fn is_outage(&self) -> bool {
        self.as_failed().is_some_and(|it| it.is_outage)
    }

    /// What is wrong with the game, if the game is at fault.
    pub fn rejection(&self) -> Option<&Rejection> {
        if let Details::Rejected(rejection) = &*self.0 { Some(rejection) } else { None }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Details::Rejected(rejection) => rejection.fmt(f),
            Details::Failed(failed) => failed.message.fmt(f),
        }
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&**self.as_failed()?.source.as_ref()?)
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        Self(Arc::new(Details::Rejected(rejection)))
    }
}
