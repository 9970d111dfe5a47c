//! How long to wait after a failure.

use std::time::Duration;

use fastrand::Rng;

const FIRST: Duration = Duration::from_millis(50);
const LONGEST: Duration = Duration::from_secs(1);

/// A wait that doubles with each failure.
#[derive(Debug)]
pub(super) struct Backoff {
    next: Duration,
    rng: Rng,
}

impl Backoff {
    pub(super) fn new(seed: u64) -> Self {
        Self { next: FIRST, rng: Rng::with_seed(seed) }
    }

    /// Returns the next wait. It is shortened by up to half at random, so that clients do not all
    /// retry at the same moment.
    pub(super) fn take(&mut self) -> Duration {
        let wait = self.next.mul_f64(0.5 + self.rng.f64() / 2.0);
        self.next = LONGEST.min(2 * self.next);
        wait
    }

    pub(super) fn reset(&mut self) {
        self.next = FIRST;
    }
}
