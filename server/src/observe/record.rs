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
use crate::status;

#[derive(Debug)]
pub(crate) struct CallRecord {
    pub(crate) method: Method,
    pub(crate) log: Log,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) began: Instant,
    gave_way: AtomicBool,
    has_ended: AtomicBool,
}

impl CallRecord {
    pub(crate) fn begin(method: Method, log: Log, metrics: Arc<Metrics>) -> Self {
        if metrics.are_served() {
            metrics.count_start(method);
        }
        let (gave_way, has_ended) = Default::default();
        Self { method, log, metrics, began: Instant::now(), gave_way, has_ended }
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

    pub(crate) fn gave_way(&self, scarce: &'static str, status: &Status) {
        self.gave_way.store(true, Relaxed);
        self.log.gave_way(scarce, status);
    }

    /// The connection has logged that, so the end of this call needs no further line.
    pub(crate) fn connection_gave_way(&self) {
        self.gave_way.store(true, Relaxed);
    }

    pub(crate) fn has_given_way(&self) -> bool {
        self.gave_way.load(Relaxed)
    }

    /// Only the first end of a call counts.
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
        if let Some(cause) = status::cause_of_refusal(status) {
            self.metrics.count_refusal(cause);
            // A drain and a caller's giving way have their own lines.
            if cause != "draining" && !self.has_given_way() {
                self.log.refused(cause, status.message());
            }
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
