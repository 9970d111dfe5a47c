//! The one error type.

use std::{
    error::Error as StdError,
    fmt::{self, Display},
    sync::Arc,
};

use crate::{Rejection, Setting, message::Message};

/// The error of the system, of TLS or of gRPC that lies behind an [`Error`].
pub(crate) type Source = Arc<dyn StdError + Send + Sync>;

/// Why a game has no solution, or why a client could not be made.
///
/// [`kind`](Self::kind) tells a program what to do. The message tells a person the whole story,
/// causes included. [`source`](StdError::source) gives the cause as a value, such as an
/// [`io::Error`](std::io::Error).
///
/// ```
/// # use treecolor_client::*;
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
/// let error = client.solve(Game::new(Tree::text("[1,2,3]"), 9)).await.unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Rejected);
/// assert_eq!(error.to_string(), "x is 9, but the tree has no such node");
/// # Ok(()) }
/// ```
///
/// With the `serde` feature, an error can be written and read as JSON.
#[derive(Clone, Debug)]
pub struct Error(Arc<Details>);

#[derive(Debug)]
enum Details {
    Rejected(Rejection),
    Failed(Failed),
}

/// Any error but a rejection.
#[derive(Clone, Debug)]
struct Failed {
    kind: ErrorKind,
    message: Message,
    source: Option<Source>,
    is_outage: bool,
}

/// The kinds of [`Error`], each with what to do about it.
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
    /// Correct it.
    InvalidSetting,
    /// The peer does not speak treecolor's protocol. Check the address.
    Protocol,
    /// The stream was [cancelled](crate::Answers::cancel) before the game's answer had arrived.
    /// Send the game again later.
    Cancelled,
}

impl Error {
    /// What went wrong, for programs.
    pub fn kind(&self) -> ErrorKind {
        self.as_failed().map_or(ErrorKind::Rejected, |failed| failed.kind)
    }

    /// What is wrong with the game, if the game is at fault.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let error = client.solve(Game::new(Tree::text("[1,7,7]"), 1)).await.unwrap_err();
    /// assert_eq!(error.rejection().unwrap().reason, Reason::DuplicateNode);
    /// # Ok(()) }
    /// ```
    pub fn rejection(&self) -> Option<&Rejection> {
        if let Details::Rejected(rejection) = &*self.0 { Some(rejection) } else { None }
    }

    /// Whether no server is left: every replica is down, or refuses the client.
    ///
    /// The next games will fail too, so a batch may as well stop. Any other error is about its own
    /// game alone.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # use std::{io, time::Duration};
    /// # let refuse = || async { Err::<tokio::io::DuplexStream, _>(io::Error::other("down")) };
    /// # let client = Builder::with_connector(refuse).retry_for(Duration::ZERO).connect_lazy()?;
    /// // This client's only server is down.
    /// let error = client.solve(Game::new(Tree::text("[1,2,3]"), 1)).await.unwrap_err();
    /// assert!(error.is_outage());
    /// # Ok(()) }
    /// ```
    pub fn is_outage(&self) -> bool {
        self.as_failed().is_some_and(|failed| failed.is_outage)
    }

    /// The same error, with your own names for the settings that its message points to.
    ///
    /// This is for a program whose users know the settings by its own flags.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let tls_alert: &[u8] = &[21, 3, 3, 0, 2, 2, 50];
    /// # let open = move || async move { Ok(tokio::io::join(tls_alert, tokio::io::sink())) };
    /// # let builder = Builder::with_connector(open);
    /// // This server expects TLS.
    /// let error = builder.connect().await.unwrap_err();
    /// assert!(error.to_string().ends_with("see Builder::tls"), "{error}");
    ///
    /// let error = error.with_setting_names(|setting| match setting {
    ///     Setting::Tls => "--tls".to_owned(),
    ///     other => other.to_string(),
    /// });
    /// assert!(error.to_string().ends_with("see --tls"), "{error}");
    /// # Ok(()) }
    /// ```
    pub fn with_setting_names<N: Display>(&self, name: impl Fn(Setting) -> N) -> Self {
        self.reworded(|message| Message::new(message.naming(name), None))
    }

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
        Self::outage([]).prefixed("the client's runtime has stopped")
    }

    /// Joins the errors of all replicas. If any refused the client, the result has the kind and the
    /// source of that refusal, since the user can do something about it.
    pub(crate) fn outage<'a>(errors: impl IntoIterator<Item = &'a Self>) -> Self {
        let failures: Vec<_> = errors.into_iter().filter_map(Self::as_failed).collect();
        let refusal = failures.iter().find(|failed| failed.kind != ErrorKind::Unavailable);
        let chief = refusal.or(failures.first());
        Self::failed(Failed {
            kind: chief.map_or(ErrorKind::Unavailable, |failed| failed.kind),
            message: Message::join(failures.iter().map(|failed| &failed.message)),
            source: chief.and_then(|failed| failed.source.clone()),
            is_outage: true,
        })
    }

    /// The same error, with some words before its message.
    pub(crate) fn prefixed(&self, prefix: impl Display) -> Self {
        self.reworded(|message| Message::new(prefix, None).followed_by(message))
    }

    /// The same error with another message. A rejection keeps its own.
    fn reworded(&self, reword: impl FnOnce(&Message) -> Message) -> Self {
        match self.as_failed() {
            Some(failed) => {
                Self::failed(Failed { message: reword(&failed.message), ..failed.clone() })
            }
            None => self.clone(),
        }
    }

    fn failed(failed: Failed) -> Self {
        Self(Arc::new(Details::Failed(failed)))
    }

    fn as_failed(&self) -> Option<&Failed> {
        if let Details::Failed(failed) = &*self.0 { Some(failed) } else { None }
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
        let source = self.as_failed()?.source.as_deref()?;
        Some(source)
    }
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        Self(Arc::new(Details::Rejected(rejection)))
    }
}
