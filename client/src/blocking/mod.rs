//! A client for programs without an async runtime. It needs the `blocking` feature.
//!
//! ```
//! use treecolor_client::{Game, Tree, blocking::Client};
//!
//! let address = "localhost:50051";
//! # let address = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
//! let client = Client::connect(address)?;
//! assert!(client.solve(Game::new(Tree::text("[1,2,3]"), 2))?.second_player_wins());
//! # Ok::<(), treecolor_client::Error>(())
//! ```
//!
//! # Panics
//!
//! Calling this client from within an async runtime panics. Use the [async one](crate::Client)
//! there.

mod answers;

use std::sync::{Arc, mpsc};

use tokio::runtime::{self, Runtime};

pub use self::answers::{Answers, TaggedAnswers};
use crate::{Builder, Error, ErrorKind, IterStream, Solution, Solvable};

/// A client whose methods block. It needs the `blocking` feature.
///
/// It runs the [async client](crate::Client) on a thread of its own, so it retries and balances in
/// the same way. Clones share the connections and the thread. Dropping the last one
/// [closes](crate::Client::close) the client.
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
        let Some(client) = self.last_client.take() else { return };
        // This waits on a channel, since `block_on` would panic in the destructor of a
        // thread-local.
        let (report_closed, closed) = mpsc::channel();
        self.runtime.spawn(async move {
            client.close().await;
            _ = report_closed.send(());
        });
        _ = closed.recv();
    }
}

impl Client {
    /// Connects to one [address](crate::Client::builder), or to several with commas between, with
    /// the default settings. The [module](self) has an example.
    ///
    /// # Errors
    ///
    /// It fails without retrying if an address cannot be read or no server accepts a call. The
    /// async [`connect`](crate::Client::connect) lists the kinds.
    pub fn connect(addresses: impl Into<String>) -> Result<Self, Error> {
        Self::connect_with(crate::Client::builder(addresses))
    }

    /// Connects with the settings of `builder`.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # use std::time::Duration;
    /// let address = "localhost:50051";
    /// # let address = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
    /// let builder = Client::builder(address).deadline(Duration::from_secs(5));
    /// let client = blocking::Client::connect_with(builder)?;
    /// assert!(client.check_health().is_ok());
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// It fails without retrying if a setting is unusable or no server accepts a call.
    /// [`Builder::connect`] lists the kinds.
    pub fn connect_with(builder: Builder) -> Result<Self, Error> {
        let client = Self::connect_lazy_with(builder)?;
        client.thread.runtime.block_on(client.inner.state.check_reachable())?;
        Ok(client)
    }

    /// Makes the client without touching the network. Its first game waits for a server, for as
    /// long as [`Builder::retry_for`] allows.
    ///
    /// # Errors
    ///
    /// - [`ErrorKind::InvalidSetting`]: an address, a token, a header or a certificate is unusable.
    /// - [`ErrorKind::Unavailable`]: the client's thread cannot be started.
    pub fn connect_lazy_with(builder: Builder) -> Result<Self, Error> {
        let inner = builder.connect_lazy()?;
        let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.map_err(|cause| {
            Error::new(ErrorKind::Unavailable, format!("cannot start the client's thread: {cause}"))
        })?;
        let thread = Arc::new(Thread { runtime, last_client: Some(inner.clone()) });
        Ok(Self { inner, thread })
    }

    /// Solves one [`Game`](crate::Game) or [`KeyedGame`](crate::KeyedGame).
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let address = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
    /// # let client = blocking::Client::connect(address)?;
    /// let solution = client.solve(Game::new(Tree::level_order(1..=11), 3))?;
    /// assert_eq!(solution.best_move(), Some(1));
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// It fails if the game is rejected or goes unanswered. The async
    /// [`solve`](crate::Client::solve) lists the kinds.
    pub fn solve<G: Solvable>(&self, game: G) -> Result<Solution<G::Node>, Error> {
        self.thread.runtime.block_on(self.inner.solve(game))
    }

    /// Finds every move that wins for the player to move, best first.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let address = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
    /// # let client = blocking::Client::connect(address)?;
    /// assert_eq!(client.winning_moves(Game::new(Tree::level_order(1..=11), 3))?, [1, 2, 4, 5]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// It fails if the game is rejected or goes unanswered. The async
    /// [`solve`](crate::Client::solve) lists the kinds.
    pub fn winning_moves<G: Solvable>(&self, game: G) -> Result<Vec<G::Node>, Error> {
        self.thread.runtime.block_on(self.inner.winning_moves(game))
    }

    /// Solves the games of an iterator, and gives one answer for each, in order.
    ///
    /// Games are read ahead of their answers. If the next game depends on the last answer, use
    /// [`solve`](Self::solve).
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let address = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
    /// # let client = blocking::Client::connect(address)?;
    /// let games = (1..=3).map(|x| Game::new(Tree::text("[1,2,3]"), x));
    /// let mut verdicts = Vec::new();
    /// for answer in client.solve_all(games) {
    ///     verdicts.push(answer.result?.second_player_wins());
    /// }
    /// assert_eq!(verdicts, [false, true, true]);
    /// # Ok(()) }
    /// ```
    pub fn solve_all<I: IntoIterator<Item = G>, G: Solvable>(
        &self,
        games: I,
    ) -> Answers<I::IntoIter, G> {
        Answers { inner: self.inner.solve_all(games), thread: self.thread.clone() }
    }

    /// Solves games that each come with a tag, and gives each tag back with its answer.
    ///
    /// A tag is any value of your own. It never leaves this process.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let address = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
    /// # let client = blocking::Client::connect(address)?;
    /// let tree = Tree::text("[1,2,3]");
    /// let jobs = [("Ann", Game::new(tree.clone(), 1)), ("Bob", Game::new(tree, 2))];
    /// for (student, answer) in client.solve_tagged(jobs) {
    ///     assert_eq!(answer.result?.second_player_wins(), student == "Bob");
    /// }
    /// # Ok(()) }
    /// ```
    pub fn solve_tagged<I: IntoIterator<Item = (T, G)>, T, G: Solvable>(
        &self,
        games: I,
    ) -> TaggedAnswers<I::IntoIter, T, G> {
        let inner = self.inner.solve_tagged(IterStream::new(games.into_iter()));
        TaggedAnswers { inner, thread: self.thread.clone() }
    }

    /// Asks gRPC's health service, at each of the client's addresses, whether it is serving.
    ///
    /// # Errors
    ///
    /// It fails if any address has no server that says it is serving, and gives the cause.
    pub fn check_health(&self) -> Result<(), Error> {
        self.thread.runtime.block_on(self.inner.check_health())
    }
}
