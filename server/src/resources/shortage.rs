//! What the fuse tells the rest of the server.

use std::{
    collections::HashSet,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use parking_lot::Mutex;

use super::holder::{CallerId, Holder};
use crate::status::{self, Refusal};

/// A time in which memory is short. It lasts until the connections that were closed have freed theirs.
#[derive(Debug, Default)]
pub(crate) struct Shortage {
    is_on: AtomicBool,
    blamed: Mutex<HashSet<CallerId>>,
}

impl Shortage {
    pub(crate) fn is_on(&self) -> bool {
        self.is_on.load(Relaxed)
    }

    /// A caller who has lost a connection starts no huge game, which would take memory faster than that
    /// connection frees it.
    pub(crate) fn admit(&self, holder: Holder) -> Result<(), Refusal> {
        let is_blamed = self.is_on() && self.blamed.lock().contains(&holder.caller);
        if is_blamed { Err(status::out_of_memory()) } else { Ok(()) }
    }

    pub(super) fn blame(&self, caller: CallerId) {
        self.blamed.lock().insert(caller);
        self.is_on.store(true, Relaxed);
    }

    pub(super) fn end(&self) {
        self.is_on.store(false, Relaxed);
        self.blamed.lock().clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_blamed_caller_is_refused_and_only_until_the_end() {
        let (shortage, greedy, modest) = (Shortage::default(), Holder::unique(), Holder::unique());
        shortage.blame(greedy.caller);
        assert!(shortage.admit(greedy.reconnected()).is_err() && shortage.admit(modest).is_ok());
        shortage.end();
        shortage.blame(modest.caller);
        assert!(shortage.admit(greedy).is_ok());
    }
}
