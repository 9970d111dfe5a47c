//! What the server knows of one connection, and the handles by which it is told to leave.

use std::{
    net::SocketAddr,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
};

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::{
    footprint::Footprint,
    holder::{CallerId, ConnectionId},
    registry::{Registration, Registry},
};
use crate::{
    observe::{Caller, Log},
    status::Refusal,
};

#[derive(Debug)]
pub(crate) struct Connection {
    pub(crate) id: ConnectionId,
    pub(crate) address: Option<SocketAddr>,
    /// Whether it counts toward the limit on connections.
    pub(super) is_counted: bool,
    /// It is set before the first request, as soon as the client's first bytes have come.
    http_version: OnceLock<HttpVersion>,
    pub(crate) footprint: Arc<Footprint>,
    /// Sends GOAWAY. The connection closes when its calls have ended.
    pub(crate) go_away: CancellationToken,
    /// The connection must make room for a newcomer, and has a few seconds to leave.
    pub(crate) evicted: CancellationToken,
    /// Closes the socket at once.
    pub(crate) close: CancellationToken,
    /// The refusal for every further call, once its client's certificate is no longer good.
    pub(crate) barred: OnceLock<Refusal>,
    /// Who it belongs to by its certificate or its address, whatever tokens its calls show.
    peer: Mutex<Peer>,
    /// Who made its latest call.
    latest: Mutex<Peer>,
    /// The number of its open calls, without health calls and refused ones.
    calls: AtomicUsize,
    /// Whether the socket has refused the last bytes that were written to it.
    is_write_blocked: AtomicBool,
    may_be_finished: Notify,
    _registration: Registration<Self>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// It came to a listener, from this address if it has one.
    Accepted(Option<SocketAddr>),
    /// The program has made it, as it does a pipe in memory.
    Given,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HttpVersion {
    Http1,
    Http2,
}

/// Who is calling.
#[derive(Clone, Debug)]
pub(crate) struct Peer {
    pub(crate) id: CallerId,
    /// Its name in the log and the metrics, which several callers may share.
    pub(crate) caller: Arc<Caller>,
    pub(crate) has_certificate: bool,
}

impl Registry<Connection> {
    pub(crate) fn open(&self, origin: Origin, anonymous: Arc<Caller>) -> Arc<Connection> {
        let address = match origin {
            Origin::Accepted(address) => address,
            Origin::Given => None,
        };
        let id = CallerId::at(address.map(|address| address.ip()));
        let peer = Peer { id, caller: anonymous, has_certificate: false };
        self.add(|registration| Connection {
            id: ConnectionId::unique(),
            address,
            is_counted: origin != Origin::Given,
            http_version: OnceLock::new(),
            footprint: Arc::default(),
            go_away: CancellationToken::new(),
            evicted: CancellationToken::new(),
            close: CancellationToken::new(),
            barred: OnceLock::new(),
            peer: Mutex::new(peer.clone()),
            latest: Mutex::new(peer),
            calls: AtomicUsize::new(0),
            is_write_blocked: AtomicBool::new(false),
            may_be_finished: Notify::new(),
            _registration: registration,
        })
    }
}

impl Connection {
    /// A connection counts as HTTP/2 until its first bytes say otherwise.
    pub(crate) fn http_version(&self) -> HttpVersion {
        self.http_version.get().copied().unwrap_or(HttpVersion::Http2)
    }

    pub(crate) fn set_http_version(&self, version: HttpVersion) {
        _ = self.http_version.set(version);
    }

    /// Who it belongs to: its certificate's subject, or else its address.
    pub(crate) fn peer(&self) -> Peer {
        self.peer.lock().clone()
    }

    pub(crate) fn set_peer(&self, peer: Peer) {
        self.set_latest_caller(&peer);
        *self.peer.lock() = peer;
    }

    pub(super) fn latest_caller(&self) -> CallerId {
        self.latest.lock().id
    }

    pub(super) fn set_latest_caller(&self, peer: &Peer) {
        let mut latest = self.latest.lock();
        if latest.id != peer.id {
            latest.clone_from(peer);
        }
    }

    pub(crate) fn log(&self) -> Log {
        Log::of_connection(self.latest.lock().caller.clone(), self.address)
    }

    pub(super) fn begin_call(&self) {
        self.calls.fetch_add(1, Relaxed);
    }

    pub(super) fn end_call(&self) {
        if self.calls.fetch_sub(1, Relaxed) == 1 {
            self.may_be_finished.notify_waiters();
        }
    }

    pub(crate) fn set_write_blocked(&self, is_blocked: bool) {
        let was_blocked = self.is_write_blocked.swap(is_blocked, Relaxed);
        if was_blocked && !is_blocked {
            self.may_be_finished.notify_waiters();
        }
    }

    /// Resolves once closing it would lose nothing.
    pub(crate) async fn finished(&self) {
        loop {
            let changed = self.may_be_finished.notified();
            if self.calls.load(Relaxed) == 0 && !self.is_write_blocked.load(Relaxed) {
                return;
            }
            changed.await;
        }
    }

    #[cfg(test)]
    pub(super) fn for_tests() -> Arc<Self> {
        use crate::observe::{Callers, Metrics};
        let anonymous = Callers::new(Arc::new(Metrics::new())).get("anonymous");
        Registry::<Self>::default().open(Origin::Accepted(None), anonymous)
    }
}
