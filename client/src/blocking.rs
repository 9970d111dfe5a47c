//! A client for programs without an async runtime. Calling it from within one panics.
//!
//! ```no_run
//! use treecolor_client::{Game, Tree, blocking::Client};
//!
//! let client = Client::connect("localhost:50051")?;
//! assert!(!client.solve(Game::new(Tree::text("[1,2,3]"), 1))?.second_player_wins());
//! # Ok::<(), treecolor_client::Error>(())
//! ```

use std::sync::Arc;

use tokio::runtime::{self, Runtime};

use crate::{Answer, Builder, Error, ErrorKind, Game, Solution};

/// The [async client](crate::Client), run on a thread of its own. Clones share the client and the
/// thread.
#[derive(Clone, Debug)]
pub struct Client {
    inner: crate::Client,
    runtime: Arc<Runtime>,
}

impl Client {
    /// Connects with the default settings.
    pub fn connect(addresses: impl Into<String>) -> Result<Self, Error> {
        Self::connect_with(crate::Client::builder(addresses))
    }

    /// Connects as [`Builder::connect`] does.
    pub fn connect_with(builder: Builder) -> Result<Self, Error> {
        let runtime = start_runtime()?;
        Ok(Self { inner: runtime.block_on(builder.connect())?, runtime })
    }

    /// Makes the client without touching the network, as [`Builder::connect_lazy`] does.
    pub fn connect_lazy_with(builder: Builder) -> Result<Self, Error> {
        Ok(Self { inner: builder.connect_lazy()?, runtime: start_runtime()? })
    }

    /// Solves one game.
    pub fn solve(&self, game: Game) -> Result<Solution, Error> {
        self.runtime.block_on(self.inner.solve(game))
    }

    /// Every move that wins for the player to move, best first.
    pub fn winning_moves(&self, game: Game) -> Result<Vec<i32>, Error> {
        self.runtime.block_on(self.inner.winning_moves(game))
    }

    /// Gives one answer for each game, in order. Games are taken ahead of their answers, so if the
    /// next game depends on the last answer, use [`Self::solve`].
    pub fn solve_all<I: IntoIterator<Item = Game>>(
        &self,
        games: I,
    ) -> impl Iterator<Item = Answer> + use<I> {
        let (mut answers, runtime) = (self.inner.solve_all(games), self.runtime.clone());
        std::iter::from_fn(move || runtime.block_on(answers.next()))
    }
}

/// The runtime has a worker thread, so that connections stay alive between the program's calls.
fn start_runtime() -> Result<Arc<Runtime>, Error> {
    let runtime = runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
    runtime.map(Arc::new).map_err(|cause| {
        Error::new(ErrorKind::Unavailable, format!("cannot start the client's thread: {cause}"))
    })
}
