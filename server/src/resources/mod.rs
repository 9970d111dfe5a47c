//! What callers compete for, and who gets it.
//!
//! Whatever can be counted is given out by the one rule in [`shares`]:
//!
//! | what is counted | where | past a caller's share |
//! |---|---|---|
//! | open calls | [`stream_limit`] | The call is refused. |
//! | connections that have calls | [`connection_limit`] | The call is refused. |
//! | what HTTP holds for calls that we make wait | [`waiting_limit`] | The call is refused, if memory is short. |
//! | large messages, their solves and their replies | [`budget`] | The request waits. |
//!
//! Requests that wait for the budget or for [`threads`] take turns in a [`fair_queue`].
//!
//! What h2 and the allocator hold cannot be counted. So the [`fuse`] reads the size of the process, and
//! publishes it as the memory [`pressure`]. As a last resort, it closes the [`connection`]s with the
//! largest [`footprint`].
//!
//! The [`monitor`] ends a [`call`] that is past its deadline, or in a [`stall`].

mod budget;
mod call;
mod connection;
mod connection_limit;
pub(crate) mod cost;
pub(crate) mod decoders;
mod fair_queue;
mod footprint;
pub(crate) mod fuse;
mod holder;
mod monitor;
mod pressure;
mod registry;
mod shares;
mod stall;
mod stream_limit;
mod threads;
mod waiting_limit;

use std::{sync::Arc, thread};

pub(crate) use self::{
    budget::{Budget, BudgetPermit, Need},
    call::{Call, CallHeaders},
    connection::{Connection, HttpVersion, Origin, Peer},
    connection_limit::Admitted,
    holder::CallerId,
    monitor::Monitor,
    stall::StallGuard,
};
use self::{
    connection_limit::ConnectionLimit, pressure::MemoryPressure, registry::Registry,
    stream_limit::StreamLimit, threads::Threads, waiting_limit::WaitingLimit,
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
    pub(crate) streams: StreamLimit,
    /// Health watches need no token, so they have a limit of their own.
    pub(crate) watches: StreamLimit,
    pub(crate) connections: ConnectionLimit,
    pub(crate) waiting: WaitingLimit,
    pub(crate) budget: Budget,
    pub(crate) threads: Threads,
    pub(crate) pressure: Arc<MemoryPressure>,
}

impl Resources {
    pub(crate) fn new(config: Config) -> Self {
        let metrics = Arc::new(Metrics::new());
        let pressure = Arc::new(MemoryPressure::new(&config));
        let cores = thread::available_parallelism().map_or(1, usize::from);
        Self {
            callers: Callers::new(metrics.clone()),
            calls: Registry::default(),
            open_connections: Registry::default(),
            streams: StreamLimit::new(config.max_streams),
            watches: StreamLimit::new(config.max_streams),
            connections: ConnectionLimit::new(config.max_connections),
            waiting: WaitingLimit::new(config.memory_for_waiting(), pressure.clone()),
            budget: Budget::new(&config, metrics.budget_wait_seconds.clone()),
            threads: Threads::new(cores, pressure.clone()),
            pressure,
            metrics,
            config,
        }
    }

    /// The calls that count toward `--max-streams`.
    pub(crate) fn open_streams(&self) -> impl Iterator<Item = Arc<Call>> {
        let calls = self.calls.all().into_iter();
        calls.filter(|call| call.has_stream_permit() && !call.record.method.is_health())
    }
}
