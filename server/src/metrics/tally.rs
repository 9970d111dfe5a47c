//! Counting games without touching shared state for each one.

use std::{
    mem,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Instant,
};

use treecolor_solver::{Outcome, Reason, Rejection, Score};

use super::{
    series::{Metrics, RESULTS},
    solve_times::SolveTimes,
};
use crate::callers::Caller;

/// One caller's games since the last [`Self::publish`].
#[derive(Debug)]
pub(crate) struct Tally {
    metrics: Arc<Metrics>,
    caller: Arc<Caller>,
    /// In the order of [`RESULTS`].
    games: [u64; 4],
    nodes: u64,
    times: SolveTimes,
    /// When the game at hand was begun. The end of one game is the start of the next.
    clock: Option<Instant>,
}

impl Tally {
    pub(crate) fn new(metrics: Arc<Metrics>, caller: Arc<Caller>) -> Self {
        Self { metrics, caller, games: [0; 4], nodes: 0, times: SolveTimes::default(), clock: None }
    }

    /// An empty tally for the same caller.
    pub(crate) fn fork(&self) -> Self {
        Self::new(self.metrics.clone(), self.caller.clone())
    }

    pub(crate) fn begin_game(&mut self) {
        if self.clock.is_none() && self.metrics.is_timing.load(Relaxed) {
            self.clock = Some(Instant::now());
        }
    }

    pub(crate) fn count_solution(&mut self, score: Score) {
        let [first_wins, second_wins, draw, _] = &mut self.games;
        *match score.outcome() {
            Outcome::FirstWins => first_wins,
            Outcome::SecondWins => second_wins,
            Outcome::Draw => draw,
        } += 1;
        self.nodes += u64::from(score.first + score.second);
        self.end_game();
    }

    pub(crate) fn count_rejection(&mut self, id: &str, rejection: &Rejection) {
        let [.., rejected] = &mut self.games;
        *rejected += 1;
        let reason = label(rejection.reason);
        self.metrics.rejections.get_or_create(&self.labels("reason", reason)).inc();
        self.caller.log_rejection(reason, id, &rejection.message);
        self.end_game();
    }

    /// Adds the games to the metrics, and stops the clock.
    pub(crate) fn publish(&mut self) {
        self.clock = None;
        if self.games == [0; 4] {
            return;
        }
        let games = RESULTS.into_iter().zip(mem::take(&mut self.games));
        for (result, games) in games.filter(|&(_, games)| games > 0) {
            self.metrics.games.get_or_create(&[("result", result)]).inc_by(games);
            self.metrics.caller_games.get_or_create(&self.labels("result", result)).inc_by(games);
        }
        self.metrics.nodes.inc_by(mem::take(&mut self.nodes));
        self.metrics.solve_seconds.add(mem::take(&mut self.times));
    }

    fn end_game(&mut self) {
        if let Some(clock) = &mut self.clock {
            let start = mem::replace(clock, Instant::now());
            self.times.observe(*clock - start);
        }
    }

    fn labels(&self, label: &'static str, value: &str) -> [(&'static str, String); 2] {
        [("caller", self.caller.name.clone()), (label, value.to_owned())]
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        self.publish();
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
