//! An estimate of the memory that a connection takes outside the budget.
//!
//! The estimate is crude, and limits nothing. It only tells the fuse which connections to close.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

/// What any open call counts for.
const CALL_BYTES: usize = 64 << 10;
/// What h2 takes for each frame that it keeps, beside the frame's payload.
const FRAME_OVERHEAD: usize = 200;
/// A call's frames are taken to be of this length, until many have shown otherwise.
const USUAL_FRAME: usize = 4 << 10;

/// The estimate for one connection.
#[derive(Debug, Default)]
pub(crate) struct Footprint {
    bytes: Level,
    /// The part of `bytes` that is the overhead of frames. h2 keeps a connection's frames in a table
    /// that never shrinks, so the peak of this stays until the connection closes.
    frame_overhead: Level,
    calls: AtomicUsize,
}

/// An amount that rises and falls, and its peak.
#[derive(Debug, Default)]
struct Level {
    now: AtomicUsize,
    peak: AtomicUsize,
}

/// A call's part in the estimate for its connection.
#[derive(Debug)]
pub(crate) struct CallFootprint {
    open: Counted,
    /// How far its caller may send ahead.
    window: usize,
    frames_received: AtomicUsize,
    bytes_received: AtomicUsize,
}

/// Memory that counts until this is dropped.
#[derive(Debug)]
#[must_use]
pub(crate) struct Counted {
    footprint: Arc<Footprint>,
    bytes: usize,
    frame_overhead: usize,
}

impl Footprint {
    /// The most that the connection has held lately. Its present figure would not do, since memory is
    /// freed well after the calls that took it have ended.
    pub(super) fn recent_peak(&self) -> usize {
        self.bytes.peak.load(Relaxed)
    }

    /// Halves the peak, so that a connection is not blamed for what it held long ago. The peak stays at
    /// or above what the connection still holds.
    pub(super) fn halve_peak(&self) {
        let still_held = self.bytes.now.load(Relaxed).max(self.frame_overhead.peak.load(Relaxed));
        self.bytes.peak.store(still_held.max(self.recent_peak() / 2), Relaxed);
    }

    /// The number of open calls, of any kind.
    pub(crate) fn calls(&self) -> usize {
        self.calls.load(Relaxed)
    }

    /// Notes that h2 has read so many bytes in one go. It kept them even if no call took them.
    pub(crate) fn count_burst(&self, bytes: usize) {
        self.bytes.peak.fetch_max(bytes, Relaxed);
    }

    pub(super) fn open_call(self: &Arc<Self>, window: usize) -> CallFootprint {
        self.calls.fetch_add(1, Relaxed);
        CallFootprint {
            open: self.count(CALL_BYTES, 0),
            window,
            frames_received: AtomicUsize::new(1),
            bytes_received: AtomicUsize::new(USUAL_FRAME),
        }
    }

    fn count(self: &Arc<Self>, payload: usize, frames: usize) -> Counted {
        let frame_overhead = frames * FRAME_OVERHEAD;
        let bytes = payload + frame_overhead;
        self.bytes.add(bytes);
        self.frame_overhead.add(frame_overhead);
        Counted { footprint: self.clone(), bytes, frame_overhead }
    }
}

impl Level {
    fn add(&self, amount: usize) {
        let now = self.now.fetch_add(amount, Relaxed) + amount;
        self.peak.fetch_max(now, Relaxed);
    }

    fn subtract(&self, amount: usize) {
        self.now.fetch_sub(amount, Relaxed);
    }
}

impl CallFootprint {
    pub(crate) fn count_frame(&self, length: usize) {
        self.frames_received.fetch_add(1, Relaxed);
        self.bytes_received.fetch_add(length, Relaxed);
    }

    /// Counts a full window of frames, which h2 may keep while we do not read the call's requests.
    pub(crate) fn count_full_window(&self) -> Counted {
        let mean_frame = self.bytes_received.load(Relaxed) / self.frames_received.load(Relaxed);
        self.open.footprint.count(self.window, self.window / mean_frame.max(1))
    }
}

impl Drop for CallFootprint {
    fn drop(&mut self) {
        self.open.footprint.calls.fetch_sub(1, Relaxed);
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.footprint.bytes.subtract(self.bytes);
        self.footprint.frame_overhead.subtract(self.frame_overhead);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: usize = 1 << 20;

    /// The peak of a connection on which one call was held back with frames of this length, twelve
    /// seconds after that call has gone on.
    fn peak_after_a_wait(frame_length: usize) -> usize {
        let footprint = Arc::<Footprint>::default();
        let call = footprint.open_call(WINDOW);
        for _ in 0..100_000 {
            call.count_frame(frame_length);
        }
        drop(call.count_full_window());
        assert!(footprint.recent_peak() > WINDOW);
        for _ in 0..12 {
            footprint.halve_peak();
        }
        footprint.recent_peak()
    }

    #[test]
    fn a_connection_that_was_busy_comes_to_count_only_for_what_it_holds() {
        assert_eq!(peak_after_a_wait(16 << 10), CALL_BYTES);
    }

    #[test]
    fn the_overhead_of_tiny_frames_is_never_forgotten() {
        assert_eq!(peak_after_a_wait(16), WINDOW / 16 * FRAME_OVERHEAD);
    }
}
