//! How often a connection is pinged.

use std::{
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    time::Duration,
};

/// How long a call must go without a frame before its connection is pinged.
///
/// As gRPC's policy asks (gRFC A8), that is 10 seconds, and twice as long after each complaint. A
/// client's connections share it.
#[derive(Debug, Default)]
pub(super) struct PingInterval {
    doublings: AtomicU32,
}

impl PingInterval {
    pub(super) fn get(&self) -> Duration {
        Duration::from_secs(10 << self.doublings.load(Relaxed).min(16))
    }

    pub(super) fn double(&self) {
        self.doublings.fetch_add(1, Relaxed);
        tracing::warn!(interval = ?self.get(), "the server wants fewer pings");
    }
}
