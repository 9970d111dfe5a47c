//! What operators see: the [`log`], the [`metrics`] with their [`endpoint`], and [`health`].

mod callers;
mod endpoint;
mod health;
mod log;
mod method;
mod metrics;
mod record;

pub(crate) use self::{
    callers::{Caller, Callers},
    endpoint::serve_metrics,
    health::Health,
    log::{Log, SlowGame},
    method::Method,
    metrics::{Gauges, Metrics},
    record::CallRecord,
};
