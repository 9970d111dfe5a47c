//! The server, through real sockets.
#![cfg(test)]

mod answers;
mod backpressure;
mod budget;
mod lifecycle;
mod limits;
mod root;
mod support;
mod winning;
