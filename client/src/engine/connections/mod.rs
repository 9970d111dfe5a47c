//! The engine's record of its connections, and of the games in flight on their calls.

mod call;
mod speed;
mod state;

use std::time::{Duration, Instant};

pub(super) use self::{
    call::{Call, SentGame},
    speed::cost,
    state::{ConnectionRole, ConnectionState},
};
use super::{
    event::Action,
    ids::{CallId, ConnectionId, ReplicaAddress},
};

#[derive(Debug, Default)]
pub(super) struct Connections {
    /// There are few, so they are searched in order.
    all: Vec<ConnectionState>,
    /// How many times a connection has been chosen.
    turns: u64,
}

impl Connections {
    pub(super) fn add(
        &mut self,
        id: ConnectionId,
        address: ReplicaAddress,
        role: ConnectionRole,
        now: Instant,
    ) {
        self.all.push(ConnectionState::new(id, address, role, now));
    }

    pub(super) fn count(&self) -> usize {
        self.all.len()
    }

    pub(super) fn get(&self, id: ConnectionId) -> Option<&ConnectionState> {
        self.all.iter().find(|connection| connection.id == id)
    }

    pub(super) fn get_mut(&mut self, id: ConnectionId) -> Option<&mut ConnectionState> {
        self.all.iter_mut().find(|connection| connection.id == id)
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut ConnectionState> {
        self.all.iter_mut()
    }

    pub(super) fn with_role(&self, role: ConnectionRole) -> impl Iterator<Item = &ConnectionState> {
        self.all.iter().filter(move |connection| connection.role == role)
    }

    /// The calls of all connections.
    pub(super) fn calls(&self) -> impl Iterator<Item = &Call> {
        self.all.iter().flat_map(ConnectionState::calls)
    }

    pub(super) fn call_mut(&mut self, id: CallId) -> Option<&mut Call> {
        self.get_mut(id.connection)?.call_mut(id)
    }

    /// Gives a connection no more games. It is closed once its calls have ended.
    pub(super) fn retire(&mut self, id: ConnectionId) {
        if let Some(connection) = self.get_mut(id) {
            connection.role = ConnectionRole::Retired;
        }
    }

    /// Records that a connection has been chosen, so that the others come first next time.
    pub(super) fn take_turn(&mut self, id: ConnectionId) -> Option<&mut ConnectionState> {
        self.turns += 1;
        let turn = self.turns;
        let connection = self.get_mut(id)?;
        connection.last_turn = turn;
        Some(connection)
    }

    /// Finds the shared connection that would answer a game of `bytes` first, among those that
    /// `is_eligible` accepts. Returns it with the expected time.
    pub(super) fn fastest(
        &self,
        bytes: usize,
        now: Instant,
        is_eligible: impl Fn(&ConnectionState) -> bool,
    ) -> Option<(ConnectionId, Duration)> {
        self.with_role(ConnectionRole::Shared)
            .filter(|connection| is_eligible(connection))
            .map(|connection| (connection.id, connection.expected_time(bytes, now)))
            .min_by_key(|&(_, time)| time)
    }

    /// Sends the requests of this step, with one action for each call. Ends the calls and the
    /// connections that are no longer needed.
    pub(super) fn flush(&mut self, now: Instant, actions: &mut Vec<Action>) {
        self.all.retain_mut(|connection| {
            connection.flush(now, actions);
            let is_finished =
                connection.role == ConnectionRole::Retired && connection.calls().is_empty();
            if is_finished {
                actions.push(Action::Disconnect { connection: connection.id });
            }
            !is_finished
        });
    }
}
