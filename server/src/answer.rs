//! From a request's bytes to its reply's: decode, check the limits, solve, encode.

use std::{
    sync::{Arc, OnceLock},
    time::Instant,
};

use bytes::Bytes;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use treecolor_solver::{Reason, Rejection};

use crate::{
    Config,
    budget::Reservation,
    cost,
    metrics::Metrics,
    status,
    wire::{self, Reply, Request, Solved},
};

/// The call that a request came on, which decides the shape of its reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rpc {
    Solve,
    SolveOne,
}

/// What a large request runs under.
#[derive(Debug)]
pub(crate) struct Terms<'a> {
    pub(crate) reservation: &'a mut Reservation,
    pub(crate) cancelled: &'a CancellationToken,
}

/// Answers requests.
#[derive(Debug)]
pub(crate) struct Answerer {
    pub(crate) config: Arc<Config>,
    /// Set only when somebody serves them: timing a small game costs a tenth of solving it.
    pub(crate) metrics: OnceLock<Metrics>,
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
    pub(crate) fn answer(
        &self,
        rpc: Rpc,
        message: &[u8],
        terms: Option<Terms<'_>>,
    ) -> Result<Bytes, Status> {
        let timing = self.metrics.get().map(|metrics| (metrics, Instant::now()));
        let (id, result) = match Request::decode(message) {
            Ok(request) => (request.id, self.solve(request, terms)),
            Err(rejection) => (wire::salvage_id(message), Err(rejection.into())),
        };
        if let Some((metrics, start)) = timing {
            metrics.observe_solve_time(start.elapsed());
        }
        match result {
            Ok(solution) => self.reply(rpc, id, Ok(solution)),
            Err(Unsolved::Rejected(rejection)) => self.reply(rpc, id, Err(rejection)),
            Err(Unsolved::Cancelled) => Err(status::cancelled()),
        }
    }

    /// Rejects a request that was not read past its `start`.
    pub(crate) fn reject(
        &self,
        rpc: Rpc,
        start: &[u8],
        rejection: Rejection,
    ) -> Result<Bytes, Status> {
        self.reply(rpc, wire::salvage_id(start), Err(rejection))
    }

    /// The rejection of a request that would take `cost` bytes, where `share` is the most to be had.
    pub(crate) fn over_budget(&self, cost: usize, share: usize) -> Rejection {
        let [cost, share, budget] = [cost, share, self.config.memory_budget].map(status::bytes);
        let message = format!(
            "the request needs at least {cost} of memory, but one request can have only {share} of \
             the server's {budget} (--memory-budget)"
        );
        Rejection::new(Reason::TooLarge, "tree", message)
    }

    fn solve(
        &self,
        request: Request<'_>,
        mut terms: Option<Terms<'_>>,
    ) -> Result<Solved, Unsolved> {
        let (nodes, limit) = (request.tree.nodes(), self.config.max_nodes);
        if nodes > limit {
            let message =
                format!("the tree has {nodes} nodes, past the limit of {limit} (--max-nodes)");
            return Err(Rejection::new(Reason::TooLarge, request.tree.field(), message).into());
        }
        if let Some(Terms { reservation, .. }) = &mut terms {
            let cost = cost::of(&request, &self.config);
            if cost > reservation.bytes() {
                return Err(self.over_budget(cost, reservation.bytes()).into());
            }
            reservation.shrink_to(cost);
        }
        let go_on = || match &terms {
            Some(terms) if terms.cancelled.is_cancelled() => Err(Unsolved::Cancelled),
            _ => Ok(()),
        };

        go_on()?;
        let (tree, mut question, late_fault) = request.into_parts();
        question.max_listed_moves = Some(self.config.max_listed_moves);
        let solution = tree.check(|tree| {
            go_on()?;
            Ok::<_, Unsolved>(tree.solve(&question).map_err(name_list_limit)?)
        })?;
        go_on()?;
        late_fault.map_or(Ok(solution), |fault| Err(fault.into()))
    }

    fn reply(
        &self,
        rpc: Rpc,
        id: &str,
        result: Result<Solved, Rejection>,
    ) -> Result<Bytes, Status> {
        if let Some(metrics) = self.metrics.get() {
            metrics.count_game(result.as_ref().ok().map(|solution| solution.score()));
        }
        let reply = match (rpc, &result) {
            (Rpc::Solve, result) => Reply::response(id, result.as_ref().map_err(Clone::clone)),
            (Rpc::SolveOne, Ok(solved)) => Reply::solution(solved),
            (Rpc::SolveOne, Err(rejection)) => {
                return Err(status::rejected(wire::rejection(rejection.clone())));
            }
        };
        let mut bytes = Vec::with_capacity(reply.encoded_len());
        reply.encode(&mut bytes);
        Ok(bytes.into())
    }
}

/// The solver knows the limit on lists, but not the flag that sets it.
fn name_list_limit(mut rejection: Rejection) -> Rejection {
    if rejection.reason == Reason::TooLarge {
        rejection.message.push_str(" (--max-listed-moves)");
    }
    rejection
}
