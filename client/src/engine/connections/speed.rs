//! How fast one connection answers games of one size.
//!
//! Work is measured in *cost*: a game's bytes plus a fixed overhead.

use std::time::{Duration, Instant};

/// What a game costs beside its bytes: its framing, its reply and the handling of both.
const OVERHEAD: usize = 128;

/// The cost that may be in flight on a connection that has answered nothing yet.
const INITIAL_WINDOW: usize = 32 << 10;

/// The seconds for each unit of cost that are assumed until an answer has come. This is 10 MB/s.
const ASSUMED_SECONDS_PER_COST: f64 = 1e-7;

/// How long a game should wait behind other games at a replica, not counting round trips. Further
/// games wait in the engine, where submitters take turns and a game can still go to another
/// replica.
const QUEUE_TIME: Duration = Duration::from_millis(50);

/// Measurements are forgotten after this long without games, or after ten times the last game's
/// latency if that is longer. So a replica that was slow gets another chance.
const MEASUREMENT_LIFETIME: Duration = Duration::from_secs(1);

pub(crate) fn cost(bytes: usize) -> usize {
    bytes + OVERHEAD
}

#[derive(Debug)]
pub(crate) struct Speed {
    /// The cost of the games in flight.
    in_flight: usize,
    /// The start of the time that the next answer measures: when the last answer came, or when a
    /// game was sent while none was in flight.
    changed_at: Instant,
    measured: Option<Measurement>,
}

#[derive(Debug)]
struct Measurement {
    /// The seconds spent with games in flight. This and `cost` decay exponentially, so that recent
    /// answers count most.
    seconds: f64,
    /// The cost that was answered in those seconds.
    cost: f64,
    shortest_latency: Duration,
    last_latency: Duration,
}

impl Measurement {
    /// The seconds that it should take to answer all that is in flight. They include two round
    /// trips, so that the window keeps growing until the link is full.
    fn target_seconds(&self) -> f64 {
        (QUEUE_TIME + 2 * self.shortest_latency).as_secs_f64()
    }
}

impl Speed {
    pub(super) fn new(now: Instant) -> Self {
        Self { in_flight: 0, changed_at: now, measured: None }
    }

    pub(crate) fn in_flight(&self) -> usize {
        self.in_flight
    }

    /// Records that a game of this cost was sent.
    pub(super) fn sent(&mut self, cost: usize, now: Instant) {
        if self.in_flight == 0 {
            self.changed_at = now;
        }
        self.in_flight += cost;
    }

    /// Records that games of this cost were answered, the last of them `latency` after it was sent.
    pub(super) fn answered(&mut self, cost: usize, latency: Duration, now: Instant) {
        let elapsed = (now - self.changed_at).as_secs_f64();
        self.in_flight -= cost;
        self.changed_at = now;
        let measured = self.measured.get_or_insert(Measurement {
            seconds: 0.0,
            cost: 0.0,
            shortest_latency: latency,
            last_latency: latency,
        });
        measured.shortest_latency = measured.shortest_latency.min(latency);
        measured.last_latency = latency;
        let decay = (-elapsed / (2.0 * measured.target_seconds())).exp();
        measured.seconds = measured.seconds * decay + elapsed;
        measured.cost = measured.cost * decay + cost as f64;
    }

    /// Records that games of this cost were given up after they had `waited` for an answer. If that
    /// is longer than they should have taken, it replaces the measurement.
    pub(super) fn dropped(&mut self, cost: usize, waited: Duration, now: Instant) {
        self.in_flight -= cost;
        if cost > 0 && waited > self.time_for(cost) {
            self.changed_at = now;
            self.measured = Some(Measurement {
                seconds: waited.as_secs_f64(),
                cost: cost as f64,
                shortest_latency: self.shortest_latency().unwrap_or(waited),
                last_latency: waited,
            });
        }
    }

    pub(super) fn forget_if_stale(&mut self, now: Instant) {
        let Some(measured) = &self.measured else { return };
        let lifetime = MEASUREMENT_LIFETIME.max(10 * measured.last_latency);
        if self.in_flight == 0 && now - self.changed_at > lifetime {
            self.measured = None;
        }
    }

    fn shortest_latency(&self) -> Option<Duration> {
        self.measured.as_ref().map(|measured| measured.shortest_latency)
    }

    /// The seconds for each unit of cost.
    fn seconds_per_cost(&self) -> f64 {
        self.measured
            .as_ref()
            .map_or(ASSUMED_SECONDS_PER_COST, |measured| measured.seconds / measured.cost)
    }

    /// How long games of this cost take if nothing is ahead of them.
    pub(crate) fn time_for(&self, cost: usize) -> Duration {
        let time =
            Duration::try_from_secs_f64(cost as f64 * self.seconds_per_cost()).unwrap_or_default();
        time.max(self.shortest_latency().unwrap_or_default())
    }

    /// How much cost is answered in this time.
    pub(crate) fn cost_within(&self, time: Duration) -> usize {
        (time.as_secs_f64() / self.seconds_per_cost()) as usize
    }

    /// The most cost in flight that recent answers justify. As in TCP's slow start, the window
    /// grows with what the connection answers.
    pub(super) fn slow_start_window(&self) -> usize {
        INITIAL_WINDOW + self.measured.as_ref().map_or(0, |measured| (2.0 * measured.cost) as usize)
    }

    /// The most cost that can be in flight without a long queue at the replica.
    pub(super) fn short_queue_window(&self) -> usize {
        let Some(measured) = &self.measured else { return INITIAL_WINDOW };
        let window = (measured.target_seconds() / self.seconds_per_cost()) as usize;
        window.clamp(INITIAL_WINDOW, self.slow_start_window())
    }
}
