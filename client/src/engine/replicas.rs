//! The servers that a client knows of: which are usable, and when to try the others again.

use std::{
    mem,
    time::{Duration, Instant},
};

use fastrand::Rng;

use super::{
    backoff::Backoff,
    ids::{Attempt, ConnectionId, ReplicaAddress},
    lookups::Lookups,
};
use crate::{
    Error, ErrorKind,
    failure::{Failure, FailureKind},
};

/// How long to wait before trying a replica that refused the client or is not a treecolor server.
const REFUSAL_BACKOFF: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(super) struct Replicas {
    replicas: Vec<Replica>,
    lookups: Lookups,
    next_attempt: Attempt,
    /// While no replica is ready, a replica or a lookup whose last failure is older than this
    /// attempt is tried again without waiting.
    skip_backoffs_before: Attempt,
    rng: Rng,
}

#[derive(Debug)]
struct Replica {
    address: ReplicaAddress,
    state: ReplicaState,
    /// Only the answer to a game resets the backoff, since a proxy with no server behind it may
    /// accept every probe.
    backoff: Backoff,
    /// The replica's latest failure. The answer to a game clears it.
    failure: Option<FailedAttempt>,
    /// Whether its latest failure was that it had too many calls open.
    was_full: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ReplicaState {
    /// The replica has no connection, and is not tried again before `until`.
    Down {
        until: Instant,
    },
    /// As [`ReplicaState::Down`], but the replica refused the client. Games fail at once while
    /// every replica is in this state.
    Refusing {
        until: Instant,
    },
    Probing(ConnectionId),
    Ready(ConnectionId),
}

#[derive(Debug)]
struct FailedAttempt {
    attempt: Attempt,
    /// Whether the replica had answered the probe before it failed.
    was_accepted: bool,
    error: Error,
}

impl Replica {
    fn connection(&self) -> Option<ConnectionId> {
        match self.state {
            ReplicaState::Probing(connection) | ReplicaState::Ready(connection) => Some(connection),
            ReplicaState::Down { .. } | ReplicaState::Refusing { .. } => None,
        }
    }

    fn retry_at(&self) -> Option<Instant> {
        match self.state {
            ReplicaState::Down { until } | ReplicaState::Refusing { until } => Some(until),
            ReplicaState::Probing(_) | ReplicaState::Ready(_) => None,
        }
    }
}

impl Replicas {
    pub(super) fn new(targets: usize, now: Instant, seed: u64) -> Self {
        Self {
            replicas: Vec::new(),
            lookups: Lookups::new(targets, now),
            next_attempt: Attempt::default(),
            skip_backoffs_before: Attempt::default(),
            rng: Rng::with_seed(seed),
        }
    }

    pub(super) fn next_attempt(&self) -> Attempt {
        self.next_attempt
    }

    pub(super) fn begin_connection(&mut self) -> ConnectionId {
        ConnectionId { attempt: self.begin_attempt() }
    }

    fn begin_attempt(&mut self) -> Attempt {
        let next = Attempt(self.next_attempt.0 + 1);
        mem::replace(&mut self.next_attempt, next)
    }

    /// Lets each replica be tried once more without its backoff, unless a replica is ready. Returns
    /// the first attempt that counts as such a try.
    pub(super) fn skip_backoffs(&mut self) -> Attempt {
        self.skip_backoffs_before = self.next_attempt;
        self.skip_backoffs_before
    }

    /// Begins the lookup of one target that is due for it, and returns the target.
    pub(super) fn start_lookup(&mut self, now: Instant) -> Option<usize> {
        let is_stale = |attempt| self.replicas.is_empty() && attempt < self.skip_backoffs_before;
        let target = self.lookups.find_due(now, is_stale)?;
        let attempt = self.begin_attempt();
        self.lookups.started(target, attempt);
        Some(target)
    }

    /// Takes in the result of a lookup. A name that failed to resolve keeps its old replicas.
    /// Returns the connections to the replicas that are gone.
    pub(super) fn update(
        &mut self,
        target: usize,
        found: Result<Vec<ReplicaAddress>, Error>,
        now: Instant,
    ) -> Vec<ConnectionId> {
        let mut gone = Vec::new();
        let result = found.map(|addresses| {
            let is_gone =
                |it: &mut Replica| it.address.target == target && !addresses.contains(&it.address);
            gone.extend(self.replicas.extract_if(.., is_gone).flat_map(|it| it.connection()));
            addresses.into_iter().for_each(|address| self.add(address, now));
        });
        self.lookups.ended(target, result, now);
        gone
    }

    fn add(&mut self, address: ReplicaAddress, now: Instant) {
        if self.find(&address).is_none() {
            let (state, backoff) =
                (ReplicaState::Down { until: now }, Backoff::new(self.rng.u64(..)));
            // Replicas stay in the order of the client's list, whichever name resolves first.
            let at = self.replicas.partition_point(|it| it.address.target <= address.target);
            self.replicas
                .insert(at, Replica { address, state, backoff, failure: None, was_full: false });
        }
    }

    fn find(&mut self, address: &ReplicaAddress) -> Option<&mut Replica> {
        self.replicas.iter_mut().find(|replica| replica.address == *address)
    }

    /// Begins a connection to one replica that is due for it.
    pub(super) fn start_probe(&mut self, now: Instant) -> Option<(ConnectionId, ReplicaAddress)> {
        let has_ready = self.has_ready();
        let at = self.replicas.iter().position(|replica| {
            let is_stale =
                replica.failure.as_ref().is_some_and(|it| it.attempt < self.skip_backoffs_before);
            replica.retry_at().is_some_and(|time| time <= now || (is_stale && !has_ready))
        })?;
        let connection = self.begin_connection();
        self.replicas[at].state = ReplicaState::Probing(connection);
        Some((connection, self.replicas[at].address.clone()))
    }

    /// When the next lookup or probe is due.
    pub(super) fn next_due(&self) -> Option<Instant> {
        self.replicas.iter().filter_map(Replica::retry_at).chain(self.lookups.next_due()).min()
    }

    /// Marks a replica as ready, because it answered the probe on this connection.
    pub(super) fn accepted(&mut self, connection: ConnectionId) {
        for replica in
            self.replicas.iter_mut().filter(|it| it.state == ReplicaState::Probing(connection))
        {
            replica.state = ReplicaState::Ready(connection);
        }
    }

    pub(super) fn answered(&mut self, address: &ReplicaAddress) {
        if let Some(replica) =
            self.find(address).filter(|it| matches!(it.state, ReplicaState::Ready(_)))
        {
            replica.backoff.reset();
            replica.failure = None;
        }
    }

    /// Records that a replica's probing or shared connection has failed. The retry uses a new
    /// connection, because behind a load balancer the old one would lead to the same server.
    pub(super) fn failed(&mut self, connection: ConnectionId, failure: &Failure, now: Instant) {
        let mut replicas = self.replicas.iter_mut();
        let Some(replica) = replicas.find(|it| it.connection() == Some(connection)) else { return };
        let error = failure.at(&replica.address);
        let is_refusing = error.kind() != ErrorKind::Unavailable;
        let was_accepted = matches!(replica.state, ReplicaState::Ready(_));
        let wait = match failure.kind {
            FailureKind::Refused(_) => REFUSAL_BACKOFF,
            // A healthy server sends GOAWAY to an old connection, and is ready for a new one.
            FailureKind::NotStarted if was_accepted && replica.failure.is_none() => Duration::ZERO,
            _ => replica.backoff.take(),
        };
        if was_accepted && !is_refusing {
            // Restarts and idle timeouts end connections all the time, so this is not a warning.
            tracing::info!(%error, retry_in = ?wait, "a connection ended");
        } else if replica.failure.as_ref().is_none_or(|earlier| earlier.was_accepted) {
            tracing::warn!(%error, retry_in = ?wait, "a replica failed");
        } else {
            tracing::debug!(%error, retry_in = ?wait, "a replica failed again");
        }
        replica.failure = Some(FailedAttempt { attempt: connection.attempt, was_accepted, error });
        replica.was_full = failure.kind == FailureKind::Overloaded;
        let until = now + wait;
        replica.state = if is_refusing {
            ReplicaState::Refusing { until }
        } else {
            ReplicaState::Down { until }
        };
        self.lookups.replica_failed(now);
    }

    /// Records that an isolating connection failed with games on it. The replica stays ready, and
    /// keeps its shared connection.
    pub(super) fn isolating_connection_failed(
        &mut self,
        address: &ReplicaAddress,
        attempt: Attempt,
        error: Error,
    ) {
        if let Some(replica) =
            self.find(address).filter(|it| matches!(it.state, ReplicaState::Ready(_)))
        {
            replica.failure = Some(FailedAttempt { attempt, was_accepted: true, error });
        }
    }

    /// The attempt in which a replica last failed, unless it has answered a game since.
    pub(super) fn last_failure(&self, address: &ReplicaAddress) -> Option<Attempt> {
        let replica = self.replicas.iter().find(|replica| replica.address == *address)?;
        replica.failure.as_ref().map(|failure| failure.attempt)
    }

    pub(super) fn has_ready(&self) -> bool {
        self.replicas.iter().any(|replica| matches!(replica.state, ReplicaState::Ready(_)))
    }

    /// Whether a replica is ready, or has accepted the client and only lacks a place for its call.
    pub(super) fn has_reachable(&self) -> bool {
        self.has_ready() || self.replicas.iter().any(|replica| replica.was_full)
    }

    pub(super) fn are_all_refusing(&self, now: Instant) -> bool {
        let is_refusing =
            |it: &Replica| matches!(it.state, ReplicaState::Refusing { until } if now < until);
        self.lookups.have_all_ended_once()
            && !self.replicas.is_empty()
            && self.replicas.iter().all(is_refusing)
    }

    /// If every replica has failed since its last answer, returns the oldest of their latest failed
    /// attempts. If there are no replicas, returns the oldest lookup that failed.
    pub(super) fn all_failed_since(&self) -> Option<Attempt> {
        self.oldest_failure(|_| true)
    }

    /// As [`Self::all_failed_since`], but only if every one of those failures was of a probe.
    pub(super) fn all_failed_a_probe_since(&self) -> Option<Attempt> {
        self.oldest_failure(|failure| !failure.was_accepted).filter(|_| !self.has_ready())
    }

    fn oldest_failure(&self, counts: impl Fn(&FailedAttempt) -> bool) -> Option<Attempt> {
        if !self.lookups.have_all_ended_once() {
            return None;
        }
        if self.replicas.is_empty() {
            return self.lookups.failures().map(|&(attempt, _)| attempt).min();
        }
        let attempt =
            |it: &Replica| it.failure.as_ref().filter(|it| counts(it)).map(|it| it.attempt);
        // `None` sorts first, so one replica without such a failure makes the result `None`.
        self.replicas.iter().map(attempt).min().flatten()
    }

    /// An error that names each address with its cause.
    pub(super) fn error(&self, prefix: &str) -> Error {
        let failures = self.replicas.iter().flat_map(|replica| &replica.failure);
        let of_lookups = self.lookups.failures().map(|(_, error)| error);
        let errors = failures.map(|failure| &failure.error).chain(of_lookups);
        Error::outage(prefix, &Vec::from_iter(errors))
    }
}
