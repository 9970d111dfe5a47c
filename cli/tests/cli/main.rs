//! The real binary, run as a user would.
#![cfg(test)]

#[cfg(unix)]
mod access;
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
#[cfg(unix)]
mod replicas;
#[cfg(unix)]
mod serve;
mod solve;
mod stored_games;
mod support;
#[cfg(target_os = "linux")]
mod svg_file;

use treecolor_test_support::{fixtures, metrics, relay};
