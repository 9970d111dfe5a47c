//! A call that holds budget must keep moving bytes.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::FutureExt;
use http::{Request, Response};
use tokio::time::sleep;
use tonic::{Status, body::Body};

use super::{
    interrupt::interrupt,
    layer::{Guard, Next, inspect_frames},
};
use crate::{
    activity::Activity, callers::Caller, connection_info::PartialFrame, metrics::Metrics, status,
};

/// In bytes a second. Anything slower counts as not moving.
const MIN_RATE: f64 = 4096.0;
/// How often a call is looked at within one timeout.
const CHECKS: u32 = 8;
const CAUSE: &str = "stalled";

/// Ends a call that waits for its caller for so long while next to no bytes move.
#[derive(Debug)]
pub(crate) struct Stall {
    pub(crate) timeout: Duration,
    pub(crate) metrics: Arc<Metrics>,
}

/// The bytes that one call has received and sent.
#[derive(Clone)]
struct Traffic {
    in_whole_frames: Arc<AtomicU64>,
    partial_frame: Option<PartialFrame>,
}

impl Guard for Stall {
    async fn guard(
        &self,
        mut request: Request<Body>,
        next: Next,
    ) -> Result<Response<Body>, Status> {
        let activity = Activity::default();
        request.extensions_mut().insert(activity.clone());
        let partial_frame = request.extensions().get().cloned();
        let traffic = Traffic { in_whole_frames: Arc::default(), partial_frame };

        // A caller who has stopped reading may never take the status, so it is recorded here.
        let caller = request.extensions().get::<Arc<Caller>>().cloned();
        let metrics = self.metrics.clone();
        let stalled = stalled(self.timeout, activity, traffic.clone()).inspect(move |status| {
            metrics.count_refusal(CAUSE);
            caller.inspect(|caller| caller.log_refusal(CAUSE, status.message()));
        });

        let request = request.map(|body| traffic.count(body));
        let response = async { next.run(request).await.map(|body| traffic.count(body)) };
        interrupt(response, stalled).await
    }
}

impl Traffic {
    fn count(&self, body: Body) -> Body {
        let count = self.in_whole_frames.clone();
        inspect_frames(body, move |frame| {
            count.fetch_add(frame.data_ref().map_or(0, |data| data.len() as u64), Relaxed);
        })
    }

    fn bytes(&self) -> u64 {
        let partial = self.partial_frame.as_ref().map_or(0, PartialFrame::bytes);
        self.in_whole_frames.load(Relaxed) + partial as u64
    }
}

async fn stalled(timeout: Duration, activity: Activity, traffic: Traffic) -> Status {
    let enough = (timeout.as_secs_f64() * MIN_RATE) as u64;
    // The first check that finds the call waiting only starts the clock.
    let (mut failed_checks, mut bytes_before) = (0, 0);
    while failed_checks <= CHECKS {
        sleep(timeout / CHECKS).await;
        failed_checks += 1;
        let bytes = traffic.bytes();
        if !activity.waits_for_caller() || bytes.saturating_sub(bytes_before) > enough {
            (failed_checks, bytes_before) = (0, bytes);
        }
    }
    status::stalled(timeout)
}
