//! The servers that a client knows of: which are usable, and when to try the others again.
//!
//! A *target* is one address in the client's list. [`lookups`] resolves it, and each address that
//! it resolves to is a [`replica`].

mod lookups;
mod replica;

use std::{mem, time::Instant};

use fastrand::Rng;

use self::{
    lookups::Lookups,
    replica::{FailedAttempt, Replica},
};
use super::ids::{Attempt, ConnectionId, ReplicaAddress};
use crate::{Error, failure::Failure};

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
        let may_skip_wait = |failed| self.replicas.is_empty() && failed < self.skip_backoffs_before;
        let target = self.lookups.find_due(now, may_skip_wait)?;
        let attempt = self.begin_attempt();
        self.lookups.started(target, attempt);
        Some(target)
    }

    /// Takes in the result of a lookup, and returns the connections to the replicas that are gone.
    /// A name that failed to resolve keeps its old replicas.
    pub(super) fn resolved(
        &mut self,
        target: usize,
        found: Result<Vec<ReplicaAddress>, Error>,
        now: Instant,
    ) -> Vec<ConnectionId> {
        let addresses = match found {
            Ok(addresses) => addresses,
            Err(error) => {
                self.lookups.ended(target, Err(error), now);
                return Vec::new();
            }
        };
        self.lookups.ended(target, Ok(()), now);

        let is_gone = |replica: &mut Replica| {
            replica.address.target == target && !addresses.contains(&replica.address)
        };
        let gone = self.replicas.extract_if(.., is_gone);
        let connections = gone.filter_map(|replica| replica.connection()).collect();
        for address in addresses {
            self.add_if_new(address, now);
        }
        connections
    }

    fn add_if_new(&mut self, address: ReplicaAddress, now: Instant) {
        if self.at_address(&address).is_some() {
            return;
        }
        // Replicas stay in the order of the client's list, whichever name resolves first.
        let index = self.replicas.partition_point(|other| other.address.target <= address.target);
        self.replicas.insert(index, Replica::new(address, now, self.rng.u64(..)));
    }

    fn at_address(&mut self, address: &ReplicaAddress) -> Option<&mut Replica> {
        self.replicas.iter_mut().find(|replica| replica.address == *address)
    }

    fn with_connection(&mut self, connection: ConnectionId) -> Option<&mut Replica> {
        self.replicas.iter_mut().find(|replica| replica.connection() == Some(connection))
    }

    /// Begins a connection to one replica that is due for it.
    pub(super) fn start_probe(&mut self, now: Instant) -> Option<(ConnectionId, ReplicaAddress)> {
        let has_ready = self.has_ready();
        let may_skip_wait =
            |failure: &FailedAttempt| !has_ready && failure.attempt < self.skip_backoffs_before;
        let is_due = |replica: &Replica| {
            let Some(retry_at) = replica.retry_at() else { return false };
            retry_at <= now || replica.failure().is_some_and(may_skip_wait)
        };
        let index = self.replicas.iter().position(is_due)?;
        let connection = self.begin_connection();
        let replica = &mut self.replicas[index];
        replica.probing(connection);
        Some((connection, replica.address.clone()))
    }

    /// When the next lookup or probe is due.
    pub(super) fn next_due(&self) -> Option<Instant> {
        self.replicas.iter().filter_map(Replica::retry_at).chain(self.lookups.next_due()).min()
    }

    /// Records that a replica has answered the probe on this connection.
    pub(super) fn accepted(&mut self, connection: ConnectionId) {
        if let Some(replica) = self.with_connection(connection) {
            replica.accepted(connection);
        }
    }

    /// Records that a replica has answered a game.
    pub(super) fn answered(&mut self, address: &ReplicaAddress) {
        if let Some(replica) = self.at_address(address) {
            replica.answered();
        }
    }

    /// Records that a replica's probing or shared connection has failed.
    pub(super) fn failed(&mut self, connection: ConnectionId, failure: &Failure, now: Instant) {
        if let Some(replica) = self.with_connection(connection) {
            replica.failed(connection, failure, now);
            self.lookups.replica_failed(now);
        }
    }

    /// Records that an isolating connection failed with games on it.
    pub(super) fn isolating_connection_failed(
        &mut self,
        address: &ReplicaAddress,
        connection: ConnectionId,
        failure: &Failure,
    ) {
        if let Some(replica) = self.at_address(address) {
            replica.isolating_connection_failed(connection, failure);
        }
    }

    /// The attempt in which a replica last failed, unless it has answered a game since.
    pub(super) fn last_failure(&self, address: &ReplicaAddress) -> Option<Attempt> {
        let replica = self.replicas.iter().find(|replica| replica.address == *address)?;
        Some(replica.failure()?.attempt)
    }

    pub(super) fn has_ready(&self) -> bool {
        self.replicas.iter().any(Replica::is_ready)
    }

    /// Whether any replica accepts the client, or `None` if that is not yet known. Only failures
    /// from the attempt `since` on show that none does.
    pub(super) fn reachability(&self, since: Attempt) -> Option<Result<(), Error>> {
        if self.replicas.iter().any(Replica::is_reachable) {
            return Some(Ok(()));
        }
        let has_failed = self.all_failed_a_probe_since()? >= since;
        has_failed.then(|| Err(self.error().prefixed("cannot connect: ")))
    }

    pub(super) fn are_all_refusing(&self, now: Instant) -> bool {
        self.lookups.have_all_ended_once()
            && !self.replicas.is_empty()
            && self.replicas.iter().all(|replica| replica.is_refusing(now))
    }

    /// If every replica has failed since its last answer, returns the oldest of their latest failed
    /// attempts. If there are no replicas, returns the oldest lookup that failed.
    pub(super) fn all_failed_since(&self) -> Option<Attempt> {
        self.oldest_failure(|_| true)
    }

    /// As [`Self::all_failed_since`], but only if every one of those failures was of a probe.
    pub(super) fn all_failed_a_probe_since(&self) -> Option<Attempt> {
        if self.has_ready() {
            return None;
        }
        self.oldest_failure(|failure| !failure.was_accepted)
    }

    fn oldest_failure(&self, counts: impl Fn(&FailedAttempt) -> bool) -> Option<Attempt> {
        if !self.lookups.have_all_ended_once() {
            return None;
        }
        if self.replicas.is_empty() {
            return self.lookups.failures().map(|&(attempt, _)| attempt).min();
        }
        let mut oldest = self.next_attempt;
        for replica in &self.replicas {
            let failure = replica.failure().filter(|failure| counts(failure))?;
            oldest = oldest.min(failure.attempt);
        }
        Some(oldest)
    }

    /// An error that names each address with its cause.
    pub(super) fn error(&self) -> Error {
        let failures = self.replicas.iter().filter_map(Replica::failure);
        let of_replicas = failures.map(|failure| &failure.error);
        let of_lookups = self.lookups.failures().map(|(_, error)| error);
        Error::outage(of_replicas.chain(of_lookups))
    }
}
