//! Setting up a client.

use std::{future::ready, io, sync::Arc, time::Duration};

use futures_util::{FutureExt, TryFutureExt};
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream, duplex};

use crate::{
    Client, Compression, Error, Tls,
    client_state::ClientState,
    settings::{CENTURY, Settings},
    transport::{Connector, Headers, Target, Transport},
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
    /// An unusable token or header is reported when the client is made.
    headers: Result<Headers, Error>,
    settings: Settings,
}

#[derive(Clone, Debug)]
enum Servers {
    Addresses(String),
    Connector(Connector),
}

impl Builder {
    fn new(servers: Servers) -> Self {
        Self { servers, tls: None, headers: Ok(Headers::default()), settings: Settings::default() }
    }

    pub(crate) fn with_addresses(addresses: String) -> Self {
        Self::new(Servers::Addresses(addresses))
    }

    /// Starts from connections that you open yourself, such as through a tunnel.
    /// `open` is called whenever one is needed. TLS is then yours to add.
    pub fn with_connector<F, Io>(open: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = io::Result<Io>> + Send + 'static,
        Io: AsyncRead + AsyncWrite + Send + Unpin + 'static,
    {
        let boxed = move || open().map_ok(|io| Box::new(io) as _).boxed();
        Self::new(Servers::Connector(Connector(Arc::new(boxed))))
    }

    /// Starts from a server in this process, as a test needs. For each connection, `serve` is given
    /// the far end of a pipe in memory, and the future that it returns is spawned.
    ///
    /// ```
    /// # use treecolor_client::{Builder, Game, Tree};
    /// # use treecolor_server::{Config, Server};
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let server = Server::new(Config::default())?;
    /// let client = Builder::in_process(move |io| server.clone().serve_connection(io)).connect().await?;
    /// assert!(client.solve(Game::new(Tree::text("[1,2,3]"), 2)).await?.second_player_wins());
    /// # Ok(()) }
    /// ```
    pub fn in_process<F>(serve: impl Fn(DuplexStream) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output: Send> + Send + 'static,
    {
        const PIPE_BYTES: usize = 256 << 10;
        Self::with_connector(move || {
            let (near, far) = duplex(PIPE_BYTES);
            tokio::spawn(serve(far));
            ready(Ok(near))
        })
    }

    /// Uses TLS. An `https://` address does too, with the default settings.
    pub fn tls(mut self, tls: Tls) -> Self {
        self.tls = Some(tls);
        self
    }

    /// Sends this bearer token with every call.
    ///
    /// It crosses a network only under TLS, unless the address is written with `http://`. Loopback,
    /// a Unix socket and a connector of your own need neither.
    pub fn token(mut self, token: impl AsRef<str>) -> Self {
        self.headers = self.headers.and_then(|headers| headers.with_token(token.as_ref()));
        self
    }

    /// Gets the bearer token from `source`, so that it can change while the client lives.
    ///
    /// The source is asked for each gRPC call, which carries many games. When a server refuses a
    /// token, the source is asked again, and if it gives another, the unanswered games are sent
    /// again with that. If it fails, or takes longer than [`Self::connect_timeout`], that is
    /// retried like a server that is down.
    ///
    /// ```
    /// # use treecolor_client::{Client, ErrorKind};
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("token");
    /// # std::fs::write(&path, "s3cret")?;
    /// # let mut config = treecolor_server::Config::default();
    /// # config.tokens = Some(treecolor_server::Tokens::load(&path)?);
    /// # let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    /// # let address = listener.local_addr()?.to_string();
    /// # tokio::spawn(treecolor_server::Server::new(config)?.serve(listener, std::future::pending()));
    /// let read_token = move || std::future::ready(std::fs::read_to_string(&path));
    /// assert!(Client::builder(&address).token_source(read_token).connect().await.is_ok());
    /// assert_eq!(Client::connect(&address).await.unwrap_err().kind(), ErrorKind::Refused);
    /// # Ok(()) }
    /// ```
    pub fn token_source<F>(mut self, source: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = io::Result<String>> + Send + 'static,
    {
        if let Ok(headers) = &mut self.headers {
            headers.token_source = Some(Arc::new(move || Box::pin(source())));
        }
        self
    }

    /// Adds a header to every call, as a gateway may need. An `authorization` header is kept off
    /// plain networks, as a [token](Self::token) is.
    pub fn header(mut self, name: impl AsRef<str>, value: impl AsRef<str>) -> Self {
        self.headers = self.headers.and_then(|it| it.with(name.as_ref(), value.as_ref()));
        self
    }

    /// Compresses requests. By default they are not.
    pub fn compression(mut self, compression: Compression) -> Self {
        self.settings.compression = Some(compression);
        self
    }

    /// How long a name may take to resolve, and a server to accept a call. The default is 5
    /// seconds.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.settings.connect_timeout = timeout.min(CENTURY);
        self
    }

    /// How long each game may take once the client has taken it in, retries included. By default
    /// there is no limit. [`Game::deadline`](crate::Game::deadline) sets it for one game.
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.settings.deadline = Some(deadline.min(CENTURY));
        self
    }

    /// How long games wait while every replica fails. After that they all fail at once, until a
    /// server is back. The default is 30 seconds, and with zero each game gets a single try.
    ///
    /// A rejected game is never retried. After refused credentials, a game is retried only on
    /// another replica or with a new token.
    pub fn retry_for(mut self, duration: Duration) -> Self {
        self.settings.retry_for = duration.min(CENTURY);
        self
    }

    /// How many games a stream takes in ahead of the answers taken from it. The default is 4,096.
    pub fn max_games_in_flight(mut self, games: usize) -> Self {
        self.settings.max_games_in_flight = games.max(1);
        self
    }

    /// A stream takes in no more games while those in flight fill this many bytes, so one game of
    /// any size can pass. The default is 32 MiB.
    pub fn max_bytes_in_flight(mut self, bytes: usize) -> Self {
        self.settings.max_bytes_in_flight = bytes.max(1);
        self
    }

    /// Makes the client once a server has accepted a call. If none does, it fails without retrying,
    /// and names each address with its cause.
    pub async fn connect(self) -> Result<Client, Error> {
        let client = self.connect_lazy()?;
        client.state.check_reachable().await?;
        Ok(client)
    }

    /// Makes the client without touching the network. Its first game waits for a server, for as
    /// long as [`Self::retry_for`] allows.
    pub fn connect_lazy(self) -> Result<Client, Error> {
        let targets = match (self.servers, &self.tls) {
            (Servers::Addresses(list), tls) => Target::parse_list(&list, tls.as_ref())?,
            (Servers::Connector(connector), None) => vec![Target::of_connector(connector)],
            (Servers::Connector(_), Some(_)) => {
                return Err(Error::invalid_setting("a connector of your own must do its own TLS"));
            }
        };
        let transport = Transport::new(targets, self.headers?, self.settings);
        Ok(Client { state: Arc::new(ClientState::new(transport)) })
    }
}
