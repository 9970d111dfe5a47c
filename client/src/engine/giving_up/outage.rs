//! The stages of an outage.

use std::time::{Duration, Instant};

use crate::{
    Error,
    engine::{ids::Attempt, replicas::Replicas},
};

/// How close the client is to giving up. Any answer ends an outage.
#[derive(Debug)]
pub(in crate::engine) enum Outage {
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

/// What the next stage depends on, beside the replicas.
pub(super) struct Situation {
    pub(super) now: Instant,
    pub(super) retry_for: Duration,
    pub(super) has_games: bool,
    pub(super) has_large_game_in_flight: bool,
}

impl Outage {
    pub(in crate::engine) fn answered(&mut self) {
        *self = Self::None;
    }

    /// Moves on to the next stage, if that is due.
    pub(super) fn advance(&mut self, situation: Situation, replicas: &mut Replicas) {
        if self.has_given_up() {
            return;
        }
        let Some(failed_since) = replicas.all_failed_since() else {
            *self = Self::None;
            return;
        };
        let Situation { now, retry_for, has_games, has_large_game_in_flight } = situation;
        // A large game may take long to upload, so that time does not count toward an outage.
        let is_waiting = has_games && !has_large_game_in_flight;
        *self = match *self {
            Self::None if is_waiting => Self::Retrying { until: now + retry_for },
            Self::Retrying { until } if !is_waiting => {
                Self::Paused { left: until.saturating_duration_since(now), last_game_at: now }
            }
            Self::Retrying { until } if now >= until => {
                Self::LastTries { from: replicas.skip_backoffs() }
            }
            // After so long without games, the earlier failures say nothing about the present.
            Self::Paused { last_game_at, .. } if has_games && now > last_game_at + retry_for => {
                Self::Retrying { until: now + retry_for }
            }
            Self::Paused { left: Duration::ZERO, .. } if is_waiting => {
                Self::LastTries { from: replicas.skip_backoffs() }
            }
            Self::Paused { left, .. } if is_waiting => Self::Retrying { until: now + left },
            Self::Paused { left, .. } if has_games => Self::Paused { left, last_game_at: now },
            Self::LastTries { .. } if !has_games => {
                Self::Paused { left: Duration::ZERO, last_game_at: now }
            }
            Self::LastTries { from } if is_waiting && failed_since >= from => {
                let error = replicas.error(&format!("no server answered for {retry_for:?}: "));
                tracing::warn!(%error, "giving up until a server is back");
                Self::GaveUp(error)
            }
            _ => return,
        };
    }

    pub(in crate::engine) fn has_given_up(&self) -> bool {
        matches!(self, Self::GaveUp(_))
    }

    pub(in crate::engine) fn found_a_server(&mut self) {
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

    pub(in crate::engine) fn due(&self) -> Option<Instant> {
        if let Self::Retrying { until } = self { Some(*until) } else { None }
    }
}
