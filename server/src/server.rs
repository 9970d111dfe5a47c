//! The server's life, from start to drain, and its transport.

use std::{
    convert::Infallible,
    fmt,
    future::pending,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use futures_util::{FutureExt, StreamExt, future::OptionFuture, stream};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
    sync::watch,
    time::sleep,
};
use tokio_util::sync::CancellationToken;
use tonic::transport::server::Connected;

use crate::{
    Config, Error, Tls, Tokens,
    accept::{Acceptor, Listener, Socket, accept},
    access::{keep_up_to_date, warn_of_expiry},
    connect::{Adapter, GrpcService},
    limits::MOST_STREAMS_PER_CONNECTION,
    observe::{self, Gauges},
    resources::{Call, Monitor, Resources, fuse},
    routes::Routes,
    status,
};

/// Serves one socket with tonic. Each socket gets a server of its own, because that gives it a
/// shutdown signal of its own: for its age, for the loss of its place, and for the drain alike.
async fn transport(socket: Socket, service: Adapter<impl GrpcService>, resources: Arc<Resources>) {
    let config = &resources.config;
    let (window, streams) = (config.stream_window(), config.streams_per_connection());
    let go_away = socket.connect_info().go_away.clone().cancelled_owned();
    let incoming = stream::iter([Ok::<_, Infallible>(socket)]).chain(stream::pending());
    let served = tonic::transport::Server::builder()
        .initial_stream_window_size(window as u32)
        // h2 closes a connection whose unread small frames cost half of this, so it is the widest.
        .initial_connection_window_size(i32::MAX as u32)
        .max_concurrent_streams(streams as u32)
        // By default, cancelling 21 fresh calls at once would close the connection under the rest.
        .http2_max_pending_accept_reset_streams(Some(MOST_STREAMS_PER_CONNECTION))
        // tonic sets no limit on the streams that a faulty peer makes us reset. This is hyper's.
        .http2_max_local_error_reset_streams(Some(1024))
        // Larger frames take less CPU, but a slow upload shows progress only with each whole frame.
        .max_frame_size(64 << 10)
        // Finds dead peers, and leaves one that is only frozen for a while the time to come back.
        .http2_keepalive_interval(Some(Duration::from_secs(60)))
        .http2_keepalive_timeout(Some(Duration::from_secs(120)))
        // For curl and browsers.
        .accept_http1(true)
        .serve_with_incoming_shutdown(service, incoming, go_away);
    if let Err(error) = served.await {
        tracing::error!(%error, "cannot serve a connection");
    }
}

/// The solver, health and reflection services. Clones share their limits and their shutdown.
#[derive(Clone, Debug)]
pub struct Server(Arc<Shared>);

struct Shared {
    resources: Arc<Resources>,
    acceptor: Arc<Acceptor>,
    monitor: Monitor,
    draining: CancellationToken,
    tokens: Option<watch::Sender<Tokens>>,
    tls: Option<watch::Sender<Tls>>,
    reload_requests: watch::Sender<()>,
}

impl Server {
    /// A server that does not listen yet.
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
        let tokens = config.tokens.take().map(watch::Sender::new);
        let tls = config.tls.take().map(watch::Sender::new);
        let (resources, draining) = (Arc::new(Resources::new(config)), CancellationToken::new());
        let current_tokens = tokens.as_ref().map(watch::Sender::subscribe);
        let routes = Arc::new(Routes::new(resources.clone(), current_tokens, draining.clone())?);
        let routes = tower::service_fn(move |request| routes.respond(request));
        let service = Adapter::new(routes, &resources.config.allowed_origins)?;
        let for_sockets = resources.clone();
        let acceptor = Arc::new(Acceptor::new(
            resources.clone(),
            tls.as_ref().map(watch::Sender::subscribe),
            draining.clone(),
            Box::new(move |socket| transport(socket, service.clone(), for_sockets.clone()).boxed()),
        ));
        fuse::start(&resources).map_err(Error::new)?;
        let (monitor, reload_requests) = (Monitor::default(), watch::Sender::new(()));
        let shared =
            Shared { resources, acceptor, monitor, draining, tokens, tls, reload_requests };
        Ok(Self(Arc::new(shared)))
    }

    /// Logs the limits that are in force, after those that follow from memory have been worked out.
    pub fn log_limits(&self) {
        self.0.resources.config.log_limits();
    }

    /// Serves until `shutdown` resolves, then drains: health turns `NOT_SERVING`, the listener
    /// closes, and every connection gets GOAWAY. The requests already taken in are answered, and
    /// streams end with `UNAVAILABLE`. It returns within the drain timeout, whatever is still
    /// connected.
    ///
    /// While it serves, the files of [`Tokens`] and [`Tls`] are read again when they change.
    ///
    /// It serves on any address: guarding a public one is up to the caller.
    pub async fn serve(self, listener: TcpListener, shutdown: impl Future<Output = ()>) {
        self.0.serve(listener, shutdown).await;
    }

    /// As [`Self::serve`], on a Unix socket. The socket's file is the caller's to remove.
    #[cfg(unix)]
    pub async fn serve_unix(
        self,
        listener: tokio::net::UnixListener,
        shutdown: impl Future<Output = ()>,
    ) {
        self.0.serve(listener, shutdown).await;
    }

    /// Serves one connection that was made some other way, such as an in-memory pipe, until it
    /// closes. It has no TLS and no age limit, and does not count toward the connection limit.
    pub async fn serve_connection(self, io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static) {
        tokio::select! {
            () = self.0.acceptor.serve_io(io) => {}
            never = self.0.monitor.run(&self.0.resources) => match never {},
        }
    }

    /// Serves Prometheus metrics at `/metrics`, and the server's health at `/healthz`, until the
    /// future is dropped. Calls and solved games are counted and timed from now on.
    pub fn serve_metrics(self, listener: TcpListener) -> impl Future<Output = ()> + Send {
        let Self(shared) = self;
        shared.resources.metrics.are_served.store(true, Relaxed);
        let sockets = stream::unfold(listener, async |it| Some((accept(&it).await.0, it)));
        observe::serve_metrics(sockets, shared.draining.clone(), move || {
            shared.resources.metrics.registry(shared.gauges())
        })
    }

    /// Adds `treecolor_log_lines_dropped_total` to the metrics, for a program whose log is lossy.
    /// `count` is asked at each scrape. Only the first call has an effect.
    pub fn report_dropped_log_lines(&self, count: impl Fn() -> u64 + Send + Sync + 'static) {
        _ = self.0.resources.metrics.dropped_log_lines.set(Box::new(count));
    }

    /// Has a running [`Self::serve`] read the files of its [`Tokens`] and [`Tls`] again now, without
    /// waiting for a change to settle. A file that cannot be used leaves the old one in force.
    pub fn reload(&self) {
        self.0.reload_requests.send_replace(());
    }
}

impl Shared {
    async fn serve(&self, listener: impl Listener, shutdown: impl Future<Output = ()>) {
        let unfinished = tokio::select! {
            biased;
            never = self.follow_files() => match never {},
            never = self.monitor.run(&self.resources) => match never {},
            () = self.acceptor.serve(listener) => 0,
            unfinished = self.drain(shutdown) => unfinished,
        };
        self.resources.callers.log_skipped_now();
        tracing::info!(unfinished, "stopped");
    }

    /// Resolves when the drain has run out of time, with the number of calls that it cut short.
    async fn drain(&self, shutdown: impl Future<Output = ()>) -> usize {
        let Resources { config, calls, .. } = &*self.resources;
        self.draining.run_until_cancelled(shutdown).await;
        tracing::info!(streams = self.open_streams().count(), "draining");
        self.draining.cancel();

        // The last tenth of the timeout is for the final statuses, and for the process to exit.
        let margin = (config.drain_timeout / 10).min(Duration::from_secs(1));
        sleep(config.drain_timeout - margin).await;
        let unfinished = self.open_streams().count();
        calls.all().iter().for_each(|call| call.end(call.record.refuse(status::draining())));
        sleep(margin / 2).await;
        unfinished
    }

    async fn follow_files(&self) -> Infallible {
        let (requests, metrics) = (&self.reload_requests, &self.resources.metrics);
        let tokens = self.tokens.as_ref().map(async |tokens| {
            let reloading = keep_up_to_date(tokens, requests.subscribe(), metrics);
            tokio::join!(self.stop_revoked_calls(tokens.subscribe()), reloading);
        });
        let tls = self.tls.as_ref().map(async |tls| {
            let reloading = keep_up_to_date(tls, requests.subscribe(), metrics);
            tokio::join!(warn_of_expiry(tls.subscribe()), reloading);
        });
        tokio::join!(OptionFuture::from(tokens), OptionFuture::from(tls));
        pending().await
    }

    async fn stop_revoked_calls(&self, mut tokens: watch::Receiver<Tokens>) {
        while tokens.changed().await.is_ok() {
            let tokens = tokens.borrow_and_update();
            for call in self.resources.calls.all() {
                if call.terms.token.as_ref().is_some_and(|token| !tokens.contains(token)) {
                    call.stop(status::token_revoked());
                }
            }
        }
    }

    fn open_streams(&self) -> impl Iterator<Item = Arc<Call>> {
        let calls = self.resources.calls.all().into_iter();
        calls.filter(|call| call.has_place() && !call.record.method.is_health())
    }

    fn gauges(&self) -> Gauges {
        let Resources { config, connections, budget, .. } = &*self.resources;
        Gauges {
            open_streams: self.open_streams().map(|it| it.record.log.caller.name.clone()).collect(),
            connections: connections.taken(),
            budget_in_use: budget.in_use(),
            budget: config.memory_budget,
            max_memory: config.max_memory,
            certificate_expiry: self.tls.as_ref().and_then(|tls| tls.borrow().expiry()),
        }
    }
}

impl fmt::Debug for Shared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.resources.config.fmt(f)
    }
}
