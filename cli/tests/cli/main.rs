//! The real binary, run as a user would.
#![cfg(test)]

mod solve;
mod support;
