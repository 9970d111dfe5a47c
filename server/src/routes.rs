//! The services on offer, and the layers that a request passes on its way to each.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use futures_util::FutureExt;
use http::{HeaderValue, Request, Response};
use tokio::{
    sync::watch,
    time::{Instant, sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use tonic::{Status, body::Body};
use tonic_health::pb::health_server::HealthServer;
use tower::ServiceExt;
use treecolor_proto::raw::solver_service_server::SolverServiceServer;

use crate::{
    Error, Tokens,
    layers::{
        budget, caller, deadline, large_replies,
        message_size::{self, Messages},
        protocol, request_body, response,
    },
    observe::{CallRecord, Health, Log, Method},
    resources::{Call, Connection, Resources, Terms},
    service::{ACCEPTED_COMPRESSIONS, LargeRequests, Reflection, SMALL, Solver},
    status::{self, SizeLimit},
};

/// How long a health call may take to send its request.
const HEALTH_TIMEOUT: Duration = Duration::from_secs(5);
/// In a drain, a stream reads on for this long, so that requests which crossed the GOAWAY are answered.
const DRAIN_GRACE: Duration = Duration::from_millis(200);

#[derive(Debug)]
pub(crate) struct Routes {
    resources: Arc<Resources>,
    tokens: Option<watch::Receiver<Tokens>>,
    draining: CancellationToken,
    solver: SolverServiceServer<Solver>,
    health: HealthServer<Health>,
    reflection: Reflection,
}

impl Routes {
    pub(crate) fn new(
        resources: Arc<Resources>,
        tokens: Option<watch::Receiver<Tokens>>,
        draining: CancellationToken,
    ) -> Result<Self, Error> {
        Ok(Self {
            solver: SolverServiceServer::new(Solver(resources.clone())),
            health: HealthServer::new(Health { draining: draining.clone() }),
            reflection: Reflection::new()?,
            resources,
            tokens,
            draining,
        })
    }

    /// Answers any HTTP request.
    pub(crate) fn respond(
        self: Arc<Self>,
        request: Request<Body>,
    ) -> impl Future<Output = Response<Body>> {
        // This is not left to the future, so that our deadline is never later than tonic's.
        let deadline = deadline::of(request.headers());
        async move {
            if let Some(refusal) = protocol::refusal(&request) {
                self.resources.metrics.count_refusal("not_grpc");
                return refusal;
            }
            let Some(call) = self.open_call(&request, deadline) else {
                return status::internal("a call has no connection").into_http();
            };
            let mut response = response::follow(call.clone(), self.route(request, &call)).await;
            let accepted = HeaderValue::from_static(ACCEPTED_COMPRESSIONS);
            response.headers_mut().insert("grpc-accept-encoding", accepted);
            response
        }
    }

    fn open_call(&self, request: &Request<Body>, deadline: Option<Instant>) -> Option<Arc<Call>> {
        let Resources { callers, metrics, calls, .. } = &*self.resources;
        let connection = request.extensions().get::<Arc<Connection>>()?.clone();
        let method = Method::at(request.uri().path());
        // The tokens stay locked until the call is listed, so that no revocation can miss it.
        let tokens = self.tokens.as_ref().map(watch::Receiver::borrow);
        let token = tokens.as_ref().and_then(|tokens| tokens.find(request.headers()));
        let peer = caller::identify(token.map(Arc::as_ref), &connection, callers);
        let log = Log::of_call(peer.caller.clone(), connection.address, request.headers());
        let record = CallRecord::begin(method, log, metrics.clone());
        let token = token.filter(|_| !method.is_health()).cloned();
        Some(calls.open(connection, peer, record, Terms { deadline, token }))
    }

    /// This and the three services below read from top to bottom as a request travels.
    async fn route(
        &self,
        request: Request<Body>,
        call: &Arc<Call>,
    ) -> Result<Response<Body>, Status> {
        if call.connection.is_distrusted.load(Relaxed) {
            return Err(status::distrusted());
        }
        if call.record.method.is_health() {
            return self.health(request, call).boxed().await;
        }
        if self.tokens.is_some() && call.terms.token.is_none() {
            return Err(status::unauthenticated());
        }
        if call.record.method == Method::Unknown {
            return Err(status::unknown_method());
        }
        self.resources.streams.admit(call)?;
        match call.record.method {
            Method::Solve | Method::SolveOne => self.solver(request, call).await,
            _ => self.reflection(request, call).boxed().await,
        }
    }

    async fn solver(
        &self,
        request: Request<Body>,
        call: &Arc<Call>,
    ) -> Result<Response<Body>, Status> {
        let limit = self.resources.config.size_limit();
        let (mut head, mut messages) = message_size::limit(request, limit, call)?;
        // `SolveOne` ends by itself after one request, so a drain lets it finish.
        if call.record.method == Method::Solve {
            self.stop_at_drain(&mut messages);
        }
        let aside = LargeRequests::default();
        head.extensions.insert((call.clone(), aside.clone()));
        let body =
            request_body::new(budget::admit(messages, aside, self.resources.clone()), call.clone());
        let Ok(response) = self.solver.clone().oneshot(Request::from_parts(head, body)).await;
        Ok(large_replies::splice(response))
    }

    /// Health needs no token, and a check needs no place, so that a full server still answers probes.
    async fn health(
        &self,
        request: Request<Body>,
        call: &Arc<Call>,
    ) -> Result<Response<Body>, Status> {
        if call.record.method == Method::HealthWatch {
            self.resources.watches.admit(call)?;
        }
        let limit = SizeLimit { bytes: SMALL, set_by: "fixed for health messages" };
        let (head, messages) = message_size::limit(request, limit, call)?;
        let body = request_body::new(messages.all_small(), call.clone());
        let response = self.health.clone().oneshot(Request::from_parts(head, body));
        let Ok(response) = timeout(HEALTH_TIMEOUT, response)
            .await
            .map_err(|_| status::unfinished(HEALTH_TIMEOUT))?;
        Ok(response)
    }

    async fn reflection(
        &self,
        request: Request<Body>,
        call: &Arc<Call>,
    ) -> Result<Response<Body>, Status> {
        let limit = SizeLimit { bytes: SMALL, set_by: "fixed for reflection messages" };
        let (head, mut messages) = message_size::limit(request, limit, call)?;
        self.stop_at_drain(&mut messages);
        let body = request_body::new(messages.all_small(), call.clone());
        Ok(self.reflection.clone().respond(Request::from_parts(head, body)).await)
    }

    fn stop_at_drain(&self, messages: &mut Messages) {
        let grace_over = self.draining.clone().cancelled_owned().then(|()| sleep(DRAIN_GRACE));
        messages.stop_when(grace_over.map(|()| status::draining()).boxed());
    }
}
