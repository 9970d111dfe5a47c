//! Ending a call early, even while nobody reads its response.

use std::{
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll, Waker},
};

use bytes::Bytes;
use http::{HeaderMap, Response};
use http_body::{Body as _, Frame};
use tokio_util::task::AbortOnDropHandle;
use tonic::{Status, body::Body};
use tracing::Instrument;

use crate::lock::lock;

/// Lets the call run until `end` gives a status. Then everything behind this point is dropped, with
/// the memory and the work that it holds, and the status follows what has been sent.
pub(super) async fn interrupt(
    response: impl Future<Output = Response<Body>>,
    end: impl Future<Output = Status> + Send + 'static,
) -> Result<Response<Body>, Status> {
    let mut end = Box::pin(end);
    let response = tokio::select! {
        biased;
        status = &mut end => return Err(status),
        response = response => response,
    };
    if response.body().is_end_stream() {
        return Ok(response);
    }
    Ok(response.map(|body| Body::new(Interruptible::new(body, end))))
}

/// A body is not polled while its reader has stopped, so a task of its own waits for the end.
struct Interruptible {
    state: Arc<Mutex<ResponseState>>,
    _waiting_for_the_end: AbortOnDropHandle<()>,
}

enum ResponseState {
    Running { body: Body, reader: Option<Waker> },
    Interrupted(Option<Status>),
}

impl Interruptible {
    fn new(body: Body, end: impl Future<Output = Status> + Send + 'static) -> Self {
        let state = Arc::new(Mutex::new(ResponseState::Running { body, reader: None }));
        let weak = Arc::downgrade(&state);
        let waiting = async move {
            let interrupted = ResponseState::Interrupted(Some(end.await));
            let before = weak.upgrade().map(|it| std::mem::replace(&mut *lock(&it), interrupted));
            if let Some(ResponseState::Running { body, reader }) = before {
                drop(body);
                reader.inspect(Waker::wake_by_ref);
            }
        };
        let task = tokio::spawn(waiting.in_current_span());
        Self { state, _waiting_for_the_end: AbortOnDropHandle::new(task) }
    }
}

impl http_body::Body for Interruptible {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        match &mut *lock(&self.state) {
            ResponseState::Running { body, reader } => {
                let frame = Pin::new(body).poll_frame(cx);
                *reader = frame.is_pending().then(|| cx.waker().clone());
                frame
            }
            ResponseState::Interrupted(status) => Poll::Ready(status.take().map(|status| {
                let mut trailers = HeaderMap::new();
                status.add_header(&mut trailers).map(|()| Frame::trailers(trailers))
            })),
        }
    }
}
