//! What the engine knows of one game.

use std::time::{Duration, Instant};

use super::tries::FailedTries;
use crate::{
    Error, ErrorKind,
    engine::ids::{Attempt, SubmitterId},
    wire::request::Request,
};

/// The most bytes in a small game. A server reads these without waiting for its memory budget.
const MAX_SMALL: usize = 64 << 10;

/// Small and large games wait in separate queues and travel on separate calls, so that a small game
/// is not held up behind a large one. They share a call only if the peer takes just one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Size {
    Small,
    Large,
}

impl Size {
    pub(crate) fn of(bytes: usize) -> Self {
        if bytes <= MAX_SMALL { Self::Small } else { Self::Large }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct GameId {
    pub(crate) submitter: SubmitterId,
    /// The game's position among all that its submitter has submitted.
    pub(crate) index: u64,
}

/// How long a game may take, and from when.
#[derive(Clone, Copy, Debug)]
pub(super) struct Deadline {
    from: Instant,
    limit: Duration,
}

impl Deadline {
    pub(super) fn at(self) -> Instant {
        self.from + self.limit
    }

    /// The game's error, if its deadline has passed.
    pub(super) fn check(self, now: Instant) -> Option<Error> {
        if now < self.at() {
            return None;
        }
        let message = format!("the game got no answer within its deadline of {:?}", self.limit);
        Some(Error::new(ErrorKind::DeadlineExceeded, message))
    }

    /// The fraction of the limit that has passed.
    pub(super) fn share_used(self, now: Instant) -> f32 {
        (now - self.from).div_duration_f32(self.limit.max(Duration::from_nanos(1)))
    }
}

/// A game that has no result yet.
#[derive(Debug)]
pub(crate) struct UnansweredGame {
    pub(crate) request: Request,
    pub(crate) submitted_at: Instant,
    time_limit: Option<Duration>,
    /// The first attempt that began after the game was submitted.
    pub(crate) first_attempt: Attempt,
    /// How many calls carry the game now.
    pub(crate) copies: u8,
    pub(crate) tries: FailedTries,
}

impl UnansweredGame {
    pub(super) fn new(
        request: Request,
        time_limit: Option<Duration>,
        first_attempt: Attempt,
        now: Instant,
    ) -> Self {
        let tries = FailedTries::default();
        Self { request, submitted_at: now, time_limit, first_attempt, copies: 0, tries }
    }

    pub(super) fn deadline(&self) -> Option<Deadline> {
        Some(Deadline { from: self.submitted_at, limit: self.time_limit? })
    }
}
