//! What callers compete for, and who gets it.
//!
//! What can be counted is given out at the door, by the one rule in [`shares`]: places for [`streams`]
//! and [`connections`], and the [`budget`] for large messages. Those who wait for the budget or for
//! [`threads`] take turns in a [`fair_queue`]. The [`fuse`] guards the memory that cannot be counted,
//! and tells of a [`shortage`].
//! The [`monitor`] ends a [`call`] that is past its deadline or in a [`stall`].

mod budget;
mod call;
mod connection;
mod connections;
pub(crate) mod cost;
pub(crate) mod decoders;
mod fair_queue;
mod footprint;
pub(crate) mod fuse;
mod holder;
mod monitor;
mod registry;
mod shares;
mod shortage;
mod stall;
mod streams;
mod threads;

use std::{sync::Arc, thread};

pub(crate) use self::{
    budget::{Budget, BudgetPermit, Need},
    call::{Call, Terms},
    connection::{Connection, Origin, Peer},
    holder::CallerId,
    monitor::Monitor,
    stall::StallGuard,
};
use self::{
    connections::ConnectionPlaces, registry::Registry, shortage::Shortage, streams::StreamPlaces,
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
    pub(crate) calls: Registry<Call>,
    pub(crate) open_connections: Registry<Connection>,
    pub(crate) streams: StreamPlaces,
    /// Health watches need no token, so they have places of their own.
    pub(crate) watches: StreamPlaces,
    pub(crate) connections: ConnectionPlaces,
    pub(crate) budget: Budget,
    pub(crate) threads: Threads,
    pub(crate) shortage: Shortage,
}

impl Resources {
    pub(crate) fn new(config: Config) -> Self {
        let metrics = Arc::new(Metrics::new());
        Self {
            callers: Callers::new(metrics.clone()),
            calls: Registry::default(),
            open_connections: Registry::default(),
            streams: StreamPlaces::new(config.max_streams),
            watches: StreamPlaces::new(config.max_streams),
            connections: ConnectionPlaces::new(config.max_connections),
            budget: Budget::new(&config, metrics.budget_wait_seconds.clone()),
            threads: Threads::new(thread::available_parallelism().map_or(1, usize::from)),
            shortage: Shortage::default(),
            metrics,
            config,
        }
    }

    /// The calls that have a place among the streams.
    pub(crate) fn open_streams(&self) -> impl Iterator<Item = Arc<Call>> {
        let calls = self.calls.all().into_iter();
        calls.filter(|call| call.has_place() && !call.record.method.is_health())
    }
}
