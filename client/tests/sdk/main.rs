//! The SDK against real servers, which the tests break.
#![cfg(test)]

mod access;
#[cfg(feature = "blocking")]
mod blocking;
mod certificates;
mod events;
mod failures;
mod fixtures;
mod games;
#[cfg(feature = "serde")]
mod http_service;
#[cfg(feature = "serde")]
mod json;
mod keys;
mod links;
mod pings;
mod proxies;
mod relay;
mod replica;
mod sharing;
mod streams;
