//! Taking games in no faster than they can be answered within their deadlines.
//!
//! A deadline runs from when a game is taken in, so on a slow link a game in a full window would
//! spend its whole deadline in the client's queue. A stream with deadlines therefore starts with
//! few bytes unanswered, and allows more while its games are answered early.

/// The bytes that may always be unanswered, and that a stream starts with.
const MIN_ALLOWANCE: f64 = 8192.0;

/// The fraction of a game's spare time (its deadline less the fastest answer) that it should spend
/// in queues. The rest is for retries, and for the round trip that it takes to notice a longer
/// queue.
const QUEUE_SHARE: f64 = 1.0 / 3.0;

/// After this many games in a row without a deadline, a stream is no longer paced.
const MAX_WITHOUT_DEADLINE: usize = 1024;

#[derive(Debug, Default)]
pub(super) struct Pacing {
    /// The bytes of the games that are taken in and have no result yet.
    unanswered: usize,
    /// The bytes of the latest game, as an estimate for the next one.
    latest_bytes: usize,
    /// The bytes that were unanswered when the latest game had been taken in.
    unanswered_at_intake: usize,
    /// There is no limit until a game has a deadline.
    limit: Option<PacingLimit>,
}

#[derive(Debug)]
struct PacingLimit {
    /// The bytes that may be unanswered.
    allowance: f64,
    /// The factor by which the latest answer says that the allowance should change.
    scale: f64,
    /// The smallest fraction of its deadline that any game has taken. Pacing cannot make a game
    /// faster than that.
    least_used: f64,
    /// How many games in a row have had no deadline.
    without_deadline: usize,
}

impl Pacing {
    pub(super) fn has_room(&self) -> bool {
        let Some(limit) = &self.limit else { return true };
        self.unanswered == 0 || (self.unanswered + self.latest_bytes) as f64 <= limit.allowance
    }

    pub(super) fn taken_in(&mut self, bytes: usize, has_deadline: bool) {
        self.unanswered += bytes;
        self.latest_bytes = bytes;
        self.unanswered_at_intake = self.unanswered;
        if has_deadline {
            let first = PacingLimit {
                allowance: MIN_ALLOWANCE,
                scale: 1.0,
                least_used: 1.0,
                without_deadline: 0,
            };
            self.limit.get_or_insert(first).without_deadline = 0;
        } else if let Some(limit) = &mut self.limit {
            limit.without_deadline += 1;
            if limit.without_deadline > MAX_WITHOUT_DEADLINE {
                self.limit = None;
            }
        }
    }

    /// Records a game's result, and adjusts the allowance. Over one round trip, the allowance is
    /// scaled by the ratio of the time that games should take to the time that they took, but by no
    /// more than a factor of two.
    pub(super) fn settled(&mut self, bytes: usize, deadline_used: Option<f32>, was_answered: bool) {
        self.unanswered -= bytes;
        let Some(limit) = &mut self.limit else { return };
        match deadline_used.map(f64::from) {
            Some(used) if was_answered => {
                limit.least_used = limit.least_used.min(used);
                let target = limit.least_used + (1.0 - limit.least_used) * QUEUE_SHARE;
                limit.scale = (target / used).clamp(0.5, 2.0);
            }
            Some(_) => limit.scale = 0.5,
            None => {}
        }
        // The allowance grows only from what was really in flight, because quick answers to a slow
        // input do not show that the link could carry a burst.
        let most_allowed = (limit.scale * self.unanswered_at_intake as f64).max(limit.allowance);
        let allowance = limit.allowance + (limit.scale - 1.0) * bytes as f64;
        limit.allowance = allowance.clamp(MIN_ALLOWANCE, most_allowed);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    /// Sends games over a link with this rate and round trip, under a deadline of one second.
    /// Returns the longest that a game took, and the time for all.
    fn send(count: usize, bytes: usize, rate: f64, round_trip: f64) -> (f64, f64) {
        let mut pacing = Pacing::default();
        let mut in_flight = VecDeque::new();
        let mut now = 0.0;
        let mut link_free_at = 0.0_f64;
        let mut longest = 0.0_f64;
        for _ in 0..count {
            while pacing.has_room() {
                pacing.taken_in(bytes, true);
                link_free_at = link_free_at.max(now) + bytes as f64 / rate;
                in_flight.push_back((now, link_free_at + round_trip));
            }
            let (taken_at, answered_at) = in_flight.pop_front().unwrap();
            now = answered_at;
            longest = longest.max(now - taken_at);
            pacing.settled(bytes, Some((now - taken_at) as f32), true);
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
    fn a_round_trip_of_most_of_the_deadline_still_lets_the_link_fill() {
        let (longest, total) = send(200_000, 200, 1e6, 0.6);
        assert!(longest < 1.0 && total < 60.0, "{longest} s for one game, and {total} s for all");
    }

    #[test]
    fn neither_an_input_that_trickles_nor_a_quick_failure_earns_a_burst() {
        for (at_once, was_answered) in [(1, true), (8, false)] {
            let mut pacing = Pacing::default();
            for _ in 0..1000 {
                for _ in 0..at_once {
                    pacing.taken_in(1000, true);
                }
                for _ in 0..at_once {
                    pacing.settled(1000, Some(0.001), was_answered);
                }
            }
            assert_eq!(pacing.limit.unwrap().allowance, MIN_ALLOWANCE);
        }
    }

    #[test]
    fn games_are_paced_only_while_some_have_deadlines() {
        let mut pacing = Pacing::default();
        pacing.taken_in(1 << 30, false);
        assert!(pacing.has_room());
        pacing.taken_in(1, true);
        for _ in 0..MAX_WITHOUT_DEADLINE {
            pacing.taken_in(1, false);
        }
        assert!(!pacing.has_room());
        pacing.taken_in(1, false);
        assert!(pacing.has_room());
    }
}
