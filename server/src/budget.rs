//! The memory that large requests share.
//!
//! A request takes all that it could need at once and only ever gives back, so requests cannot
//! deadlock. Each lane is first come, first served. The quick one lets modest requests pass huge
//! ones. Compressed requests arrive in the staging lane, since what they need is known only then;
//! they wait there for another lane, but no holder of another lane ever waits for this one.

use std::sync::Arc;

use tokio::sync::{AcquireError, OwnedSemaphorePermit, Semaphore};

/// The bytes in a permit.
const UNIT: usize = 1024;

#[derive(Debug)]
pub(crate) struct Budget {
    main: Lane,
    quick: Lane,
    staging: Lane,
}

#[derive(Debug)]
struct Lane {
    free: Arc<Semaphore>,
    permits: usize,
}

/// A share of the budget, given back when dropped.
#[derive(Debug)]
pub(crate) struct Reservation(OwnedSemaphorePermit);

impl Budget {
    pub(crate) fn new(bytes: usize) -> Self {
        let permits = (bytes / UNIT).min(u32::MAX as usize).min(Semaphore::MAX_PERMITS);
        let lane = |permits| Lane { free: Arc::new(Semaphore::new(permits)), permits };
        let side = permits / 16;
        Self { main: lane(permits - 2 * side), quick: lane(side), staging: lane(side) }
    }

    /// The most that one request can ever get.
    pub(crate) fn largest_share(&self) -> usize {
        self.main.permits * UNIT
    }

    pub(crate) fn in_use(&self) -> usize {
        let taken = |lane: &Lane| lane.permits - lane.free.available_permits();
        (taken(&self.main) + taken(&self.quick) + taken(&self.staging)) * UNIT
    }

    /// Waits for so many bytes, or for the largest share if that is less.
    pub(crate) async fn reserve(&self, bytes: usize) -> Result<Reservation, AcquireError> {
        let is_modest = bytes.div_ceil(UNIT) <= self.quick.permits / 2;
        if is_modest { &self.quick } else { &self.main }.take(bytes).await
    }

    pub(crate) fn can_stage(&self, bytes: usize) -> bool {
        bytes <= self.staging.permits * UNIT
    }

    /// Waits for so many bytes of the staging lane, or for all of it if that is less.
    pub(crate) async fn stage(&self, bytes: usize) -> Result<Reservation, AcquireError> {
        self.staging.take(bytes).await
    }
}

impl Lane {
    async fn take(&self, bytes: usize) -> Result<Reservation, AcquireError> {
        let permits = bytes.div_ceil(UNIT).min(self.permits) as u32;
        self.free.clone().acquire_many_owned(permits).await.map(Reservation)
    }
}

impl Reservation {
    pub(crate) fn bytes(&self) -> usize {
        self.0.num_permits() * UNIT
    }

    pub(crate) fn shrink_to(&mut self, bytes: usize) {
        drop(self.0.split(self.0.num_permits().saturating_sub(bytes.div_ceil(UNIT))));
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    const MIB: usize = 1 << 20;

    #[tokio::test]
    async fn large_requests_wait_their_turn_and_modest_ones_pass() {
        let budget = Budget::new(160 * MIB);
        let mut first = budget.reserve(usize::MAX).await.unwrap();
        assert_eq!(first.bytes(), 140 * MIB);

        let mut second = Box::pin(budget.reserve(100 * MIB));
        let mut third = Box::pin(budget.reserve(20 * MIB));
        assert!((&mut second).now_or_never().is_none() && (&mut third).now_or_never().is_none());
        assert!(budget.reserve(5 * MIB).now_or_never().is_some());

        first.shrink_to(110 * MIB);
        assert!((&mut third).now_or_never().is_none(), "it fits, but it is not its turn");
        first.shrink_to(MIB);
        let _held = (second.await, third.await);
        assert_eq!(budget.in_use(), 121 * MIB);
    }
}
