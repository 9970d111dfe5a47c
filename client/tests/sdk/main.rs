//! The SDK against real servers, which the tests break.
#![cfg(test)]

mod access;
#[cfg(feature = "blocking")]
mod blocking;
mod calls;
mod certificates;
mod events;
mod failures;
mod fixtures;
mod games;
#[cfg(feature = "serde")]
mod http_service;
mod in_memory_server;
#[cfg(feature = "serde")]
mod json;
mod keys;
mod links;
mod log;
mod metrics;
mod mock;
mod pings;
mod proxies;
mod rejections;
mod relay;
#[cfg(feature = "serde")]
mod saving;
mod sharing;
mod stopping;
mod streams;
mod tcp_server;
