//! The two calls of `treecolor.v1.SolverService`. Every solve starts here.
//!
//! A cheap game is solved on the spot, which lets many replies share one write. A costly or large
//! one becomes one of the [`jobs`] that run on threads. The [`reply_queue`] keeps them in order.

mod jobs;
mod large_game;
mod reply_queue;

use std::{future::poll_fn, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream, stream::BoxStream};
use tokio::task::yield_now;
use tokio_util::task::AbortOnDropHandle;
use tonic::{Request, Response, Status, Streaming};
use tracing::Instrument;
use treecolor_proto::server::solver_service_server::SolverService;

use self::{
    jobs::{Job, Jobs},
    reply_queue::ReplyQueue,
};
use crate::{
    Config,
    answer::{Answerer, Rpc},
    connection_info::ConnectionId,
    cost,
    handoff::{BySize, Handoff, LargeRequest, SMALL},
    metrics::{Metrics, Tally},
    scheduling::Threads,
    status, wire,
};

/// A game that takes longer than this goes to a thread, so that it holds up no other call.
const MAX_TIME_ON_THE_SPOT: Duration = Duration::from_micros(150);
/// After cheap games have taken this long, their replies are sent and other calls get a turn.
const TURN: Duration = Duration::from_micros(400);

type Message = BySize<Bytes, LargeRequest>;
type Replies = BoxStream<'static, Result<Bytes, Status>>;

#[derive(Debug)]
pub(crate) struct Solver {
    pub(crate) config: Arc<Config>,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) threads: Threads,
    /// The most memory that one request can get.
    pub(crate) largest_share: usize,
}

/// What one call needs to solve its games.
struct SolveCall {
    answerer: Answerer,
    jobs: Jobs,
}

enum StartedGame {
    Answered { reply: Bytes, time: Duration },
    Running(Job),
}

#[tonic::async_trait]
impl SolverService for Solver {
    type SolveStream = Replies;
    type SolveOneStream = Replies;

    /// The requests are read by a task of their own. A large one that has begun to arrive is then
    /// solved, and gives its memory back, even while the caller reads nothing.
    async fn solve(&self, request: Request<Streaming<Bytes>>) -> Result<Response<Replies>, Status> {
        let (call, handoff) = self.call(Rpc::Solve, &request)?;
        let messages = handoff.requests.clone().receive(request.into_inner());
        let (queue, replies) = reply_queue::new();
        let reading = tokio::spawn(call.answer_all(messages, queue).in_current_span());
        let end = stream::once(AbortOnDropHandle::new(reading))
            .filter_map(async |end| end.map_err(status::internal).flatten().err().map(Err));
        Ok(respond(handoff, replies.chain(end)))
    }

    async fn solve_one(
        &self,
        request: Request<Streaming<Bytes>>,
    ) -> Result<Response<Replies>, Status> {
        let (mut call, handoff) = self.call(Rpc::SolveOne, &request)?;
        let mut messages = handoff.requests.clone().receive(request.into_inner());
        let message = messages.try_next().await?.ok_or_else(status::not_one_request)?;
        let started = call.start(message)?;
        if messages.try_next().await?.is_some() {
            return Err(status::not_one_request());
        }
        let reply = match started {
            StartedGame::Answered { reply, .. } => reply,
            StartedGame::Running(job) => job.reply().await?,
        };
        Ok(respond(handoff, stream::iter([Ok(reply)])))
    }
}

impl Solver {
    /// Collects what the guards have left in the request.
    fn call<T>(&self, rpc: Rpc, request: &Request<T>) -> Result<(SolveCall, Handoff), Status> {
        let extensions = request.extensions();
        let guarded = extensions.get().cloned().zip(extensions.get().cloned());
        let (handoff, caller) = guarded.ok_or_else(|| status::internal("a call has no guards"))?;
        let tally = Tally::new(self.metrics.clone(), caller);
        let jobs = Jobs {
            threads: self.threads.clone(),
            connection: ConnectionId::of(extensions),
            activity: extensions.get().cloned().unwrap_or_default(),
            largest_share: self.largest_share,
        };
        Ok((SolveCall { answerer: Answerer::new(self.config.clone(), tally, rpc), jobs }, handoff))
    }
}

impl SolveCall {
    async fn answer_all(
        mut self,
        mut messages: impl Stream<Item = Result<Message, Status>> + Unpin,
        mut queue: ReplyQueue,
    ) -> Result<(), Status> {
        let mut this_turn = Duration::ZERO;
        loop {
            let next = poll_fn(|cx| {
                let next = messages.poll_next_unpin(cx);
                if next.is_pending() {
                    self.flush(&mut queue);
                    this_turn = Duration::ZERO;
                }
                next
            });
            let Some(message) = next.await.transpose()? else { return Ok(()) };
            match self.start(message)? {
                StartedGame::Answered { reply, time } => {
                    queue.push_reply(reply);
                    this_turn += time;
                }
                StartedGame::Running(mut job) => {
                    self.flush(&mut queue);
                    // A call's requests get their memory in order. Otherwise a later one could hold,
                    // for a reply that must wait its turn, the memory that an earlier one needs.
                    let has_memory = job.has_memory();
                    queue.push_job(job);
                    has_memory.await;
                    this_turn = TURN;
                }
            }
            if this_turn >= TURN || queue.is_full() {
                self.flush(&mut queue);
                queue.wait_for_room().await;
                yield_now().await;
                this_turn = Duration::ZERO;
            }
        }
    }

    fn start(&mut self, message: Message) -> Result<StartedGame, Status> {
        let Self { answerer, jobs } = self;
        let message = match message {
            BySize::Small(message) => message,
            BySize::Large(request) => {
                return Ok(StartedGame::Running(jobs.large(answerer.fork(), request)));
            }
        };
        let mut request = wire::Request::undecoded(&message);
        if let Err(rejection) = answerer.decode(&mut request) {
            let reply = answerer.reject(&message, rejection)?;
            return Ok(StartedGame::Answered { reply, time: cost::time_to_reject(message.len()) });
        }
        let time = cost::time(&request, &answerer.config);
        if time <= MAX_TIME_ON_THE_SPOT {
            return Ok(StartedGame::Answered {
                reply: answerer.answer(&mut request, || false)?,
                time,
            });
        }
        let reply_length = cost::reply_length(&request, &answerer.config);
        Ok(StartedGame::Running(jobs.small(answerer.fork(), message.to_vec(), reply_length)))
    }

    /// Games are counted before their replies go, so that a caller never finds the metrics behind.
    fn flush(&mut self, queue: &mut ReplyQueue) {
        self.answerer.tally.publish();
        queue.flush();
    }
}

fn respond(
    handoff: Handoff,
    replies: impl Stream<Item = Result<Bytes, Status>> + Send + 'static,
) -> Response<Replies> {
    let by_size = |reply: Bytes| {
        if reply.len() <= SMALL { BySize::Small(reply) } else { BySize::Large(reply) }
    };
    Response::new(handoff.replies.send(Box::pin(replies.map_ok(by_size))).boxed())
}
