//! `SolveOne` as a plain POST, in the unary form of the [Connect protocol], for curl and browsers.
//!
//! The adapter gives such a request gRPC's headers, and hands it to the routes like any other call.
//! So tokens, limits, deadlines, logs and the drain apply through the same code. It reads no body:
//! it notes the body's [`Format`], and the service converts JSON where it decompresses, within the
//! call's budget. The routes' answer then becomes a plain [`response`] or an [`error`].
//!
//! [Connect protocol]: https://connectrpc.com/docs/protocol

mod cors;
mod error;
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

use crate::{Error, page, status, wire::Format};

const PATH: &str = "/treecolor.v1.SolverService/SolveOne";
const TIMEOUT: &str = "connect-timeout-ms";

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

/// Stands in front of the routes. A gRPC call costs it one look at the content type.
#[derive(Clone, Debug)]
pub(crate) struct Adapter<S> {
    routes: S,
    plain: BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>,
}

impl<S: GrpcService> Adapter<S> {
    /// Pages from `origins` may call too.
    pub(crate) fn new(routes: S, origins: &[String]) -> Result<Self, Error> {
        let behind = routes.clone();
        let plain = service_fn(move |request| respond(behind.clone(), request));
        let plain = match cors::allowing(origins)? {
            Some(cors) => BoxCloneSyncService::new(cors.layer(plain)),
            None => BoxCloneSyncService::new(plain),
        };
        Ok(Self { routes, plain })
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
        let content_type = request.headers().get(CONTENT_TYPE);
        if content_type.is_some_and(|it| it.as_bytes().starts_with(b"application/grpc")) {
            self.routes.call(request).left_future()
        } else {
            self.plain.call(request).right_future()
        }
    }
}

/// A request that is not Connect's passes unchanged, and gets the routes' page.
async fn respond(
    routes: impl GrpcService,
    mut request: Request<Body>,
) -> Result<Response<Body>, Infallible> {
    if let Some(file) = page::respond(&request) {
        return Ok(file);
    }
    let is_call = request.method() == Method::POST && request.uri().path() == PATH;
    let content_type = request.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
    let Some(format) = content_type.and_then(Format::named).filter(|_| is_call) else {
        return routes.oneshot(request).await;
    };
    if request.version() == Version::HTTP_2 {
        request = request.map(|body| Body::new(unread::DiscardOnDrop(body)));
    }
    *request.version_mut() = Version::HTTP_2;
    request.extensions_mut().insert(format);
    let response = async {
        to_grpc(request.headers_mut())?;
        let Ok(response) = routes.oneshot(request).await;
        response::from_grpc(response, format).await
    };
    Ok(response.await.unwrap_or_else(|status| error::response(&status)))
}

fn to_grpc(headers: &mut HeaderMap) -> Result<(), Status> {
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    if let Some(compression) = headers.remove(CONTENT_ENCODING) {
        headers.insert("grpc-encoding", compression);
    }
    if let Some(timeout) = headers.get(TIMEOUT) {
        let milliseconds = timeout.to_str().ok().and_then(|it| it.parse::<u64>().ok());
        let timeout = milliseconds.and_then(|it| HeaderValue::try_from(format!("{it}m")).ok());
        headers.insert("grpc-timeout", timeout.ok_or_else(status::unreadable_timeout)?);
    }
    Ok(())
}
