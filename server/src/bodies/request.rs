//! The request body that tonic reads.
//!
//! It fails when its call is stopped. Since only the input ends, the requests that were taken in before
//! are still answered.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use http_body::Frame;
use http_body_util::StreamBody;
use tonic::{Status, body::Body};

use crate::resources::Call;

pub(crate) fn body(
    messages: impl Stream<Item = Result<Bytes, Status>> + Send + 'static,
    call: Arc<Call>,
) -> Body {
    let mut frames = Box::pin(messages.map_ok(Frame::data));
    Body::new(StreamBody::new(stream::poll_fn(move |cx| {
        call.check_stopped(cx)?;
        frames.poll_next_unpin(cx)
    })))
}
