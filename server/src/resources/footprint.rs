//! A crude estimate of the memory that a connection takes outside the budget, for the fuse, and its
//! count of open calls.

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

/// A connection's estimate, in bytes.
#[derive(Debug, Default)]
pub(crate) struct Footprint {
    now: AtomicUsize,
    peak: AtomicUsize,
    calls: AtomicUsize,
}

/// A call's part in the estimate of its connection.
#[derive(Debug)]
pub(crate) struct CallFootprint {
    open: Counted,
    window: usize,
    frames: AtomicUsize,
    received: AtomicUsize,
}

/// Bytes that count until this is dropped.
#[derive(Debug)]
#[must_use]
pub(crate) struct Counted {
    footprint: Arc<Footprint>,
    bytes: usize,
}

impl Footprint {
    pub(super) fn now(&self) -> usize {
        self.now.load(Relaxed)
    }

    /// The most that it has ever been, since h2 keeps a connection's largest buffers until it closes.
    pub(super) fn peak(&self) -> usize {
        self.peak.load(Relaxed)
    }

    /// The calls of any kind that are open.
    pub(crate) fn calls(&self) -> usize {
        self.calls.load(Relaxed)
    }

    /// h2 has read so many bytes in one go. It kept them even if no call took them.
    pub(crate) fn count_burst(&self, bytes: usize) {
        self.peak.fetch_max(bytes, Relaxed);
    }

    pub(super) fn open_call(self: &Arc<Self>, window: usize) -> CallFootprint {
        self.calls.fetch_add(1, Relaxed);
        let (frames, received) = (AtomicUsize::new(1), AtomicUsize::new(USUAL_FRAME));
        CallFootprint { open: self.count(CALL_BYTES), window, frames, received }
    }

    fn count(self: &Arc<Self>, bytes: usize) -> Counted {
        self.peak.fetch_max(self.now.fetch_add(bytes, Relaxed) + bytes, Relaxed);
        Counted { footprint: self.clone(), bytes }
    }
}

impl CallFootprint {
    pub(crate) fn count_frame(&self, length: usize) {
        self.frames.fetch_add(1, Relaxed);
        self.received.fetch_add(length, Relaxed);
    }

    /// While we do not read a call's requests, h2 keeps up to a window of them.
    pub(crate) fn hold_back(&self) -> Counted {
        let frame = (self.received.load(Relaxed) / self.frames.load(Relaxed)).max(1);
        self.open.footprint.count(self.window + self.window / frame * FRAME_OVERHEAD)
    }
}

impl Drop for CallFootprint {
    fn drop(&mut self) {
        self.open.footprint.calls.fetch_sub(1, Relaxed);
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.footprint.now.fetch_sub(self.bytes, Relaxed);
    }
}
