//! The SDK against real servers, which the tests break.
#![cfg(test)]

mod access;
#[cfg(feature = "blocking")]
mod blocking;
mod failures;
mod fixtures;
mod games;
mod replica;
mod streams;
