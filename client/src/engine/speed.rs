//! How fast one connection answers games of one size.
//!
//! Work is measured in *cost*: a game's bytes, plus a little for being a game at all.

use std::time::{Duration, Instant};

/// What a game costs beside its bytes: its framing, its reply and the handling of both.
const OVERHEAD: usize = 128;

/// The cost that may be in flight on a connection that has answered nothing yet.
const INITIAL_WINDOW: usize = 32 << 10;

/// The seconds for each unit of cost that are assumed until an answer has come: 10 MB/s.
const ASSUMED_PACE: f64 = 1e-7;

/// How long a game should wait at a replica behind other games, round trips apart. The rest wait in
/// the engine, where callers take turns and a game can still go elsewhere.
const QUEUE_TIME: Duration = Duration::from_millis(50);

/// Measurements are forgotten after this long without games, or after ten times the last game's
/// latency if that is longer. So a replica that was slow gets another chance.
const MEMORY: Duration = Duration::from_secs(1);

pub(super) fn cost(bytes: usize) -> usize {
    bytes + OVERHEAD
}

#[derive(Debug)]
pub(super) struct Speed {
    /// The cost of the games in flight.
    in_flight: usize,
    /// When a game last left flight, or when the first one entered it, whichever is later.
    changed_at: Instant,
    measured: Option<Measured>,
}

#[derive(Debug)]
struct Measured {
    /// The seconds with games in flight, and the cost answered in them. Both fade with time.
    seconds: f64,
    cost: f64,
    shortest_latency: Duration,
    last_latency: Duration,
}

impl Measured {
    /// How long it should take to answer all that is in flight. With more than one round trip in
    /// it, the window of a link that is not yet full keeps growing.
    fn horizon(&self) -> f64 {
        (QUEUE_TIME + 2 * self.shortest_latency).as_secs_f64()
    }
}

impl Speed {
    pub(super) fn new(now: Instant) -> Self {
        Self { in_flight: 0, changed_at: now, measured: None }
    }

    pub(super) fn in_flight(&self) -> usize {
        self.in_flight
    }

    pub(super) fn sent(&mut self, cost: usize, now: Instant) {
        if self.in_flight == 0 {
            self.changed_at = now;
        }
        self.in_flight += cost;
    }

    /// Games of this cost were answered, the last of them `latency` after it was sent.
    pub(super) fn answered(&mut self, cost: usize, latency: Duration, now: Instant) {
        let elapsed = (now - self.changed_at).as_secs_f64();
        (self.in_flight, self.changed_at) = (self.in_flight - cost, now);
        let measured = self.measured.get_or_insert(Measured {
            seconds: 0.0,
            cost: 0.0,
            shortest_latency: latency,
            last_latency: latency,
        });
        measured.shortest_latency = measured.shortest_latency.min(latency);
        measured.last_latency = latency;
        let kept = (-elapsed / (2.0 * measured.horizon())).exp();
        measured.seconds = measured.seconds * kept + elapsed;
        measured.cost = measured.cost * kept + cost as f64;
    }

    /// Games of this cost left flight unanswered, after waiting so long. If that is longer than
    /// they should have taken, it is the best measurement that there is.
    pub(super) fn dropped(&mut self, cost: usize, waited: Duration, now: Instant) {
        self.in_flight -= cost;
        if cost > 0 && waited > self.time_for(cost) {
            self.changed_at = now;
            self.measured = Some(Measured {
                seconds: waited.as_secs_f64(),
                cost: cost as f64,
                shortest_latency: self.shortest_latency().unwrap_or(waited),
                last_latency: waited,
            });
        }
    }

    pub(super) fn forget_if_stale(&mut self, now: Instant) {
        let idle = now - self.changed_at;
        self.measured.take_if(|it| self.in_flight == 0 && idle > MEMORY.max(10 * it.last_latency));
    }

    fn shortest_latency(&self) -> Option<Duration> {
        self.measured.as_ref().map(|it| it.shortest_latency)
    }

    /// The seconds for each unit of cost.
    fn pace(&self) -> f64 {
        self.measured.as_ref().map_or(ASSUMED_PACE, |it| it.seconds / it.cost)
    }

    /// How long games of this cost take if nothing is ahead of them.
    pub(super) fn time_for(&self, cost: usize) -> Duration {
        let time = Duration::try_from_secs_f64(cost as f64 * self.pace()).unwrap_or_default();
        time.max(self.shortest_latency().unwrap_or_default())
    }

    /// How much cost is answered in this time.
    pub(super) fn cost_within(&self, time: Duration) -> usize {
        (time.as_secs_f64() / self.pace()) as usize
    }

    /// The most cost that should be in flight on the evidence of recent answers. As in TCP's slow
    /// start, a connection earns more by answering.
    pub(super) fn earned_window(&self) -> usize {
        INITIAL_WINDOW + self.measured.as_ref().map_or(0, |it| (2.0 * it.cost) as usize)
    }

    /// The most cost that can be in flight without a long queue at the replica.
    pub(super) fn short_queue_window(&self) -> usize {
        let window = self.measured.as_ref().map_or(0, |it| (it.horizon() / self.pace()) as usize);
        window.clamp(INITIAL_WINDOW, self.earned_window())
    }
}
