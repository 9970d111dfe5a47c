//! The limit on calls that are open at once.

use std::sync::Arc;

use http::{Request, Response};
use tokio::sync::Semaphore;
use tonic::{Status, body::Body};

use super::layer::{Guard, Next, inspect_frames};
use crate::status;

/// Clones share the limit.
#[derive(Clone, Debug)]
pub(crate) struct StreamLimit {
    limit: usize,
    free: Arc<Semaphore>,
}

impl StreamLimit {
    pub(crate) fn new(limit: usize) -> Self {
        let limit = limit.min(Semaphore::MAX_PERMITS);
        Self { limit, free: Arc::new(Semaphore::new(limit)) }
    }

    pub(crate) fn open_calls(&self) -> usize {
        self.limit - self.free.available_permits()
    }
}

impl Guard for StreamLimit {
    async fn guard(&self, request: Request<Body>, next: Next) -> Result<Response<Body>, Status> {
        let permit = self.free.clone().try_acquire_owned();
        let mut permit = Some(permit.map_err(|_| status::overloaded(self.limit))?);
        // The permit is freed just before the status is sent, so that a caller who reads that can call again.
        let free_at_the_end =
            move |frame: &http_body::Frame<_>| _ = permit.take_if(|_| frame.is_trailers());
        Ok(next.run(request).await.map(|body| inspect_frames(body, free_at_the_end)))
    }
}
