//! Turns a guard, which is one async function, into a tower layer.

use std::{
    convert::Infallible,
    sync::Arc,
    task::{Context, Poll},
};

use futures_util::{FutureExt, future::BoxFuture};
use http::{Request, Response};
use http_body_util::BodyExt;
use tonic::{Status, body::Body};
use tower::{Layer, Service, ServiceExt, layer::layer_fn};

/// One concern that stands between a caller and a service. It gets a request with a body of type
/// `In`, and passes one of type `Out` on.
pub(crate) trait Guard<In = Body, Out = In>: Send + Sync + 'static {
    /// Calls `next`, or refuses the call with a status.
    fn guard(
        &self,
        request: Request<In>,
        next: Next<Out>,
    ) -> impl Future<Output = Result<Response<Body>, Status>> + Send;
}

type Respond<B> = dyn Fn(Request<B>) -> BoxFuture<'static, Response<Body>> + Send + Sync;

/// A tower service with its type erased. Cloning it allocates nothing.
pub(crate) struct Handler<B = Body>(Arc<Respond<B>>);

/// The layers and the service behind a guard.
pub(crate) type Next<B = Body> = Handler<B>;

pub(crate) fn layer<In: Send + 'static, Out: 'static>(
    guard: impl Guard<In, Out>,
) -> impl Layer<Handler<Out>, Service = Handler<In>> {
    let guard = Arc::new(guard);
    layer_fn(move |next: Handler<Out>| {
        let guard = guard.clone();
        Handler::from_fn(move |request| {
            let (guard, next) = (guard.clone(), next.clone());
            async move { guard.guard(request, next).await.unwrap_or_else(Status::into_http) }
        })
    })
}

impl<B> Handler<B> {
    pub(crate) fn from_fn<F>(respond: impl Fn(Request<B>) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Response<Body>> + Send + 'static,
    {
        Self(Arc::new(move |request| respond(request).boxed()))
    }

    pub(crate) fn run(&self, request: Request<B>) -> BoxFuture<'static, Response<Body>> {
        self.0(request)
    }
}

impl Handler {
    pub(crate) fn new<S>(service: S) -> Self
    where
        S: Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>,
        S: Clone + Send + Sync + 'static,
    {
        Self::from_fn(move |request| service.clone().oneshot(request).map(|Ok(response)| response))
    }
}

impl<B> Service<Request<B>> for Handler<B> {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = futures_util::future::NeverError<BoxFuture<'static, Response<Body>>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        self.run(request).never_error()
    }
}

impl<B> Clone for Handler<B> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<B> std::fmt::Debug for Handler<B> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Handler").finish_non_exhaustive()
    }
}

/// Shows each frame of a body to `inspect`, which lives as long as the body.
pub(super) fn inspect_frames(
    body: Body,
    mut inspect: impl FnMut(&http_body::Frame<bytes::Bytes>) + Send + 'static,
) -> Body {
    Body::new(body.map_frame(move |frame| {
        inspect(&frame);
        frame
    }))
}
