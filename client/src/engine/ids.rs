//! What identifies a submitter, a connection, a call and a replica.

use std::{fmt, net::SocketAddr, sync::Arc};

/// Identifies a submitter: one stream, or one call of `solve`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SubmitterId(pub(crate) u64);

/// The serial number of an attempt to connect or to look up names, in the order that they began. It
/// tells whether a failed attempt began before a game was submitted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Attempt(pub(super) u64);

/// Identifies a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ConnectionId {
    /// The attempt that made it. No attempt makes two.
    pub(super) attempt: Attempt,
}

/// Identifies one `Solve` call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CallId {
    pub(crate) connection: ConnectionId,
    pub(super) number: u64,
}

/// Where one replica is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ReplicaAddress {
    /// The index of the replica's target in the client's list.
    pub(crate) target: usize,
    /// One of the addresses that the target resolved to. Only targets reached over TCP have any.
    pub(crate) socket: Option<SocketAddr>,
    /// The replica's name in errors and logs.
    pub(crate) name: Arc<str>,
}

impl fmt::Display for ReplicaAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
