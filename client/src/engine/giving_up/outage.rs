//! The stages of an outage, in which every replica has failed since its last answer.

use std::time::{Duration, Instant};

use crate::{
    Error,
    engine::{ids::Attempt, replicas::Replicas},
};

#[derive(Debug)]
pub(super) struct Outage {
    retry_for: Duration,
    stage: Stage,
    /// Since when games have waited without any answer. That is longer than the countdown of
    /// `retry_for`, since a frozen server takes a while to count as failed.
    silent_since: Option<Instant>,
}

/// How close the client is to giving up.
#[derive(Debug)]
enum Stage {
    None,
    /// Games are waiting, and `retry_for` is counting down.
    Retrying {
        until: Instant,
    },
    /// The countdown is paused, because the demand is not [`Demand::Waiting`].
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
    GaveUp {
        causes: Error,
    },
}

/// What the client's games are doing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Demand {
    /// No game is unanswered.
    Idle,
    /// A large game is in flight. It may take long to upload, so this time does not count toward an
    /// outage.
    Uploading,
    /// Games are unanswered, and none that is in flight is large.
    Waiting,
}

impl Outage {
    pub(super) fn new(retry_for: Duration) -> Self {
        Self { retry_for, stage: Stage::None, silent_since: None }
    }

    pub(super) fn end(&mut self) {
        self.stage = Stage::None;
        self.silent_since = None;
    }

    pub(super) fn has_given_up(&self) -> bool {
        matches!(self.stage, Stage::GaveUp { .. })
    }

    pub(super) fn next_due(&self) -> Option<Instant> {
        if let Stage::Retrying { until } = self.stage { Some(until) } else { None }
    }

    /// The error that games get now, if the client has given up.
    pub(super) fn error(&self, now: Instant) -> Option<Error> {
        let Stage::GaveUp { causes } = &self.stage else { return None };
        let silence = now - self.silent_since.unwrap_or(now);
        Some(causes.prefixed(format_args!("no server answered for {silence:.1?}: ")))
    }

    /// Moves on to the next stage, if that is due.
    pub(super) fn advance(&mut self, demand: Demand, replicas: &mut Replicas, now: Instant) {
        if self.has_given_up() {
            return;
        }
        match replicas.all_failed_since() {
            Some(failed_since) => self.count_down(failed_since, demand, replicas, now),
            None => self.stage = Stage::None,
        }
        if demand != Demand::Idle {
            self.silent_since.get_or_insert(now);
        } else if matches!(self.stage, Stage::None) {
            self.silent_since = None;
        }
        if let Some(error) = self.error(now) {
            tracing::warn!(%error, "giving up until a server is back");
        }
    }

    /// Advances while every replica has failed, in the attempt `failed_since` or later.
    fn count_down(
        &mut self,
        failed_since: Attempt,
        demand: Demand,
        replicas: &mut Replicas,
        now: Instant,
    ) {
        use Demand::{Idle, Uploading, Waiting};

        self.stage = match (&self.stage, demand) {
            (Stage::None, Waiting) => Stage::Retrying { until: now + self.retry_for },

            (&Stage::Retrying { until }, Idle | Uploading) => {
                Stage::Paused { left: until.saturating_duration_since(now), last_game_at: now }
            }
            (&Stage::Retrying { until }, Waiting) if now >= until => {
                Stage::LastTries { from: replicas.skip_backoffs() }
            }

            // After so long without games, the earlier failures say nothing about the present.
            (&Stage::Paused { last_game_at, .. }, Uploading | Waiting)
                if now > last_game_at + self.retry_for =>
            {
                self.silent_since = Some(now);
                Stage::Retrying { until: now + self.retry_for }
            }
            (Stage::Paused { left: Duration::ZERO, .. }, Waiting) => {
                Stage::LastTries { from: replicas.skip_backoffs() }
            }
            (&Stage::Paused { left, .. }, Waiting) => Stage::Retrying { until: now + left },
            (&Stage::Paused { left, .. }, Uploading) => Stage::Paused { left, last_game_at: now },

            (Stage::LastTries { .. }, Idle) => {
                Stage::Paused { left: Duration::ZERO, last_game_at: now }
            }
            (&Stage::LastTries { from }, Waiting) if failed_since >= from => {
                Stage::GaveUp { causes: replicas.error() }
            }

            _ => return,
        };
    }

    /// Takes the `time` of a stalled try from what is left of `retry_for`. If none is left, that
    /// was the replica's last try.
    pub(super) fn try_stalled(&mut self, attempt: Attempt, time: Duration) {
        match &mut self.stage {
            Stage::Paused { left, .. } if *left > time => *left -= time,
            Stage::Paused { .. } => self.stage = Stage::LastTries { from: attempt },
            Stage::LastTries { from } => *from = attempt.min(*from),
            Stage::None | Stage::Retrying { .. } | Stage::GaveUp { .. } => {}
        }
    }
}
