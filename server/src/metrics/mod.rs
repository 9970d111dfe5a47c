//! Prometheus metrics. Each call counts its games in a [`Tally`], which adds them to the server's
//! [`Metrics`] now and then. The [`endpoint`] serves those.

mod endpoint;
mod series;
mod solve_times;
mod tally;

pub(crate) use self::{
    endpoint::serve,
    series::{Gauges, Metrics},
    tally::Tally,
};
