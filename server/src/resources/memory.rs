//! How near the process is to its memory limit.
//!
//! The budget governs what can be estimated: large requests and their replies. The rest, such as
//! unread frames and queued replies, is observed in the process's resident size.

use std::sync::{
    Arc,
    atomic::{AtomicU8, Ordering::Relaxed},
};

use crate::Config;

/// What the process may take before any call counts: its code, its threads and its allocator.
const BASELINE: usize = Config::MIN_MEMORY / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Level {
    Plenty,
    /// Connections that hold back a call are paused.
    Short,
    /// All connections are paused.
    Exhausted,
}

/// The latest [`Level`]. Clones share it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shortage(Arc<AtomicU8>);

impl Shortage {
    pub(super) fn level(&self) -> Level {
        match self.0.load(Relaxed) {
            0 => Level::Plenty,
            1 => Level::Short,
            _ => Level::Exhausted,
        }
    }

    pub(super) fn set(&self, level: Level) {
        self.0.store(level as u8, Relaxed);
    }
}

/// The process's memory at one moment, in bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    limit: usize,
    resident: usize,
    budget_in_use: usize,
}

impl Reading {
    pub(super) fn take(limit: usize, budget_in_use: usize) -> Self {
        let resident = memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem);
        Self { limit, resident, budget_in_use }
    }

    pub(super) fn level(self) -> Level {
        match self.room() {
            0 if self.resident >= self.ceiling() => Level::Exhausted,
            0 => Level::Short,
            _ => Level::Plenty,
        }
    }

    /// How much more the process can take before memory is short.
    ///
    /// h2 keeps a connection's unread frames in one array, and holds it twice while it grows. So what
    /// is observed may take less than half of what the budget leaves.
    pub(super) fn room(self) -> usize {
        let accounted = BASELINE + self.budget_in_use;
        let short = accounted + self.limit.saturating_sub(accounted) / 5 * 2;
        short.min(self.ceiling()).saturating_sub(self.resident)
    }

    fn ceiling(self) -> usize {
        self.limit / 8 * 7
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_within_the_budget_is_no_shortage_and_the_rest_can_still_double() {
        for (resident, budget_in_use, level) in [
            (220, 0, Level::Plenty),
            (230, 0, Level::Short),
            (370, 256, Level::Plenty),
            (380, 256, Level::Short),
            (447, 384, Level::Plenty),
            (448, 384, Level::Exhausted),
        ] {
            let [limit, resident, budget_in_use] =
                [512, resident, budget_in_use].map(|it| it << 20);
            assert_eq!(Reading { limit, resident, budget_in_use }.level(), level, "{resident}");
        }
    }
}
