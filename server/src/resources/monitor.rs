//! The one task that looks at all calls as time passes, so that no call needs a task or a timer for
//! its limits. It ends those that are past their deadline or stalled.

use std::{convert::Infallible, time::Duration};

use tokio::{
    sync::Mutex,
    time::{Instant, sleep},
};

use super::{Resources, decoders};
use crate::status;

const INTERVAL: Duration = Duration::from_millis(100);
/// A call that holds budget counts as stalled if it moves fewer bytes a second than this.
const MIN_RATE: f64 = 4096.0;

/// Every future that serves connections runs this, and one of them at a time does the work.
#[derive(Debug, Default)]
pub(crate) struct Monitor(Mutex<()>);

impl Monitor {
    pub(crate) async fn run(&self, resources: &Resources) -> Infallible {
        let _only_one = self.0.lock().await;
        let Resources { calls, callers, config, .. } = resources;
        let stall_timeout = config.stall_timeout;
        let enough = (stall_timeout.as_secs_f64() * MIN_RATE) as usize;
        loop {
            sleep(INTERVAL).await;
            let now = Instant::now();
            for call in calls.all().iter().filter(|call| !call.has_ended()) {
                if call.headers.deadline.is_some_and(|deadline| now >= deadline) {
                    call.end(status::deadline_exceeded());
                } else if call.stall.read(enough, now) >= stall_timeout {
                    // A call that was stopped earlier keeps that reason.
                    let refusal =
                        call.stopped_with().unwrap_or_else(|| status::stalled(stall_timeout));
                    call.end(call.record.refuse(refusal));
                }
            }
            callers.log_skipped_when_due();
            decoders::free_idle();
        }
    }
}
