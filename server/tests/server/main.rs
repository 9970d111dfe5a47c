//! The server, through real sockets.
#![cfg(test)]

mod answers;
mod backpressure;
mod budget;
mod connections;
mod lifecycle;
mod limits;
mod root;
mod protocol;
mod stalls;
mod support;
mod winning;
