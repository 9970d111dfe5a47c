//! What the engine knows of one game.

use std::time::{Duration, Instant};

use bytes::Bytes;

use super::{
    event::SettledGame,
    ids::{Attempt, CallerId},
};
use crate::{Error, ErrorKind, wire::request::Request};

/// The most bytes in a small game. A server reads these without waiting for its memory budget.
const MAX_SMALL: usize = 64 << 10;

/// Small and large games wait in separate queues and travel on separate calls, so that a small game
/// is never behind a large one.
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
    pub(super) caller: CallerId,
    /// The game's place among all that its caller has submitted.
    pub(super) index: u64,
}

/// A game that has no result yet.
#[derive(Debug)]
pub(super) struct UnansweredGame {
    pub(super) request: Request,
    submitted_at: Instant,
    deadline: Option<Duration>,
    /// The first attempt that began after the game was submitted.
    pub(super) first_attempt: Attempt,
    /// How many calls carry the game now.
    pub(super) copies: u8,
    /// How many calls broke while they carried the game.
    pub(super) breaks: u8,
    /// How many of those breaks were on a connection that carried no other game.
    pub(super) breaks_alone: u8,
    /// Whether a replica has ever turned away, unread, a call that carried the game.
    pub(super) was_turned_away: bool,
    /// When a call that carried the game first ended as unavailable.
    pub(super) first_unavailable_at: Option<Instant>,
}

impl UnansweredGame {
    pub(super) fn new(
        request: Request,
        deadline: Option<Duration>,
        first_attempt: Attempt,
        now: Instant,
    ) -> Self {
        Self {
            request,
            submitted_at: now,
            deadline,
            first_attempt,
            copies: 0,
            breaks: 0,
            breaks_alone: 0,
            was_turned_away: false,
            first_unavailable_at: None,
        }
    }

    /// Whether the game may be the cause of its calls breaking. A single break is most likely a
    /// server's restart, which is not a reason to isolate the game.
    pub(super) fn is_suspect(&self) -> bool {
        self.breaks >= 2
    }

    pub(super) fn expires_at(&self) -> Option<Instant> {
        self.deadline.map(|deadline| self.submitted_at + deadline)
    }

    /// The game's error, if it is past its deadline.
    pub(super) fn expired(&self, now: Instant) -> Option<Error> {
        let deadline = self.deadline.filter(|&deadline| now >= self.submitted_at + deadline)?;
        let message = format!("the game got no answer within its deadline of {deadline:?}");
        Some(Error::new(ErrorKind::DeadlineExceeded, message))
    }

    pub(super) fn settled(&self, reply: Result<Bytes, Error>, now: Instant) -> SettledGame {
        let share = |deadline: Duration| {
            (now - self.submitted_at).div_duration_f32(deadline.max(Duration::from_nanos(1)))
        };
        SettledGame { reply, deadline_used: self.deadline.map(share) }
    }
}
