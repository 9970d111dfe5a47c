//! The server's life: start, serve, drain.

use std::{sync::Arc, time::Duration};

use futures_util::future::OptionFuture;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
    sync::watch,
    time::sleep,
};

use crate::{
    Config, Error, Tls, Tokens,
    access::{CurrentTls, keep_up_to_date, warn_of_expiry},
    guards::Handler,
    http2::{ConnectionSettings, Http2Server, Listener},
    metrics::{self, Gauges},
    routes::{self, Routes},
};

/// The solver, health and reflection services. Clones share their limits and their shutdown.
#[derive(Clone, Debug)]
pub struct Server(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    routes: Routes,
    http2: Http2Server<Handler>,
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
        let tokens = config.tokens.take().map(watch::Sender::new);
        let tls = config.tls.take().map(watch::Sender::new);
        let routes = Routes::new(config, tokens.as_ref().map(watch::Sender::subscribe));
        let settings = ConnectionSettings {
            max_connections: routes.config.max_connections,
            tls: tls.as_ref().map(|tls| {
                let (callers, metrics) = (routes.callers.clone(), routes.metrics.clone());
                Box::new(CurrentTls { tls: tls.subscribe(), callers, metrics }) as _
            }),
            background_path: routes::HEALTH_WATCH,
        };
        let http2 = Http2Server::new(routes.handler()?, settings, routes.drain.started.clone());
        let reload_requests = watch::Sender::new(());
        Ok(Self(Arc::new(Shared { routes, http2, tokens, tls, reload_requests })))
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

    /// As [`Self::serve`], on a Unix socket.
    #[cfg(unix)]
    #[doc(hidden)]
    pub async fn serve_unix(
        self,
        listener: tokio::net::UnixListener,
        shutdown: impl Future<Output = ()>,
    ) {
        self.0.serve(listener, shutdown).await;
    }

    /// Serves one connection that was made some other way, such as an in-memory pipe, until it
    /// closes. It has no TLS, and does not count toward the connection limit.
    pub async fn serve_connection(self, io: impl AsyncRead + AsyncWrite + Unpin) {
        self.0.http2.serve_io(io).await;
    }

    /// Serves Prometheus metrics at `/metrics`, and the server's health at `/healthz`, until the
    /// future is dropped. Games are timed from this call on.
    pub fn serve_metrics(self, listener: TcpListener) -> impl Future<Output = ()> + Send {
        let Self(shared) = self;
        shared.routes.metrics.start_timing();
        let draining = shared.routes.drain.started.clone();
        metrics::serve(listener, draining, move |format| {
            shared.routes.metrics.render(shared.gauges(), format)
        })
    }

    /// Adds `treecolor_log_lines_dropped_total` to the metrics, for a program whose log is lossy.
    /// `count` is asked at each scrape. Only the first call has an effect.
    pub fn report_dropped_log_lines(&self, count: impl Fn() -> u64 + Send + Sync + 'static) {
        _ = self.0.routes.metrics.dropped_log_lines.set(Box::new(count));
    }

    /// Reads the token and TLS files again now, without waiting for a change to settle.
    #[doc(hidden)]
    pub fn reload(&self) {
        self.0.reload_requests.send_replace(());
    }
}

impl Shared {
    async fn serve(&self, listener: impl Listener, shutdown: impl Future<Output = ()>) {
        let unfinished = tokio::select! {
            biased;
            never = self.follow_files() => never,
            () = self.http2.serve(listener) => 0,
            unfinished = self.drain(shutdown) => unfinished,
        };
        tracing::info!(unfinished, "stopped");
    }

    /// Resolves when the drain has run out of time, with the number of calls that it cut short.
    async fn drain(&self, shutdown: impl Future<Output = ()>) -> usize {
        let Routes { config, drain, streams, .. } = &self.routes;
        drain.started.run_until_cancelled(shutdown).await;
        tracing::info!(streams = streams.open_calls(), "draining");
        drain.started.cancel();

        // The last tenth of the timeout is for the final statuses, and for the process to exit.
        let margin = (config.drain_timeout / 10).min(Duration::from_secs(1));
        sleep(config.drain_timeout - margin).await;
        let unfinished = streams.open_calls();
        drain.out_of_time.cancel();
        sleep(margin / 2).await;
        unfinished
    }

    async fn follow_files<Never>(&self) -> Never {
        let (requests, metrics) = (&self.reload_requests, &self.routes.metrics);
        let tokens =
            self.tokens.as_ref().map(|it| keep_up_to_date(it, requests.subscribe(), metrics));
        let tls = self.tls.as_ref().map(|it| keep_up_to_date(it, requests.subscribe(), metrics));
        let expiry = self.tls.as_ref().map(|tls| warn_of_expiry(tls.subscribe()));
        tokio::join!(
            OptionFuture::from(tokens),
            OptionFuture::from(tls),
            OptionFuture::from(expiry),
        );
        std::future::pending().await
    }

    fn gauges(&self) -> Gauges {
        Gauges {
            open_streams: self.routes.streams.open_calls(),
            connections: self.http2.open_connections(),
            budget_in_use: self.routes.budget.in_use(),
            budget: self.routes.config.memory_budget,
            certificate_expiry: self.tls.as_ref().and_then(|tls| tls.borrow().expiry()),
        }
    }
}
