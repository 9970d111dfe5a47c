//! Whether a call holds budget, and whether the server is working for it. The stall guard reads this.

use std::sync::Arc;

/// One call's activity. Clones share it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Activity(Arc<Counts>);

/// Each `Arc` counts the markers that are alive.
#[derive(Debug, Default)]
struct Counts {
    holding: Arc<()>,
    working: Arc<()>,
}

/// Marks a state of the call until it is dropped.
#[derive(Debug)]
#[must_use]
pub(crate) struct Marker {
    _counted: Arc<()>,
}

impl Activity {
    /// The call holds budget for a message that its caller has yet to send or to read.
    pub(crate) fn holding_budget(&self) -> Marker {
        Marker { _counted: self.0.holding.clone() }
    }

    /// The server is at work on one of the call's games, so a pause is not the caller's fault.
    pub(crate) fn working(&self) -> Marker {
        Marker { _counted: self.0.working.clone() }
    }

    /// Whether the call holds budget that only its caller can free.
    pub(crate) fn waits_for_caller(&self) -> bool {
        Arc::strong_count(&self.0.holding) > 1 && Arc::strong_count(&self.0.working) == 1
    }
}
