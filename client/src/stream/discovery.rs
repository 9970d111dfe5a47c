//! Keeping a stream's list of replicas fresh.

use std::{
    sync::Arc,
    task::{Context, Poll, ready},
    time::Duration,
};

use futures_util::FutureExt;
use tokio::{task::JoinHandle, time::Instant};

use crate::{
    Error, ErrorKind,
    fleet::{Fleet, MIN_LOOKUP_INTERVAL},
};

/// How soon a replica that was added to a name is found, while all is well.
const LOOKUP_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub(super) struct Discovery {
    due: Instant,
    /// With the time at which it was started. It runs to its end even if the stream does not.
    lookup: Option<(JoinHandle<Result<(), Error>>, Instant)>,
}

impl Discovery {
    pub(super) fn new(fleet: &Fleet) -> Self {
        let due = fleet.found_at().map_or_else(Instant::now, |at| at + LOOKUP_INTERVAL);
        Self { due, lookup: None }
    }

    /// When the next lookup is to start, unless one is under way.
    pub(super) fn due(&self) -> Option<Instant> {
        self.lookup.is_none().then_some(self.due)
    }

    /// A replica has failed, perhaps because it has moved.
    pub(super) fn hurry(&mut self, now: Instant) {
        self.due = self.due.min(now + MIN_LOOKUP_INTERVAL);
    }

    /// Starts a lookup if one is due. Ready with its result, and the time at which it was started.
    pub(super) fn poll(
        &mut self,
        fleet: &Arc<Fleet>,
        now: Instant,
        cx: &mut Context<'_>,
    ) -> Poll<(Result<(), Error>, Instant)> {
        if self.due().is_some_and(|due| due <= now) {
            let fleet = fleet.clone();
            self.lookup = Some((tokio::spawn(async move { fleet.look_up().await }), now));
        }
        let Some((lookup, started)) = &mut self.lookup else { return Poll::Pending };
        let result = ready!(lookup.poll_unpin(cx));
        let result = result.unwrap_or_else(|cause| Err(Error::new(ErrorKind::Unavailable, cause)));
        let started = *started;
        self.lookup = None;
        self.due = now + if result.is_ok() { LOOKUP_INTERVAL } else { MIN_LOOKUP_INTERVAL };
        Poll::Ready((result, started))
    }
}
