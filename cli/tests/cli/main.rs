//! The real binary, run as a user would.
#![cfg(test)]

#[path = "../../../client/tests/sdk/fixtures.rs"]
mod fixtures;
mod inputs;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(unix)]
mod replicas;
#[cfg(unix)]
mod serve;
mod solve;
mod support;
