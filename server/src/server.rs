//! The server's life: start, serve, drain.

use std::{
    pin::pin,
    sync::{Arc, OnceLock},
    time::Duration,
};

use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpListener,
    time::timeout,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tonic_health::ServingStatus;

use crate::{
    Config, Error,
    answer::Answerer,
    budget::Budget,
    metrics::{self, Gauges, Metrics},
    routes::Routes,
    transport::{Listener, connection},
};

/// The solver, health and reflection services. Clones share their limits and their shutdown.
#[derive(Clone, Debug)]
pub struct Server(Arc<Shared>);

/// What all connections and calls have in common.
#[derive(Debug)]
pub(crate) struct Shared {
    pub(crate) config: Arc<Config>,
    pub(crate) answerer: Arc<Answerer>,
    pub(crate) routes: Routes,
    pub(crate) budget: Budget,
    /// The calls that solve games.
    pub(crate) solving: TaskTracker,
    /// The first step of a shutdown: no more requests are taken in.
    pub(crate) draining: CancellationToken,
    /// The second: all calls end, and connections close.
    pub(crate) closing: CancellationToken,
}

impl Server {
    /// A server that does not listen yet.
    pub fn new(config: Config) -> Result<Self, Error> {
        if config.stall_timeout.is_zero() || config.max_connections == 0 {
            return Err(Error::new("the stall timeout and the connection limit must be above 0"));
        }
        let config = Arc::new(config);
        let answerer = Arc::new(Answerer { config: config.clone(), metrics: OnceLock::new() });
        Ok(Self(Arc::new(Shared {
            routes: Routes::new(answerer.clone())?,
            budget: Budget::new(config.memory_budget),
            solving: TaskTracker::new(),
            draining: CancellationToken::new(),
            closing: CancellationToken::new(),
            config,
            answerer,
        })))
    }

    /// Serves until `shutdown` resolves, then drains: health turns `NOT_SERVING`, the requests
    /// already taken in are answered, and streams end with `UNAVAILABLE`. It returns within the
    /// drain timeout, whatever is still connected.
    ///
    /// It serves on any address: guarding a public one is up to the caller.
    pub async fn serve(self, listener: TcpListener, shutdown: impl Future<Output = ()>) {
        let Self(shared) = self;
        let connections = TaskTracker::new();
        let abandon = CancellationToken::new();
        let _abandon_on_return = abandon.drop_guard_ref();
        shared.routes.report_health(ServingStatus::Serving).await;

        // The last tenth of the timeout is for goodbyes, and for the process to exit.
        let margin = (shared.config.drain_timeout / 10).min(Duration::from_secs(1));
        let mut drained = pin!(async {
            shutdown.await;
            tracing::info!(streams = shared.routes.open_streams(), "draining");
            shared.routes.report_health(ServingStatus::NotServing).await;
            shared.draining.cancel();
            shared.solving.close();
            _ = timeout(shared.config.drain_timeout - margin, shared.solving.wait()).await;
        });
        // It goes on accepting while it drains, so that health checks get their answer.
        let listener = Listener::new(listener, shared.config.max_connections);
        loop {
            let (socket, slot) = tokio::select! {
                accepted = listener.accept() => accepted,
                () = &mut drained => break,
            };
            let connection = connection::serve_socket(socket, shared.clone());
            connections.spawn(abandon.clone().run_until_cancelled_owned(async {
                connection.await;
                drop(slot);
            }));
        }
        drop(listener);

        let unfinished = shared.solving.len();
        shared.closing.cancel();
        connections.close();
        _ = timeout(margin / 2, connections.wait()).await;
        tracing::info!(unfinished, "stopped");
    }

    /// Serves one connection that was made some other way, such as an in-memory pipe, until it
    /// closes. It has no TLS, and does not count toward the connection limit.
    pub async fn serve_connection(self, io: impl AsyncRead + AsyncWrite + Unpin) {
        connection::serve(io, self.0).await;
    }

    /// Serves Prometheus metrics at `/metrics` until the future is dropped. Games are counted from
    /// this call on.
    pub fn serve_metrics(self, listener: TcpListener) -> impl Future<Output = ()> + Send {
        let Self(shared) = self;
        let metrics = shared.answerer.metrics.get_or_init(Metrics::new).clone();
        metrics::serve(listener, move || {
            metrics.render(Gauges {
                open_streams: shared.routes.open_streams(),
                budget_in_use: shared.budget.in_use(),
                budget: shared.config.memory_budget,
            })
        })
    }
}
