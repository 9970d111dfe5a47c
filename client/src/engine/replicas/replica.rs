//! One server: whether it is usable, and how it last failed.

use std::time::{Duration, Instant};

use crate::{
    Error, ErrorKind,
    engine::{
        backoff::Backoff,
        ids::{Attempt, ConnectionId, ReplicaAddress},
    },
    failure::{Failure, FailureKind},
};

/// How long to wait before trying a replica that refused the client or is not a treecolor server.
const REFUSAL_BACKOFF: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(super) struct Replica {
    pub(super) address: ReplicaAddress,
    state: State,
    /// Only the answer to a game resets the backoff, since a proxy with no server behind it may
    /// accept every probe.
    backoff: Backoff,
    /// The replica's latest failure. The answer to a game clears it.
    failure: Option<FailedAttempt>,
    /// Whether its latest failure was that it had too many calls open.
    was_overloaded: bool,
}

#[derive(Debug)]
enum State {
    /// The replica has no connection, and is not tried again before `until`.
    Down { until: Instant },
    /// As [`State::Down`], but the replica refused the client. Games fail at once while every
    /// replica is in this state.
    Refusing { until: Instant },
    /// The replica has not yet answered the probe on its new connection.
    Probing(ConnectionId),
    /// The replica's shared connection takes games.
    Ready(ConnectionId),
}

#[derive(Debug)]
pub(super) struct FailedAttempt {
    pub(super) attempt: Attempt,
    /// Whether the replica had answered the probe before it failed.
    pub(super) was_accepted: bool,
    pub(super) error: Error,
}

impl Replica {
    pub(super) fn new(address: ReplicaAddress, now: Instant, seed: u64) -> Self {
        let state = State::Down { until: now };
        Self { address, state, backoff: Backoff::new(seed), failure: None, was_overloaded: false }
    }

    /// The replica's probing or shared connection.
    pub(super) fn connection(&self) -> Option<ConnectionId> {
        match self.state {
            State::Probing(connection) | State::Ready(connection) => Some(connection),
            State::Down { .. } | State::Refusing { .. } => None,
        }
    }

    /// When to connect again, if the replica has no connection.
    pub(super) fn retry_at(&self) -> Option<Instant> {
        match self.state {
            State::Down { until } | State::Refusing { until } => Some(until),
            State::Probing(_) | State::Ready(_) => None,
        }
    }

    pub(super) fn failure(&self) -> Option<&FailedAttempt> {
        self.failure.as_ref()
    }

    pub(super) fn is_ready(&self) -> bool {
        matches!(self.state, State::Ready(_))
    }

    /// Whether the replica is ready, or has accepted the client and only has no room for its call.
    pub(super) fn is_reachable(&self) -> bool {
        self.is_ready() || self.was_overloaded
    }

    pub(super) fn is_refusing(&self, now: Instant) -> bool {
        matches!(self.state, State::Refusing { until } if now < until)
    }

    pub(super) fn probing(&mut self, connection: ConnectionId) {
        self.state = State::Probing(connection);
    }

    pub(super) fn accepted(&mut self, connection: ConnectionId) {
        self.state = State::Ready(connection);
    }

    pub(super) fn answered(&mut self) {
        if self.is_ready() {
            self.backoff.reset();
            self.failure = None;
        }
    }

    /// Sets the replica aside for a while. The retry uses a new connection, because behind a load
    /// balancer the old one would lead to the same server.
    pub(super) fn failed(&mut self, connection: ConnectionId, failure: &Failure, now: Instant) {
        let error = failure.at(&self.address);
        let is_refusing = error.kind() != ErrorKind::Unavailable;
        let was_accepted = self.is_ready();
        let wait = match failure.kind {
            FailureKind::Refused(_) => REFUSAL_BACKOFF,
            // A healthy server sends GOAWAY to an old connection, and is ready for a new one.
            FailureKind::NotStarted if was_accepted && self.failure.is_none() => Duration::ZERO,
            _ => self.backoff.take(),
        };

        if was_accepted && !is_refusing {
            // Restarts and idle timeouts end connections all the time, so this is not a warning.
            tracing::info!(%error, retry_in = ?wait, "a connection ended");
        } else if self.failure().is_none_or(|earlier| earlier.was_accepted) {
            tracing::warn!(%error, retry_in = ?wait, "a replica failed");
        } else {
            tracing::debug!(%error, retry_in = ?wait, "a replica failed again");
        }

        self.failure = Some(FailedAttempt { attempt: connection.attempt, was_accepted, error });
        self.was_overloaded = failure.kind == FailureKind::Overloaded;
        let until = now + wait;
        self.state = if is_refusing { State::Refusing { until } } else { State::Down { until } };
    }

    /// Records the failure, but leaves the replica ready and its shared connection open.
    pub(super) fn isolating_connection_failed(
        &mut self,
        connection: ConnectionId,
        failure: &Failure,
    ) {
        if self.is_ready() {
            let error = failure.at(&self.address);
            self.failure =
                Some(FailedAttempt { attempt: connection.attempt, was_accepted: true, error });
        }
    }
}
