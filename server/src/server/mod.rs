//! The server's life: it is put together, it serves, and it [drains](mod@drain).

mod credentials;
mod drain;
mod gauges;

use std::{
    fmt,
    sync::{Arc, atomic::Ordering::Relaxed},
};

use futures_util::{FutureExt, stream};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
};
use tokio_util::sync::CancellationToken;

use self::{credentials::Credentials, drain::drain};
use crate::{
    Config, Error,
    accept::{Acceptor, Lifecycle, Listener, accept},
    observe,
    post::Adapter,
    resources::{Monitor, Resources, fuse},
    routes::Routes,
    status, transport,
};

/// The solver, health and reflection services.
///
/// Make one with [`Server::new`], and run it with [`Server::serve`], as in the [crate's example](crate).
/// Clones share their limits and their shutdown, so one server can listen on several sockets.
#[derive(Clone, Debug)]
pub struct Server(Arc<Shared>);

struct Shared {
    resources: Arc<Resources>,
    acceptor: Acceptor,
    monitor: Monitor,
    draining: CancellationToken,
    credentials: Credentials,
}

impl Server {
    /// Makes a server that does not listen yet.
    ///
    /// ```
    /// use treecolor_server::{Config, Server};
    ///
    /// let mut config = Config::default();
    /// config.allowed_origins = vec!["https://example.org".to_owned()];
    /// assert!(Server::new(config).is_ok());
    /// ```
    ///
    /// # Errors
    ///
    /// Fails if the stall timeout or the connection limit is 0, if the memory limit is below
    /// [`Config::MIN_MEMORY`], or if an allowed origin is not an origin.
    pub fn new(mut config: Config) -> Result<Self, Error> {
        if config.stall_timeout.is_zero() || config.max_connections == 0 {
            return Err(Error::new("the stall timeout and the connection limit must be above 0"));
        }
        if config.max_memory.is_some_and(|limit| limit < Config::MIN_MEMORY) {
            let least = status::readable(Config::MIN_MEMORY);
            return Err(Error::new(format!("the memory limit must be at least {least}")));
        }
        config.max_connections = config.connections_within_limit();
        config.memory_budget = config.budget_within_limit();
        let credentials = Credentials::new(config.tokens.take(), config.tls.take());
        let resources = Arc::new(Resources::new(config));
        let draining = CancellationToken::new();

        let routes = Routes::new(resources.clone(), credentials.tokens(), draining.clone())?;
        let routes = Arc::new(routes);
        let routes = tower::service_fn(move |request| routes.respond(request));
        let service = Adapter::new(routes, &resources.config.allowed_origins)?;
        let for_sockets = resources.clone();
        let lifecycle = Lifecycle {
            resources: resources.clone(),
            tls: credentials.tls(),
            draining: draining.clone(),
            transport: Box::new(move |socket| {
                transport::serve(socket, service.clone(), for_sockets.clone()).boxed()
            }),
        };
        let acceptor = Acceptor::new(resources.clone(), lifecycle, draining.clone());

        fuse::start(&resources).map_err(Error::new)?;
        let monitor = Monitor::default();
        Ok(Self(Arc::new(Shared { resources, acceptor, monitor, draining, credentials })))
    }

    /// Logs the limits that are in force, after those that follow from memory have been worked out.
    pub fn log_limits(&self) {
        self.0.resources.config.log_limits();
    }

    /// Serves until `shutdown` resolves, and then drains. The [crate's example](crate) shows it in use.
    ///
    /// In the drain, health turns `NOT_SERVING`, the listener closes, and every connection gets GOAWAY.
    /// The requests already taken in are answered, and streams end with `UNAVAILABLE`. A client that
    /// still has megabytes queued may lose its connection instead, and can send its calls again. This
    /// returns within [`Config::drain_timeout`] of the shutdown.
    ///
    /// While it serves, the files of [`Config::tokens`] and [`Config::tls`] are read again when they
    /// change.
    ///
    /// It serves on any address: guarding a public one is up to the caller.
    pub async fn serve(self, listener: TcpListener, shutdown: impl Future<Output = ()>) {
        self.0.serve(listener, shutdown).await;
    }

    /// Serves on a Unix socket until `shutdown` resolves, and then drains as [`Self::serve`] does.
    ///
    /// The socket's file is the caller's to remove.
    #[cfg(unix)]
    pub async fn serve_unix(
        self,
        listener: tokio::net::UnixListener,
        shutdown: impl Future<Output = ()>,
    ) {
        self.0.serve(listener, shutdown).await;
    }

    /// Serves one connection that was made some other way, such as an in-memory pipe, until it closes.
    ///
    /// The connection has no TLS and no age limit, and does not count toward the connection limit.
    ///
    /// ```
    /// use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};
    /// use treecolor_server::{Config, Server};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let (mut client, far_end) = duplex(1 << 16);
    /// tokio::spawn(Server::new(Config::default())?.serve_connection(far_end));
    ///
    /// client.write_all(b"GET / HTTP/1.0\r\n\r\n").await?;
    /// let mut response = String::new();
    /// client.read_to_string(&mut response).await?;
    /// assert!(response.contains("treecolor"));
    /// # Ok(()) }
    /// ```
    pub async fn serve_connection(self, io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
        tokio::select! {
            () = self.0.acceptor.serve_given(io) => {}
            never = self.0.monitor.run(&self.0.resources) => match never {},
        }
    }

    /// Serves Prometheus metrics at `/metrics`, and the server's health at `/healthz`, until the
    /// future is dropped.
    ///
    /// Calls and solved games are counted and timed from now on.
    ///
    /// ```
    /// use tokio::{
    ///     io::{AsyncReadExt, AsyncWriteExt},
    ///     net::{TcpListener, TcpStream},
    /// };
    /// use treecolor_server::{Config, Server};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let server = Server::new(Config::default())?;
    /// let listener = TcpListener::bind("127.0.0.1:0").await?;
    /// let address = listener.local_addr()?;
    /// tokio::spawn(server.clone().serve_metrics(listener));
    ///
    /// let mut socket = TcpStream::connect(address).await?;
    /// socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await?;
    /// let mut metrics = String::new();
    /// socket.read_to_string(&mut metrics).await?;
    /// assert!(metrics.contains("treecolor_open_streams 0"));
    /// # Ok(()) }
    /// ```
    pub fn serve_metrics(self, listener: TcpListener) -> impl Future<Output = ()> + Send {
        let Self(shared) = self;
        shared.resources.metrics.are_served.store(true, Relaxed);
        let sockets = stream::unfold(listener, async |listener| {
            let (socket, _) = accept(&listener).await;
            Some((socket, listener))
        });
        observe::serve_metrics(sockets, shared.draining.clone(), move || {
            shared.resources.metrics.registry(gauges::read(&shared.resources, &shared.credentials))
        })
    }

    /// Adds `treecolor_log_lines_dropped_total` to the metrics, for a program whose log is lossy.
    /// `count` is asked at each scrape. Only the first call has an effect.
    pub fn report_dropped_log_lines(&self, count: impl Fn() -> u64 + Send + Sync + 'static) {
        _ = self.0.resources.metrics.dropped_log_lines.set(Box::new(count));
    }

    /// Has a running [`Self::serve`] read the files of its tokens and its TLS again now, without
    /// waiting for a change to settle. A file that cannot be used leaves the old one in force.
    pub fn reload(&self) {
        self.0.credentials.request_reload();
    }
}

impl Shared {
    async fn serve(&self, listener: impl Listener, shutdown: impl Future<Output = ()>) {
        let unfinished = tokio::select! {
            biased;
            never = self.credentials.follow_files(&self.resources) => match never {},
            never = self.monitor.run(&self.resources) => match never {},
            () = self.acceptor.serve(listener) => 0,
            unfinished = drain(&self.resources, &self.draining, shutdown) => unfinished,
        };
        self.resources.callers.log_skipped_now();
        tracing::info!(unfinished, "stopped");
    }
}

impl fmt::Debug for Shared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.resources.config.fmt(f)
    }
}
