//! Setting up a client.

use std::{io, sync::Arc, time::Duration};

use tokio::io::{AsyncRead, AsyncWrite};
use tonic::{codec::CompressionEncoding, metadata::AsciiMetadataValue};

use crate::{
    Client, Error, Tls,
    fleet::{Fleet, Pipe, Target},
    stream,
};

/// The settings of a [`Client`], from [`Client::builder`].
///
/// ```
/// use std::time::Duration;
/// use treecolor_client::{Client, Compression};
///
/// let client = Client::builder("a.example.com:50051,b.example.com:50051")
///     .token("s3cret")
///     .compression(Compression::Zstd)
///     .deadline(Duration::from_secs(5))
///     .connect_lazy()?;
/// # Ok::<(), treecolor_client::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    servers: Servers,
    tls: Option<Tls>,
    /// Checked at once, so that no `Debug` ever shows it.
    token: Result<Option<AsciiMetadataValue>, Error>,
    settings: Settings,
}

#[derive(Clone, Debug)]
enum Servers {
    Addresses(String),
    Pipe(Pipe),
}

/// How requests are compressed. It pays only on slow links.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compression {
    /// gzip.
    Gzip,
    /// Zstandard.
    Zstd,
}

/// What calls and streams run under.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub(crate) authorization: Option<AsciiMetadataValue>,
    pub(crate) compression: Option<CompressionEncoding>,
    pub(crate) connect_timeout: Duration,
    pub(crate) deadline: Option<Duration>,
    pub(crate) retry_for: Duration,
    pub(crate) max_games: usize,
    pub(crate) max_bytes: usize,
}

/// As good as for ever, yet safe to add to an instant.
const CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

impl Builder {
    pub(crate) fn new(addresses: String) -> Self {
        let settings = Settings {
            authorization: None,
            compression: None,
            connect_timeout: Duration::from_secs(5),
            deadline: None,
            retry_for: Duration::from_secs(30),
            max_games: 4096,
            max_bytes: 32 << 20,
        };
        Self { servers: Servers::Addresses(addresses), tls: None, token: Ok(None), settings }
    }

    /// Starts from connections that you open yourself, such as Unix sockets or in-memory pipes.
    /// `open` is called whenever one is needed. TLS is then yours to add.
    pub fn with_connector<F, Io>(open: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = io::Result<Io>> + Send + 'static,
        Io: AsyncRead + AsyncWrite + Send + Unpin + 'static,
    {
        Self { servers: Servers::Pipe(Pipe::new(open)), ..Self::new(String::new()) }
    }

    /// Uses TLS. An `https://` address does too, with the default settings.
    pub fn tls(mut self, tls: Tls) -> Self {
        self.tls = Some(tls);
        self
    }

    /// Sends this bearer token with every call. Without TLS it travels in the clear.
    pub fn token(mut self, token: impl AsRef<str>) -> Self {
        let token = token.as_ref().trim();
        let is_sound = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
        self.token = match AsciiMetadataValue::try_from(format!("Bearer {token}")) {
            Ok(mut header) if is_sound => {
                header.set_sensitive(true);
                Ok(Some(header))
            }
            _ => Err(Error::invalid_setting("a token must be visible ASCII, without spaces")),
        };
        self
    }

    /// Compresses requests. By default they are not.
    pub fn compression(mut self, compression: Compression) -> Self {
        self.settings.compression = Some(match compression {
            Compression::Gzip => CompressionEncoding::Gzip,
            Compression::Zstd => CompressionEncoding::Zstd,
        });
        self
    }

    /// How long a name may take to resolve, and a server to accept a call. The default is 5 seconds.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.settings.connect_timeout = timeout.min(CENTURY);
        self
    }

    /// How long each game may take once the client has taken it in, retries included. By default
    /// there is no limit.
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.settings.deadline = Some(deadline.min(CENTURY));
        self
    }

    /// How long unanswered games are sent again while no answer arrives. The default is 30 seconds,
    /// and zero turns retries off. Rejections and refused credentials are never retried.
    pub fn retry_for(mut self, duration: Duration) -> Self {
        self.settings.retry_for = duration.min(CENTURY);
        self
    }

    /// How many games a stream takes in ahead of the answers taken from it. The default is 4,096.
    pub fn max_games_in_flight(mut self, games: usize) -> Self {
        self.settings.max_games = games.max(1);
        self
    }

    /// A stream takes in no more games while those in flight fill this many bytes, so one game of
    /// any size can pass. The default is 32 MiB.
    pub fn max_bytes_in_flight(mut self, bytes: usize) -> Self {
        self.settings.max_bytes = bytes.max(1);
        self
    }

    /// Makes the client once a server has accepted a call. If none does, it fails without retrying,
    /// and names each address with its cause.
    pub async fn connect(self) -> Result<Client, Error> {
        let client = self.connect_lazy()?;
        stream::reach_any(&client.fleet).await?;
        Ok(client)
    }

    /// Makes the client without touching the network. Its first game waits for a server, for as
    /// long as [`Self::retry_for`] allows.
    pub fn connect_lazy(self) -> Result<Client, Error> {
        let settings = Settings { authorization: self.token?, ..self.settings };
        let fleet = match self.servers {
            Servers::Addresses(list) => Fleet::new(Target::parse_list(&list, self.tls)?, settings),
            Servers::Pipe(pipe) if self.tls.is_none() => Fleet::piped(pipe, settings),
            Servers::Pipe(_) => {
                return Err(Error::invalid_setting("a connector of your own must do its own TLS"));
            }
        };
        Ok(Client { fleet: Arc::new(fleet) })
    }
}
