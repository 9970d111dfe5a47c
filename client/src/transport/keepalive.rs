//! Noticing a server that has frozen, or whose machine has vanished.
//!
//! Pings follow gRPC's policy (gRFC A8). They are sent only while calls are open and nothing is
//! received, at most every 10 seconds, and half as often after each `too_many_pings` error.

use std::{
    future,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::Duration,
};

use h2::{Ping, PingPong, Reason};
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use super::socket::SocketState;
use crate::failure::{Failure, FailureKind};

const SHORTEST_INTERVAL: Duration = Duration::from_secs(10);

/// How long a ping may go unanswered. A ping may queue behind a mebibyte of requests, so this also
/// sets the slowest usable link.
const TIMEOUT: Duration = Duration::from_secs(35);

/// How long a connection must be silent before it is pinged. All connections of a client share
/// this.
#[derive(Clone, Debug, Default)]
pub(super) struct PingInterval {
    doublings: Arc<AtomicU32>,
}

impl PingInterval {
    fn get(&self) -> Duration {
        SHORTEST_INTERVAL * (1 << self.doublings.load(Relaxed).min(16))
    }

    /// Doubles the interval if a connection ended with a complaint about pings.
    pub(super) fn adapt_to(&self, error: &h2::Error) {
        // h2 shows the text of a GOAWAY only in its message.
        if error.reason() == Some(Reason::ENHANCE_YOUR_CALM)
            && error.to_string().contains("too_many_pings")
        {
            self.doublings.fetch_add(1, Relaxed);
            tracing::warn!(interval = ?self.get(), "the server wants fewer pings");
        }
    }
}

/// Resolves when the peer has fallen silent and does not answer a ping.
pub(super) async fn until_unresponsive(
    pings: Option<PingPong>,
    interval: &PingInterval,
    socket: &SocketState,
    has_calls: impl Fn() -> bool,
) -> Failure {
    let Some(mut pings) = pings else { return future::pending().await };
    loop {
        let due = socket.read_at() + interval.get();
        if Instant::now() < due {
            sleep_until(due).await;
        } else if !has_calls() {
            sleep(interval.get()).await;
        } else {
            let (mut pong, mut heard_at) = (pin!(pings.ping(Ping::opaque())), Instant::now());
            let pong = loop {
                match timeout_at(heard_at + TIMEOUT, &mut pong).await {
                    Ok(pong) => break pong,
                    // Whatever the peer sends shows that it is alive.
                    Err(_) if socket.read_at() > heard_at => heard_at = socket.read_at(),
                    Err(_) => {
                        let message = format!("no answer to a ping within {TIMEOUT:?}");
                        return Failure::new(FailureKind::Unavailable, message);
                    }
                }
            };
            if pong.is_err() {
                // The connection has ended, and reports why by itself.
                return future::pending().await;
            }
        }
    }
}
