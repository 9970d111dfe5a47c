//! What the tests of the SDK and of the command line, and the benchmark, have in common.

pub mod fixtures;
pub mod metrics;
pub mod relay;
