//! Servers, links and callers for an engine, and the rules that must hold at every step.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
    time::{Duration, Instant},
};

use bytes::Bytes;

use crate::{
    Error, ErrorKind,
    engine::{Action, Address, Attempt, CallId, CallerId, Engine, Event, Submission, games::Size},
    failure::{Failure, FailureKind},
};

pub(super) const SMALL: usize = 800;
pub(super) const LARGE: usize = 4 << 20;
pub(super) const FOREVER: Duration = Duration::from_secs(1 << 30);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const PING_TIMEOUT: Duration = Duration::from_secs(45);

pub(super) const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub(super) const fn secs(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// Every request is a slice of this, and starts with its game's number.
static NUMBERS: LazyLock<Bytes> =
    LazyLock::new(|| (0..4u32 << 20).flat_map(u32::to_le_bytes).collect());

fn number_in(message: &[u8]) -> usize {
    u32::from_le_bytes(message[..4].try_into().unwrap()) as usize
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mode {
    Up,
    /// It fails probes and calls with this kind of failure.
    Failing(FailureKind),
    /// It answers probes, but fails each call that has games.
    FailingGames(FailureKind),
    /// It answers nothing, until its connections time out.
    Frozen,
    /// It answers probes and pings but no games, as a proxy in front of a frozen server does.
    Stuck,
}

pub(super) const DOWN: Mode = Mode::Failing(FailureKind::Unavailable);

#[derive(Debug)]
pub(super) struct Server {
    mode: Mode,
    pub(super) is_in_dns: bool,
    pub(super) round_trip: Duration,
    /// In bytes a second, for all calls together and for one.
    pub(super) rate: f64,
    pub(super) rate_of_a_call: f64,
    pub(super) max_calls: usize,
    pub(super) max_bytes: usize,
    /// The games that it has been sent, and the connections that have been tried.
    pub(super) games: usize,
    pub(super) connects: usize,
    /// For each size of game, when the link has carried all that it was given.
    free_at: [Duration; 2],
    held: Vec<Happening>,
}

#[derive(Debug)]
pub(super) struct Game {
    pub(super) is_poison: bool,
    pub(super) submitted_at: Duration,
    pub(super) deadline: Option<Duration>,
    /// How many calls have carried it, and how many of those broke.
    pub(super) sends: usize,
    pub(super) breaks: usize,
    pub(super) result: Option<(Duration, Result<(), Error>)>,
}

#[derive(Debug, Default)]
struct Call {
    /// The games that it has not answered.
    games: BTreeSet<usize>,
    free_at: Duration,
    has_failed: bool,
}

#[derive(Debug)]
enum Happening {
    Event(Event),
    ProbeArrives(Attempt),
    GameArrives { call: CallId, game: usize, bytes: usize },
    PingTimesOut(Attempt),
}

pub(super) struct World {
    engine: Engine,
    start: Instant,
    pub(super) now: Duration,
    next_step: Option<Duration>,
    agenda: BTreeMap<Duration, Vec<Happening>>,
    events: Vec<Event>,
    pub(super) servers: Vec<Server>,
    pub(super) games: Vec<Game>,
    /// For each caller, the numbers of its games that have no result yet.
    callers: BTreeMap<CallerId, BTreeSet<usize>>,
    callers_made: u64,
    /// The server of each connection, and whether the connection is still whole.
    connections: BTreeMap<Attempt, (usize, bool)>,
    calls: BTreeMap<CallId, Call>,
    pub(super) most_connections: usize,
    pub(super) most_calls: usize,
    pub(super) reached: Option<Result<(), Error>>,
}

impl World {
    pub(super) fn new(servers: usize, retry_for: Duration) -> Self {
        let server = |_| Server {
            mode: Mode::Up,
            is_in_dns: true,
            round_trip: ms(1),
            rate: 2e8,
            rate_of_a_call: f64::INFINITY,
            max_calls: usize::MAX,
            max_bytes: usize::MAX,
            games: 0,
            connects: 0,
            free_at: [Duration::ZERO; 2],
            held: Vec::new(),
        };
        let start = Instant::now();
        Self {
            engine: Engine::new(retry_for, start, 7),
            start,
            now: Duration::ZERO,
            next_step: None,
            agenda: BTreeMap::new(),
            events: Vec::new(),
            servers: (0..servers).map(server).collect(),
            games: Vec::new(),
            callers: BTreeMap::new(),
            callers_made: 0,
            connections: BTreeMap::new(),
            calls: BTreeMap::new(),
            most_connections: 0,
            most_calls: 0,
            reached: None,
        }
    }

    pub(super) fn new_caller(&mut self) -> CallerId {
        self.callers_made += 1;
        self.callers.insert(CallerId(self.callers_made), BTreeSet::new());
        CallerId(self.callers_made)
    }

    /// Submits a game of so many bytes, and returns its number.
    pub(super) fn submit(
        &mut self,
        caller: CallerId,
        bytes: usize,
        deadline: Option<Duration>,
        is_last: bool,
    ) -> usize {
        let number = self.games.len();
        let submitted_at = self.now;
        let game =
            Game { is_poison: false, submitted_at, deadline, sends: 0, breaks: 0, result: None };
        self.games.push(game);
        self.callers.get_mut(&caller).unwrap().insert(number);
        let request = Ok(NUMBERS.slice(4 * number..4 * number + bytes).into());
        self.events.push(Event::Submit {
            caller,
            games: vec![Submission { request, deadline }],
            is_last,
        });
        number
    }

    /// Submits one game for a caller of its own, as `solve` does.
    pub(super) fn start(&mut self, bytes: usize) -> usize {
        let caller = self.new_caller();
        self.submit(caller, bytes, None, true)
    }

    /// Runs until a game has its result. Returns that, and how long the game took.
    pub(super) fn finish(&mut self, game: usize) -> (Result<(), Error>, Duration) {
        self.run_until(|world| world.games[game].result.is_some());
        let (at, result) = self.games[game].result.clone().unwrap();
        (result, at - self.games[game].submitted_at)
    }

    pub(super) fn solve(&mut self, bytes: usize) -> (Result<(), Error>, Duration) {
        let game = self.start(bytes);
        self.finish(game)
    }

    /// Streams games within the default limits of a stream, and returns how long that took.
    /// `on_submit` is given each game's place in the stream.
    pub(super) fn stream(
        &mut self,
        count: usize,
        bytes: usize,
        mut on_submit: impl FnMut(&mut Self, usize),
    ) -> Duration {
        let (caller, started, window) = (self.new_caller(), self.now, 4096.min((32 << 20) / bytes));
        for index in 0..count {
            self.run_until(|world| world.unanswered(caller) < window);
            self.submit(caller, bytes, None, index + 1 == count);
            on_submit(self, index);
        }
        self.run_until(|world| world.unanswered(caller) == 0);
        self.now - started
    }

    pub(super) fn cancel(&mut self, caller: CallerId) {
        self.callers.remove(&caller);
        self.events.push(Event::Cancel { caller });
    }

    pub(super) fn reach(&mut self) -> Result<(), Error> {
        self.events.push(Event::Reach);
        self.run_until(|world| world.reached.is_some());
        self.reached.take().unwrap()
    }

    pub(super) fn unanswered(&self, caller: CallerId) -> usize {
        self.callers.get(&caller).map_or(0, BTreeSet::len)
    }

    pub(super) fn all_unanswered(&self) -> usize {
        self.callers.values().map(BTreeSet::len).sum()
    }

    /// The numbers of the games that have got an error.
    pub(super) fn failed(&self) -> Vec<usize> {
        let has_failed = |&game: &usize| matches!(self.games[game].result, Some((_, Err(_))));
        (0..self.games.len()).filter(has_failed).collect()
    }

    pub(super) fn open_calls(&self) -> usize {
        self.calls.len()
    }

    /// Whether the engine has no timer set.
    pub(super) fn is_asleep(&self) -> bool {
        self.next_step.is_none()
    }

    /// How many items the engine keeps for callers and for suspects.
    pub(super) fn footprint(&self) -> usize {
        self.engine.games.footprint() + self.engine.isolation.footprint()
    }

    pub(super) fn set_mode(&mut self, server: usize, mode: Mode) {
        self.servers[server].mode = mode;
        for connection in self.connections_to(server) {
            match mode {
                Mode::Frozen => self.after(PING_TIMEOUT, Happening::PingTimesOut(connection)),
                Mode::Failing(kind) => self.end_connection(connection, kind),
                _ => {}
            }
        }
        // What was held back comes before anything newer, so that each call stays in order.
        let held = std::mem::take(&mut self.servers[server].held);
        self.agenda.entry(self.now).or_default().splice(..0, held);
    }

    /// Breaks every connection to a server, which stays as it is.
    pub(super) fn cut(&mut self, server: usize) {
        for connection in self.connections_to(server) {
            self.end_connection(connection, FailureKind::Broken);
        }
    }

    /// Moves the clock without running anything, as when the process is suspended.
    pub(super) fn suspend_for(&mut self, time: Duration) {
        self.now += time;
    }

    pub(super) fn run_for(&mut self, time: Duration) {
        let end = self.now + time;
        self.agenda.entry(end).or_default();
        self.run_until(|world| world.now >= end && world.events.is_empty());
    }

    #[track_caller]
    pub(super) fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let limit = self.now + secs(3600);
        while !is_done(self) {
            if self.events.is_empty() {
                let next =
                    self.agenda.keys().next().copied().into_iter().chain(self.next_step).min();
                self.now = self.now.max(next.expect("nothing is left to happen"));
                assert!(self.now < limit, "it has not happened within an hour");
            }
            while let Some(due) = self.agenda.first_entry().filter(|it| *it.key() <= self.now) {
                due.remove().into_iter().for_each(|happening| self.happen(happening));
            }
            if !self.events.is_empty() || self.next_step.is_some_and(|time| time <= self.now) {
                self.step();
            }
        }
    }

    fn step(&mut self) {
        let mut actions = Vec::new();
        let next = self.engine.step(self.start + self.now, self.events.drain(..), &mut actions);
        self.next_step = next.map(|time| time - self.start);
        assert!(self.next_step.is_none_or(|time| time > self.now), "the engine would spin");
        actions.into_iter().for_each(|action| self.perform(action));
        self.most_connections = self.most_connections.max(self.connections.len());
        self.most_calls = self.most_calls.max(self.calls.len());
    }

    fn perform(&mut self, action: Action) {
        match action {
            Action::Resolve => {
                let address = |server: usize| Address {
                    target: 0,
                    socket: Some(([127, 0, 0, 1], server as u16).into()),
                    name: format!("server {server}").into(),
                };
                let listed = (0..self.servers.len()).filter(|&at| self.servers[at].is_in_dns);
                let found =
                    Some(listed.map(address).collect::<Vec<_>>()).filter(|it| !it.is_empty());
                let found = found.ok_or_else(|| Error::new(ErrorKind::Unavailable, "no such name"));
                self.after(ms(1), Happening::Event(Event::Resolved(vec![found])));
            }
            Action::Connect { connection, address } => {
                let server = usize::from(address.socket.unwrap().port());
                self.servers[server].connects += 1;
                self.connections.insert(connection, (server, true));
                let is_frozen = self.servers[server].mode == Mode::Frozen;
                let wait =
                    if is_frozen { CONNECT_TIMEOUT } else { 2 * self.servers[server].round_trip };
                self.after(wait, Happening::ProbeArrives(connection));
            }
            Action::Disconnect { connection } => {
                assert!(self.calls.keys().all(|call| call.connection != connection));
                self.connections.remove(&connection).unwrap();
            }
            Action::Send { call, requests } => {
                for request in requests {
                    self.send(call, number_in(request.parts()[0]), request.len());
                }
            }
            Action::Finish { call } => assert!(self.calls.remove(&call).unwrap().games.is_empty()),
            Action::Abort { call } => _ = self.calls.remove(&call),
            Action::Deliver { caller, results, is_last } => {
                let unanswered = self.callers.get_mut(&caller).expect("a caller that is there");
                for settled in results {
                    let game = unanswered.pop_first().expect("no more results than games");
                    let result = settled.reply.map(|reply| assert_eq!(number_in(&reply), game));
                    self.games[game].result = Some((self.now, result));
                }
                if is_last {
                    assert!(self.callers.remove(&caller).unwrap().is_empty());
                }
            }
            Action::Reached(result) => self.reached = Some(result),
        }
    }

    fn send(&mut self, id: CallId, game: usize, bytes: usize) {
        let (server, is_whole) = self.connections[&id.connection];
        let is_open = |(id, call): &(&CallId, &Call)| {
            !call.has_failed && self.connections[&id.connection].0 == server
        };
        let is_over_limit = !self.calls.contains_key(&id)
            && self.calls.iter().filter(is_open).count() >= self.servers[server].max_calls;
        let (call, server) = (self.calls.entry(id).or_default(), &mut self.servers[server]);
        call.games.insert(game);
        self.games[game].sends += 1;
        if !is_whole || is_over_limit {
            return self.end_call(
                id,
                if is_whole { FailureKind::Overloaded } else { FailureKind::NotStarted },
            );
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
        self.after(wait, Happening::GameArrives { call: id, game, bytes });
    }

    fn happen(&mut self, happening: Happening) {
        let connection = match happening {
            Happening::Event(event) => return self.events.push(event),
            Happening::ProbeArrives(connection) | Happening::PingTimesOut(connection) => connection,
            Happening::GameArrives { call, .. } => call.connection,
        };
        let Some(&(server, true)) = self.connections.get(&connection) else { return };
        let Server { mode, max_bytes, .. } = self.servers[server];
        match (happening, mode) {
            (Happening::ProbeArrives(_), Mode::Failing(kind)) => {
                self.end_connection(connection, kind)
            }
            (Happening::ProbeArrives(_) | Happening::PingTimesOut(_), Mode::Frozen) => {
                self.end_connection(connection, FailureKind::Unavailable);
            }
            (Happening::ProbeArrives(_), _) => self.events.push(Event::Connected { connection }),
            (held @ Happening::GameArrives { .. }, Mode::Frozen | Mode::Stuck) => {
                self.servers[server].held.push(held);
            }
            (Happening::GameArrives { call, game, bytes }, mode) => {
                let Some(open) = self.calls.get_mut(&call).filter(|it| !it.has_failed) else {
                    return;
                };
                if let Mode::Failing(kind) | Mode::FailingGames(kind) = mode {
                    self.end_call(call, kind);
                } else if self.games[game].is_poison {
                    self.end_connection(connection, FailureKind::Broken);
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
        if !std::mem::replace(&mut call.has_failed, true) {
            for &game in &call.games {
                self.games[game].breaks += usize::from(kind == FailureKind::Broken);
            }
            self.events.push(Event::CallFailed { call: id, failure: failure(kind) });
        }
    }

    /// A connection and its calls report their ends in either order.
    fn end_connection(&mut self, connection: Attempt, kind: FailureKind) {
        self.connections.get_mut(&connection).unwrap().1 = false;
        let at = self.events.len();
        let calls = self.calls.keys().copied().filter(|call| call.connection == connection);
        calls.collect::<Vec<_>>().into_iter().for_each(|call| self.end_call(call, kind));
        let at = if self.now.as_millis().is_multiple_of(2) { at } else { self.events.len() };
        self.events.insert(at, Event::Disconnected { connection, failure: failure(kind) });
    }

    fn connections_to(&self, server: usize) -> Vec<Attempt> {
        self.connections
            .iter()
            .filter(|(_, it)| **it == (server, true))
            .map(|(&id, _)| id)
            .collect()
    }

    /// Times are rounded up to whole milliseconds, so that answers come in batches as they do on a
    /// real socket.
    fn after(&mut self, wait: Duration, happening: Happening) {
        let time = ms((self.now + wait).as_micros().div_ceil(1000) as u64);
        self.agenda.entry(time).or_default().push(happening);
    }
}

fn failure(kind: FailureKind) -> Failure {
    Failure::new(kind, format!("{kind:?}"))
}
