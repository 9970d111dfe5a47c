//! How near the process is to its memory limit, and what is done at each step.
//!
//! | above this part of `--max-memory` | |
//! |---|---|
//! | 9/16 | Calls past their caller's share of the waiting memory are refused. |
//! | 5/8 | Freed memory is returned to the system at once. |
//! | 3/4 | The fuse closes connections. |
//!
//! Refusing starts first because it is the cheapest. If it started only where memory is returned,
//! callers who retry at once would keep the server there, at a third of its speed.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::Config;

#[derive(Debug)]
pub(crate) struct MemoryPressure {
    /// The resident size of the process, as the fuse last read it. Without a limit it stays 0.
    resident: AtomicUsize,
    limit: usize,
    release_memory: Option<fn()>,
}

impl MemoryPressure {
    pub(super) fn new(config: &Config) -> Self {
        Self {
            resident: AtomicUsize::new(0),
            limit: config.max_memory.unwrap_or(usize::MAX),
            release_memory: config.release_memory,
        }
    }

    pub(crate) fn set_resident(&self, bytes: usize) {
        self.resident.store(bytes, Relaxed);
    }

    /// How much the process can grow before anything is done about it.
    pub(super) fn room(&self) -> usize {
        (self.limit / 16 * 9).saturating_sub(self.resident.load(Relaxed))
    }

    pub(super) fn is_short(&self) -> bool {
        self.room() == 0
    }

    /// Returns freed memory to the system, if the process is large enough for that to matter.
    ///
    /// An allocator keeps freed pages in the thread that took them, so each thread that solves games
    /// calls this too. Otherwise the fuse would blame callers for memory that nobody holds.
    pub(super) fn release_if_high(&self) {
        if self.resident.load(Relaxed) > self.limit / 8 * 5 {
            self.release();
        }
    }

    /// Returns freed memory to the system.
    pub(crate) fn release(&self) {
        if let Some(release_memory) = self.release_memory {
            release_memory();
        }
    }
}
