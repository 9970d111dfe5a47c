//! The metrics that are not counted, but read from the server's state at each scrape.

use super::credentials::Credentials;
use crate::{observe::Gauges, resources::Resources};

pub(super) fn read(resources: &Resources, credentials: &Credentials) -> Gauges {
    let Resources { config, connections, budget, .. } = resources;
    let callers = resources.open_streams().map(|call| call.record.log.caller.name.clone());
    Gauges {
        open_streams: callers.collect(),
        connections: connections.open(),
        budget_in_use: budget.in_use(),
        budget: config.memory_budget,
        max_memory: config.max_memory,
        certificate_expiry: credentials.tls().and_then(|tls| tls.borrow().expiry()),
    }
}
