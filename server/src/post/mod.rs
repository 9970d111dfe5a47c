//! `SolveOne` as a plain POST, in the unary form of the [Connect protocol], for curl and browsers.
//!
//! The [`Adapter`] gives such a request gRPC's headers, and hands it to the routes like any other
//! call. So tokens, limits, deadlines, logs and the drain apply through the same code. The routes'
//! answer then becomes a plain [`response`] or an [`error`].
//!
//! The adapter reads no body. It notes the body's [`Format`], and the service converts JSON later,
//! within the call's memory budget.
//!
//! A browser's GET is for the [`page`]. Any other request is [`misdirected`], and is told how to call.
//!
//! [Connect protocol]: https://connectrpc.com/docs/protocol

mod cors;
mod error;
mod misdirected;
mod response;
mod unread;

use std::{
    convert::Infallible,
    task::{Context, Poll},
};

use futures_util::{
    FutureExt,
    future::{BoxFuture, Either},
};
use http::{
    HeaderMap, HeaderValue, Method, Request, Response, Version,
    header::{CONTENT_ENCODING, CONTENT_TYPE},
};
use tonic::{Status, body::Body};
use tower::{Layer, Service, ServiceExt, service_fn, util::BoxCloneSyncService};

pub(crate) use self::misdirected::refusal;
use self::{cors::AllowedOrigins, misdirected::is_grpc, unread::DiscardOnDrop};
use crate::{Error, page, status, wire::Format};

/// The one path that takes a plain POST.
const PATH: &str = "/treecolor.v1.SolverService/SolveOne";

/// What the adapter needs of the routes.
pub(crate) trait GrpcService:
    Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>
    + Clone
    + Send
    + Sync
    + 'static
{
}

impl<S> GrpcService for S where
    S: Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>
        + Clone
        + Send
        + Sync
        + 'static
{
}

/// Stands in front of the routes. A gRPC call costs it one look at the request's head.
#[derive(Clone, Debug)]
pub(crate) struct Adapter<S> {
    routes: S,
    origins: AllowedOrigins,
    /// The service for every request that is not gRPC.
    plain: BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>,
}

impl<S: GrpcService> Adapter<S> {
    /// Pages from `origins` may call too.
    pub(crate) fn new(routes: S, origins: &[String]) -> Result<Self, Error> {
        let origins = AllowedOrigins::parse(origins)?;
        let behind = routes.clone();
        let plain = service_fn(move |request| respond(behind.clone(), request));
        let plain = match origins.layer() {
            Some(cors) => BoxCloneSyncService::new(cors.layer(plain)),
            None => BoxCloneSyncService::new(plain),
        };
        Ok(Self { routes, origins, plain })
    }
}

impl<S: GrpcService> Service<Request<Body>> for Adapter<S> {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = Either<S::Future, BoxFuture<'static, Result<Response<Body>, Infallible>>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        self.routes.poll_ready(cx)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        if is_grpc(&request) {
            return self.routes.call(request).left_future();
        }
        self.origins.log_if_refused(&request);
        let request = request.map(|body| Body::new(DiscardOnDrop(body)));
        self.plain.call(request).right_future()
    }
}

/// Answers a request that is not gRPC.
async fn respond(
    routes: impl GrpcService,
    request: Request<Body>,
) -> Result<Response<Body>, Infallible> {
    if let Some(file) = page::respond(&request) {
        return Ok(file);
    }
    let Some(format) = format_of_call(&request) else {
        // The routes count it, and answer with its `refusal`.
        return routes.oneshot(request).await;
    };
    let response = call(routes, request, format).await;
    Ok(response.unwrap_or_else(|status| error::response(&status)))
}

/// The format of the request's body, if the request is a plain call of `SolveOne`.
fn format_of_call(request: &Request<Body>) -> Option<Format> {
    if request.method() != Method::POST || request.uri().path() != PATH {
        return None;
    }
    Format::named(request.headers().get(CONTENT_TYPE)?.to_str().ok()?)
}

/// Makes a gRPC call of a plain one.
async fn call(
    routes: impl GrpcService,
    mut request: Request<Body>,
    format: Format,
) -> Result<Response<Body>, Status> {
    *request.version_mut() = Version::HTTP_2;
    request.extensions_mut().insert(format);
    use_grpc_headers(request.headers_mut())?;
    let Ok(response) = routes.oneshot(request).await;
    response::from_grpc(response, format).await
}

fn use_grpc_headers(headers: &mut HeaderMap) -> Result<(), Status> {
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    if let Some(compression) = headers.remove(CONTENT_ENCODING) {
        headers.insert("grpc-encoding", compression);
    }
    if let Some(timeout) = headers.get("connect-timeout-ms") {
        let timeout = grpc_timeout(timeout).ok_or_else(status::unreadable_timeout)?;
        headers.insert("grpc-timeout", timeout);
    }
    Ok(())
}

/// Connect's timeout is a number of milliseconds. gRPC's has its unit after it.
fn grpc_timeout(timeout: &HeaderValue) -> Option<HeaderValue> {
    let milliseconds: u64 = timeout.to_str().ok()?.parse().ok()?;
    format!("{milliseconds}m").try_into().ok()
}
