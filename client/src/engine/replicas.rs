//! The servers that a client knows of: which are usable, and when to try the others again.

use std::{
    mem,
    time::{Duration, Instant},
};

use fastrand::Rng;

use super::{
    backoff::Backoff,
    event::{Address, Attempt},
};
use crate::{Error, ErrorKind};

/// How often names are resolved again, and how soon after a failure.
const LOOKUP_INTERVAL: Duration = Duration::from_secs(10);
const LOOKUP_INTERVAL_AFTER_FAILURE: Duration = Duration::from_secs(1);

/// How long a replica is set aside after it has refused the client or proved to be no treecolor
/// server.
const BAR: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub(super) struct Replicas {
    replicas: Vec<Replica>,
    lookup: Lookup,
    /// Why the last lookup failed, for each target that it failed for.
    lookup_failures: Vec<FailedAttempt>,
    next_attempt: Attempt,
    /// While no replica is ready, whatever last failed before this attempt is tried again at once.
    fresh_from: Attempt,
    rng: Rng,
}

#[derive(Debug)]
enum Lookup {
    Due(Instant),
    Running(Attempt),
}

#[derive(Debug)]
struct Replica {
    address: Address,
    state: State,
    /// Only an answer resets this, since a proxy may accept every probe.
    backoff: Backoff,
    /// Its latest failure, until it answers a game.
    failure: Option<FailedAttempt>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    /// It has no connection, and is not tried again before this time.
    Down {
        until: Instant,
    },
    /// As [`State::Down`], but games need not wait for it.
    Barred {
        until: Instant,
    },
    Probing(Attempt),
    Ready(Attempt),
}

#[derive(Debug)]
struct FailedAttempt {
    attempt: Attempt,
    /// The replica had answered the probe before it failed.
    was_accepted: bool,
    error: Error,
}

impl Replica {
    fn connection(&self) -> Option<Attempt> {
        match self.state {
            State::Probing(connection) | State::Ready(connection) => Some(connection),
            State::Down { .. } | State::Barred { .. } => None,
        }
    }

    fn retry_at(&self) -> Option<Instant> {
        match self.state {
            State::Down { until } | State::Barred { until } => Some(until),
            State::Probing(_) | State::Ready(_) => None,
        }
    }
}

impl Replicas {
    pub(super) fn new(now: Instant, seed: u64) -> Self {
        Self {
            replicas: Vec::new(),
            lookup: Lookup::Due(now),
            lookup_failures: Vec::new(),
            next_attempt: Attempt::default(),
            fresh_from: Attempt::default(),
            rng: Rng::with_seed(seed),
        }
    }

    pub(super) fn next_attempt(&self) -> Attempt {
        self.next_attempt
    }

    pub(super) fn begin_attempt(&mut self) -> Attempt {
        let next = Attempt(self.next_attempt.0 + 1);
        mem::replace(&mut self.next_attempt, next)
    }

    /// Has each replica tried once more without waiting, unless one is ready. Returns the first
    /// attempt that is new enough to be such a try.
    pub(super) fn skip_backoffs(&mut self) -> Attempt {
        self.fresh_from = self.next_attempt;
        self.fresh_from
    }

    /// Begins a lookup if one is due, and returns whether it did.
    pub(super) fn start_lookup(&mut self, now: Instant) -> bool {
        let is_stale = |failure: &FailedAttempt| failure.attempt < self.fresh_from;
        let is_urgent = self.replicas.is_empty() && self.lookup_failures.iter().any(is_stale);
        let is_due = matches!(self.lookup, Lookup::Due(time) if time <= now || is_urgent);
        if is_due {
            self.lookup = Lookup::Running(self.begin_attempt());
        }
        is_due
    }

    /// Takes in the result of a lookup. A name that failed to resolve keeps its old replicas.
    /// Returns the connections to the replicas that are gone.
    pub(super) fn update(
        &mut self,
        found: Vec<Result<Vec<Address>, Error>>,
        now: Instant,
    ) -> Vec<Attempt> {
        let Lookup::Running(attempt) = self.lookup else { return Vec::new() };
        let mut gone = Vec::new();
        self.lookup_failures.clear();
        for (target, addresses) in found.into_iter().enumerate() {
            match addresses {
                Ok(addresses) => {
                    let is_gone = |it: &mut Replica| {
                        it.address.target == target && !addresses.contains(&it.address)
                    };
                    gone.extend(
                        self.replicas.extract_if(.., is_gone).flat_map(|it| it.connection()),
                    );
                    addresses.into_iter().for_each(|address| self.add(address, now));
                }
                Err(error) => {
                    self.lookup_failures.push(FailedAttempt {
                        attempt,
                        was_accepted: false,
                        error,
                    });
                }
            }
        }
        let is_well = self.lookup_failures.is_empty();
        let interval = if is_well { LOOKUP_INTERVAL } else { LOOKUP_INTERVAL_AFTER_FAILURE };
        self.lookup = Lookup::Due(now + interval);
        gone
    }

    fn add(&mut self, address: Address, now: Instant) {
        if self.find(&address).is_none() {
            let (state, backoff) = (State::Down { until: now }, Backoff::new(self.rng.u64(..)));
            self.replicas.push(Replica { address, state, backoff, failure: None });
        }
    }

    fn find(&mut self, address: &Address) -> Option<&mut Replica> {
        self.replicas.iter_mut().find(|replica| replica.address == *address)
    }

    /// Begins a connection to one replica that is due for it.
    pub(super) fn start_probe(&mut self, now: Instant) -> Option<(Attempt, Address)> {
        let has_ready = self.has_ready();
        let at = self.replicas.iter().position(|replica| {
            let is_stale = replica.failure.as_ref().is_some_and(|it| it.attempt < self.fresh_from);
            replica.retry_at().is_some_and(|time| time <= now || (is_stale && !has_ready))
        })?;
        let attempt = self.begin_attempt();
        self.replicas[at].state = State::Probing(attempt);
        Some((attempt, self.replicas[at].address.clone()))
    }

    /// When the next lookup or probe is due.
    pub(super) fn next_due(&self) -> Option<Instant> {
        let lookup = if let Lookup::Due(time) = self.lookup { Some(time) } else { None };
        self.replicas.iter().filter_map(Replica::retry_at).chain(lookup).min()
    }

    /// The probe on this connection was answered.
    pub(super) fn accepted(&mut self, connection: Attempt) {
        for replica in self.replicas.iter_mut().filter(|it| it.state == State::Probing(connection))
        {
            replica.state = State::Ready(connection);
        }
    }

    pub(super) fn answered(&mut self, address: &Address) {
        if let Some(replica) = self.find(address).filter(|it| matches!(it.state, State::Ready(_))) {
            replica.backoff.reset();
            replica.failure = None;
        }
    }

    /// A replica's own connection has failed. It gets a new one, since behind a balancer only a new
    /// connection is sure to reach another server.
    pub(super) fn failed(&mut self, connection: Attempt, error: Error, now: Instant) {
        let mut replicas = self.replicas.iter_mut();
        let Some(replica) = replicas.find(|it| it.connection() == Some(connection)) else { return };
        let is_barred = error.kind() != ErrorKind::Unavailable;
        let wait = if is_barred { BAR } else { replica.backoff.take() };
        let was_accepted = matches!(replica.state, State::Ready(_));
        if was_accepted && !is_barred {
            // Restarts and idle timeouts do this all the time.
            tracing::info!(%error, retry_in = ?wait, "a connection ended");
        } else if replica.failure.as_ref().is_none_or(|earlier| earlier.was_accepted) {
            tracing::warn!(%error, retry_in = ?wait, "a replica failed");
        } else {
            tracing::debug!(%error, retry_in = ?wait, "a replica failed again");
        }
        replica.failure = Some(FailedAttempt { attempt: connection, was_accepted, error });
        let until = now + wait;
        replica.state = if is_barred { State::Barred { until } } else { State::Down { until } };

        // The replica may have moved to another address.
        if let Lookup::Due(time) = &mut self.lookup {
            *time = (*time).min(now + LOOKUP_INTERVAL_AFTER_FAILURE);
        }
    }

    /// An extra connection to a replica has failed with games on it. Its own connection stays.
    pub(super) fn extra_failed(&mut self, address: &Address, attempt: Attempt, error: Error) {
        if let Some(replica) = self.find(address).filter(|it| matches!(it.state, State::Ready(_))) {
            replica.failure = Some(FailedAttempt { attempt, was_accepted: true, error });
        }
    }

    /// The attempt in which a replica last failed, unless it has answered a game since.
    pub(super) fn last_failure(&self, address: &Address) -> Option<Attempt> {
        let replica = self.replicas.iter().find(|replica| replica.address == *address)?;
        replica.failure.as_ref().map(|failure| failure.attempt)
    }

    pub(super) fn has_ready(&self) -> bool {
        self.replicas.iter().any(|replica| matches!(replica.state, State::Ready(_)))
    }

    pub(super) fn are_all_barred(&self, now: Instant) -> bool {
        let is_barred = |it: &Replica| matches!(it.state, State::Barred { until } if now < until);
        !self.replicas.is_empty() && self.replicas.iter().all(is_barred)
    }

    /// If every replica has failed since its last answer, the oldest of the attempts that they last
    /// failed. With no replicas at all, it is the lookup that failed.
    pub(super) fn all_failed_since(&self) -> Option<Attempt> {
        self.oldest_failure(|_| true)
    }

    /// As [`Self::all_failed_since`], but only if no replica so much as answered its probe.
    pub(super) fn all_failed_a_probe_since(&self) -> Option<Attempt> {
        self.oldest_failure(|failure| !failure.was_accepted).filter(|_| !self.has_ready())
    }

    fn oldest_failure(&self, counts: impl Fn(&FailedAttempt) -> bool) -> Option<Attempt> {
        if self.replicas.is_empty() {
            return self.lookup_failures.first().map(|failure| failure.attempt);
        }
        let attempt =
            |it: &Replica| it.failure.as_ref().filter(|it| counts(it)).map(|it| it.attempt);
        // `None` is less than any attempt.
        self.replicas.iter().map(attempt).min().flatten()
    }

    /// An error that names each address with its cause. A refusal decides its kind, since that is
    /// something which the caller can mend.
    pub(super) fn error(&self, prefix: &str) -> Error {
        let failures = self.replicas.iter().flat_map(|replica| &replica.failure);
        let errors = failures.chain(&self.lookup_failures).map(|failure| &failure.error);
        let kind = errors.clone().map(Error::kind).find(|&kind| kind != ErrorKind::Unavailable);
        let causes: Vec<_> = errors.map(Error::to_string).collect();
        Error::new(kind.unwrap_or(ErrorKind::Unavailable), format!("{prefix}{}", causes.join("; ")))
    }
}
