//! Every decision that a client makes, as a state machine without I/O.
//!
//! [`Event`]s and the time go in, and [`Action`]s come out. The engine reads no clock and touches
//! no socket, so its tests run minutes of trouble in milliseconds.
//!
//! | what it knows | |
//! |---|---|
//! | [`games`], [`submitter_games`], [`game`] | each submitter's games, their order and their deadlines |
//! | [`replicas`], [`lookups`] | the servers, whether each is usable, and when to try it again |
//! | [`connection`], [`call`] | which games are in flight where |
//! | [`speed`] | how fast a connection answers |
//! | [`hedge_budget`], [`suspects`] | what the decisions below must remember |
//!
//! | what it decides | |
//! |---|---|
//! | [`balancing`] | where each game goes |
//! | [`stalls`] | when a call that answers nothing has failed |
//! | [`hedging`] | which overdue games get a copy |
//! | [`retrying`] | what to do about the games of a call that failed |
//! | [`isolation`] | how to find a game that breaks connections |
//! | [`giving_up`] | when games should wait no longer |

mod backoff;
mod balancing;
mod call;
mod connection;
mod event;
mod game;
mod games;
mod giving_up;
mod hedge_budget;
mod hedging;
mod ids;
mod isolation;
mod lookups;
mod replicas;
mod retrying;
mod speed;
mod stalls;
mod submitter_games;
mod suspects;
#[cfg(test)]
mod tests;

use std::{
    mem,
    time::{Duration, Instant},
};

use bytes::Bytes;

use self::{
    connection::{ConnectionRole, ConnectionState},
    games::PendingGames,
    giving_up::Outage,
    hedge_budget::HedgeBudget,
    replicas::Replicas,
    suspects::Suspects,
};
pub(crate) use self::{
    event::{Action, Event, SettledGame, Submission},
    ids::{Attempt, CallId, ConnectionId, ReplicaAddress, SubmitterId},
};
use crate::{
    ErrorKind,
    failure::{Failure, FailureKind},
};

/// How often the calls are checked for stalls and overdue games.
const CHECK_INTERVAL: Duration = Duration::from_millis(25);
/// How often the calls are checked while none of them has games in flight.
const IDLE_CHECK_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(crate) struct Engine {
    retry_for: Duration,
    now: Instant,
    checked_at: Instant,
    games: PendingGames,
    replicas: Replicas,
    connections: Vec<ConnectionState>,
    /// How many times a connection has been chosen for games.
    turns: u64,
    hedge_budget: HedgeBudget,
    suspects: Suspects,
    outage: Outage,
    /// Set while an [`Event::CheckReachable`] is unanswered. Only failures of this attempt or later
    /// ones count toward the answer.
    reachability_check: Option<Attempt>,
    actions: Vec<Action>,
}

impl Engine {
    /// `targets` is how many addresses the user gave. The seed is for the jitter of backoffs.
    pub(crate) fn new(targets: usize, retry_for: Duration, now: Instant, seed: u64) -> Self {
        Self {
            retry_for,
            now,
            checked_at: now,
            games: PendingGames::default(),
            replicas: Replicas::new(targets, now, seed),
            connections: Vec::new(),
            turns: 0,
            hedge_budget: HedgeBudget::default(),
            suspects: Suspects::new(now, !seed),
            outage: Outage::None,
            reachability_check: None,
            actions: Vec::new(),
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
        // Events are handled before deadlines, so a game whose answer has arrived does not expire.
        events.into_iter().for_each(|event| self.handle(event));
        self.games.expire(now);
        if now >= self.checked_at + CHECK_INTERVAL {
            self.check_calls();
        }
        self.give_up_if_due();
        self.forget_settled_suspects();
        self.report_reachability();
        self.dispatch();
        self.flush();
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
                if self.retry_for.is_zero() {
                    self.replicas.skip_backoffs();
                }
            }
            Event::Cancel { submitter } => self.games.cancel(submitter),
            Event::Leave { submitter } => self.games.remove_submitter(submitter),
            Event::CheckReachable => self.reachability_check = Some(self.replicas.skip_backoffs()),
            Event::Resolved { target, found } => {
                for gone in self.replicas.update(target, found, self.now) {
                    self.retire(gone);
                }
            }
            Event::Connected { connection } => self.connected(connection),
            Event::MaxCalls { connection, limit } => {
                if let Some(at) = self.connection_index(connection) {
                    self.connections[at].max_calls = limit.max(1);
                }
            }
            Event::Disconnected { connection, failure } => {
                self.connection_failed(connection, &failure);
            }
            Event::Replies { replies, .. } if replies.is_empty() => {}
            Event::Replies { call, replies } => self.answered(call, replies),
            Event::Progress { call } => {
                if let Some(at) = self.connection_index(call.connection)
                    && let Some(call) = self.connections[at].call_mut(call)
                {
                    call.moved_bytes_at = self.now;
                }
            }
            Event::CallFailed { call, failure } => self.call_failed(call, &failure),
        }
    }

    fn connected(&mut self, id: ConnectionId) {
        let Some(at) = self.connection_index(id) else { return };
        let connection = &mut self.connections[at];
        match connection.role {
            ConnectionRole::Probing => {
                tracing::info!(replica = %connection.address, "connected");
                connection.role = ConnectionRole::Shared;
                self.replicas.accepted(id);
                self.outage.found_a_server();
            }
            ConnectionRole::Isolating => self.send_suspects(at),
            ConnectionRole::Shared | ConnectionRole::Retired => {}
        }
    }

    fn answered(&mut self, call: CallId, replies: Vec<Bytes>) {
        let Some(at) = self.connection_index(call.connection) else { return };
        let connection = &mut self.connections[at];
        let Some(asked) = connection.call_mut(call).map(|call| call.sent().len()) else { return };
        let has_extra_replies = replies.len() > asked;

        let mut replies = replies.into_iter();
        connection.take_answered(call, replies.len().min(asked), self.now, |game| {
            if let Some(reply) = replies.next() {
                self.games.settle(game, Ok(reply));
            }
        });
        if has_extra_replies {
            let kind = FailureKind::Refused(ErrorKind::Protocol);
            return self.call_failed(call, &Failure::new(kind, "sent more answers than games"));
        }
        if connection.role == ConnectionRole::Isolating {
            self.suspects.answered();
        }
        self.replicas.answered(&connection.address);
        self.outage.answered();
    }

    /// Gives a connection no more games. It is closed once its calls have ended.
    fn retire(&mut self, id: ConnectionId) {
        if let Some(at) = self.connection_index(id) {
            self.connections[at].role = ConnectionRole::Retired;
        }
    }

    fn connection_index(&self, connection: ConnectionId) -> Option<usize> {
        self.connections.iter().position(|candidate| candidate.id == connection)
    }

    /// Whether to resolve names and reconnect. An idle client does neither, unless it has given up
    /// and must find out when a server is back.
    fn needs_replicas(&self) -> bool {
        self.games.has_unanswered()
            || self.reachability_check.is_some()
            || self.outage.has_given_up()
    }

    fn connect(&mut self) {
        while let Some(target) = self.replicas.start_lookup(self.now) {
            self.actions.push(Action::Resolve { target });
        }
        while let Some((id, address)) = self.replicas.start_probe(self.now) {
            self.open_connection(id, address, ConnectionRole::Probing);
        }
        self.connect_for_suspects();
    }

    fn open_connection(&mut self, id: ConnectionId, address: ReplicaAddress, role: ConnectionRole) {
        self.connections.push(ConnectionState::new(id, address.clone(), role, self.now));
        self.actions.push(Action::Connect { connection: id, address });
    }

    fn report_reachability(&mut self) {
        let Some(since) = self.reachability_check else { return };
        let result = if self.replicas.has_reachable() {
            Ok(())
        } else if self.replicas.all_failed_a_probe_since().is_some_and(|failed| failed >= since) {
            Err(self.replicas.error("cannot connect: "))
        } else {
            return;
        };
        self.reachability_check = None;
        self.actions.push(Action::Reachable(result));
    }

    /// Turns what this step has gathered into actions, one for each call and one for each submitter.
    fn flush(&mut self) {
        self.connections.retain_mut(|connection| {
            connection.flush(self.now, &mut self.actions);
            let is_finished =
                connection.role == ConnectionRole::Retired && connection.calls().is_empty();
            if is_finished {
                self.actions.push(Action::Disconnect { connection: connection.id });
            }
            !is_finished
        });
        self.games.deliver(self.now, &mut self.actions);
    }

    fn next_step(&self) -> Option<Instant> {
        let calls = self.connections.iter().flat_map(ConnectionState::calls);
        let check =
            calls.map(|call| if call.is_idle() { IDLE_CHECK_INTERVAL } else { CHECK_INTERVAL });
        let check = check.min().map(|interval| self.checked_at + interval);
        let reconnect = self.needs_replicas().then(|| self.replicas.next_due()).flatten();
        let times =
            [check, reconnect, self.games.next_deadline(), self.suspects_due(), self.outage.due()];
        times.into_iter().flatten().min()
    }
}
