//! When to resolve each of the client's targets, and why that last failed.
//!
//! Each target has a lookup of its own, so that a slow name delays no other.

use std::time::{Duration, Instant};

use crate::{Error, engine::ids::Attempt};

/// How often a name is resolved again.
const INTERVAL: Duration = Duration::from_secs(10);
/// How soon a name is resolved again after its lookup, or any replica, has failed.
const INTERVAL_AFTER_FAILURE: Duration = Duration::from_secs(1);

/// One lookup for each target, in the order of the client's list.
#[derive(Debug)]
pub(super) struct Lookups(Vec<Lookup>);

#[derive(Debug)]
struct Lookup {
    state: State,
    /// How the latest lookup ended, or `None` before the first one has.
    result: Option<Result<(), (Attempt, Error)>>,
}

#[derive(Debug)]
enum State {
    Due(Instant),
    Running(Attempt),
}

impl Lookup {
    fn due(&self) -> Option<Instant> {
        if let State::Due(time) = self.state { Some(time) } else { None }
    }

    fn failure(&self) -> Option<&(Attempt, Error)> {
        self.result.as_ref()?.as_ref().err()
    }
}

impl Lookups {
    pub(super) fn new(targets: usize, now: Instant) -> Self {
        Self((0..targets).map(|_| Lookup { state: State::Due(now), result: None }).collect())
    }

    /// Finds a target that is due to be resolved. A target whose lookup failed need not wait if
    /// `may_skip_wait` accepts that attempt.
    pub(super) fn find_due(
        &self,
        now: Instant,
        may_skip_wait: impl Fn(Attempt) -> bool,
    ) -> Option<usize> {
        self.0.iter().position(|lookup| {
            let is_urgent = lookup.failure().is_some_and(|&(attempt, _)| may_skip_wait(attempt));
            lookup.due().is_some_and(|time| time <= now || is_urgent)
        })
    }

    pub(super) fn started(&mut self, target: usize, attempt: Attempt) {
        self.0[target].state = State::Running(attempt);
    }

    pub(super) fn ended(&mut self, target: usize, result: Result<(), Error>, now: Instant) {
        let State::Running(attempt) = self.0[target].state else { return };
        let interval = if result.is_ok() { INTERVAL } else { INTERVAL_AFTER_FAILURE };
        let result = Some(result.map_err(|error| (attempt, error)));
        self.0[target] = Lookup { state: State::Due(now + interval), result };
    }

    /// Brings the next lookups forward, since a replica that failed may have moved to another
    /// address.
    pub(super) fn replica_failed(&mut self, now: Instant) {
        for lookup in &mut self.0 {
            if let State::Due(time) = &mut lookup.state {
                *time = (*time).min(now + INTERVAL_AFTER_FAILURE);
            }
        }
    }

    pub(super) fn next_due(&self) -> Option<Instant> {
        self.0.iter().filter_map(Lookup::due).min()
    }

    /// Whether each target's first lookup has ended. Until then, more replicas may turn up.
    pub(super) fn have_all_ended_once(&self) -> bool {
        self.0.iter().all(|lookup| lookup.result.is_some())
    }

    /// The attempt and the error of each target whose latest lookup failed.
    pub(super) fn failures(&self) -> impl Iterator<Item = &(Attempt, Error)> {
        self.0.iter().filter_map(Lookup::failure)
    }
}
