//! The two calls of `treecolor.v1.SolverService`, behind tonic's generated trait.
//!
//! A cheap game is answered on the spot, which lets many replies share one write. Any other becomes one
//! of the [`jobs`] that run on threads. The [`reply_queue`] keeps them in order.

mod jobs;
mod reflection;
mod reply_queue;

use std::{future::poll_fn, sync::Arc, time::Duration};

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream, stream::BoxStream};
use tokio::{task::yield_now, time::timeout};
use tokio_util::task::AbortOnDropHandle;
use tonic::{Extensions, Request, Response, Status, Streaming};
use treecolor_proto::raw::solver_service_server::SolverService;

pub(crate) use self::reflection::Reflection;
use self::{jobs::Job, reply_queue::ReplyQueue};
use crate::{
    answer::Answerer,
    large::{self, LargeReplies, LargeRequests, SetAside},
    messages::SMALL,
    resources::{Resources, cost},
    status, wire,
};

/// After cheap games have taken this long, their replies are sent and other calls get a turn.
const TURN: Duration = Duration::from_micros(400);

#[derive(Debug)]
pub(crate) struct Solver(pub(crate) Arc<Resources>);

/// What one call needs to solve its games.
struct SolveCall {
    answerer: Answerer,
    large_requests: LargeRequests,
}

enum StartedGame {
    /// `time` is a guess at how long it took.
    Answered {
        reply: Bytes,
        time: Duration,
    },
    Running(Job),
}

#[tonic::async_trait]
impl SolverService for Solver {
    type SolveStream = BoxStream<'static, Result<Bytes, Status>>;

    /// The requests are read by a task of their own. A large one that has begun to arrive is then
    /// solved, and gives its memory back, even while the caller reads nothing.
    async fn solve(
        &self,
        request: Request<Streaming<Bytes>>,
    ) -> Result<Response<Self::SolveStream>, Status> {
        let (_, extensions, messages) = request.into_parts();
        let (queue, replies) = reply_queue::new(self.0.config.reply_queue_bytes());
        let reading = tokio::spawn(self.call(extensions)?.answer_all(messages, queue));
        // If the reading fails, its status follows the replies that it has queued.
        let failure =
            stream::once(AbortOnDropHandle::new(reading)).filter_map(
                async |outcome| match outcome {
                    Ok(Ok(())) => None,
                    Ok(Err(status)) => Some(Err(status)),
                    Err(panic) => Some(Err(status::internal(panic))),
                },
            );
        Ok(respond(|aside| replies.map_ok(aside.set_aside()).chain(failure).boxed()))
    }

    async fn solve_one(&self, request: Request<Bytes>) -> Result<Response<Bytes>, Status> {
        let (_, extensions, message) = request.into_parts();
        let reply = match self.call(extensions)?.start(message)? {
            StartedGame::Answered { reply, .. } => reply,
            StartedGame::Running(job) => job.reply().await?,
        };
        if reply.len() <= SMALL {
            return Ok(Response::new(reply));
        }
        Ok(respond(|aside| aside.set_aside()(reply)))
    }
}

impl Solver {
    /// Collects what the routes have left in the request.
    fn call(&self, mut extensions: Extensions) -> Result<SolveCall, Status> {
        let Some((call, large_requests)) = extensions.remove() else {
            return Err(status::internal("a call passed no route"));
        };
        Ok(SolveCall { answerer: Answerer::new(self.0.clone(), call), large_requests })
    }
}

impl SolveCall {
    /// Reads a stream's requests, and queues their replies in order.
    async fn answer_all(
        mut self,
        mut messages: Streaming<Bytes>,
        mut queue: ReplyQueue,
    ) -> Result<(), Status> {
        let mut this_turn = Duration::ZERO;
        loop {
            let next = poll_fn(|cx| {
                let next = messages.poll_next_unpin(cx);
                // While no request is at hand, the replies so far should be on their way.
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
                if queue.is_full() {
                    self.wait_for_room(&mut queue).await;
                }
                yield_now().await;
                this_turn = Duration::ZERO;
            }
        }
    }

    /// A caller who writes all its games before it reads any would wait here for ever, so that is logged.
    async fn wait_for_room(&self, queue: &mut ReplyQueue) {
        let call = &self.answerer.call;
        let patience = self.answerer.config().stall_timeout;
        let _full_window = call.footprint.count_full_window();
        while timeout(patience, queue.wait_for_room()).await.is_err() {
            if !call.stall.is_solving() {
                call.record.log.unread(patience);
                return queue.wait_for_room().await;
            }
        }
    }

    /// Answers a message on the spot, or starts a job for it.
    fn start(&mut self, message: Bytes) -> Result<StartedGame, Status> {
        let answerer = &mut self.answerer;
        match self.large_requests.behind(&message) {
            None | Some(SetAside::Empty) => self.start_small(message),
            Some(SetAside::Whole(mut request, _holding)) => {
                Ok(match large::try_on_the_spot(answerer, &mut request) {
                    Some((reply, time)) => StartedGame::Answered { reply: reply?, time },
                    None => StartedGame::Running(jobs::large(answerer.fork(), request)),
                })
            }
            Some(SetAside::OverBudget { start, length }) => {
                let reply = answerer.reject(&start, large::over_budget(length, answerer))?;
                Ok(StartedGame::Answered { reply, time: TURN })
            }
        }
    }

    fn start_small(&mut self, mut message: Bytes) -> Result<StartedGame, Status> {
        let answerer = &mut self.answerer;
        if answerer.call.headers.is_json() {
            match answerer.read_json(&message) {
                Ok(protobuf) => message = protobuf.into(),
                Err(rejection) => {
                    let reply = answerer.reject(&[], rejection)?;
                    return Ok(StartedGame::Answered { reply, time: TURN });
                }
            }
        }
        let mut request = wire::Request::undecoded(&message);
        if let Err(rejection) = answerer.decode(&mut request) {
            let reply = answerer.reject(&message, rejection)?;
            return Ok(StartedGame::Answered { reply, time: cost::time_to_reject(message.len()) });
        }
        let time = cost::time(&request, answerer.config());
        if time <= cost::MAX_TIME_ON_THE_SPOT {
            let reply = answerer.answer(&mut request, || false)?;
            return Ok(StartedGame::Answered { reply, time });
        }
        // The game takes no budget, so this is all that limits how many may wait for a thread. A unary
        // call counts for a window too, which stands for its message and its reply.
        answerer.call.begin_waiting(&answerer.resources.waiting, answerer.call.window)?;
        let reply_length = cost::reply_length(&request, answerer.config());
        Ok(StartedGame::Running(jobs::small(answerer.fork(), message.to_vec(), reply_length)))
    }

    fn flush(&mut self, queue: &mut ReplyQueue) {
        self.answerer.stop_clock();
        queue.flush();
    }
}

/// A response whose large replies are set aside.
fn respond<T>(replies: impl FnOnce(LargeReplies) -> T) -> Response<T> {
    let aside = LargeReplies::default();
    let mut response = Response::new(replies(aside.clone()));
    response.extensions_mut().insert(aside);
    response
}
