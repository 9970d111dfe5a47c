//! A layer around a call's request body, which tonic has encoded.
//!
//! It adds three things to tonic: the progress of a large upload shows, a call that is dropped is
//! reset at once, and compression happens off the async workers.

use std::{
    mem,
    sync::Arc,
    task::{Context, Poll, Wake, Waker},
};

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use http_body::Frame;
use http_body_util::{BodyDataStream, BodyExt, StreamBody};
use tokio::{
    sync::{Notify, oneshot},
    task::spawn_blocking,
};
use tokio_util::sync::CancellationToken;
use tonic::{Status, body::Body};

/// A larger frame is handed on in chunks of this size, each when the last has been written. It is
/// no power of two, so that HTTP/2's window runs out within a chunk: between two chunks, hyper
/// would wait for the window without polling this body, and so miss a cancellation.
const CHUNK: usize = 250_007;

/// tonic ends a frame once it has this many bytes.
const TONIC_FRAME: usize = 32 << 10;

pub(super) struct Upload {
    body: BodyDataStream<Body>,
    is_compressed: bool,
    progress: Arc<Notify>,
    /// What is left of a large frame.
    rest: Bytes,
    /// Resolves when the latest chunk has been written to the socket.
    written: Option<oneshot::Receiver<()>>,
}

impl Upload {
    pub(super) fn new(body: Body, is_compressed: bool, progress: Arc<Notify>) -> Self {
        let body = body.into_data_stream();
        Self { body, is_compressed, progress, rest: Bytes::new(), written: None }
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
            let data =
                if self.is_compressed { self.compressed().await? } else { self.plain().await? };
            match data {
                Some(data) if data.len() > CHUNK => self.rest = data,
                small => return Ok(small),
            }
        }
        let (_on_drop, written) = oneshot::channel();
        self.written = Some(written);
        let data = self.rest.split_to(CHUNK.min(self.rest.len()));
        Ok(Some(Bytes::from_owner(Chunk { data, _on_drop })))
    }

    /// tonic cuts a run of small requests into frames, and grows a new buffer for each while the
    /// last is alive. Joining them lets it reuse one buffer, and makes for fewer writes.
    async fn plain(&mut self) -> Result<Option<Bytes>, Status> {
        let mut joined = match self.body.try_next().await? {
            Some(first) if (TONIC_FRAME..2 * TONIC_FRAME).contains(&first.len()) => {
                let mut joined = Vec::with_capacity(CHUNK);
                joined.extend_from_slice(&first);
                joined
            }
            other => return Ok(other),
        };
        while joined.len() < CHUNK - 2 * TONIC_FRAME
            && let Some(Some(next)) = self.body.next().now_or_never()
        {
            joined.extend_from_slice(&next?);
        }
        Ok(Some(joined.into()))
    }

    /// tonic compresses while its body is polled, so this polls it on a blocking thread.
    async fn compressed(&mut self) -> Result<Option<Bytes>, Status> {
        let woken = Arc::new(NotifyOnWake::default());
        loop {
            let mut body = mem::replace(&mut self.body, Body::empty().into_data_stream());
            let waker = Waker::from(woken.clone());
            let polling = spawn_blocking(move || {
                (body.poll_next_unpin(&mut Context::from_waker(&waker)), body)
            });
            let poll;
            (poll, self.body) = polling.await.map_err(|cause| Status::from_error(cause.into()))?;
            match poll {
                Poll::Ready(frame) => return frame.transpose(),
                Poll::Pending => woken.0.notified().await,
            }
        }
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

#[derive(Default)]
struct NotifyOnWake(Notify);

impl Wake for NotifyOnWake {
    fn wake(self: Arc<Self>) {
        self.0.notify_one();
    }
}
