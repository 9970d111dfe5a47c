//! From a request's bytes to its reply's: decode, check the limits, solve, encode.

use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use tonic::Status;
use treecolor_solver::{Reason, Rejection};

use crate::{
    Config, cost,
    metrics::Tally,
    status,
    wire::{self, Reply, Request, Solved},
};

const MAX_BUFFER_SIZE: usize = 8 << 10;

/// The call that a request came on, which decides the shape of its reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rpc {
    Solve,
    SolveOne,
}

/// Answers the requests of one call, on one thread.
#[derive(Debug)]
pub(crate) struct Answerer {
    pub(crate) config: Arc<Config>,
    pub(crate) tally: Tally,
    rpc: Rpc,
    /// Replies are cut from this, so that each does not need an allocation of its own.
    buffer: BytesMut,
    /// The size of the next buffer. It starts at nothing, since many calls have just one reply.
    buffer_size: usize,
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
    pub(crate) fn new(config: Arc<Config>, tally: Tally, rpc: Rpc) -> Self {
        Self { config, tally, rpc, buffer: BytesMut::new(), buffer_size: 0 }
    }

    /// An answerer for the same call on another thread.
    pub(crate) fn fork(&self) -> Self {
        Self::new(self.config.clone(), self.tally.fork(), self.rpc)
    }

    /// Decodes a request and checks its size, without building anything.
    pub(crate) fn decode(&mut self, request: &mut Request<'_>) -> Result<(), Rejection> {
        self.tally.begin_game();
        request.decode()?;
        if cost::needs_exact_count(request, &self.config) {
            request.tree.count_exactly();
        }
        let (nodes, limit) = (request.tree.most_nodes(), self.config.max_nodes);
        if nodes > limit {
            let message =
                format!("the tree has {nodes} nodes, past the limit of {limit} (--max-nodes)");
            return Err(Rejection::new(Reason::TooLarge, request.tree.field(), message));
        }
        Ok(())
    }

    /// Solves a request that has been decoded. If `is_cancelled`, the work stops at the end of its current stage.
    pub(crate) fn answer(
        &mut self,
        request: &mut Request<'_>,
        is_cancelled: impl Fn() -> bool,
    ) -> Result<Bytes, Status> {
        let id = request.id;
        match self.solve(request, is_cancelled) {
            Ok(solved) => self.reply(id, Ok(&solved)),
            Err(Unsolved::Rejected(rejection)) => self.reply(id, Err(rejection)),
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
        request.read_moves();
        request.question.max_listed_moves = Some(self.config.max_listed_moves);
        let solution = request.tree.check(request.question.n.is_some(), |tree| {
            go_on()?;
            Ok::<_, Unsolved>(tree.solve(&request.question).map_err(name_list_limit)?)
        })?;
        go_on()?;
        request.late_fault().map_or(Ok(solution), |fault| Err(fault.into()))
    }

    fn reply(&mut self, id: &str, result: Result<&Solved, Rejection>) -> Result<Bytes, Status> {
        match &result {
            Ok(solved) => self.tally.count_solution(solved.score()),
            Err(rejection) => self.tally.count_rejection(id, rejection),
        }
        let reply = match self.rpc {
            Rpc::Solve => Reply::response(id, result),
            Rpc::SolveOne => {
                Reply::solution(result.map_err(wire::rejection).map_err(status::rejected)?)
            }
        };
        let length = reply.max_len();
        if self.buffer.capacity() < length {
            self.buffer = BytesMut::with_capacity(length.max(self.buffer_size));
            self.buffer_size = (2 * self.buffer_size).clamp(256, MAX_BUFFER_SIZE);
        }
        reply.encode(&mut self.buffer);
        Ok(self.buffer.split().freeze())
    }
}

/// The solver knows the limit on lists, but not the flag that sets it.
fn name_list_limit(mut rejection: Rejection) -> Rejection {
    if rejection.reason == Reason::TooLarge {
        rejection.message.push_str(" (--max-listed-moves)");
    }
    rejection
}
