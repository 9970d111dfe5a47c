//! The body of a POST that is refused before it has been read.
//!
//! Over HTTP/2, dropping it would reset the stream, and curl then throws away the response that says why.
//! Over HTTP/1, it would close the connection under the caller's next request.

use std::{
    mem,
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

use bytes::Bytes;
use http_body::{Body as _, Frame, SizeHint};
use http_body_util::BodyExt;
use tokio::{runtime::Handle, time::timeout};
use tonic::{Status, body::Body};

/// A client that has sent nothing for this long has seen the response, and has stopped sending.
const SILENCE: Duration = Duration::from_secs(2);
/// A slow client may go on sending for this long.
const DISCARD_TIMEOUT: Duration = Duration::from_secs(30);

/// Reads the rest of the body when it is dropped, and keeps none of it.
pub(super) struct DiscardOnDrop(pub(super) Body);

impl http_body::Body for DiscardOnDrop {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        Pin::new(&mut self.0).poll_frame(cx)
    }

    fn size_hint(&self) -> SizeHint {
        self.0.size_hint()
    }
}

impl Drop for DiscardOnDrop {
    fn drop(&mut self) {
        if !self.0.is_end_stream()
            && let Ok(runtime) = Handle::try_current()
        {
            let mut body = mem::take(&mut self.0);
            let discard =
                async move { while let Ok(Some(Ok(_))) = timeout(SILENCE, body.frame()).await {} };
            runtime.spawn(async { timeout(DISCARD_TIMEOUT, discard).await });
        }
    }
}
