//! Answers one request: decodes it, checks its size, solves it, encodes the reply, and records the game.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::{Bytes, BytesMut};
use tonic::Status;
use treecolor_solver::{Reason, Rejection, Score};

use crate::{
    Config,
    observe::{Method, SlowGame},
    resources::{Call, Resources, cost},
    status,
    wire::{self, Reply, Request, Solved},
};

/// The buffers from which small replies are cut grow up to this size.
const MAX_BUFFER_SIZE: usize = 8 << 10;

/// Answers the requests of one call, on one thread.
#[derive(Debug)]
pub(crate) struct Answerer {
    pub(crate) resources: Arc<Resources>,
    pub(crate) call: Arc<Call>,
    /// When the game at hand was begun, if it is timed for the metrics. The end of one game is the
    /// start of the next, which halves the looks at the clock.
    clock: Option<Instant>,
    /// This is set for a game on a thread, since only such a game can be slow enough for the log.
    job: Option<JobTimes>,
    /// The size of the latest tree.
    nodes: usize,
    /// The field in which a POST of JSON sent its tree. Its protobuf may have the tree in another.
    tree_field: Option<&'static str>,
    /// Replies are cut from this, so that each does not need an allocation of its own.
    buffer: BytesMut,
    /// The size of the next buffer. It starts at nothing, since many calls have just one reply.
    buffer_size: usize,
}

#[derive(Clone, Copy, Debug)]
struct JobTimes {
    first_byte: Instant,
    arriving: Duration,
    on_its_thread: Instant,
}

/// Why a request has no solution.
enum Unsolved {
    Rejected(Rejection),
    Cancelled,
}

impl From<Rejection> for Unsolved {
    fn from(rejection: Rejection) -> Self {
        Self::Rejected(rejection)
    }
}

impl Answerer {
    pub(crate) fn new(resources: Arc<Resources>, call: Arc<Call>) -> Self {
        Self {
            resources,
            call,
            clock: None,
            job: None,
            nodes: 0,
            tree_field: None,
            buffer: BytesMut::new(),
            buffer_size: 0,
        }
    }

    /// An answerer for the same call on another thread.
    pub(crate) fn fork(&self) -> Self {
        let fresh = Self::new(self.resources.clone(), self.call.clone());
        Self { tree_field: self.tree_field, ..fresh }
    }

    pub(crate) fn config(&self) -> &Config {
        &self.resources.config
    }

    /// Notes that a game has reached its thread.
    pub(crate) fn start_job(&mut self, first_byte: Instant, arriving: Duration) {
        self.job = Some(JobTimes { first_byte, arriving, on_its_thread: Instant::now() });
        self.stop_clock();
    }

    /// Call this before any wait between two games, or the wait would count as solving.
    pub(crate) fn stop_clock(&mut self) {
        self.clock = None;
    }

    /// Converts the JSON of a plain POST to the protobuf of its request.
    pub(crate) fn read_json(&mut self, body: &[u8]) -> Result<Vec<u8>, Rejection> {
        let request = wire::json::read_request(body)?;
        self.tree_field = request.tree_field;
        Ok(request.protobuf)
    }

    /// Decodes a request and checks its size, without building anything.
    pub(crate) fn decode(&mut self, request: &mut Request<'_>) -> Result<(), Rejection> {
        if self.clock.is_none() && self.resources.metrics.are_served() {
            self.clock = Some(Instant::now());
        }
        request.decode()?;
        if cost::needs_exact_count(request, self.config()) {
            request.tree.count_exactly();
        }
        let nodes = request.tree.most_nodes();
        let limit = self.config().max_nodes;
        self.nodes = nodes;
        if nodes > limit {
            let message =
                format!("the tree has {nodes} nodes, past the limit of {limit} (--max-nodes)");
            return Err(Rejection::new(Reason::TooLarge, request.tree.field(), message));
        }
        Ok(())
    }

    /// Solves a request that has been decoded. Once `is_cancelled` is true, the work stops at the end of
    /// its current stage.
    pub(crate) fn answer(
        &mut self,
        request: &mut Request<'_>,
        is_cancelled: impl Fn() -> bool,
    ) -> Result<Bytes, Status> {
        let id = request.id;
        match self.solve(request, is_cancelled) {
            Ok(solved) => self.reply(id, Ok(&solved)),
            Err(Unsolved::Rejected(rejection)) => self.reply(id, Err(name_list_limit(rejection))),
            Err(Unsolved::Cancelled) => Err(status::cancelled()),
        }
    }

    /// Rejects a request, of which `message` may be just the start.
    pub(crate) fn reject(&mut self, message: &[u8], rejection: Rejection) -> Result<Bytes, Status> {
        self.reply(wire::salvage_id(message), Err(rejection))
    }

    fn solve(
        &self,
        request: &mut Request<'_>,
        is_cancelled: impl Fn() -> bool,
    ) -> Result<Solved, Unsolved> {
        let go_on = || if is_cancelled() { Err(Unsolved::Cancelled) } else { Ok(()) };
        go_on()?;
        request.read_moves()?;
        request.question.max_listed_moves = Some(self.config().max_listed_moves);
        let solution = request.tree.solve(&request.question, go_on)?;
        go_on()?;
        match request.late_fault() {
            Some(fault) => Err(fault.into()),
            None => Ok(solution),
        }
    }

    fn reply(&mut self, id: &str, result: Result<&Solved, Rejection>) -> Result<Bytes, Status> {
        let result = result.map_err(|rejection| self.name_tree_as_sent(rejection));
        self.record(id, result.as_ref().map(|solved| solved.score()));
        let reply = match self.call.record.method {
            Method::Solve => Reply::response(id, result),
            _ => Reply::solution(result.map_err(wire::rejection).map_err(status::rejected)?),
        };
        let length = reply.max_len();
        if self.buffer.capacity() < length {
            self.buffer = BytesMut::with_capacity(length.max(self.buffer_size));
            self.buffer_size = (2 * self.buffer_size).clamp(1024, MAX_BUFFER_SIZE);
        }
        reply.encode(&mut self.buffer);
        let reply = self.buffer.split().freeze();
        if self.call.headers.is_json() {
            return wire::json::write_solution(&reply).map(Bytes::from).map_err(status::internal);
        }
        Ok(reply)
    }

    fn name_tree_as_sent(&self, mut rejection: Rejection) -> Rejection {
        if let Some(field) = self.tree_field
            && rejection.field.starts_with("tree")
        {
            field.clone_into(&mut rejection.field);
        }
        rejection
    }

    /// Returns the time of the game at hand, if it is timed, and starts that of the next.
    fn lap(&mut self) -> Option<Duration> {
        let start = self.clock?;
        let now = Instant::now();
        self.clock = Some(now);
        Some(now - start)
    }

    /// Counts the game in the metrics, and logs it if it was rejected or slow.
    fn record(&mut self, id: &str, result: Result<Score, &Rejection>) {
        let time = self.lap();
        let record = &self.call.record;
        match (result, time) {
            (Ok(score), Some(time)) => record.solved(score, time),
            (Ok(_), None) => {}
            (Err(rejection), time) => record.rejected(id, rejection, time.unwrap_or_default()),
        }
        if let Some(JobTimes { first_byte, arriving, on_its_thread }) = self.job
            && first_byte.elapsed() > self.config().log_slow
        {
            let waiting = (on_its_thread - first_byte).saturating_sub(arriving);
            let nodes = result.map_or(self.nodes, |score| (score.first + score.second) as usize);
            record.log.slow(
                id,
                nodes,
                SlowGame { arriving, waiting, solving: on_its_thread.elapsed() },
            );
        }
    }
}

/// The solver knows the limit on lists, but not the flag that sets it.
fn name_list_limit(rejection: Rejection) -> Rejection {
    match rejection.reason {
        Reason::TooLarge => rejection.followed_by(" (--max-listed-moves)"),
        _ => rejection,
    }
}
