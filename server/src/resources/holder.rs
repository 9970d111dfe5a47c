//! Who holds a scarce thing, or waits for it.

use std::{
    hash::{BuildHasher, Hash, RandomState},
    net::IpAddr,
    sync::{
        LazyLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

/// A caller, and one of its connections.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Holder {
    pub(super) caller: CallerId,
    pub(super) connection: ConnectionId,
}

/// Tells callers apart. It is a keyed hash, so nobody can choose to be taken for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CallerId(u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ConnectionId(u64);

impl CallerId {
    /// The caller with this name, which is a token's name or a certificate's subject.
    pub(crate) fn named(name: &str) -> Self {
        Self::hash(("name", name))
    }

    /// The caller who has a token without a name.
    pub(crate) fn with_token(secret: &str) -> Self {
        Self::hash(("token", secret))
    }

    /// All callers without an address, such as those on a Unix socket, are one.
    pub(super) fn at(address: Option<IpAddr>) -> Self {
        Self::hash(("address", address))
    }

    fn hash(identity: impl Hash) -> Self {
        static KEY: LazyLock<RandomState> = LazyLock::new(RandomState::new);
        Self(KEY.hash_one(identity))
    }
}

impl ConnectionId {
    pub(super) fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

#[cfg(test)]
impl Holder {
    /// A new caller, on a new connection.
    pub(super) fn unique() -> Self {
        let connection = ConnectionId::unique();
        Self { caller: CallerId(connection.0), connection }
    }

    /// The same caller, on a new connection.
    pub(super) fn reconnected(self) -> Self {
        Self { connection: ConnectionId::unique(), ..self }
    }
}
