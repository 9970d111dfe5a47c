//! A client for programs without an async runtime. Calling it from within one panics.
//!
//! ```no_run
//! use treecolor_client::{Game, Tree, blocking::Client};
//!
//! let client = Client::connect("localhost:50051")?;
//! assert!(!client.solve(Game::new(Tree::text("[1,2,3]"), 1))?.second_player_wins());
//! # Ok::<(), treecolor_client::Error>(())
//! ```

use std::{
    fmt::Display,
    sync::{Arc, mpsc},
};

use futures_util::FutureExt;
use tokio::runtime::{self, Runtime};

use crate::{Answer, Builder, Error, ErrorKind, Game, KeyedGame, Solution, Solvable};

/// The [async client](crate::Client), run on a thread of its own. Clones share the client and the
/// thread. Dropping the last one [closes](crate::Client::close) the client.
#[derive(Clone, Debug)]
pub struct Client {
    inner: crate::Client,
    thread: Arc<Thread>,
}

/// A runtime with one worker, which keeps connections alive between the program's calls.
#[derive(Debug)]
struct Thread {
    runtime: Runtime,
    /// The clone that outlives all others, so that closing it waits for the calls.
    last_client: Option<crate::Client>,
}

impl Drop for Thread {
    fn drop(&mut self) {
        // `block_on` would panic in the destructor of a thread-local.
        let (closed, wait) = mpsc::channel();
        if let Some(client) = self.last_client.take() {
            self.runtime.spawn(client.close().map(move |()| closed.send(())));
            _ = wait.recv();
        }
    }
}

impl Client {
    /// Connects with the default settings.
    pub fn connect(addresses: impl Into<String>) -> Result<Self, Error> {
        Self::connect_with(crate::Client::builder(addresses))
    }

    /// Connects as [`Builder::connect`] does.
    pub fn connect_with(builder: Builder) -> Result<Self, Error> {
        let client = Self::connect_lazy_with(builder)?;
        client.thread.runtime.block_on(client.inner.state.check_reachable())?;
        Ok(client)
    }

    /// Makes the client without touching the network, as [`Builder::connect_lazy`] does.
    pub fn connect_lazy_with(builder: Builder) -> Result<Self, Error> {
        let inner = builder.connect_lazy()?;
        let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(|cause| {
            Error::new(ErrorKind::Unavailable, format!("cannot start the client's thread: {cause}"))
        })?;
        Ok(Self { thread: Arc::new(Thread { runtime, last_client: Some(inner.clone()) }), inner })
    }

    /// Solves one game.
    pub fn solve(&self, game: Game) -> Result<Solution, Error> {
        self.thread.runtime.block_on(self.inner.solve(game))
    }

    /// Solves one game on a tree with your own keys.
    pub fn solve_keyed<K: Clone + Display>(
        &self,
        game: KeyedGame<K>,
    ) -> Result<Solution<K>, Error> {
        self.thread.runtime.block_on(self.inner.solve_keyed(game))
    }

    /// Every move that wins for the player to move, best first.
    pub fn winning_moves<G: Solvable>(&self, game: G) -> Result<Vec<G::Node>, Error> {
        self.thread.runtime.block_on(self.inner.winning_moves(game))
    }

    /// Gives one answer for each game, in order. Games are taken ahead of their answers, so if the
    /// next game depends on the last answer, use [`Self::solve`].
    pub fn solve_all<I: IntoIterator<Item = G>, G: Solvable>(
        &self,
        games: I,
    ) -> impl Iterator<Item = Answer<G::Node>> + use<I, G> {
        self.solve_tagged(games.into_iter().map(|game| ((), game))).map(|((), answer)| answer)
    }

    /// As [`Self::solve_all`], but each game comes with a value of your own, which comes back with
    /// its answer.
    pub fn solve_tagged<I: IntoIterator<Item = (T, G)>, T, G: Solvable>(
        &self,
        games: I,
    ) -> impl Iterator<Item = (T, Answer<G::Node>)> + use<I, T, G> {
        // The answers come first, so that they are dropped before the thread.
        let parts =
            (self.inner.solve_tagged(futures_util::stream::iter(games)), self.thread.clone());
        std::iter::repeat(())
            .scan(parts, |(answers, thread), ()| thread.runtime.block_on(answers.next()))
    }

    /// Asks as [`Client::check_health`](crate::Client::check_health) does.
    pub fn check_health(&self) -> Result<(), Error> {
        self.thread.runtime.block_on(self.inner.check_health())
    }
}
