//! The SDK against real servers, which the tests break.
#![cfg(test)]

mod access;
#[cfg(feature = "blocking")]
mod blocking;
mod failures;
mod fixtures;
mod games;
#[cfg(feature = "serde")]
mod json;
mod keys;
mod replica;
mod streams;
