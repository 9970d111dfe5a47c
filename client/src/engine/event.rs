//! What goes into the engine, and what comes out.

use std::time::Duration;

use bytes::Bytes;

use super::ids::{CallId, ConnectionId, ReplicaAddress, SubmitterId};
use crate::{Error, failure::Failure, wire::request::Request};

/// Something that has happened. An event about a call or a connection that the engine has already
/// ended is ignored.
#[derive(Debug)]
pub(crate) enum Event {
    /// A submitter has more games. With `is_last`, the engine forgets it once all are delivered.
    Submit { submitter: SubmitterId, games: Vec<Submission>, is_last: bool },
    /// A submitter wants the results of all its games at once, answered or not.
    Cancel { submitter: SubmitterId },
    /// A submitter has gone, and wants no more results.
    Leave { submitter: SubmitterId },
    /// A client that is connecting asks whether any replica accepts calls. [`Action::Reachable`] is
    /// the answer.
    CheckReachable,
    /// The result of [`Action::Resolve`].
    Resolved { target: usize, found: Result<Vec<ReplicaAddress>, Error> },
    /// The replica has answered the probe on a new connection.
    Connected { connection: ConnectionId },
    /// The peer has said how many calls it takes at once on this connection.
    MaxCalls { connection: ConnectionId, limit: usize },
    /// A connection could not be made, failed its probe, or has ended. Each of its calls still
    /// reports its own last replies and its own failure.
    Disconnected { connection: ConnectionId, failure: Failure },
    /// The replies to the oldest games of a call.
    Replies { call: CallId, replies: Vec<Bytes> },
    /// A call has written part of a large request, or read part of a reply.
    Progress { call: CallId },
    /// A call has ended although the engine had not ended it.
    CallFailed { call: CallId, failure: Failure },
}

/// Something that the driver is to do.
#[derive(Debug)]
pub(crate) enum Action {
    /// Look up the addresses of the target that has this index in the client's list.
    Resolve { target: usize },
    /// Open a connection, and probe it with a call that has no games.
    Connect { connection: ConnectionId, address: ReplicaAddress },
    /// Close a connection. It has no calls left.
    Disconnect { connection: ConnectionId },
    /// Send requests on a call, which is opened first if it is new.
    Send { call: CallId, requests: Vec<Request> },
    /// End the requests of a call that has no games in flight.
    Finish { call: CallId },
    /// Drop a call at once, which stops the server's work on its games.
    Abort { call: CallId },
    /// Hand a submitter the results of its next games, in order.
    Deliver { submitter: SubmitterId, results: Vec<SettledGame>, is_last: bool },
    /// The answer to [`Event::CheckReachable`].
    Reachable(Result<(), Error>),
}

/// A game as a submitter submits it.
#[derive(Clone, Debug)]
pub(crate) struct Submission {
    /// A game that could not be encoded comes back with this error, in its turn.
    pub(crate) request: Result<Request, Error>,
    pub(crate) deadline: Option<Duration>,
}

/// A game as its submitter gets it back.
#[derive(Debug)]
pub(crate) struct SettledGame {
    /// The server's reply, still encoded, or why there is none.
    pub(crate) reply: Result<Bytes, Error>,
    /// The fraction of its deadline that the game took, if it had one and needed a server. That
    /// includes its wait for earlier games: small games overtake large ones, so their own times
    /// would hide a queue of large ones from the stream's pacing.
    pub(crate) deadline_used: Option<f32>,
}
