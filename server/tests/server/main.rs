//! The server, through real sockets.
#![cfg(test)]

mod answers;
mod backpressure;
mod budget;
mod connections;
mod http1;
mod lifecycle;
mod limits;
mod protocol;
mod root;
mod sharing;
mod stalls;
mod support;
mod winning;
