//! What the server knows of one connection, and the handles by which it is told to leave.

use std::{
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::{
    holder::{CallerId, ConnectionId, Holder},
    memory::{Level, Shortage},
};
use crate::observe::{Caller, Log};

#[derive(Debug)]
pub(crate) struct Connection {
    pub(super) id: ConnectionId,
    pub(crate) address: Option<SocketAddr>,
    /// Sends GOAWAY. The connection closes when its calls have ended.
    pub(crate) go_away: CancellationToken,
    /// The connection has lost its place, and has a few seconds to leave.
    pub(crate) displaced: CancellationToken,
    /// Closes the socket at once.
    pub(crate) close: CancellationToken,
    /// Its client's certificate is no longer trusted, so it gets no further call.
    pub(crate) is_distrusted: AtomicBool,
    /// Whether the socket has refused the last bytes that were written to it.
    pub(crate) is_full: AtomicBool,
    /// Above zero while any of its calls is in [`State::HeldBack`](super::State::HeldBack).
    pub(super) held_back: AtomicUsize,
    pub(super) usage: Mutex<Usage>,
    shortage: Shortage,
}

/// Who is calling.
#[derive(Clone, Debug)]
pub(crate) struct Peer {
    pub(crate) id: CallerId,
    /// Its name in the log and the metrics, which several callers may share.
    pub(crate) caller: Arc<Caller>,
    pub(crate) has_certificate: bool,
}

/// Health calls and refused ones count for nothing here.
#[derive(Debug)]
pub(super) struct Usage {
    /// Who the connection belongs to before it shows a token.
    peer: Peer,
    /// Who made its latest call.
    pub(super) latest: Peer,
    pub(super) open_calls: usize,
    pub(super) last_call_ended: Instant,
    /// Who last found no stream place on it, and when.
    pub(super) last_refused: Option<(CallerId, Instant)>,
}

impl Connection {
    pub(crate) fn new(
        address: Option<SocketAddr>,
        anonymous: Arc<Caller>,
        shortage: Shortage,
    ) -> Self {
        let id = CallerId::at(address.map(|address| address.ip()));
        let peer = Peer { id, caller: anonymous, has_certificate: false };
        let usage = Usage {
            latest: peer.clone(),
            peer,
            open_calls: 0,
            last_call_ended: Instant::now(),
            last_refused: None,
        };
        Self {
            id: ConnectionId::unique(),
            address,
            go_away: CancellationToken::new(),
            displaced: CancellationToken::new(),
            close: CancellationToken::new(),
            is_distrusted: AtomicBool::new(false),
            is_full: AtomicBool::new(false),
            held_back: AtomicUsize::new(0),
            usage: Mutex::new(usage),
            shortage,
        }
    }

    /// Its certificate's subject, or else its address.
    pub(crate) fn peer(&self) -> Peer {
        self.usage.lock().peer.clone()
    }

    pub(crate) fn set_peer(&self, peer: Peer) {
        let mut usage = self.usage.lock();
        (usage.latest, usage.peer) = (peer.clone(), peer);
    }

    pub(crate) fn log(&self) -> Log {
        Log::of_connection(self.usage.lock().latest.caller.clone(), self.address)
    }

    pub(super) fn holder(&self) -> Holder {
        Holder { caller: self.usage.lock().latest.id, connection: self.id }
    }

    /// How long it has had no call, unless it has one.
    pub(super) fn idle(&self) -> Option<Duration> {
        let usage = self.usage.lock();
        (usage.open_calls == 0).then(|| usage.last_call_ended.elapsed())
    }

    /// Tells it to leave, so that others can have what is `scarce`.
    pub(super) fn displace(&self, scarce: &'static str, status: &Status) {
        if !self.displaced.is_cancelled() {
            self.log().gave_way(scarce, status);
            self.displaced.cancel();
        }
    }

    /// Whether closing it would lose nothing.
    pub(crate) fn is_finished(&self) -> bool {
        self.idle().is_some() && !self.is_full.load(Relaxed)
    }

    /// Whether memory is too short to read from its socket, or to make more replies for it.
    pub(crate) fn is_paused(&self) -> bool {
        match self.shortage.level() {
            Level::Plenty => false,
            Level::Short => self.held_back.load(Relaxed) > 0,
            Level::Exhausted => true,
        }
    }

    pub(crate) async fn resumed(&self) {
        while self.is_paused() {
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    }
}
