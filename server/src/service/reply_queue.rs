//! A call's replies, in the order of its requests, between the task that makes them and the response.

use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    vec,
};

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryFutureExt, stream};
use tokio::sync::{Notify, mpsc};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Status;

use super::jobs::Job;

/// What an entry takes beside its replies.
const ENTRY_OVERHEAD: usize = 512;

/// The sending end of the queue. Dropping it flushes the replies that have been pushed.
#[derive(Debug)]
pub(super) struct ReplyQueue {
    entries: mpsc::UnboundedSender<(QueuedReplies, Space)>,
    queued_bytes: Arc<QueuedBytes>,
    /// With so many bytes queued, it is full. The entry that crosses this limit is still queued.
    capacity: usize,
    /// Replies that have not been flushed yet, and the bytes that they take.
    batch: Vec<Bytes>,
    batch_bytes: usize,
}

#[derive(Debug)]
enum QueuedReplies {
    Batch(Vec<Bytes>),
    Job(Job),
}

#[derive(Debug, Default)]
struct QueuedBytes {
    bytes: AtomicUsize,
    has_fallen: Notify,
}

/// An entry's part of the queued bytes. Dropping it frees them.
#[derive(Debug)]
struct Space {
    queued_bytes: Arc<QueuedBytes>,
    bytes: usize,
}

/// A batch counts toward the queue until all its replies have been taken.
struct Batch {
    replies: vec::IntoIter<Bytes>,
    _space: Space,
}

/// A job's reply counts toward the queue for as long as it lives, since a large one waits beside tonic.
struct JobReply {
    bytes: Bytes,
    _space: Space,
}

/// Returns the two ends of a queue. The stream gives each job's reply once the job is done.
pub(super) fn new(capacity: usize) -> (ReplyQueue, impl Stream<Item = Result<Bytes, Status>>) {
    let (entries, queued) = mpsc::unbounded_channel();
    let replies = UnboundedReceiverStream::new(queued).flat_map(|(entry, space)| match entry {
        QueuedReplies::Batch(replies) => {
            stream::iter(Batch { replies: replies.into_iter(), _space: space })
                .map(Ok)
                .left_stream()
        }
        QueuedReplies::Job(job) => {
            let in_space = |bytes| Bytes::from_owner(JobReply { bytes, _space: space });
            stream::once(job.reply().map_ok(in_space)).right_stream()
        }
    });
    let queue = ReplyQueue {
        entries,
        queued_bytes: Arc::default(),
        capacity,
        batch: Vec::new(),
        batch_bytes: 0,
    };
    (queue, replies)
}

impl ReplyQueue {
    pub(super) fn push_reply(&mut self, reply: Bytes) {
        self.batch_bytes += reply.len() + 2 * size_of::<Bytes>();
        self.batch.push(reply);
    }

    pub(super) fn push_job(&mut self, job: Job) {
        self.flush();
        self.send(job.unbudgeted_bytes, QueuedReplies::Job(job));
    }

    /// Hands the replies that have been pushed to the response, all in one entry.
    pub(super) fn flush(&mut self) {
        if !self.batch.is_empty() {
            let next = Vec::with_capacity(self.batch.len());
            let batch = mem::replace(&mut self.batch, next);
            let bytes = mem::take(&mut self.batch_bytes);
            self.send(bytes, QueuedReplies::Batch(batch));
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.queued_bytes.bytes.load(Relaxed) + self.batch_bytes >= self.capacity
    }

    pub(super) async fn wait_for_room(&mut self) {
        self.flush();
        while self.is_full() {
            self.queued_bytes.has_fallen.notified().await;
        }
    }

    fn send(&self, bytes: usize, entry: QueuedReplies) {
        let space =
            Space { queued_bytes: self.queued_bytes.clone(), bytes: bytes + ENTRY_OVERHEAD };
        self.queued_bytes.bytes.fetch_add(space.bytes, Relaxed);
        // This fails only when the response has been dropped, which also ends our task.
        _ = self.entries.send((entry, space));
    }
}

impl Iterator for Batch {
    type Item = Bytes;

    fn next(&mut self) -> Option<Bytes> {
        self.replies.next()
    }
}

impl AsRef<[u8]> for JobReply {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for ReplyQueue {
    fn drop(&mut self) {
        self.flush();
    }
}

impl Drop for Space {
    fn drop(&mut self) {
        self.queued_bytes.bytes.fetch_sub(self.bytes, Relaxed);
        self.queued_bytes.has_fallen.notify_one();
    }
}
