//! Games that are solved on a thread: costly small ones, and large ones.

use bytes::Bytes;
use futures_util::future::OptionFuture;
use tokio::sync::oneshot;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tonic::Status;
use tracing::Instrument;

use super::large_game::{LargeGame, Unfinished, over_budget};
use crate::{
    activity::{Activity, Marker},
    answer::Answerer,
    connection_info::ConnectionId,
    handoff::{LargeRequest, SMALL},
    scheduling::{Share, Threads},
    status,
    wire::Request,
};

/// Starts one call's jobs.
#[derive(Clone, Debug)]
pub(super) struct Jobs {
    pub(super) threads: Threads,
    pub(super) connection: ConnectionId,
    pub(super) activity: Activity,
    pub(super) largest_share: usize,
}

/// A game that is being solved. Dropping it stops the work at the end of its current stage.
#[derive(Debug)]
pub(super) struct Job {
    task: AbortOnDropHandle<Result<Bytes, Status>>,
    /// Closed when the job has its working memory, or has ended without.
    waiting_for_memory: Option<oneshot::Receiver<()>>,
    /// The most that the job holds outside the budget while it is not running.
    pub(super) unbudgeted_bytes: usize,
}

/// Keeps its share of the budget until its last byte has been sent.
struct LargeReply {
    bytes: Bytes,
    _share: Share,
    _holding: Marker,
}

impl Jobs {
    /// A small request takes no budget. What it needs while it runs is bounded for each thread, and
    /// its reply counts toward its stream's own memory.
    pub(super) fn small(
        &self,
        mut answerer: Answerer,
        message: Vec<u8>,
        reply_length: usize,
    ) -> Job {
        let (jobs, unbudgeted_bytes) = (self.clone(), message.len().max(reply_length));
        let solve = move |cancelled: CancellationToken| {
            let mut request = Request::undecoded(&message);
            match answerer.decode(&mut request) {
                Ok(()) => answerer.answer(&mut request, || cancelled.is_cancelled()),
                Err(rejection) => answerer.reject(&message, rejection),
            }
        };
        let task = spawn(async move { jobs.on_a_thread(solve).await? });
        Job { task, waiting_for_memory: None, unbudgeted_bytes }
    }

    pub(super) fn large(&self, mut answerer: Answerer, request: LargeRequest) -> Job {
        let (waiting_for_memory, receiver) = oneshot::channel();
        let largest_share = self.largest_share;
        let task = match request {
            LargeRequest::Whole { message, compression, share } => {
                let waiting_for_memory = Some(waiting_for_memory);
                let game = LargeGame {
                    answerer,
                    message,
                    compression,
                    share,
                    largest_share,
                    waiting_for_memory,
                };
                spawn(self.clone().solve_large(game))
            }
            LargeRequest::OverBudget { start, length } => {
                let rejection = over_budget(length, largest_share, &answerer);
                spawn(std::future::ready(answerer.reject(&start, rejection)))
            }
        };
        Job { task, waiting_for_memory: Some(receiver), unbudgeted_bytes: SMALL }
    }

    /// The memory that a game needs is known only once a thread has measured it. If that much is
    /// not free, the game gives up the thread, waits for the memory, and starts again.
    async fn solve_large(self, mut game: LargeGame) -> Result<Bytes, Status> {
        let bytes = loop {
            let attempt;
            (attempt, game) = self.on_a_thread(move |it| (game.attempt(&it), game)).await?;
            match attempt {
                Ok(reply) => break reply,
                Err(Unfinished::NeedsMemory(bytes)) => game.share.grow(bytes).await,
                Err(Unfinished::Failed(status)) => return Err(status),
            }
        };
        if bytes.len() <= SMALL {
            return Ok(bytes);
        }
        let share = game.into_share_for_reply(bytes.len());
        let holding = self.activity.holding_budget();
        Ok(Bytes::from_owner(LargeReply { bytes, _share: share, _holding: holding }))
    }

    /// The token that `work` gets is cancelled when this future is dropped.
    async fn on_a_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(CancellationToken) -> T + Send + 'static,
    ) -> Result<T, Status> {
        let cancelled = CancellationToken::new();
        let (_cancel_when_dropped, _working) =
            (cancelled.clone().drop_guard(), self.activity.working());
        self.threads.run(self.connection, move || work(cancelled)).await.map_err(status::internal)
    }
}

impl Job {
    /// Resolves once the job will wait for no more memory.
    pub(super) fn has_memory(&mut self) -> impl Future<Output = ()> + use<> {
        let waiting = self.waiting_for_memory.take();
        async { _ = OptionFuture::from(waiting).await }
    }

    pub(super) async fn reply(self) -> Result<Bytes, Status> {
        self.task.await.map_err(status::internal)?
    }
}

impl AsRef<[u8]> for LargeReply {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

fn spawn<T: Send + 'static>(
    task: impl Future<Output = T> + Send + 'static,
) -> AbortOnDropHandle<T> {
    AbortOnDropHandle::new(tokio::spawn(task.in_current_span()))
}
