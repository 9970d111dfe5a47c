//! What one call adds to the log and the metrics.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::time::Instant;
use tonic::{Code, Status};
use treecolor_solver::{Outcome, Reason, Rejection, Score};

use super::{Log, Method, Metrics, metrics::GameResult};
use crate::status::{DRAINING, Refusal};

#[derive(Debug)]
pub(crate) struct CallRecord {
    pub(crate) method: Method,
    pub(crate) log: Log,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) began: Instant,
    was_refused: AtomicBool,
    has_ended: AtomicBool,
}

impl CallRecord {
    pub(crate) fn begin(method: Method, log: Log, metrics: Arc<Metrics>) -> Self {
        if metrics.are_served() {
            metrics.count_start(method);
        }
        Self {
            method,
            log,
            metrics,
            began: Instant::now(),
            was_refused: AtomicBool::new(false),
            has_ended: AtomicBool::new(false),
        }
    }

    /// Games are counted only once metrics are served, so that they cost nothing otherwise.
    pub(crate) fn solved(&self, score: Score, time: Duration) {
        let result = match score.outcome() {
            Outcome::FirstWins => GameResult::FirstWins,
            Outcome::SecondWins => GameResult::SecondWins,
            Outcome::Draw => GameResult::Draw,
        };
        self.count_game(result, time);
        self.metrics.nodes.inc_by(u64::from(score.first + score.second));
    }

    pub(crate) fn rejected(&self, id: &str, rejection: &Rejection, time: Duration) {
        let reason = label(rejection.reason);
        self.count_game(GameResult::Rejected, time);
        self.metrics.count_rejection(&self.log.caller.name, reason);
        self.log.rejected(reason, id, &rejection.message);
    }

    fn count_game(&self, result: GameResult, time: Duration) {
        self.metrics.by_result[result as usize].inc();
        self.log.caller.games[result as usize].inc();
        self.metrics.solve_seconds.observe(time.as_secs_f64());
    }

    /// Counts and logs a refusal now, since its status may wait long behind unread replies. Only a
    /// call's first refusal counts.
    pub(crate) fn refuse(&self, Refusal { cause, status }: Refusal) -> Status {
        let is_first = !self.has_ended.load(Relaxed) && !self.was_refused.swap(true, Relaxed);
        if is_first {
            self.metrics.count_refusal(cause);
            // A drain has its own line.
            if cause != DRAINING {
                self.log.refused(cause, status.message());
            }
        }
        status
    }

    /// Counts and logs the call's status. Only the first end of a call counts.
    pub(crate) fn ended(&self, status: &Status) {
        if self.has_ended.swap(true, Relaxed) {
            return;
        }
        let time = self.began.elapsed();
        if self.metrics.are_served() {
            self.metrics.count_end(self.method, status.code(), time);
        }
        self.log.ended(self.method, status, time);
        if status.code() == Code::DeadlineExceeded {
            self.log.passed_deadline(self.method, time);
        }
    }
}

fn label(reason: Reason) -> &'static str {
    match reason {
        Reason::EmptyTree => "empty_tree",
        Reason::NotATree => "not_a_tree",
        Reason::DuplicateNode => "duplicate_node",
        Reason::CountMismatch => "count_mismatch",
        Reason::MissingMove => "missing_move",
        Reason::UnknownNode => "unknown_node",
        Reason::IllegalMove => "illegal_move",
        Reason::TooLarge => "too_large",
        _ => "malformed",
    }
}
