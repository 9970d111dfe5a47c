//! How calls end when the server shuts down.

use std::time::Duration;

use futures_util::FutureExt;
use http::{Request, Response};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tonic::{Status, body::Body};

use super::{
    interrupt::interrupt,
    layer::{Guard, Next},
    message_size::Messages,
};
use crate::status;

/// A stream reads on for this long, so that requests which crossed the GOAWAY are answered too.
const GRACE: Duration = Duration::from_millis(200);

#[derive(Clone, Debug)]
pub(crate) struct Drain {
    /// When this is cancelled, streams stop reading requests, and end after their last answer.
    pub(crate) started: CancellationToken,
    /// When this is cancelled, every call ends at once.
    pub(crate) out_of_time: CancellationToken,
    /// A call to this path ends by itself after one request, so it is left to finish.
    pub(crate) unary_path: &'static str,
}

impl Guard<Messages> for Drain {
    async fn guard(
        &self,
        mut request: Request<Messages>,
        next: Next<Messages>,
    ) -> Result<Response<Body>, Status> {
        if request.uri().path() != self.unary_path {
            let grace_over = self.started.clone().cancelled_owned().then(|()| sleep(GRACE));
            request.body_mut().stop_when(grace_over.map(|()| status::draining()).boxed());
        }
        let out_of_time = self.out_of_time.clone().cancelled_owned();
        interrupt(next.run(request), out_of_time.map(|()| status::draining())).await
    }
}
