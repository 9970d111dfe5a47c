//! What callers compete for: [`places`] for calls and connections, [`memory`] with its [`budget`],
//! and [`threads`].
//!
//! While there is room, anyone may take as much as they like. When there is none, the [`rule`] says
//! who gives way, and the [`fair_queue`] whose turn is next. Each [`call`] and [`connection`] keeps
//! what the rule needs to know, and the [`monitor`] looks at them as time passes.

mod budget;
mod call;
mod connection;
pub(crate) mod cost;
mod fair_queue;
mod holder;
mod ledger;
mod memory;
mod monitor;
mod places;
mod rule;
mod threads;

use std::{sync::Arc, thread};

pub(crate) use self::{
    budget::{Budget, BudgetPermit},
    call::{Call, InState, State, Terms},
    connection::{Connection, Peer},
    holder::CallerId,
    memory::Shortage,
};
use self::{
    call::Calls,
    places::{ConnectionPlaces, StreamPlaces},
    threads::Threads,
};
use crate::{
    Config,
    observe::{Callers, Metrics},
};

/// What all calls of one server share.
#[derive(Debug)]
pub(crate) struct Resources {
    pub(crate) config: Config,
    pub(crate) metrics: Arc<Metrics>,
    pub(crate) callers: Callers,
    pub(crate) calls: Calls,
    pub(crate) streams: StreamPlaces,
    /// Health watches need no token, so they have places of their own.
    pub(crate) watches: StreamPlaces,
    pub(crate) connections: ConnectionPlaces,
    pub(crate) budget: Budget,
    pub(crate) threads: Threads,
    pub(crate) shortage: Shortage,
    /// Held by the task that runs the monitor.
    monitor: tokio::sync::Mutex<()>,
}

impl Resources {
    pub(crate) fn new(config: Config) -> Self {
        let (metrics, calls) = (Arc::new(Metrics::new()), Calls::default());
        Self {
            callers: Callers::new(metrics.clone()),
            streams: StreamPlaces::new(config.max_streams, calls.clone()),
            watches: StreamPlaces::new(config.max_streams, calls.clone()),
            connections: ConnectionPlaces::new(config.max_connections, calls.clone(), &metrics),
            budget: Budget::new(config.memory_budget, metrics.budget_wait_seconds.clone()),
            threads: Threads::new(thread::available_parallelism().map_or(1, usize::from)),
            shortage: Shortage::default(),
            monitor: tokio::sync::Mutex::default(),
            calls,
            metrics,
            config,
        }
    }
}
