//! Tells how long a call has held budget while its caller moved next to no bytes.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::Instant;

/// The clock learns of progress only when it is read, so that moving bytes needs no look at the time.
#[derive(Debug, Default)]
pub(crate) struct StallClock {
    /// The number of guards that are alive for each [`Reason`].
    guards: [AtomicUsize; 2],
    /// All the bytes that have moved.
    moved: AtomicUsize,
    /// While the clock runs: when it started, and how many bytes had moved by then.
    start: Mutex<Option<(Instant, usize)>>,
}

#[derive(Clone, Copy, Debug)]
enum Reason {
    HoldingBudget,
    Solving,
}

/// Has its effect on the clock until it is dropped.
#[derive(Debug)]
#[must_use]
pub(crate) struct StallGuard {
    clock: Arc<StallClock>,
    reason: Reason,
}

impl StallClock {
    /// Runs the clock, while the call holds budget for a message that its caller has to send or to read.
    pub(crate) fn holding_budget(self: &Arc<Self>) -> StallGuard {
        self.guard(Reason::HoldingBudget)
    }

    /// Stops the clock while the server works on one of the call's games, since replies wait for that.
    pub(crate) fn solving(self: &Arc<Self>) -> StallGuard {
        self.guard(Reason::Solving)
    }

    pub(crate) fn is_solving(&self) -> bool {
        self.is(Reason::Solving)
    }

    /// Only bytes that bring the call nearer to freeing budget count: responses, and admitted uploads.
    pub(crate) fn count_moved(&self, bytes: usize) {
        self.moved.fetch_add(bytes, Relaxed);
    }

    /// How long the clock has run. It starts again whenever more than `enough` bytes have moved.
    pub(super) fn read(&self, enough: usize, now: Instant) -> Duration {
        let mut start = self.start.lock();
        if !self.is(Reason::HoldingBudget) || self.is_solving() {
            *start = None;
            return Duration::ZERO;
        }
        let moved = self.moved.load(Relaxed);
        match *start {
            Some((since, moved_before)) if moved.wrapping_sub(moved_before) <= enough => {
                now - since
            }
            _ => {
                *start = Some((now, moved));
                Duration::ZERO
            }
        }
    }

    fn is(&self, reason: Reason) -> bool {
        self.guards[reason as usize].load(Relaxed) > 0
    }

    fn guard(self: &Arc<Self>, reason: Reason) -> StallGuard {
        self.guards[reason as usize].fetch_add(1, Relaxed);
        StallGuard { clock: self.clone(), reason }
    }
}

impl Drop for StallGuard {
    fn drop(&mut self) {
        self.clock.guards[self.reason as usize].fetch_sub(1, Relaxed);
    }
}
