//! The async client.

use std::sync::Arc;

use tokio_stream::Stream;

use crate::{Answers, Builder, Error, ErrorKind, Game, Solution, fleet::Fleet};

/// A client of one or more treecolor servers. Clones are cheap, and share their connections.
///
/// Its futures and streams must run on a tokio runtime.
#[derive(Clone, Debug)]
pub struct Client {
    pub(crate) fleet: Arc<Fleet>,
}

impl Client {
    /// Connects with the default settings. See [`Self::builder`] for the form of `addresses`.
    pub async fn connect(addresses: impl Into<String>) -> Result<Self, Error> {
        Self::builder(addresses).connect().await
    }

    /// Starts from one `host:port`, or several with commas between. `https://` before one turns on
    /// TLS, and the port defaults to 50051 (443 with `https://`). Each address that a name resolves
    /// to counts as a replica.
    pub fn builder(addresses: impl Into<String>) -> Builder {
        Builder::new(addresses.into())
    }

    /// Solves one game, retrying as a stream does.
    pub async fn solve(&self, game: Game) -> Result<Solution, Error> {
        let answer = self.solve_all([game]).next().await;
        answer.ok_or_else(|| Error::new(ErrorKind::Protocol, "the game got no answer"))?.result
    }

    /// Every move that wins for the player to move, best first. A grader should accept any of them.
    pub async fn winning_moves(&self, game: Game) -> Result<Vec<i32>, Error> {
        Ok(self.solve(game.all_moves()).await?.winning_moves())
    }

    /// Solves a stream of games, which may be endless, and may wait for one answer before it gives
    /// the next game.
    ///
    /// ```no_run
    /// # use treecolor_client::{Client, Game, Tree};
    /// # async fn run(client: Client) {
    /// let games = (1..=3).map(|x| Game::new(Tree::text("[1,2,3]"), x).id(format!("x = {x}")));
    /// let mut answers = client.solve_stream(tokio_stream::iter(games));
    /// while let Some(answer) = answers.next().await {
    ///     match answer.result {
    ///         Ok(solution) => println!("{}: {:?}", answer.id, solution.outcome()),
    ///         Err(error) => println!("{}: {error}", answer.id),
    ///     }
    /// }
    /// # }
    /// ```
    pub fn solve_stream<S: Stream<Item = Game>>(&self, games: S) -> Answers<S> {
        Answers::new(self.fleet.clone(), games)
    }

    /// Solves the games of an iterator as a stream. The iterator should not block.
    pub fn solve_all<I: IntoIterator<Item = Game>>(
        &self,
        games: I,
    ) -> Answers<impl Stream<Item = Game> + use<I>> {
        self.solve_stream(futures_util::stream::iter(games))
    }
}
