//! The async client.

use std::{future::poll_fn, sync::Arc};

use futures_util::Stream;

use crate::{
    Answers, Builder, Error, ErrorKind, Game, IterStream, Solution, Solvable, TaggedAnswers,
    client_state::ClientState, submitter::SubmitterHandle, wire::response,
};

/// A client of one or more treecolor servers.
///
/// Make one for the whole program, and clone it into as many tasks as you like. Clones are cheap,
/// and share their connections and calls.
///
/// ```
/// # use treecolor_client::*;
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let address = "localhost:50051";
/// # let address = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
/// let client = Client::connect(address).await?;
///
/// let clone = client.clone();
/// let task = tokio::spawn(async move { clone.solve(Game::new(Tree::text("[1,2,3]"), 2)).await });
/// assert!(task.await??.second_player_wins());
/// client.close().await;
/// # Ok(()) }
/// ```
///
/// Its futures and streams must run on a tokio runtime. It may outlive that runtime, and be used on
/// another. Its tasks end when the last clone and the last stream are dropped.
#[derive(Clone, Debug)]
pub struct Client {
    pub(crate) state: Arc<ClientState>,
}

impl Client {
    /// Connects to one address, or to several with commas between, with the default settings.
    ///
    /// [`Client::builder`] lists the forms of an address, and takes other settings.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let address = "localhost:50051";
    /// # let address = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
    /// let client = Client::connect(address).await?;
    /// assert!(client.check_health().await.is_ok());
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// It fails without retrying if no server accepts a call, and names each address with its
    /// cause.
    ///
    /// - [`ErrorKind::InvalidSetting`]: an address cannot be read.
    /// - [`ErrorKind::Unavailable`]: no server answered within five seconds.
    /// - [`ErrorKind::Refused`]: the server wants a token, or TLS failed.
    /// - [`ErrorKind::Protocol`]: the peer is not a treecolor server.
    pub async fn connect(addresses: impl Into<String>) -> Result<Self, Error> {
        Self::builder(addresses).connect().await
    }

    /// Begins to set up a client for one address, or for several with commas between.
    ///
    /// | address | means |
    /// |---|---|
    /// | `host:port`, `dns:///host:port` | TCP. The port defaults to 50051. |
    /// | `https://host` | TLS. The port defaults to 443. |
    /// | `http://host:port` | TCP, on which a [token](Builder::token) may travel without TLS |
    /// | `unix:PATH` | a Unix socket |
    ///
    /// Each IP address that a name resolves to counts as a replica.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # use std::time::Duration;
    /// let address = "localhost:50051";
    /// # let address = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
    /// let client = Client::builder(address).deadline(Duration::from_secs(5)).connect().await?;
    /// assert!(client.solve(Game::new(Tree::text("[1,2,3]"), 2)).await?.second_player_wins());
    /// # Ok(()) }
    /// ```
    pub fn builder(addresses: impl Into<String>) -> Builder {
        Builder::with_addresses(addresses.into())
    }

    /// Solves one [`Game`] or [`KeyedGame`](crate::KeyedGame).
    ///
    /// Games that are asked for at the same time travel together, so calling this from many tasks
    /// is cheap. If a server fails, the game is sent again. Dropping the future abandons the game.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let solution = client.solve(Game::new(Tree::level_order(1..=11), 3)).await?;
    /// assert!(solution.second_player_wins());
    /// assert_eq!(solution.best_move(), Some(1));
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// - [`ErrorKind::Rejected`]: the tree or a move is at fault, and [`Error::rejection`] says
    ///   how.
    /// - [`ErrorKind::Unavailable`]: no server answered for [`Builder::retry_for`].
    /// - [`ErrorKind::DeadlineExceeded`]: the game had a [deadline](Builder::deadline), which
    ///   passed.
    /// - [`ErrorKind::Refused`], [`ErrorKind::Protocol`] or [`ErrorKind::InvalidSetting`]: no
    ///   server takes this client's calls, as it is set up.
    pub async fn solve<G: Solvable>(&self, game: G) -> Result<Solution<G::Node>, Error> {
        let (game, translation) = game.numbered();
        G::translate(translation, self.solve_numbered(game).await)
    }

    /// Finds every move that wins for the player to move, best first.
    ///
    /// A grader should accept any of them. The list is empty if that player cannot win.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let game = Game::new(Tree::level_order(1..=11), 3);
    /// assert_eq!(client.winning_moves(game).await?, [1, 2, 4, 5]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// It fails if the game is rejected or goes unanswered, with the kinds that
    /// [`solve`](Self::solve) lists.
    pub async fn winning_moves<G: Solvable>(&self, game: G) -> Result<Vec<G::Node>, Error> {
        let (game, translation) = game.numbered();
        let result = self.solve_numbered(game.all_moves().only_winning()).await;
        let solution = G::translate(translation, result)?;
        Ok(solution.top_moves.into_iter().map(|rated| rated.node).collect())
    }

    async fn solve_numbered(&self, game: Game) -> Result<Solution, Error> {
        let mut submitter = SubmitterHandle::new(self.state.clone());
        let (id, submission) = submitter.encode(game);
        submitter.submit(vec![submission], true);
        let Some(settled) = poll_fn(|cx| submitter.poll_results(cx)).await.pop() else {
            return Err(Error::new(ErrorKind::Protocol, "the game got no answer"));
        };
        response::decode(&settled.reply?, &id)
    }

    /// Solves the games of an iterator, and gives one [`Answer`](crate::Answer) for each, in order.
    ///
    /// A bad game gets an error as its answer, and the others go on. The iterator may be endless,
    /// and should not block.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let games = [1, 99, 2].map(|x| Game::new(Tree::text("[1,2,3]"), x));
    /// let mut answers = client.solve_all(games);
    ///
    /// let mut verdicts = Vec::new();
    /// while let Some(answer) = answers.next().await {
    ///     verdicts.push(answer.result.ok().map(|solution| solution.second_player_wins()));
    /// }
    /// assert_eq!(verdicts, [Some(false), None, Some(true)]);
    /// # Ok(()) }
    /// ```
    pub fn solve_all<I: IntoIterator<Item: Solvable>>(
        &self,
        games: I,
    ) -> Answers<IterStream<I::IntoIter>, I::Item> {
        self.solve_stream(IterStream::new(games.into_iter()))
    }

    /// Solves the games of a stream, and gives one [`Answer`](crate::Answer) for each, in order.
    ///
    /// The stream may be endless, and may wait for one answer before it gives the next game.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// use tokio_stream::wrappers::ReceiverStream;
    ///
    /// let (games, queue) = tokio::sync::mpsc::channel(16);
    /// let mut answers = client.solve_stream(ReceiverStream::new(queue));
    ///
    /// games.send(Game::new(Tree::text("[1,2,3]"), 2).id("first")).await?;
    /// let answer = answers.next().await.unwrap();
    /// assert_eq!(answer.id, "first");
    /// assert!(answer.result?.second_player_wins());
    /// # Ok(()) }
    /// ```
    pub fn solve_stream<S: Stream<Item = G>, G: Solvable>(&self, games: S) -> Answers<S, G> {
        Answers::new(self.state.clone(), games)
    }

    /// Solves a stream of games that each come with a tag, and gives each tag back with its answer.
    ///
    /// A tag is any value of your own, such as a database row or a channel to reply on. It never
    /// leaves this process.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let tree = Tree::text("[1,2,3]");
    /// let jobs = [("Ann", Game::new(tree.clone(), 1)), ("Bob", Game::new(tree, 2))];
    /// let mut answers = client.solve_tagged(tokio_stream::iter(jobs));
    /// while let Some((student, answer)) = answers.next().await {
    ///     assert_eq!(answer.result?.second_player_wins(), student == "Bob");
    /// }
    /// # Ok(()) }
    /// ```
    pub fn solve_tagged<S: Stream<Item = (T, G)>, T, G: Solvable>(
        &self,
        games: S,
    ) -> TaggedAnswers<S, T, G> {
        TaggedAnswers::new(self.state.clone(), games)
    }

    /// Asks gRPC's health service, at each of the client's addresses, whether it is serving.
    ///
    /// Each address is asked once, on a connection of its own. No token is needed.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// assert!(client.check_health().await.is_ok());
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    ///
    /// It fails if any address has no server that says it is serving, and gives the cause.
    pub async fn check_health(&self) -> Result<(), Error> {
        self.state.transport.check_health().await
    }

    /// Drops the client, and waits up to a second for its calls to end.
    ///
    /// Call this just before the program exits, or the server counts those calls as cancelled.
    /// While a clone or a stream is left, the calls stay open and this does not wait.
    pub async fn close(self) {
        if let Some(state) = Arc::into_inner(self.state) {
            state.close().await;
        }
    }
}
