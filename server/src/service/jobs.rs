//! Games that are solved on a thread: costly small ones, and large ones.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use futures_util::future::OptionFuture;
use tokio::sync::oneshot;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tonic::Status;

use super::{
    answer::Answerer,
    handoff::{LargeRequest, SMALL},
    large_game::{LargeGame, Unfinished},
};
use crate::{
    resources::{BudgetPermit, Call, Resources, StallGuard},
    status,
    wire::Request,
};

/// A game that is being solved. Dropping it stops the work at the end of its current stage.
#[derive(Debug)]
pub(super) struct Job {
    task: AbortOnDropHandle<Result<Bytes, Status>>,
    /// Closed when the job has its working memory, or has ended without.
    waiting_for_memory: Option<oneshot::Receiver<()>>,
    /// The most that the job holds outside the budget while it is not running.
    pub(super) unbudgeted_bytes: usize,
}

/// Keeps its memory in the budget until its last byte has been sent.
struct LargeReply {
    bytes: Bytes,
    _permit: BudgetPermit,
    _holding: StallGuard,
}

/// A small request takes no budget. What it needs while it runs is bounded for each thread, and its
/// reply counts toward its stream's own memory.
pub(super) fn small(mut answerer: Answerer, message: Vec<u8>, reply_length: usize) -> Job {
    let (resources, call) = (answerer.resources.clone(), answerer.call.clone());
    let (began, unbudgeted_bytes) = (Instant::now(), message.len().max(reply_length));
    let solve = move |cancelled: CancellationToken| {
        answerer.start_job(began, Duration::ZERO);
        let mut request = Request::undecoded(&message);
        match answerer.decode(&mut request) {
            Ok(()) => answerer.answer(&mut request, || cancelled.is_cancelled()),
            Err(rejection) => answerer.reject(&message, rejection),
        }
    };
    let task = spawn(async move { on_a_thread(&resources, &call, solve).await? });
    Job { task, waiting_for_memory: None, unbudgeted_bytes }
}

pub(super) fn large(answerer: Answerer, request: LargeRequest) -> Job {
    let (waiting_for_memory, receiver) = oneshot::channel();
    let game = LargeGame { answerer, request, waiting_for_memory: Some(waiting_for_memory) };
    Job {
        task: spawn(solve_large(game)),
        waiting_for_memory: Some(receiver),
        unbudgeted_bytes: SMALL,
    }
}

/// The memory that a game needs is known only once a thread has measured it. If that much is not
/// free, the game gives up the thread, waits for the memory, and starts again.
async fn solve_large(mut game: LargeGame) -> Result<Bytes, Status> {
    let (resources, call) = (game.answerer.resources.clone(), game.answerer.call.clone());
    let bytes = loop {
        let work = move |cancelled| (game.attempt(&cancelled), game);
        let attempt;
        (attempt, game) = on_a_thread(&resources, &call, work).await?;
        match attempt {
            Ok(reply) => break reply,
            Err(Unfinished::NeedsMemory(need)) => {
                let _waiting = call.footprint.hold_back();
                game.request.permit.grow(need).await.map_err(|it| call.record.refuse(it))?;
            }
            Err(Unfinished::Failed(status)) => return Err(status),
        }
    };
    if bytes.len() <= SMALL {
        return Ok(bytes);
    }
    let permit = game.into_permit_for_reply(bytes.len());
    let holding = call.stall.holding_budget();
    Ok(Bytes::from_owner(LargeReply { bytes, _permit: permit, _holding: holding }))
}

/// The token that `work` gets is cancelled when this future is dropped.
async fn on_a_thread<T: Send + 'static>(
    resources: &Resources,
    call: &Arc<Call>,
    work: impl FnOnce(CancellationToken) -> T + Send + 'static,
) -> Result<T, Status> {
    let cancelled = CancellationToken::new();
    let _cancel_when_dropped = cancelled.clone().drop_guard();
    let _solving = call.stall.solving();
    let thread = resources.threads.turn(call.holder).await;
    thread.run(move || work(cancelled)).await.map_err(status::internal)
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
    AbortOnDropHandle::new(tokio::spawn(task))
}
