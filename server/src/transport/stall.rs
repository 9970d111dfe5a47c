//! Noticing a call that sits on budget.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::time::sleep;

/// In bytes a second. Anything slower is next to nothing.
const MIN_RATE: f64 = 4096.0;

/// What one call holds and does.
#[derive(Debug, Default)]
pub(super) struct Activity {
    /// Its reservations.
    pub(super) holding: Tally,
    /// Its jobs at work. While there is one, the wait is the server's and not the caller's.
    pub(super) working: Tally,
    moved: AtomicUsize,
}

/// Counts the [`Mark`]s that are alive.
#[derive(Debug, Default)]
pub(super) struct Tally(Arc<()>);

#[derive(Debug)]
pub(super) struct Mark {
    _counted: Arc<()>,
}

impl Tally {
    pub(super) fn mark(&self) -> Mark {
        Mark { _counted: self.0.clone() }
    }

    fn is_zero(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }
}

impl Activity {
    /// Notes bytes that were received or sent.
    pub(super) fn moved(&self, bytes: usize) {
        self.moved.fetch_add(bytes, Relaxed);
    }

    /// Resolves when the call has held budget for `timeout` while moving next to no bytes.
    pub(super) async fn stalled(&self, timeout: Duration) {
        const CHECKS: u32 = 8;
        let enough = (timeout.as_secs_f64() * MIN_RATE) as usize;
        // The first check that finds it idle only starts the clock.
        let mut idle_checks = 0;
        while idle_checks <= CHECKS {
            sleep(timeout / CHECKS).await;
            idle_checks += 1;
            if self.holding.is_zero()
                || !self.working.is_zero()
                || self.moved.load(Relaxed) > enough
            {
                self.moved.store(0, Relaxed);
                idle_checks = 0;
            }
        }
    }
}
