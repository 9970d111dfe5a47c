//! The services on offer, and which calls are let in to them.

use std::{convert::Infallible, sync::Arc};

use http::{Request, Response};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::{Status, body::Body, server::NamedService};
use tonic_health::{
    ServingStatus,
    pb::health_server::{self, HealthServer},
    server::{HealthReporter, HealthService},
};
use tower::{Service, util::BoxCloneSyncService};
use treecolor_proto::raw::solver_service_server::{self, SolverServiceServer};

use crate::{
    Config, Error,
    answer::{Answerer, Rpc},
    service::Solver,
    status,
};

pub(crate) type Handler = BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>;

#[derive(Debug)]
pub(crate) struct Routes {
    config: Arc<Config>,
    handlers: [(&'static str, Handler); 4],
    health: HealthReporter,
    streams: Arc<Semaphore>,
    /// Health has as many again, so that a busy server does not look dead, and callers without a
    /// token cannot crowd out those with one.
    health_streams: Arc<Semaphore>,
}

/// A call that has been let in.
#[derive(Debug)]
pub(crate) struct Admitted {
    pub(crate) handler: Handler,
    /// Set for the calls that solve games.
    pub(crate) rpc: Option<Rpc>,
    pub(crate) slot: OwnedSemaphorePermit,
}

impl Routes {
    pub(crate) fn new(answerer: Arc<Answerer>) -> Result<Self, Error> {
        let config = answerer.config.clone();
        let health = HealthReporter::new();
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(treecolor_proto::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let handlers = [
            named(SolverServiceServer::new(Solver(answerer))),
            named(HealthServer::new(HealthService::from_health_reporter(health.clone()))),
            named(reflection().build_v1().map_err(Error::new)?),
            named(reflection().build_v1alpha().map_err(Error::new)?),
        ];
        let slots = || Arc::new(Semaphore::new(config.max_streams.min(Semaphore::MAX_PERMITS)));
        Ok(Self { handlers, health, streams: slots(), health_streams: slots(), config })
    }

    pub(crate) fn admit<B>(&self, request: &Request<B>) -> Result<Admitted, Status> {
        let path = request.uri().path().trim_start_matches('/');
        let (service, method) = path.split_once('/').unwrap_or_default();
        let is_health = service == health_server::SERVICE_NAME;
        if let Some(tokens) = &self.config.tokens
            && !is_health
            && !tokens.admit(request.headers())
        {
            return Err(status::unauthenticated());
        }

        let handler = self.handlers.iter().find(|(name, _)| *name == service);
        let handler = handler.ok_or_else(status::unknown_service)?.1.clone();
        let slots = if is_health { &self.health_streams } else { &self.streams };
        let slot = slots.clone().try_acquire_owned();
        let slot = slot.map_err(|_| status::overloaded(self.config.max_streams))?;
        let rpc = match (service, method) {
            (solver_service_server::SERVICE_NAME, "Solve") => Some(Rpc::Solve),
            (solver_service_server::SERVICE_NAME, "SolveOne") => Some(Rpc::SolveOne),
            _ => None,
        };
        Ok(Admitted { handler, rpc, slot })
    }

    /// The calls that are open, health apart.
    pub(crate) fn open_streams(&self) -> usize {
        self.config.max_streams.min(Semaphore::MAX_PERMITS) - self.streams.available_permits()
    }

    pub(crate) async fn report_health(&self, status: ServingStatus) {
        for service in ["", solver_service_server::SERVICE_NAME] {
            self.health.set_service_status(service, status).await;
        }
    }
}

fn named<S>(service: S) -> (&'static str, Handler)
where
    S: Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>,
    S: NamedService + Clone + Send + Sync + 'static,
{
    (S::NAME, Handler::new(service))
}
