//! The stages of an outage.

use std::time::{Duration, Instant};

use super::ids::Attempt;
use crate::Error;

/// How close the client is to giving up. Any answer ends an outage.
#[derive(Debug)]
pub(super) enum Outage {
    None,
    /// Games are waiting, and every replica has failed.
    Retrying {
        until: Instant,
    },
    /// The `retry_for` countdown is paused, because no game is waiting or a large one is in flight.
    Paused {
        left: Duration,
        last_game_at: Instant,
    },
    /// `retry_for` has passed, but each replica gets one more try, in attempt `from` or later.
    /// Otherwise a client that was suspended would give up on a server that has long been back.
    LastTries {
        from: Attempt,
    },
    /// Every game fails at once, until a probe finds a server.
    GaveUp(Error),
}

impl Outage {
    pub(super) fn has_given_up(&self) -> bool {
        matches!(self, Self::GaveUp(_))
    }

    pub(super) fn found_a_server(&mut self) {
        if self.has_given_up() {
            tracing::info!("a server is back");
            *self = Self::None;
        }
    }

    /// Takes the `time` of a stalled try from what is left of `retry_for`. If none is left, that
    /// was the replica's last try.
    pub(super) fn try_stalled(&mut self, attempt: Attempt, time: Duration) {
        match self {
            Self::Paused { left, .. } if *left > time => *left -= time,
            Self::Paused { .. } => *self = Self::LastTries { from: attempt },
            Self::LastTries { from } => *from = attempt.min(*from),
            Self::None | Self::Retrying { .. } | Self::GaveUp(_) => {}
        }
    }

    pub(super) fn due(&self) -> Option<Instant> {
        if let Self::Retrying { until } = self { Some(*until) } else { None }
    }
}
