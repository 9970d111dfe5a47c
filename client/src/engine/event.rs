//! What goes into the engine, and what comes out.

use std::{fmt, net::SocketAddr, sync::Arc, time::Duration};

use bytes::Bytes;

use crate::{Error, failure::Failure, wire::request::Request};

/// Something that has happened. An event about a call or a connection that the engine has already
/// ended is ignored.
#[derive(Debug)]
pub(crate) enum Event {
    /// A caller has more games. With `is_last`, the engine forgets it once all are delivered.
    Submit { caller: CallerId, games: Vec<Submission>, is_last: bool },
    /// A caller has gone, and wants no more results.
    Cancel { caller: CallerId },
    /// Someone wants to know whether any replica accepts calls. [`Action::Reached`] tells them.
    Reach,
    /// The result of [`Action::Resolve`] for each of the client's targets, in their order.
    Resolved(Vec<Result<Vec<Address>, Error>>),
    /// The replica has answered the probe on a new connection.
    Connected { connection: Attempt },
    /// A connection could not be made, failed its probe, or has ended. Each of its calls still
    /// reports its own last replies and its own failure.
    Disconnected { connection: Attempt, failure: Failure },
    /// The replies to the oldest games of a call. There is at least one.
    Replies { call: CallId, replies: Vec<Bytes> },
    /// A call has ended although the engine had not ended it.
    CallFailed { call: CallId, failure: Failure },
}

/// Something that the driver is to do.
#[derive(Debug)]
pub(crate) enum Action {
    /// Look up the addresses of all targets.
    Resolve,
    /// Open a connection, and probe it with a call that has no games.
    Connect { connection: Attempt, address: Address },
    /// Close a connection. It has no calls left.
    Disconnect { connection: Attempt },
    /// Send requests on a call, which is opened first if it is new.
    Send { call: CallId, requests: Vec<Request> },
    /// End the input of a call that has no games in flight.
    Finish { call: CallId },
    /// Drop a call at once, which stops the server's work on its games.
    Abort { call: CallId },
    /// Hand a caller the results of its next games, in order.
    Deliver { caller: CallerId, results: Vec<Settled>, is_last: bool },
    /// The answer to [`Event::Reach`].
    Reached(Result<(), Error>),
}

/// A game as a caller hands it in.
#[derive(Clone, Debug)]
pub(crate) struct Submission {
    /// A game that could not be encoded comes back with this error, in its place in the order.
    pub(crate) request: Result<Request, Error>,
    pub(crate) deadline: Option<Duration>,
}

/// A game as its caller gets it back.
#[derive(Debug)]
pub(crate) struct Settled {
    /// The server's reply, still encoded, or why there is none.
    pub(crate) reply: Result<Bytes, Error>,
    /// The share of its deadline that the game took, if it had one and needed a server.
    pub(crate) deadline_used: Option<f32>,
}

/// One stream, or one call of `solve`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CallerId(pub(crate) u64);

/// Numbers the connections and the lookups in the order that they were begun. It identifies a
/// connection, and tells whether a failure is older than a game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Attempt(pub(super) u64);

/// One `Solve` call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CallId {
    pub(crate) connection: Attempt,
    pub(super) number: u64,
}

/// Where one replica is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    /// The place of its target in the client's list.
    pub(crate) target: usize,
    /// One of the addresses that the target resolved to. Only targets reached over TCP have any.
    pub(crate) socket: Option<SocketAddr>,
    /// What messages call it.
    pub(crate) name: Arc<str>,
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
