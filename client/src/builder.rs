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

/// The settings of a [`Client`].
///
/// Start with [`Client::builder`], and end with [`connect`](Self::connect) or
/// [`connect_lazy`](Self::connect_lazy). Those two report any setting that is unusable.
///
/// ```
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// use std::time::Duration;
/// use treecolor_client::{Client, Compression, Game, Tree};
///
/// let address = "localhost:50051";
/// # let address = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
/// let client = Client::builder(address)
///     .token("s3cret")
///     .compression(Compression::Zstd)
///     .deadline(Duration::from_secs(5))
///     .connect()
///     .await?;
/// assert!(client.solve(Game::new(Tree::text("[1,2,3]"), 2)).await?.second_player_wins());
/// # Ok(()) }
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
    ///
    /// `open` is called whenever a connection is needed. TLS is then yours to add.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// use tokio::net::TcpStream;
    ///
    /// let address = "localhost:50051";
    /// # let address = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
    /// let builder = Builder::with_connector(move || TcpStream::connect(address.clone()));
    /// assert!(builder.connect().await.is_ok());
    /// # Ok(()) }
    /// ```
    pub fn with_connector<F, Io>(open: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = io::Result<Io>> + Send + 'static,
        Io: AsyncRead + AsyncWrite + Send + Unpin + 'static,
    {
        let boxed = move || open().map_ok(|io| Box::new(io) as _).boxed();
        Self::new(Servers::Connector(Connector(Arc::new(boxed))))
    }

    /// Starts from a server in this process, as a test needs.
    ///
    /// For each connection, `serve` is given the far end of a pipe in memory, and the future that
    /// it returns is spawned. The server below is from the crate `treecolor-server`.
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

    /// Uses TLS, with these settings. [`Tls`] has an example.
    ///
    /// An `https://` address uses TLS without this, and trusts the system's roots.
    pub fn tls(mut self, tls: Tls) -> Self {
        self.tls = Some(tls);
        self
    }

    /// Sends this bearer token with every call.
    ///
    /// The token crosses a network only under TLS, unless the address is written with `http://`.
    /// Loopback, a Unix socket and a connector of your own need neither.
    pub fn token(mut self, token: impl AsRef<str>) -> Self {
        self.headers = self.headers.and_then(|headers| headers.with_token(token.as_ref()));
        self
    }

    /// Gets the bearer token from `source`, so that it can change while the client lives.
    ///
    /// The source is asked for each gRPC call, which carries many games. When a server refuses a
    /// token, the source is asked again. If it then gives another, the unanswered games are sent
    /// again with that one.
    ///
    /// A source that fails, or takes longer than [`connect_timeout`](Self::connect_timeout), is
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

    /// Adds a header to every call, as a gateway may need.
    ///
    /// An `authorization` header crosses a network only as a [token](Self::token) does.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// let builder = Client::builder("localhost:50051");
    /// assert!(builder.clone().header("x-tenant", "physics").connect_lazy().is_ok());
    ///
    /// let error = builder.header("no spaces", "in a name").connect_lazy().unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::InvalidSetting);
    /// ```
    pub fn header(mut self, name: impl AsRef<str>, value: impl AsRef<str>) -> Self {
        self.headers = self.headers.and_then(|headers| headers.with(name.as_ref(), value.as_ref()));
        self
    }

    /// Compresses requests of 2 KiB or more, which pays only on a slow link.
    ///
    /// A request that would not shrink is sent as it is. By default nothing is compressed.
    pub fn compression(mut self, compression: Compression) -> Self {
        self.settings.compression = Some(compression);
        self
    }

    /// Limits how long a name may take to resolve, and a server to accept a call.
    ///
    /// The default is 5 seconds.
    pub fn connect_timeout(mut self, timeout: Duration) -> Self {
        self.settings.connect_timeout = timeout.min(CENTURY);
        self
    }

    /// Limits how long each game may take once the client has read it, retries included.
    ///
    /// By default there is no limit. [`Game::deadline`](crate::Game::deadline) sets one for a
    /// single game.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # use std::time::Duration;
    /// # let never = std::future::pending::<std::io::Result<tokio::io::DuplexStream>>;
    /// # let builder = Builder::with_connector(never);
    /// // This client's server is frozen.
    /// let client = builder.deadline(Duration::from_millis(10)).connect_lazy()?;
    /// let error = client.solve(Game::new(Tree::text("[1,2,3]"), 1)).await.unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::DeadlineExceeded);
    /// # Ok(()) }
    /// ```
    pub fn deadline(mut self, deadline: Duration) -> Self {
        self.settings.deadline = Some(deadline.min(CENTURY));
        self
    }

    /// Sets how long games are retried while every replica fails.
    ///
    /// After that time they all fail at once, until a server is back. The default is 30 seconds.
    /// With zero, each game gets a single try.
    ///
    /// The time runs from when the failure is noticed, which for a frozen server can take 45
    /// seconds. To bound the whole wait, set a [`deadline`](Self::deadline).
    ///
    /// A rejected game is never retried. After refused credentials, a game is retried only on
    /// another replica or with a new token.
    pub fn retry_for(mut self, duration: Duration) -> Self {
        self.settings.retry_for = duration.min(CENTURY);
        self
    }

    /// Limits how many games a stream reads ahead of the answers that you have taken.
    ///
    /// The default is 4,096.
    pub fn max_games_in_flight(mut self, games: usize) -> Self {
        self.settings.max_games_in_flight = games.max(1);
        self
    }

    /// Limits how many bytes of games a stream reads ahead of the answers that you have taken.
    ///
    /// The default is 32 MiB. A single game that is larger is still sent.
    pub fn max_bytes_in_flight(mut self, bytes: usize) -> Self {
        self.settings.max_bytes_in_flight = bytes.max(1);
        self
    }

    /// Makes the client once a server has accepted a call. [`Builder`] has an example.
    ///
    /// # Errors
    ///
    /// It fails without retrying if no server accepts a call, and names each address with its
    /// cause.
    ///
    /// - [`InvalidSetting`](crate::ErrorKind::InvalidSetting): an address, a token, a header or a
    ///   certificate is unusable.
    /// - [`Unavailable`](crate::ErrorKind::Unavailable): no server answered within
    ///   [`connect_timeout`](Self::connect_timeout).
    /// - [`Refused`](crate::ErrorKind::Refused): the server refused the token, or TLS failed.
    /// - [`Protocol`](crate::ErrorKind::Protocol): the peer is not a treecolor server.
    pub async fn connect(self) -> Result<Client, Error> {
        let client = self.connect_lazy()?;
        client.state.check_reachable().await?;
        Ok(client)
    }

    /// Makes the client without touching the network, so that your program can start before its
    /// server does.
    ///
    /// The first game waits for a server, for as long as [`retry_for`](Self::retry_for) allows.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let address = "localhost:50051";
    /// # let address = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
    /// let client = Client::builder(address).connect_lazy()?;
    /// assert!(client.solve(Game::new(Tree::text("[1,2,3]"), 2)).await?.second_player_wins());
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// It fails with [`InvalidSetting`](crate::ErrorKind::InvalidSetting) if an address, a token, a
    /// header or a certificate is unusable.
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
