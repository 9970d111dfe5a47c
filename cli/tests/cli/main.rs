//! The real binary, run as a user would.
#![cfg(test)]

#[cfg(unix)]
mod access;
#[path = "../../../client/tests/sdk/fixtures.rs"]
mod fixtures;
mod flags;
mod generate;
mod health;
mod inputs;
#[cfg(target_os = "linux")]
mod load;
#[cfg(unix)]
mod log;
mod pictures;
mod play;
mod rejections;
#[path = "../../../client/tests/sdk/relay.rs"]
mod relay;
#[cfg(unix)]
mod replicas;
#[cfg(unix)]
mod serve;
mod solve;
mod stored_games;
mod support;
#[cfg(target_os = "linux")]
mod svg_file;
