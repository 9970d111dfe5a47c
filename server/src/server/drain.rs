//! The time between the signal to shut down and the end.

use std::time::Duration;

use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::{resources::Resources, status};

/// Cancels `draining` at the `shutdown`, which makes connections and streams wind down by themselves.
/// Resolves if they run out of time, with the number of calls that it cut short.
pub(super) async fn drain(
    resources: &Resources,
    draining: &CancellationToken,
    shutdown: impl Future<Output = ()>,
) -> usize {
    draining.run_until_cancelled(shutdown).await;
    tracing::info!(streams = resources.open_streams().count(), "draining");
    draining.cancel();

    // The last tenth of the timeout is for the final statuses, and for the process to exit.
    let timeout = resources.config.drain_timeout;
    let margin = (timeout / 10).min(Duration::from_secs(1));
    sleep(timeout - margin).await;
    let unfinished = resources.open_streams().count();
    for call in resources.calls.all() {
        call.end(call.record.refuse(status::draining()));
    }
    sleep(margin / 2).await;
    unfinished
}
