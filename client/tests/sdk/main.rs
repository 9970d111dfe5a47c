//! The SDK against real servers, which the tests break.
#![cfg(test)]

mod access;
#[cfg(feature = "blocking")]
mod blocking;
mod calls;
mod certificates;
mod events;
mod failures;
mod games;
#[cfg(feature = "serde")]
mod http_service;
mod in_memory_server;
#[cfg(feature = "serde")]
mod json;
mod keys;
mod links;
mod log;
mod mock;
mod pings;
mod proxies;
mod rejections;
#[cfg(feature = "serde")]
mod saving;
mod sharing;
mod stopping;
mod streams;
mod tcp_server;

use treecolor_test_support::{fixtures, metrics, relay};
