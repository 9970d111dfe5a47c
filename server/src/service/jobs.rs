//! Games that are solved on a thread: costly small ones, and large ones.

use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::future::OptionFuture;
use tokio::sync::oneshot;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tonic::Status;

use crate::{
    answer::Answerer,
    large::{LargeGame, LargeRequest},
    messages::SMALL,
    status,
    wire::Request,
};

/// A game that is being solved. Dropping it stops the work at the end of its current stage.
#[derive(Debug)]
pub(super) struct Job {
    task: AbortOnDropHandle<Result<Bytes, Status>>,
    /// This is closed when the job has its working memory, or has ended without.
    waiting_for_memory: Option<oneshot::Receiver<()>>,
    /// The most that the job holds outside the budget while it is not running.
    pub(super) unbudgeted_bytes: usize,
}

/// A small request takes no budget. What it needs while it runs is bounded for each thread, and its
/// reply counts toward its stream's own memory.
pub(super) fn small(mut answerer: Answerer, message: Vec<u8>, reply_length: usize) -> Job {
    let resources = answerer.resources.clone();
    let call = answerer.call.clone();
    let began = Instant::now();
    let unbudgeted_bytes = message.len().max(reply_length);
    let solve = move |cancelled: CancellationToken| {
        answerer.start_job(began, Duration::ZERO);
        let mut request = Request::undecoded(&message);
        match answerer.decode(&mut request) {
            Ok(()) => answerer.answer(&mut request, || cancelled.is_cancelled()),
            Err(rejection) => answerer.reject(&message, rejection),
        }
    };
    let task = spawn(async move { resources.threads.run(&call, solve).await? });
    Job { task, waiting_for_memory: None, unbudgeted_bytes }
}

pub(super) fn large(answerer: Answerer, request: LargeRequest) -> Job {
    let (game, waiting) = LargeGame::new(answerer, request);
    Job { task: spawn(game.reply()), waiting_for_memory: Some(waiting), unbudgeted_bytes: SMALL }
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

fn spawn<T: Send + 'static>(
    task: impl Future<Output = T> + Send + 'static,
) -> AbortOnDropHandle<T> {
    AbortOnDropHandle::new(tokio::spawn(task))
}
