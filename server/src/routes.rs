//! The services on offer, and the guards that a request passes on its way to each.

#[cfg(test)]
mod stock_server_tests;

use std::{future, sync::Arc};

use futures_util::FutureExt;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tonic_health::pb::health_server::{self, HealthServer};
use tower::ServiceBuilder;
use treecolor_proto::server::solver_service_server::{self, SolverServiceServer};

use crate::{
    Config, Error, Tokens,
    callers::Callers,
    guards::{
        Deadline, Drain, Handler, MemoryBudget, MessageSize, NoBudget, Protocol, RecordCall,
        RequireToken, Stall, StreamLimit, layer,
    },
    handoff::SMALL,
    health::Health,
    metrics::Metrics,
    reflection,
    scheduling::{Budget, Threads},
    service::Solver,
    size::SizeLimit,
    status,
};

pub(crate) const HEALTH_WATCH: &str = "/grpc.health.v1.Health/Watch";
const SOLVE_ONE: &str = "/treecolor.v1.SolverService/SolveOne";

/// What all calls share.
#[derive(Debug)]
pub(crate) struct Routes {
    pub(crate) config: Arc<Config>,
    pub(crate) tokens: Option<watch::Receiver<Tokens>>,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) callers: Arc<Callers>,
    pub(crate) budget: Budget,
    pub(crate) streams: StreamLimit,
    pub(crate) drain: Drain,
}

impl Routes {
    pub(crate) fn new(config: Config, tokens: Option<watch::Receiver<Tokens>>) -> Self {
        let metrics = Arc::new(Metrics::new());
        Self {
            tokens,
            callers: Arc::default(),
            budget: Budget::new(config.memory_budget, metrics.budget_wait_seconds.clone()),
            streams: StreamLimit::new(config.max_streams),
            drain: Drain {
                started: CancellationToken::new(),
                out_of_time: CancellationToken::new(),
                unary_path: SOLVE_ONE,
            },
            metrics,
            config: Arc::new(config),
        }
    }

    /// The whole service. Each stack reads from top to bottom as a request travels.
    pub(crate) fn handler(&self) -> Result<Handler, Error> {
        let (solver, reflection) = (self.solver(), self.reflection()?);
        let private = ServiceBuilder::new()
            .layer(layer(RequireToken(self.tokens.clone())))
            .layer(layer(self.streams.clone()))
            .service(Handler::from_fn(move |request| match service_name(&request) {
                solver_service_server::SERVICE_NAME => solver.run(request),
                name if name.starts_with("grpc.reflection.") => reflection.run(request),
                _ => future::ready(status::unknown_service().into_http()).boxed(),
            }));
        let health = self.health();
        let Self { tokens, callers, metrics, .. } = self;
        let record = RecordCall {
            tokens: tokens.clone(),
            callers: callers.clone(),
            metrics: metrics.clone(),
        };
        Ok(ServiceBuilder::new()
            .layer(layer(Protocol(metrics.clone())))
            .layer(layer(record))
            .layer(layer(Deadline))
            .service(Handler::from_fn(move |request| match service_name(&request) {
                health_server::SERVICE_NAME => health.run(request),
                _ => private.run(request),
            })))
    }

    fn solver(&self) -> Handler {
        let Self { config, budget, metrics, .. } = self;
        let solver = Solver {
            config: config.clone(),
            metrics: metrics.clone(),
            threads: Threads::new(std::thread::available_parallelism().map_or(1, usize::from)),
            largest_share: budget.largest_share(),
        };
        ServiceBuilder::new()
            .layer(layer(Stall { timeout: config.stall_timeout, metrics: metrics.clone() }))
            .layer(layer(MessageSize(config.size_limit())))
            .layer(layer(self.drain.clone()))
            .layer(layer(MemoryBudget { budget: budget.clone(), config: config.clone() }))
            .service(Handler::new(SolverServiceServer::new(solver)))
    }

    /// Health calls need no token. They have a stream limit of their own, so that a busy server
    /// still answers probes, and callers without a token cannot crowd out those with one.
    fn health(&self) -> Handler {
        let limit = SizeLimit { bytes: SMALL, set_by: "fixed for health messages" };
        ServiceBuilder::new()
            .layer(layer(StreamLimit::new(self.config.max_streams)))
            .layer(layer(MessageSize(limit)))
            .layer(layer(NoBudget))
            .service(Handler::new(HealthServer::new(Health {
                draining: self.drain.started.clone(),
            })))
    }

    fn reflection(&self) -> Result<Handler, Error> {
        let limit = SizeLimit { bytes: SMALL, set_by: "fixed for reflection messages" };
        Ok(ServiceBuilder::new()
            .layer(layer(MessageSize(limit)))
            .layer(layer(self.drain.clone()))
            .layer(layer(NoBudget))
            .service(reflection::service()?))
    }
}

fn service_name<B>(request: &http::Request<B>) -> &str {
    request.uri().path().split('/').nth(1).unwrap_or_default()
}
