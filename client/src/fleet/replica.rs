//! One server, and how it has done of late.

use std::{sync::Mutex, time::Duration};

use tokio::time::Instant;

use super::{Connection, link::Link, lock};

const FIRST_BACKOFF: Duration = Duration::from_millis(50);
const LONGEST_BACKOFF: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(crate) struct Replica {
    pub(crate) link: Link,
    health: Mutex<Health>,
}

#[derive(Debug)]
struct Health {
    connection: Option<Connection>,
    /// It has accepted a call since it last failed.
    is_up: bool,
    /// Doubles with each failure. Only an answer resets it, since a proxy may accept every call.
    backoff: Duration,
    retry_at: Instant,
    probe_at: Instant,
}

impl Replica {
    pub(super) fn new(link: Link) -> Self {
        let now = Instant::now();
        let health = Health {
            connection: None,
            is_up: false,
            backoff: FIRST_BACKOFF,
            retry_at: now,
            probe_at: now,
        };
        Self { link, health: Mutex::new(health) }
    }

    pub(crate) fn connection(&self) -> Connection {
        lock(&self.health).connection.get_or_insert_with(|| self.link.connect()).clone()
    }

    pub(crate) fn is_up(&self) -> bool {
        lock(&self.health).is_up
    }

    /// When a stream with nowhere else to go may try it again.
    pub(crate) fn retry_at(&self) -> Instant {
        lock(&self.health).retry_at
    }

    /// Whether a stream that can do without it should try it now. One at a time is enough.
    pub(crate) fn claim_probe(&self, now: Instant) -> bool {
        let mut health = lock(&self.health);
        let is_due = now >= health.probe_at;
        if is_due {
            health.probe_at = now + LONGEST_BACKOFF;
        }
        is_due
    }

    pub(crate) fn accepted_a_call(&self) {
        lock(&self.health).is_up = true;
    }

    pub(crate) fn answered(&self) {
        lock(&self.health).backoff = FIRST_BACKOFF;
    }

    pub(crate) fn failed(&self) {
        let (mut health, now) = (lock(&self.health), Instant::now());
        health.is_up = false;
        // Behind a balancer, only a new connection is sure to reach another server.
        health.connection = None;
        // The calls that one failure breaks count as one.
        if now >= health.retry_at {
            health.retry_at = now + health.backoff.mul_f64(0.5 + fastrand::f64() / 2.0);
            health.probe_at = health.retry_at;
            health.backoff = LONGEST_BACKOFF.min(2 * health.backoff);
        }
    }
}
