//! An engine between its submitters and a [`Network`], and the rules that must hold at every step.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::{Deref, DerefMut},
    time::{Duration, Instant},
};

use super::network::{NUMBERS, Network, SimulatedGame, number_in, secs};
use crate::{
    Error,
    engine::{Action, Engine, Event, Submission, SubmitterId},
};

pub(super) const SMALL: usize = 800;
pub(super) const LARGE: usize = 4 << 20;
pub(super) const FOREVER: Duration = Duration::from_secs(1 << 30);

pub(super) struct World {
    engine: Engine,
    network: Network,
    start: Instant,
    next_step: Option<Duration>,
    /// For each submitter, the numbers of its games that have no result yet.
    submitters: BTreeMap<SubmitterId, BTreeSet<usize>>,
    submitters_made: u64,
    reachable: Option<Result<(), Error>>,
    pub(super) most_connections: usize,
    pub(super) most_calls: usize,
}

impl Deref for World {
    type Target = Network;

    fn deref(&self) -> &Network {
        &self.network
    }
}

impl DerefMut for World {
    fn deref_mut(&mut self) -> &mut Network {
        &mut self.network
    }
}

impl World {
    /// A world in which one name stands for all the servers.
    pub(super) fn new(servers: usize, retry_for: Duration) -> Self {
        Self::with_names(1, servers, retry_for)
    }

    /// A world in which the servers are dealt out to this many names.
    pub(super) fn with_names(names: usize, servers: usize, retry_for: Duration) -> Self {
        let start = Instant::now();
        let mut network = Network::new(servers);
        for (at, server) in network.servers.iter_mut().enumerate() {
            server.target = at % names;
        }
        Self {
            engine: Engine::new(names, retry_for, start, 7),
            network,
            start,
            next_step: None,
            submitters: BTreeMap::new(),
            submitters_made: 0,
            reachable: None,
            most_connections: 0,
            most_calls: 0,
        }
    }

    pub(super) fn new_submitter(&mut self) -> SubmitterId {
        self.submitters_made += 1;
        self.submitters.insert(SubmitterId(self.submitters_made), BTreeSet::new());
        SubmitterId(self.submitters_made)
    }

    /// Submits a game of `bytes`, and returns its number.
    pub(super) fn submit(
        &mut self,
        submitter: SubmitterId,
        bytes: usize,
        deadline: Option<Duration>,
        is_last: bool,
    ) -> usize {
        let number = self.games.len();
        let submitted_at = self.now;
        let game = SimulatedGame {
            is_poison: false,
            was_cancelled: false,
            submitted_at,
            deadline,
            sends: 0,
            breaks: 0,
            result: None,
        };
        self.games.push(game);
        self.submitters.get_mut(&submitter).unwrap().insert(number);
        let request = Ok(NUMBERS.slice(4 * number..4 * number + bytes).into());
        self.events.push(Event::Submit {
            submitter,
            games: vec![Submission { request, deadline }],
            is_last,
        });
        number
    }

    /// Submits one game for a submitter of its own, as `solve` does.
    pub(super) fn start(&mut self, bytes: usize) -> usize {
        let submitter = self.new_submitter();
        self.submit(submitter, bytes, None, true)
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
    /// `on_submit` is given each game's index in the stream.
    pub(super) fn stream(
        &mut self,
        count: usize,
        bytes: usize,
        mut on_submit: impl FnMut(&mut Self, usize),
    ) -> Duration {
        let submitter = self.new_submitter();
        let started = self.now;
        let window = 4096.min((32 << 20) / bytes);
        for index in 0..count {
            self.run_until(|world| world.unanswered(submitter) < window);
            self.submit(submitter, bytes, None, index + 1 == count);
            on_submit(self, index);
        }
        self.run_until(|world| world.unanswered(submitter) == 0);
        self.now - started
    }

    pub(super) fn cancel(&mut self, submitter: SubmitterId) {
        for &game in &self.submitters[&submitter] {
            self.network.games[game].was_cancelled = true;
        }
        self.events.push(Event::Cancel { submitter });
    }

    pub(super) fn leave(&mut self, submitter: SubmitterId) {
        self.submitters.remove(&submitter);
        self.events.push(Event::Leave { submitter });
    }

    pub(super) fn check_reachable(&mut self) -> Result<(), Error> {
        self.events.push(Event::CheckReachable);
        self.run_until(|world| world.reachable.is_some());
        self.reachable.take().unwrap()
    }

    pub(super) fn unanswered(&self, submitter: SubmitterId) -> usize {
        self.submitters.get(&submitter).map_or(0, BTreeSet::len)
    }

    pub(super) fn all_unanswered(&self) -> usize {
        self.submitters.values().map(BTreeSet::len).sum()
    }

    /// The numbers of the games that have got an error.
    pub(super) fn failed(&self) -> Vec<usize> {
        let has_failed = |&game: &usize| matches!(self.games[game].result, Some((_, Err(_))));
        (0..self.games.len()).filter(has_failed).collect()
    }

    /// Whether the engine has no timer set.
    pub(super) fn is_asleep(&self) -> bool {
        self.next_step.is_none()
    }

    /// How many items the engine keeps for submitters and for suspects.
    pub(super) fn footprint(&self) -> usize {
        self.engine.games.footprint() + self.engine.isolation.footprint()
    }

    /// Moves the clock without running anything, as when the process is suspended.
    pub(super) fn suspend_for(&mut self, time: Duration) {
        self.now += time;
    }

    pub(super) fn run_for(&mut self, time: Duration) {
        let end = self.now + time;
        self.stop_at(end);
        self.run_until(|world| world.now >= end && world.events.is_empty());
    }

    #[track_caller]
    pub(super) fn run_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        let limit = self.now + secs(3600);
        while !is_done(self) {
            if self.events.is_empty() {
                let next = self.next_event_at().into_iter().chain(self.next_step).min();
                self.now = self.now.max(next.expect("nothing is left to happen"));
                assert!(self.now < limit, "it has not happened within an hour");
            }
            self.catch_up();
            if !self.events.is_empty() || self.next_step.is_some_and(|time| time <= self.now) {
                self.step();
            }
        }
    }

    fn step(&mut self) {
        let mut actions = Vec::new();
        let next = self.engine.step(
            self.start + self.network.now,
            self.network.events.drain(..),
            &mut actions,
        );
        self.next_step = next.map(|time| time - self.start);
        assert!(self.next_step.is_none_or(|time| time > self.now), "the engine would spin");
        for action in actions {
            self.perform(action);
        }
        self.most_connections = self.most_connections.max(self.open_connections());
        self.most_calls = self.most_calls.max(self.open_calls());
    }

    fn perform(&mut self, action: Action) {
        match action {
            Action::Deliver { submitter, results, is_last } => {
                let unanswered =
                    self.submitters.get_mut(&submitter).expect("a submitter that is there");
                for settled in results {
                    let game = unanswered.pop_first().expect("no more results than games");
                    let result = settled.reply.map(|reply| assert_eq!(number_in(&reply), game));
                    self.network.games[game].result = Some((self.network.now, result));
                }
                if is_last {
                    assert!(self.submitters.remove(&submitter).unwrap().is_empty());
                }
            }
            Action::Reachable(result) => self.reachable = Some(result),
            other => self.network.perform(other),
        }
    }
}
