//! What the engine knows of one game.

use std::time::{Duration, Instant};

use super::ids::{Attempt, SubmitterId};
use crate::{Error, ErrorKind, wire::request::Request};

/// The most bytes in a small game. A server reads these without waiting for its memory budget.
const MAX_SMALL: usize = 64 << 10;

/// Small and large games wait in separate queues and travel on separate calls, so that a small game
/// is not behind a large one, unless the peer takes only one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Size {
    Small,
    Large,
}

impl Size {
    pub(super) fn of(bytes: usize) -> Self {
        if bytes <= MAX_SMALL { Self::Small } else { Self::Large }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct GameId {
    pub(super) submitter: SubmitterId,
    /// The game's place among all that its submitter has submitted.
    pub(super) index: u64,
}

/// How long a game may take, and from when.
#[derive(Clone, Copy, Debug)]
pub(super) struct Deadline {
    pub(super) from: Instant,
    pub(super) limit: Duration,
}

impl Deadline {
    pub(super) fn at(self) -> Instant {
        self.from + self.limit
    }

    /// The game's error, if its deadline has passed.
    pub(super) fn check(self, now: Instant) -> Option<Error> {
        let message = || format!("the game got no answer within its deadline of {:?}", self.limit);
        (now >= self.at()).then(|| Error::new(ErrorKind::DeadlineExceeded, message()))
    }

    pub(super) fn share_used(self, now: Instant) -> f32 {
        (now - self.from).div_duration_f32(self.limit.max(Duration::from_nanos(1)))
    }
}

/// A game that has no result yet.
#[derive(Debug)]
pub(super) struct UnansweredGame {
    pub(super) request: Request,
    pub(super) deadline: Option<Deadline>,
    /// The first attempt that began after the game was submitted.
    pub(super) first_attempt: Attempt,
    /// How many calls carry the game now.
    pub(super) copies: u8,
    /// How many calls broke or were turned away while they carried the game.
    pub(super) failures: u8,
    /// How many connections broke while they carried no other game.
    pub(super) breaks_alone: u8,
    /// How many calls stalled while they carried the game.
    pub(super) stalls: u8,
    /// Whether a replica has ever left unread a call that carried the game.
    pub(super) was_left_unread: bool,
    /// When a call that carried the game first failed other than by a break.
    pub(super) first_failed_at: Option<Instant>,
}

impl UnansweredGame {
    pub(super) fn new(
        request: Request,
        deadline: Option<Deadline>,
        first_attempt: Attempt,
    ) -> Self {
        Self {
            request,
            deadline,
            first_attempt,
            copies: 0,
            failures: 0,
            breaks_alone: 0,
            stalls: 0,
            was_left_unread: false,
            first_failed_at: None,
        }
    }

    /// Whether the game may be the cause of its calls failing. A single failure is most likely a
    /// server's restart, which is not a reason to isolate the game.
    pub(super) fn needs_isolation(&self) -> bool {
        self.failures >= 2
    }
}
