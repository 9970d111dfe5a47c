//! The services on offer, and the checks that a request passes on its way to each.

use std::{convert::Infallible, sync::Arc, time::Duration};

use futures_util::{FutureExt, TryFutureExt, future};
use http::{Request, Response};
use tokio::{
    sync::watch,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tonic_health::pb::health_server::HealthServer;
use tower::Service;
use treecolor_proto::raw::solver_service_server::SolverServiceServer;

use crate::{
    Error, Tokens,
    bodies::{
        request,
        response::{self, Responding},
    },
    headers::{caller, deadline},
    large::{self, LargeRequests},
    limits::HTTP1_BUFFER,
    messages::{Compression, Messages, SMALL},
    observe::{CallRecord, Health, Log, Method},
    post,
    resources::{Call, CallHeaders, Connection, HttpVersion, Resources},
    service::{Reflection, Solver},
    status::{self, Refusal, SizeLimit},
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

    /// Answers any HTTP request. Work that needs no waiting is done before the future is made. That keeps
    /// the future small, since tonic moves it several times, and starts our deadline before tonic's.
    pub(crate) fn respond(
        &self,
        request: Request<Body>,
    ) -> impl Future<Output = Result<Response<Body>, Infallible>> + use<> {
        let announce = Compression::announcement(request.headers());
        let response = match self.open_call(&request) {
            Ok(call) => {
                let routed = self.route(request, &call);
                let routed = routed.map_err(|refusal| call.record.refuse(refusal));
                response::follow(routed, call).left_future()
            }
            Err(refusal) => future::lazy(|_| *refusal).right_future(),
        };
        response.map(|response| Ok(announce(response)))
    }

    /// Fails with the response to a request that is not gRPC.
    fn open_call(&self, request: &Request<Body>) -> Result<Arc<Call>, Box<Response<Body>>> {
        let Resources { config, callers, metrics, calls, .. } = &*self.resources;
        if let Some(refusal) = post::refusal(request) {
            metrics.count_refusal("not_grpc");
            return Err(refusal.into());
        }
        let Some(connection) = request.extensions().get::<Arc<Connection>>().cloned() else {
            return Err(status::internal("a call has no connection").into_http().into());
        };
        let method = Method::at(request.uri().path());

        // The tokens stay locked until the call is listed, so that no revocation can miss it.
        let tokens = self.tokens.as_ref().map(watch::Receiver::borrow);
        let token = tokens.as_ref().and_then(|tokens| tokens.find(request.headers()));
        let peer = caller::identify(token.map(Arc::as_ref), &connection, callers);
        let headers = CallHeaders {
            deadline: deadline::of(request.headers()),
            // Health needs no token, so a revocation does not stop it.
            token: token.filter(|_| !method.is_health()).cloned(),
            post: request.extensions().get().copied(),
        };
        let log = Log::of_call(peer.caller.clone(), connection.address, request.headers());
        let record = CallRecord::begin(method, log, metrics.clone());
        let window = match connection.http_version() {
            HttpVersion::Http1 => HTTP1_BUFFER,
            HttpVersion::Http2 => config.stream_window(),
        };
        let call = calls.open(connection, &peer, record, headers, window);

        let is_http2 = call.connection.http_version() == HttpVersion::Http2;
        if is_http2 && call.connection.footprint.calls() >= config.streams_per_connection() {
            call.record.log.all_streams_open(config.streams_per_connection());
        }
        Ok(call)
    }

    /// This and the three services below read from top to bottom as a request travels.
    fn route(&self, request: Request<Body>, call: &Arc<Call>) -> Result<Responding, Refusal> {
        if let Some(refusal) = call.connection.barred.get() {
            return Err(refusal.clone());
        }
        if call.record.method.is_health() {
            return self.health(request, call);
        }
        if self.tokens.is_some() && call.headers.token.is_none() {
            return Err(status::wrong_token());
        }
        if call.record.method == Method::Unknown {
            return Err(status::unknown_method());
        }
        call.take_stream_permit(&self.resources.streams)?;
        call.use_connection(&self.resources.connections)?;
        match call.record.method {
            Method::Solve | Method::SolveOne => self.solver(request, call),
            _ => self.reflection(request, call),
        }
    }

    fn solver(&self, request: Request<Body>, call: &Arc<Call>) -> Result<Responding, Refusal> {
        let limit = self.resources.config.size_limit(call.headers.post);
        let (mut head, mut messages) = Messages::of(request, limit, call)?;
        // `SolveOne` ends by itself after one request, so a drain lets it finish.
        if call.record.method == Method::Solve {
            self.stop_at_drain(&mut messages);
        }
        let aside = LargeRequests::default();
        head.extensions.insert((call.clone(), aside.clone()));
        let for_tonic = large::set_aside_uploads(messages, aside, self.resources.clone());
        let body = request::body(for_tonic, call.clone());
        Ok(self.solver.clone().call(Request::from_parts(head, body)))
    }

    /// Health needs no token, and a check needs no permit, so that a full server still answers probes.
    fn health(&self, request: Request<Body>, call: &Arc<Call>) -> Result<Responding, Refusal> {
        if call.record.method == Method::HealthWatch {
            call.take_stream_permit(&self.resources.watches)?;
        }
        let limit = SizeLimit { bytes: SMALL, set_by: "fixed for health messages" };
        let (head, messages) = Messages::of(request, limit, call)?;
        let body = request::body(messages.all_small(), call.clone());
        let response = self.health.clone().call(Request::from_parts(head, body));
        let too_late = |_| Ok(status::unfinished(HEALTH_TIMEOUT).into_http());
        Ok(timeout(HEALTH_TIMEOUT, response).unwrap_or_else(too_late).boxed())
    }

    fn reflection(&self, request: Request<Body>, call: &Arc<Call>) -> Result<Responding, Refusal> {
        let limit = SizeLimit { bytes: SMALL, set_by: "fixed for reflection messages" };
        let (head, mut messages) = Messages::of(request, limit, call)?;
        self.stop_at_drain(&mut messages);
        let body = request::body(messages.all_small(), call.clone());
        Ok(self.reflection.clone().respond(Request::from_parts(head, body)))
    }

    fn stop_at_drain(&self, messages: &mut Messages) {
        let grace_over = self.draining.clone().cancelled_owned().then(|()| sleep(DRAIN_GRACE));
        messages.stop_when(grace_over.map(|()| status::draining()).boxed());
    }
}

#[cfg(test)]
mod tests {
    use std::task::Poll;

    use bytes::Bytes;
    use futures_util::{StreamExt, stream, stream::FuturesUnordered};
    use http_body::Frame;
    use http_body_util::{BodyExt, Full, StreamBody};
    use tonic::{Code, Status};

    use super::*;
    use crate::{Config, resources::Origin};

    fn routes_with(config: Config) -> Routes {
        Routes::new(Arc::new(Resources::new(config)), None, CancellationToken::new()).unwrap()
    }

    /// A request on a connection of its own.
    fn request(routes: &Routes, method: &str, body: Body) -> Request<Body> {
        let resources = &routes.resources;
        let connection = resources.open_connections.open(Origin::Given, resources.callers.get(""));
        Request::post(format!("/treecolor.v1.SolverService/{method}"))
            .version(http::Version::HTTP_2)
            .header("content-type", "application/grpc")
            .extension(connection)
            .body(body)
            .unwrap()
    }

    fn routes_and_request(body: Body) -> (Routes, Request<Body>) {
        let routes = routes_with(Config::default());
        let request = request(&routes, "SolveOne", body);
        (routes, request)
    }

    /// Begins 120 calls that each announce a message of 1 MiB and then send nothing. Returns how many
    /// were refused.
    async fn refused_uploads(method: &str, resident_mib: usize) -> usize {
        let routes = routes_with(Config::for_memory(64 << 20));
        routes.resources.pressure.set_resident(resident_mib << 20);
        let call = async |_| {
            let prefix = Ok::<_, Status>(Frame::data(Bytes::from_static(&[0, 0, 16, 0, 0])));
            let body = Body::new(StreamBody::new(stream::iter([prefix]).chain(stream::pending())));
            let Ok(response) = routes.respond(request(&routes, method, body)).await;
            let (head, body) = response.into_parts();
            let trailers = body.collect().await.unwrap().trailers().cloned();
            let status = Status::from_header_map(&trailers.unwrap_or(head.headers)).unwrap();
            assert!(status.message().contains("--max-memory"), "{status}");
        };
        let ended = (0..120).map(call).collect::<FuturesUnordered<_>>();
        ended.take_until(sleep(Duration::from_secs(1))).count().await
    }

    #[tokio::test(start_paused = true)]
    async fn waiting_calls_past_a_callers_share_are_refused_only_while_memory_is_short() {
        for method in ["SolveOne", "Solve"] {
            assert_eq!(refused_uploads(method, 35).await, 0);
            assert_eq!(refused_uploads(method, 36).await, 18);
        }
    }

    /// If the response were still pending, tonic would see its own timer and answer `CANCELLED`.
    #[test]
    fn a_deadline_that_passes_while_a_call_is_polled_ends_it_in_that_poll() {
        let slow = stream::poll_fn(|_| {
            std::thread::sleep(Duration::from_millis(30));
            Poll::<Option<Result<Frame<Bytes>, Status>>>::Pending
        });
        let (routes, mut request) = routes_and_request(Body::new(StreamBody::new(slow)));
        request.headers_mut().insert("grpc-timeout", "20m".try_into().unwrap());
        let Ok(response) = routes.respond(request).now_or_never().unwrap();
        let status = Status::from_header_map(response.headers()).unwrap();
        assert_eq!(status.code(), Code::DeadlineExceeded);
    }

    /// There is no runtime here, so a task or a timer would panic.
    #[test]
    fn a_small_unary_call_takes_no_task_no_timer_and_few_allocations() {
        // The list [7], packed, and x = 7.
        let message = b"\0\0\0\0\x0c\x12\x08\x12\x06\x0a\x04\x07\0\0\0\x20\x07";
        let (routes, request) = routes_and_request(Body::new(Full::from(&message[..])));
        let counted = allocation_counter::measure(|| {
            let Ok(response) = routes.respond(request).now_or_never().unwrap();
            let body = response.into_body().collect().now_or_never().unwrap().unwrap();
            assert_eq!(body.trailers().unwrap()["grpc-status"], "0");
        });
        assert!(counted.count_total <= 30, "{counted:?}");
    }
}
