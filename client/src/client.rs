//! The async client.

use std::{fmt::Display, future::poll_fn, sync::Arc};

use futures_util::{Stream, StreamExt};

use crate::{
    Answers, Error, ErrorKind, Game, IterStream, KeyedGame, Solution, Solvable, TaggedAnswers,
    client_state::ClientState, submitter::SubmitterHandle, wire::response,
};

/// A client of one or more treecolor servers. Clones are cheap, and share their connections and
/// calls, so make one for the whole program.
///
/// Its futures and streams must run on a tokio runtime. Its tasks end when the last clone and the
/// last stream are dropped.
#[derive(Clone, Debug)]
pub struct Client {
    pub(crate) state: Arc<ClientState>,
}

impl Client {
    /// Solves one game, keyed or not, retrying as a stream does. Games that are asked for at the same
    /// time travel together, so calling this from many tasks is cheap. Dropping the future cancels
    /// the game.
    pub async fn solve<G: Solvable>(&self, game: G) -> Result<Solution<G::Node>, Error> {
        let (game, translation) = game.numbered();
        G::translate(translation, self.solve_numbered(game).await)
    }

    async fn solve_numbered(&self, game: Game) -> Result<Solution, Error> {
        let mut submitter = SubmitterHandle::new(self.state.clone());
        let (id, game) = submitter.encode(game);
        submitter.submit(vec![game], true);
        let settled = poll_fn(|cx| submitter.poll_results(cx)).await.pop();
        let settled =
            settled.ok_or_else(|| Error::new(ErrorKind::Protocol, "the game got no answer"));
        response::decode(&settled?.reply?, &id)
    }

    /// [`Self::solve`], for a keyed game only.
    pub async fn solve_keyed<K: Clone + Display>(
        &self,
        game: KeyedGame<K>,
    ) -> Result<Solution<K>, Error> {
        self.solve(game).await
    }

    /// Every move that wins for the player to move, best first. A grader should accept any of them.
    pub async fn winning_moves<G: Solvable>(&self, game: G) -> Result<Vec<G::Node>, Error> {
        let (game, translation) = game.numbered();
        let result = self.solve_numbered(game.all_moves().only_winning()).await;
        Ok(G::translate(translation, result)?.top_moves.into_iter().map(|it| it.node).collect())
    }

    /// Solves a stream of games, keyed or not. It may be endless, and may wait for one answer before
    /// it gives the next game.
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
    pub fn solve_stream<S: Stream<Item = G>, G: Solvable>(&self, games: S) -> Answers<S, G> {
        Answers(self.solve_tagged(games.map((|game| ((), game)) as _)))
    }

    /// As [`Self::solve_stream`], but each game comes with a value of your own, such as a database
    /// row or a channel to reply on. The value stays in this process, and comes back with the
    /// answer.
    ///
    /// ```
    /// # use treecolor_client::{Game, Tree};
    /// # #[tokio::main] async fn main() -> Result<(), treecolor_client::Error> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let games = [("Ann", 1), ("Bob", 2)].map(|(who, x)| (who, Game::new(Tree::text("[1,2,3]"), x)));
    /// let mut answers = client.solve_tagged(tokio_stream::iter(games));
    /// while let Some((who, answer)) = answers.next().await {
    ///     assert_eq!(answer.result?.second_player_wins(), who == "Bob");
    /// }
    /// # Ok(()) }
    /// ```
    pub fn solve_tagged<S: Stream<Item = (T, G)>, T, G: Solvable>(
        &self,
        games: S,
    ) -> TaggedAnswers<S, T, G> {
        TaggedAnswers::new(self.state.clone(), games)
    }

    /// Solves the games of an iterator as a stream. The iterator should not block.
    pub fn solve_all<I: IntoIterator<Item: Solvable>>(
        &self,
        games: I,
    ) -> Answers<IterStream<I::IntoIter>, I::Item> {
        self.solve_stream(IterStream::new(games.into_iter()))
    }

    /// Succeeds if a server at each of the client's addresses tells gRPC's health service that it
    /// is serving. Each is asked once, on a connection of its own, and needs no token.
    pub async fn check_health(&self) -> Result<(), Error> {
        self.state.transport.check_health().await
    }

    /// Drops the client, and waits up to a second for its calls to end. Call it just before the
    /// program exits, or the server counts those calls as cancelled. While a clone or a stream is
    /// left, the calls stay open and this does not wait.
    pub async fn close(self) {
        if let Some(state) = Arc::into_inner(self.state) {
            state.close().await;
        }
    }
}
