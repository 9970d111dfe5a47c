//! The limit on what HTTP holds for calls that we make wait.
//!
//! A socket is always read, so while a call waits for the budget or for a thread, HTTP keeps what its
//! caller sends ahead. Across many connections that would add up until the fuse closed them. So a
//! waiting call is counted here, and an overloaded server refuses calls instead.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{
    holder::CallerId,
    pressure::MemoryPressure,
    shares::{SharePermit, Shares},
};
use crate::status::{self, Refusal};

#[derive(Debug)]
pub(crate) struct WaitingLimit {
    shares: Arc<Mutex<Shares>>,
    pressure: Arc<MemoryPressure>,
}

impl WaitingLimit {
    pub(super) fn new(bytes: usize, pressure: Arc<MemoryPressure>) -> Self {
        Self { shares: Arc::new(Mutex::new(Shares::new(bytes))), pressure }
    }

    /// Counts `bytes` for a call that begins to wait.
    pub(super) fn admit(&self, caller: CallerId, bytes: usize) -> Result<SharePermit, Refusal> {
        let mut shares = self.shares.lock();
        let held = shares.held_by(caller);
        // A caller with one call at a time is never refused, whatever the others do.
        let has_other_waiting_calls = held > 0;
        // The count is a worst case, so it is not held against anyone while there is memory to spare.
        if has_other_waiting_calls && !shares.allows(caller, bytes) && self.pressure.is_short() {
            return Err(status::too_many_waiting(held));
        }
        shares.take(caller, bytes);
        Ok(SharePermit::for_taken(self.shares.clone(), caller, bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Config, resources::holder::Holder};

    /// Callers share 400 bytes, in a process that has reached so many sixteenths of its limit.
    fn limit_at(sixteenths: usize) -> WaitingLimit {
        let pressure = MemoryPressure::new(&Config::for_memory(1600));
        pressure.set_resident(100 * sixteenths);
        WaitingLimit::new(400, Arc::new(pressure))
    }

    fn admit_up_to_a_hundred(limit: &WaitingLimit, caller: CallerId) -> Vec<SharePermit> {
        (0..100).map_while(|_| limit.admit(caller, 10).ok()).collect()
    }

    #[test]
    fn nobody_is_refused_while_there_is_memory_to_spare() {
        assert_eq!(admit_up_to_a_hundred(&limit_at(8), Holder::unique().caller).len(), 100);
    }

    #[test]
    fn when_memory_is_short_each_caller_has_its_share_and_at_least_one_call() {
        let limit = limit_at(9);
        let permits = [(); 5].map(|()| admit_up_to_a_hundred(&limit, Holder::unique().caller));
        assert_eq!(permits.map(|permits| permits.len()), [30, 7, 2, 1, 1]);
    }

    #[test]
    fn a_call_that_stops_waiting_makes_room_for_another() {
        let limit = limit_at(9);
        let caller = Holder::unique().caller;
        let mut permits = admit_up_to_a_hundred(&limit, caller);
        permits.pop();
        assert_eq!(admit_up_to_a_hundred(&limit, caller).len(), 1);
    }
}
