//! Taking games in no faster than they can be answered within their deadlines.
//!
//! A deadline runs from when a game is taken in, so on a slow link a full window would spend it in
//! our own queue. A stream with deadlines therefore starts with few bytes unanswered, and allows
//! more while its games come back early.

/// The bytes that may always be unanswered, and that a stream starts with.
const MIN_ALLOWANCE: f64 = 8192.0;

/// The share of its deadline that a game should take. The rest is for retries, and for the round
/// trip that it takes to notice a longer queue.
const TARGET: f64 = 1.0 / 3.0;

#[derive(Debug, Default)]
pub(super) struct Pacing {
    /// The bytes that may be unanswered. There is no limit until a game has a deadline.
    allowance: Option<f64>,
    unanswered: usize,
    /// The bytes of the latest game, which stand for those of the next.
    latest: usize,
    /// The bytes that were unanswered when the latest game had been taken in.
    tested: usize,
}

impl Pacing {
    pub(super) fn has_room(&self) -> bool {
        let fits = |allowance| (self.unanswered + self.latest) as f64 <= allowance;
        self.unanswered == 0 || self.allowance.is_none_or(fits)
    }

    pub(super) fn taken_in(&mut self, bytes: usize, has_deadline: bool) {
        self.unanswered += bytes;
        (self.latest, self.tested) = (bytes, self.unanswered);
        if has_deadline {
            self.allowance.get_or_insert(MIN_ALLOWANCE);
        }
    }

    /// Over one round trip, this scales the allowance by how far the games were from the target,
    /// but by no more than a factor of two.
    pub(super) fn settled(&mut self, bytes: usize, deadline_used: Option<f32>) {
        self.unanswered -= bytes;
        let Some(allowance) = &mut self.allowance else { return };
        let scale = deadline_used.map_or(2.0, |used| (TARGET / f64::from(used)).clamp(0.5, 2.0));
        // An input that trickles proves nothing about a burst.
        let proven = (2.0 * self.tested as f64).max(*allowance);
        *allowance = (*allowance + (scale - 1.0) * bytes as f64).clamp(MIN_ALLOWANCE, proven);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    /// Sends games over a link with this rate and round trip, under a deadline of one second.
    /// Returns the longest that a game took, and the time for all.
    fn send(count: usize, bytes: usize, rate: f64, round_trip: f64) -> (f64, f64) {
        let (mut pacing, mut in_flight) = (Pacing::default(), VecDeque::new());
        let (mut now, mut link_free_at, mut longest) = (0.0, 0.0_f64, 0.0_f64);
        for _ in 0..count {
            while pacing.has_room() {
                pacing.taken_in(bytes, true);
                link_free_at = link_free_at.max(now) + bytes as f64 / rate;
                in_flight.push_back((now, link_free_at + round_trip));
            }
            let (taken_at, answered_at) = in_flight.pop_front().unwrap();
            now = answered_at;
            longest = longest.max(now - taken_at);
            pacing.settled(bytes, Some((now - taken_at) as f32));
        }
        (longest, now)
    }

    #[test]
    fn games_keep_their_deadlines_and_the_link_stays_busy() {
        for (count, bytes) in [(100_000, 200), (500, 40_000), (50, 400_000), (30, 800_000)] {
            for round_trip in [0.001, 0.1] {
                let (longest, total) = send(count, bytes, 1e6, round_trip);
                assert!(longest < 1.0, "a game of {bytes} bytes took {longest} s");
                let at_best = (count * bytes) as f64 / 1e6;
                assert!(total < 1.3 * at_best, "games of {bytes} bytes took {total} s in all");
            }
        }
    }

    #[test]
    fn an_input_that_trickles_earns_no_burst() {
        let mut pacing = Pacing::default();
        for _ in 0..1000 {
            pacing.taken_in(1000, true);
            pacing.settled(1000, Some(0.001));
        }
        assert_eq!(pacing.allowance, Some(MIN_ALLOWANCE));
    }

    #[test]
    fn games_without_deadlines_are_not_paced() {
        let mut pacing = Pacing::default();
        pacing.taken_in(1 << 30, false);
        assert!(pacing.has_room());
    }
}
