//! From the socket to tonic's generated services, and back.
//!
//! This drives h2 itself, where tonic's own server goes through hyper, since it needs two things
//! that hyper hides: reading frames without granting the sender more room, and acting on a call
//! whose reader has stopped.
//!
//! ```text
//! listener -> connection -> call:  backlog -> intake -> tonic's service -> outflow
//!                                               '-> job ---> parcels --------^
//! ```

mod backlog;
mod call;
mod conduit;
pub(crate) mod connection;
mod deadline;
mod inflate;
mod intake;
mod job;
mod listener;
mod outflow;
mod parcels;
mod stall;

pub(crate) use listener::Listener;
pub(crate) use parcels::Parcels;

/// The most bytes in a small message, which needs no budget and is solved on an async worker.
const SMALL: usize = 64 << 10;

/// How many bytes a caller may send on a stream beyond what has been taken in.
const WINDOW: usize = 1 << 20;

/// gRPC puts a compression flag and a big-endian length before each message.
const PREFIX: usize = 5;

/// The prefix of an uncompressed message.
fn prefix(length: usize) -> [u8; PREFIX] {
    let [a, b, c, d] = (length as u32).to_be_bytes();
    [0, a, b, c, d]
}
