//! Every decision that a client makes, as a state machine without I/O.
//!
//! [`Event`]s and the time go in, and [`Action`]s come out. The engine reads no clock and touches
//! no socket, so its tests run minutes of trouble in milliseconds.
//!
//! The engine keeps three records:
//!
//! | record | holds |
//! |---|---|
//! | [`games`] | each submitter's games, with their order and their deadlines |
//! | [`replicas`] | the servers, whether each is usable, and when to try it again |
//! | [`connections`] | which games are in flight on which call, and how fast each connection answers |
//!
//! Each decision has a module, which owns whatever else it must remember. Only this file can reach
//! all the state. It lends a decision the records that it needs, so a signature shows what that
//! decision may read and change.
//!
//! | module | decides |
//! |---|---|
//! | [`balancing`] | where each game goes |
//! | [`stalls`] | when a call that answers nothing has failed |
//! | [`hedging`] | which overdue games get a copy |
//! | [`retrying`] | what becomes of the games of a call that failed |
//! | [`isolation`] | how to find a game that breaks connections |
//! | [`giving_up`] | when games should wait no longer |

mod backoff;
mod balancing;
mod connections;
mod event;
mod games;
mod giving_up;
mod hedging;
mod ids;
mod isolation;
mod replicas;
mod retrying;
mod stalls;
#[cfg(test)]
mod tests;

use std::{
    mem,
    time::{Duration, Instant},
};

use bytes::Bytes;

use self::{
    connections::{Call, ConnectionRole, Connections},
    games::PendingGames,
    giving_up::GivingUp,
    hedging::Hedging,
    ids::Attempt,
    isolation::Isolation,
    replicas::Replicas,
    retrying::Blame,
    stalls::{Diagnosis, StallChecks},
};
pub(crate) use self::{
    event::{Action, Event, SettledGame, Submission},
    ids::{CallId, ConnectionId, ReplicaAddress, SubmitterId},
};
use crate::{
    ErrorKind,
    failure::{Failure, FailureKind},
};

#[derive(Debug)]
pub(crate) struct Engine {
    /// The time of the current step.
    now: Instant,
    /// What the current step has decided so far.
    actions: Vec<Action>,

    games: PendingGames,
    replicas: Replicas,
    connections: Connections,

    stall_checks: StallChecks,
    hedging: Hedging,
    isolation: Isolation,
    giving_up: GivingUp,
    /// This is set while an [`Event::CheckReachable`] is unanswered. Only failures of this attempt
    /// or later ones count toward the answer.
    reachability_check: Option<Attempt>,
}

impl Engine {
    /// `targets` is how many addresses the user gave. The seed is for the jitter of backoffs.
    pub(crate) fn new(targets: usize, retry_for: Duration, now: Instant, seed: u64) -> Self {
        Self {
            now,
            actions: Vec::new(),
            games: PendingGames::default(),
            replicas: Replicas::new(targets, now, seed),
            connections: Connections::default(),
            stall_checks: StallChecks::new(now),
            hedging: Hedging::default(),
            isolation: Isolation::new(now, !seed),
            giving_up: GivingUp::new(retry_for),
            reachability_check: None,
        }
    }

    /// Takes in all that has happened since the last step, and adds what is to be done to
    /// `actions`. Returns the time of the next step, if no event comes sooner.
    pub(crate) fn step(
        &mut self,
        now: Instant,
        events: impl IntoIterator<Item = Event>,
        actions: &mut Vec<Action>,
    ) -> Option<Instant> {
        self.now = now;
        mem::swap(&mut self.actions, actions);

        // Events come before deadlines, so that a game whose answer has arrived does not expire.
        for event in events {
            self.handle(event);
        }
        self.games.expire(now);
        if self.stall_checks.is_due(now) {
            for call in self.stall_checks.begin(&mut self.connections, now) {
                self.check_call(call);
            }
        }
        self.giving_up.give_up_if_due(&mut self.games, &mut self.replicas, &self.connections, now);
        self.isolation.forget_settled(&self.games);
        self.report_reachability();

        balancing::dispatch(&mut self.games, &mut self.connections, &mut self.hedging, now);
        self.connections.flush(now, &mut self.actions);
        self.games.deliver(now, &mut self.actions);
        if self.needs_replicas() {
            self.connect();
        }

        mem::swap(&mut self.actions, actions);
        self.next_step()
    }

    fn handle(&mut self, event: Event) {
        match event {
            Event::Submit { submitter, games, is_last } => {
                let attempt = self.replicas.next_attempt();
                self.games.submit(submitter, games, is_last, attempt, self.now);
                if !self.giving_up.allows_retries() {
                    // Each game gets a try of its own, and does not wait for it.
                    self.replicas.skip_backoffs();
                }
            }
            Event::Cancel { submitter } => self.games.cancel(submitter),
            Event::Leave { submitter } => self.games.remove_submitter(submitter),
            Event::CheckReachable => self.reachability_check = Some(self.replicas.skip_backoffs()),
            Event::Resolved { target, found } => {
                for gone in self.replicas.resolved(target, found, self.now) {
                    self.connections.retire(gone);
                }
            }
            Event::Connected { connection } => self.connected(connection),
            Event::MaxCalls { connection, limit } => {
                if let Some(connection) = self.connections.get_mut(connection) {
                    connection.set_max_calls(limit);
                }
            }
            Event::Disconnected { connection, failure } => {
                self.connection_failed(connection, &failure);
            }
            Event::Replies { replies, .. } if replies.is_empty() => {}
            Event::Replies { call, replies } => self.answered(call, replies),
            Event::Progress { call } => {
                if let Some(call) = self.connections.call_mut(call) {
                    call.moved_bytes(self.now);
                }
            }
            Event::CallFailed { call, failure } => self.call_failed(call, &failure),
        }
    }

    fn connected(&mut self, id: ConnectionId) {
        let Some(connection) = self.connections.get_mut(id) else { return };
        match connection.role {
            ConnectionRole::Probing => {
                tracing::info!(replica = %connection.address, "connected");
                connection.role = ConnectionRole::Shared;
                self.replicas.accepted(id);
                self.giving_up.found_a_server();
            }
            ConnectionRole::Isolating => {
                self.isolation.send_group(connection, &mut self.games, self.now);
            }
            ConnectionRole::Shared | ConnectionRole::Retired => {}
        }
    }

    fn answered(&mut self, id: CallId, replies: Vec<Bytes>) {
        let Some(connection) = self.connections.get_mut(id.connection) else { return };
        let Some(call) = connection.call(id) else { return };
        let has_extra_replies = replies.len() > call.sent().len();

        connection.take_answered(id, replies, self.now, |game, reply| {
            self.games.settle(game, Ok(reply));
        });
        if has_extra_replies {
            let kind = FailureKind::Refused(ErrorKind::Protocol);
            self.call_failed(id, &Failure::new(kind, "sent more answers than games"));
            return;
        }
        if connection.role == ConnectionRole::Isolating {
            self.isolation.answered();
        }
        self.replicas.answered(&connection.address);
        self.giving_up.answered();
    }

    fn connection_failed(&mut self, id: ConnectionId, failure: &Failure) {
        let Some(connection) = self.connections.get_mut(id) else { return };
        match connection.role {
            ConnectionRole::Probing | ConnectionRole::Shared => {
                connection.role = ConnectionRole::Retired;
                self.replicas.failed(id, failure, self.now);
            }
            ConnectionRole::Isolating => self.isolation.connection_failed(
                connection,
                failure,
                &mut self.games,
                &mut self.replicas,
                self.now,
            ),
            ConnectionRole::Retired => {}
        }
    }

    /// Takes the steps that [`retrying`] describes.
    fn call_failed(&mut self, id: CallId, failure: &Failure) {
        let Some(call) = self.abort_call(id) else { return };
        let Some(connection) = self.connections.get_mut(id.connection) else { return };
        let error = failure.at(&connection.address);
        match retrying::blame(failure.kind, &call, connection) {
            Blame::GamesOver { limit } => retrying::reject_too_large(&call, limit, &mut self.games),
            Blame::ExtraCall => connection.pause_new_calls(self.now),
            Blame::Connection => {
                let games = &mut self.games;
                self.giving_up.count_failed_try(&call, connection, failure, games, self.now);
                self.connection_failed(id.connection, failure);
            }
        }
        let games = self.send_again(&call, failure.kind.may_be_caused_by_a_game());
        if games > 0 {
            tracing::info!(%error, games, "retrying unanswered games");
        }
    }

    fn check_call(&mut self, id: CallId) {
        let Some(connection) = self.connections.get(id.connection) else { return };
        let Some(call) = connection.call(id) else { return };
        match stalls::diagnose(call, connection, &self.games, self.now) {
            Diagnosis::Unwanted => self.abandon_call(id),
            Diagnosis::TimedOut(failure) => self.call_failed(id, &failure),
            Diagnosis::StuckAtUnwantedGame(failure) => {
                self.connection_failed(id.connection, &failure);
                self.abandon_call(id);
            }
            Diagnosis::Waiting { has_replica_stalled } => {
                if self.giving_up.allows_retries() && connection.role != ConnectionRole::Isolating {
                    self.hedging.copy_overdue_games(
                        id,
                        has_replica_stalled,
                        &mut self.games,
                        &mut self.connections,
                        self.now,
                    );
                }
            }
        }
    }

    /// Ends a call that is of no more use, and holds nothing against its games.
    fn abandon_call(&mut self, id: CallId) {
        if let Some(call) = self.abort_call(id) {
            self.send_again(&call, false);
        }
    }

    fn abort_call(&mut self, id: CallId) -> Option<Call> {
        let call = self.connections.get_mut(id.connection)?.remove_call(id, self.now)?;
        self.actions.push(Action::Abort { call: id });
        Some(call)
    }

    /// Queues the unanswered games of an ended call, and returns how many.
    fn send_again(&mut self, call: &Call, may_be_caused_by_a_game: bool) -> usize {
        let (ordinary, suspects) = retrying::games_to_send_again(call, &mut self.games);
        let count = ordinary.len() + suspects.len();
        self.games.requeue(&ordinary);
        if may_be_caused_by_a_game {
            self.isolation.add_halves(suspects);
        } else {
            self.isolation.add_group(suspects);
        }
        count
    }

    fn report_reachability(&mut self) {
        if let Some(since) = self.reachability_check
            && let Some(result) = self.replicas.reachability(since)
        {
            self.reachability_check = None;
            self.actions.push(Action::Reachable(result));
        }
    }

    /// Whether to resolve names and reconnect. An idle client does neither, unless it has given up
    /// and must find out when a server is back.
    fn needs_replicas(&self) -> bool {
        self.games.has_unanswered()
            || self.reachability_check.is_some()
            || self.giving_up.has_given_up()
    }

    /// Starts the lookups and the connections that are due.
    fn connect(&mut self) {
        while let Some(target) = self.replicas.start_lookup(self.now) {
            self.actions.push(Action::Resolve { target });
        }
        while let Some((id, address)) = self.replicas.start_probe(self.now) {
            self.open_connection(id, address, ConnectionRole::Probing);
        }
        while self.next_isolating_connection().is_some_and(|time| time <= self.now)
            && let Some(address) = isolation::choose_replica(&self.replicas, &mut self.connections)
        {
            let id = self.replicas.begin_connection();
            self.open_connection(id, address, ConnectionRole::Isolating);
        }
    }

    fn open_connection(&mut self, id: ConnectionId, address: ReplicaAddress, role: ConnectionRole) {
        self.connections.add(id, address.clone(), role, self.now);
        self.actions.push(Action::Connect { connection: id, address });
    }

    fn next_isolating_connection(&self) -> Option<Instant> {
        self.isolation.next_connection_due(&self.games, &self.replicas, &self.connections)
    }

    fn next_step(&self) -> Option<Instant> {
        let times = [
            self.stall_checks.next_due(&self.connections),
            if self.needs_replicas() { self.replicas.next_due() } else { None },
            self.games.next_deadline(),
            self.next_isolating_connection(),
            self.giving_up.next_due(),
        ];
        times.into_iter().flatten().min()
    }
}
