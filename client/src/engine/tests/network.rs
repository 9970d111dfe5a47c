//! Simulated servers and links, which do what a driver and real sockets would.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
    time::Duration,
};

use bytes::Bytes;

use crate::{
    Error, ErrorKind,
    engine::{Action, CallId, ConnectionId, Event, ReplicaAddress, games::Size},
    failure::{Failure, FailureKind},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
pub(super) const SLOW_LOOKUP: Duration = Duration::from_secs(4);
/// How often a large upload reports its progress.
const PROGRESS_INTERVAL: Duration = Duration::from_secs(8);

pub(super) const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub(super) const fn secs(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// The numbers 0, 1, 2 and so on, as bytes. Every request is a slice of this that starts with its
/// game's number.
pub(super) static NUMBERS: LazyLock<Bytes> =
    LazyLock::new(|| (0..4u32 << 20).flat_map(u32::to_le_bytes).collect());

pub(super) fn number_in(message: &[u8]) -> usize {
    u32::from_le_bytes(message[..4].try_into().unwrap()) as usize
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    Up,
    /// The server fails probes and calls with this kind of failure.
    Failing(FailureKind),
    /// The server answers probes, but fails each call that has games.
    FailingGames(FailureKind),
    /// The server answers nothing, not even a probe.
    Frozen,
    /// The server answers probes and pings but no games, as a proxy in front of a frozen server
    /// does.
    Stalled,
}

pub(super) const DOWN: Mode = Mode::Failing(FailureKind::Unavailable);
pub(super) const NOT_TREECOLOR: Mode = Mode::Failing(FailureKind::Refused(ErrorKind::Protocol));

#[derive(Debug)]
pub(super) struct SimulatedServer {
    mode: Mode,
    /// The index of the server's name in the client's list.
    pub(super) target: usize,
    pub(super) is_in_dns: bool,
    pub(super) round_trip: Duration,
    /// The bytes a second that all calls together can send.
    pub(super) rate: f64,
    /// The bytes a second that one call can send.
    pub(super) rate_of_a_call: f64,
    /// A call past this many is refused.
    pub(super) max_calls: usize,
    /// The limit that each new connection is told of. The engine must keep to it.
    pub(super) announced_calls: usize,
    pub(super) max_bytes: usize,
    /// A proxy turns a larger game away without saying which game was at fault.
    pub(super) max_bytes_of_proxy: usize,
    /// How many games the server has been sent.
    pub(super) games: usize,
    /// How many connections to the server have been tried.
    pub(super) connects: usize,
    /// How many calls the server has been sent games on.
    pub(super) calls: usize,
    /// For each size of game, when the link has carried all that it was given.
    free_at: [Duration; 2],
    /// The games that arrived while the server was frozen or stalled.
    held: Vec<ScheduledEvent>,
}

#[derive(Debug)]
pub(super) struct SimulatedGame {
    /// Whether the game breaks every connection that it is sent on.
    pub(super) is_poison: bool,
    pub(super) was_cancelled: bool,
    pub(super) submitted_at: Duration,
    pub(super) deadline: Option<Duration>,
    /// How many calls have carried the game.
    pub(super) sends: usize,
    /// How many of those calls broke.
    pub(super) breaks: usize,
    pub(super) result: Option<(Duration, Result<(), Error>)>,
}

#[derive(Debug, Default)]
struct SimulatedCall {
    /// The games that the call has not answered.
    games: BTreeSet<usize>,
    free_at: Duration,
    has_failed: bool,
}

#[derive(Debug)]
enum ScheduledEvent {
    ForEngine(Event),
    ProbeArrives(ConnectionId),
    GameArrives { call: CallId, game: usize, bytes: usize },
    BytesMove(CallId),
}

#[derive(Default)]
pub(super) struct Network {
    pub(super) now: Duration,
    /// What the engine is to hear of in its next step.
    pub(super) events: Vec<Event>,
    pub(super) servers: Vec<SimulatedServer>,
    pub(super) games: Vec<SimulatedGame>,
    /// The target that takes [`SLOW_LOOKUP`] to resolve.
    pub(super) slow_name: Option<usize>,
    schedule: BTreeMap<Duration, Vec<ScheduledEvent>>,
    /// The server of each connection, and whether the connection is still open.
    connections: BTreeMap<ConnectionId, (usize, bool)>,
    announced: BTreeMap<ConnectionId, usize>,
    calls: BTreeMap<CallId, SimulatedCall>,
}

impl Network {
    pub(super) fn new(servers: usize) -> Self {
        let server = |_| SimulatedServer {
            mode: Mode::Up,
            target: 0,
            is_in_dns: true,
            round_trip: ms(1),
            rate: 2e8,
            rate_of_a_call: f64::INFINITY,
            max_calls: usize::MAX,
            announced_calls: usize::MAX,
            max_bytes: usize::MAX,
            max_bytes_of_proxy: usize::MAX,
            games: 0,
            connects: 0,
            calls: 0,
            free_at: [Duration::ZERO; 2],
            held: Vec::new(),
        };
        Self { servers: (0..servers).map(server).collect(), ..Self::default() }
    }

    pub(super) fn open_connections(&self) -> usize {
        self.connections.len()
    }

    pub(super) fn open_calls(&self) -> usize {
        self.calls.len()
    }

    pub(super) fn next_event_at(&self) -> Option<Duration> {
        self.schedule.keys().next().copied()
    }

    /// Makes the clock stop at this time, even if nothing happens then.
    pub(super) fn stop_at(&mut self, time: Duration) {
        self.schedule.entry(time).or_default();
    }

    /// Runs every scheduled event that is due by now.
    pub(super) fn catch_up(&mut self) {
        while let Some(due) = self.schedule.first_entry().filter(|entry| *entry.key() <= self.now) {
            for scheduled in due.remove() {
                self.run_event(scheduled);
            }
        }
    }

    pub(super) fn set_mode(&mut self, server: usize, mode: Mode) {
        self.servers[server].mode = mode;
        if let Mode::Failing(kind) = mode {
            for connection in self.connections_to(server) {
                self.end_connection(connection, kind);
            }
        }
        // What was held back comes before anything newer, so that each call stays in order.
        let held = std::mem::take(&mut self.servers[server].held);
        self.schedule.entry(self.now).or_default().splice(..0, held);
    }

    /// Breaks every connection to a server, without changing the server's mode.
    pub(super) fn cut(&mut self, server: usize) {
        for connection in self.connections_to(server) {
            self.end_connection(connection, FailureKind::Broken);
        }
    }

    pub(super) fn perform(&mut self, action: Action) {
        match action {
            Action::Resolve { target } => self.resolve(target),
            Action::Connect { connection, address } => {
                let server = usize::from(address.socket.unwrap().port());
                self.servers[server].connects += 1;
                self.connections.insert(connection, (server, true));
                let is_frozen = self.servers[server].mode == Mode::Frozen;
                let wait =
                    if is_frozen { CONNECT_TIMEOUT } else { 2 * self.servers[server].round_trip };
                self.after(wait, ScheduledEvent::ProbeArrives(connection));
            }
            Action::Disconnect { connection } => {
                assert!(self.calls.keys().all(|call| call.connection != connection));
                self.connections.remove(&connection).unwrap();
            }
            Action::Send { call, requests } => {
                for request in requests {
                    let request = request.into_bytes();
                    self.send(call, number_in(&request), request.len());
                }
                let open =
                    self.calls.keys().filter(|open| open.connection == call.connection).count();
                assert!(open <= self.announced[&call.connection], "a call would wait unseen");
            }
            Action::Finish { call } => assert!(self.calls.remove(&call).unwrap().games.is_empty()),
            Action::Abort { call } => _ = self.calls.remove(&call),
            Action::Deliver { .. } | Action::Reachable(_) => {
                unreachable!("these are for submitters")
            }
        }
    }

    /// A server's port is its index.
    fn resolve(&mut self, target: usize) {
        let mut addresses = Vec::new();
        for (index, server) in self.servers.iter().enumerate() {
            if server.is_in_dns && server.target == target {
                let socket = Some(([127, 0, 0, 1], index as u16).into());
                addresses.push(ReplicaAddress {
                    target,
                    socket,
                    name: format!("server {index}").into(),
                });
            }
        }
        let found = if addresses.is_empty() {
            Err(Error::new(ErrorKind::Unavailable, "no such name"))
        } else {
            Ok(addresses)
        };
        let wait = if self.slow_name == Some(target) { SLOW_LOOKUP } else { ms(1) };
        self.after(wait, ScheduledEvent::ForEngine(Event::Resolved { target, found }));
    }

    fn send(&mut self, id: CallId, game: usize, bytes: usize) {
        let (server, is_connected) = self.connections[&id.connection];
        let is_open = |(id, call): &(&CallId, &SimulatedCall)| {
            !call.has_failed && self.connections[&id.connection].0 == server
        };
        let is_over_limit = !self.calls.contains_key(&id)
            && self.calls.iter().filter(is_open).count() >= self.servers[server].max_calls;
        self.servers[server].calls += usize::from(!self.calls.contains_key(&id));
        let call = self.calls.entry(id).or_default();
        let server = &mut self.servers[server];
        call.games.insert(game);
        self.games[game].sends += 1;
        if !is_connected {
            return self.end_call(id, FailureKind::NotStarted);
        }
        if is_over_limit {
            return self.end_call(id, FailureKind::Overloaded);
        }
        if call.has_failed {
            return;
        }
        server.games += 1;
        let time_at = |rate: f64| Duration::from_secs_f64(bytes as f64 / rate);
        let link = &mut server.free_at[Size::of(bytes) as usize];
        *link = self.now.max(*link) + time_at(server.rate);
        call.free_at = (self.now.max(call.free_at) + time_at(server.rate_of_a_call)).max(*link);
        let wait = call.free_at + server.round_trip - self.now;
        if Size::of(bytes) == Size::Large {
            for time in (1..).map(|step| step * PROGRESS_INTERVAL).take_while(|&time| time < wait) {
                self.after(time, ScheduledEvent::BytesMove(id));
            }
        }
        self.after(wait, ScheduledEvent::GameArrives { call: id, game, bytes });
    }

    fn run_event(&mut self, scheduled: ScheduledEvent) {
        let connection = match scheduled {
            ScheduledEvent::ForEngine(event) => return self.events.push(event),
            ScheduledEvent::ProbeArrives(connection) => connection,
            ScheduledEvent::GameArrives { call, .. } | ScheduledEvent::BytesMove(call) => {
                call.connection
            }
        };
        let Some(&(server, true)) = self.connections.get(&connection) else { return };
        let SimulatedServer { mode, max_bytes, max_bytes_of_proxy, .. } = self.servers[server];
        match (scheduled, mode) {
            (ScheduledEvent::ProbeArrives(_), Mode::Failing(kind)) => {
                self.end_connection(connection, kind)
            }
            (ScheduledEvent::ProbeArrives(_), Mode::Frozen) => {
                self.end_connection(connection, FailureKind::Unavailable);
            }
            (ScheduledEvent::ProbeArrives(_), _) => {
                let limit = self.servers[server].announced_calls;
                self.announced.insert(connection, limit);
                self.events.extend([
                    Event::MaxCalls { connection, limit },
                    Event::Connected { connection },
                ]);
            }
            (ScheduledEvent::BytesMove(call), Mode::Up | Mode::FailingGames(_)) => {
                self.events.push(Event::Progress { call });
            }
            (held @ ScheduledEvent::GameArrives { .. }, Mode::Frozen | Mode::Stalled) => {
                self.servers[server].held.push(held);
            }
            (ScheduledEvent::GameArrives { call, game, bytes }, mode) => {
                let Some(open) = self.calls.get_mut(&call).filter(|open| !open.has_failed) else {
                    return;
                };
                if let Mode::Failing(kind) | Mode::FailingGames(kind) = mode {
                    self.end_call(call, kind);
                } else if self.games[game].is_poison {
                    self.end_connection(connection, FailureKind::Broken);
                } else if bytes > max_bytes_of_proxy {
                    self.end_call(call, FailureKind::Unexplained);
                } else if bytes > max_bytes {
                    self.end_call(call, FailureKind::TooLarge { limit: max_bytes });
                } else {
                    open.games.remove(&game);
                    let reply = NUMBERS.slice(4 * game..4 * game + 4);
                    match self.events.last_mut() {
                        Some(Event::Replies { call: last, replies }) if *last == call => {
                            replies.push(reply)
                        }
                        _ => self.events.push(Event::Replies { call, replies: vec![reply] }),
                    }
                }
            }
            _ => {}
        }
    }

    fn end_call(&mut self, id: CallId, kind: FailureKind) {
        let call = self.calls.get_mut(&id).unwrap();
        if !call.has_failed {
            call.has_failed = true;
            for &game in &call.games {
                self.games[game].breaks += usize::from(kind == FailureKind::Broken);
            }
            self.events.push(Event::CallFailed { call: id, failure: failure(kind) });
        }
    }

    /// A connection and its calls report their ends in either order.
    fn end_connection(&mut self, connection: ConnectionId, kind: FailureKind) {
        self.connections.get_mut(&connection).unwrap().1 = false;
        let at = self.events.len();
        let calls = self.calls.keys().copied().filter(|call| call.connection == connection);
        for call in calls.collect::<Vec<_>>() {
            self.end_call(call, kind);
        }
        let at = if self.now.as_millis().is_multiple_of(2) { at } else { self.events.len() };
        self.events.insert(at, Event::Disconnected { connection, failure: failure(kind) });
    }

    fn connections_to(&self, server: usize) -> Vec<ConnectionId> {
        self.connections
            .iter()
            .filter(|(_, state)| **state == (server, true))
            .map(|(&id, _)| id)
            .collect()
    }

    /// Times are rounded up to whole milliseconds, so that answers come in batches as they do on a
    /// real socket.
    fn after(&mut self, wait: Duration, scheduled: ScheduledEvent) {
        let time = ms((self.now + wait).as_micros().div_ceil(1000) as u64);
        self.schedule.entry(time).or_default().push(scheduled);
    }
}

fn failure(kind: FailureKind) -> Failure {
    Failure::new(kind, format!("{kind:?}"))
}
