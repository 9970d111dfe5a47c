//! The body of a call's request.
//!
//! It adds two things to tonic: the progress of a large upload shows, and a call that is dropped is
//! reset at once.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{
    TryStreamExt,
    stream::{self, BoxStream},
};
use http_body::Frame;
use http_body_util::StreamBody;
use tokio::sync::{Notify, oneshot};
use tokio_util::sync::CancellationToken;
use tonic::{Status, body::Body};

/// A larger piece is handed on in chunks of this size, each when the last has been written.
///
/// hyper sees a cancellation only while it polls the body, and it stops polling when it holds a
/// chunk for which HTTP/2's window has no room at all. Windows are round numbers, so with this size
/// they run out within a chunk, and not between two. If they do not, this test fails:
/// `an_upload_that_is_no_longer_wanted_is_reset_wherever_its_window_runs_out`.
const CHUNK: usize = 250_007;

/// Requests with their prefixes, cut into pieces of any length.
pub(super) type Pieces = BoxStream<'static, Result<Bytes, Status>>;

pub(super) struct Upload {
    pieces: Pieces,
    progress: Arc<Notify>,
    /// What is left of a large piece.
    rest: Bytes,
    /// Resolves when the latest chunk has been written to the socket.
    written: Option<oneshot::Receiver<()>>,
}

impl Upload {
    pub(super) fn new(pieces: Pieces, progress: Arc<Notify>) -> Self {
        Self { pieces, progress, rest: Bytes::new(), written: None }
    }

    /// A body that resets its call when the token is cancelled.
    pub(super) fn until(self, cancelled: CancellationToken) -> Body {
        let frames = stream::try_unfold((self, cancelled), async |(mut upload, cancelled)| {
            let reset = || Status::from_error(Box::new(h2::Error::from(h2::Reason::CANCEL)));
            let data = cancelled.run_until_cancelled(upload.next()).await.ok_or_else(reset)??;
            Ok::<_, Status>(data.map(|data| (Frame::data(data), (upload, cancelled))))
        });
        Body::new(StreamBody::new(frames))
    }

    async fn next(&mut self) -> Result<Option<Bytes>, Status> {
        if let Some(written) = self.written.take() {
            _ = written.await;
            self.progress.notify_one();
        }
        if self.rest.is_empty() {
            match self.pieces.try_next().await? {
                Some(data) if data.len() > CHUNK => self.rest = data,
                small => return Ok(small),
            }
        }
        let (_on_drop, written) = oneshot::channel();
        self.written = Some(written);
        let data = self.rest.split_to(CHUNK.min(self.rest.len()));
        Ok(Some(Bytes::from_owner(Chunk { data, _on_drop })))
    }
}

/// h2 drops a chunk when it has written it.
struct Chunk {
    data: Bytes,
    _on_drop: oneshot::Sender<()>,
}

impl AsRef<[u8]> for Chunk {
    fn as_ref(&self) -> &[u8] {
        &self.data
    }
}
