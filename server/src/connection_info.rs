//! What a call can learn about the connection that it came on.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use http::Extensions;

/// Tells connections apart, so that they can take turns at the memory budget and the threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ConnectionId(u64);

impl ConnectionId {
    pub(crate) fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }

    /// A request that does not name its connection counts as having one of its own.
    pub(crate) fn of(request: &Extensions) -> Self {
        request.get().copied().unwrap_or_else(Self::unique)
    }
}

/// The subject of the certificate that the client showed.
#[derive(Clone, Debug)]
pub(crate) struct ClientSubject(pub(crate) Arc<str>);

/// How much of a request body's next frame has arrived. The body yields only whole frames, and on a
/// slow link one frame can take many seconds.
#[derive(Clone)]
pub(crate) struct PartialFrame(Arc<dyn Fn() -> usize + Send + Sync>);

impl PartialFrame {
    pub(crate) fn new(bytes: impl Fn() -> usize + Send + Sync + 'static) -> Self {
        Self(Arc::new(bytes))
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0()
    }
}
