//! A client for programs without an async runtime. Calling it from within one panics.
//!
//! ```no_run
//! use treecolor_client::{Game, Tree, blocking::Client};
//!
//! let client = Client::connect("localhost:50051")?;
//! assert!(!client.solve(Game::new(Tree::text("[1,2,3]"), 1))?.second_player_wins());
//! # Ok::<(), treecolor_client::Error>(())
//! ```

mod answers;

use std::{
    fmt::Display,
    sync::{Arc, mpsc},
};

use futures_util::FutureExt;
use tokio::runtime::{self, Runtime};

pub use self::answers::{Answers, TaggedAnswers};
use crate::{Builder, Error, ErrorKind, IterStream, KeyedGame, Solution, Solvable};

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

    /// Solves one game, keyed or not.
    pub fn solve<G: Solvable>(&self, game: G) -> Result<Solution<G::Node>, Error> {
        self.thread.runtime.block_on(self.inner.solve(game))
    }

    /// [`Self::solve`], for a keyed game only.
    pub fn solve_keyed<K: Clone + Display>(
        &self,
        game: KeyedGame<K>,
    ) -> Result<Solution<K>, Error> {
        self.solve(game)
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
    ) -> Answers<I::IntoIter, G> {
        Answers { inner: self.inner.solve_all(games), thread: self.thread.clone() }
    }

    /// As [`Self::solve_all`], but each game comes with a value of your own, which comes back with
    /// its answer.
    pub fn solve_tagged<I: IntoIterator<Item = (T, G)>, T, G: Solvable>(
        &self,
        games: I,
    ) -> TaggedAnswers<I::IntoIter, T, G> {
        let inner = self.inner.solve_tagged(IterStream::new(games.into_iter()));
        TaggedAnswers { inner, thread: self.thread.clone() }
    }

    /// Asks as [`Client::check_health`](crate::Client::check_health) does.
    pub fn check_health(&self) -> Result<(), Error> {
        self.thread.runtime.block_on(self.inner.check_health())
    }
}
