//! The answers to a stream of games without tags.

use std::{
    fmt,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use futures_util::{Stream, StreamExt, stream::Map};

use super::TaggedAnswers;
use crate::{Answer, Game, Solvable, client_state::ClientState};

/// The answers to many games: exactly one for each game, in order.
///
/// [`Client::solve_all`](crate::Client::solve_all) and
/// [`Client::solve_stream`](crate::Client::solve_stream) make this. It is a [`Stream`], and has a
/// [`next`](Self::next) of its own, so that you need import nothing.
///
/// It reads games only as fast as you take answers, up to
/// [`max_games_in_flight`](crate::Builder::max_games_in_flight) ahead. A game that a server leaves
/// unanswered is sent again. If no server answers for [`retry_for`](crate::Builder::retry_for),
/// each game gets an error at once, until a server is back.
///
/// # Ending early
///
/// | | the unread input | the games that were read |
/// |---|---|---|
/// | [`stop`](Self::stop) | is handed back | get their answers, however long that takes |
/// | [`cancel`](Self::cancel) | is handed back | come back at once, answered or not |
/// | dropping it | is dropped | are dropped |
#[must_use = "nothing is sent until answers are asked for"]
pub struct Answers<S, G: Solvable = Game>(TaggedAnswers<WithEmptyTags<S, G>, (), G>);

type WithEmptyTags<S, G> = Map<S, fn(G) -> ((), G)>;

impl<S: Stream<Item = G>, G: Solvable> Answers<S, G> {
    pub(crate) fn new(state: Arc<ClientState>, games: S) -> Self {
        let add_tag: fn(G) -> ((), G) = |game| ((), game);
        Self(TaggedAnswers::new(state, games.map(add_tag)))
    }

    /// Waits for the next answer. It gives `None` when every game has had its own.
    ///
    /// This is cancel safe: if `tokio::select!` or a timeout drops the future, no answer is lost.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let mut answers = client.solve_all([Game::new(Tree::text("[1,2,3]"), 2)]);
    /// let answer = answers.next().await.unwrap();
    /// assert_eq!(answer.result?.best_move(), Some(1));
    /// assert!(answers.next().await.is_none());
    /// # Ok(()) }
    /// ```
    pub async fn next(&mut self) -> Option<Answer<G::Node>> {
        StreamExt::next(self).await
    }

    /// Reads no more games, and hands back the input with those that were not read.
    ///
    /// Go on calling [`next`](Self::next). Each game that was read still gets its answer, and then
    /// the answers end. That takes long if the server is down, so a program that must exit in time
    /// follows this with [`cancel`](Self::cancel).
    ///
    /// This gives `None` if the input has ended or was handed back before. An input that is not
    /// `Unpin` must have been given as `Box::pin(input)`.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let mut answers = client.solve_all(vec![Game::new(Tree::text("[1,2,3]"), 1); 10_000]);
    /// answers.next().await;
    ///
    /// let unread = answers.stop().unwrap().into_inner();
    /// let mut answered = 1;
    /// while let Some(answer) = answers.next().await {
    ///     assert!(answer.result.is_ok());
    ///     answered += 1;
    /// }
    /// assert_eq!(answered + unread.len(), 10_000);
    /// # Ok(()) }
    /// ```
    pub fn stop(&mut self) -> Option<S>
    where
        S: Unpin,
    {
        self.0.stop().map(Map::into_inner)
    }

    /// Reads no more games, hands back the input, and waits for no server.
    ///
    /// Go on calling [`next`](Self::next). Each game that was read still comes back, once and in
    /// order. It has its answer if that has arrived, and otherwise an error of the kind
    /// [`Cancelled`](crate::ErrorKind::Cancelled).
    ///
    /// This may follow a [`stop`](Self::stop). It gives `None` if the input has ended or was handed
    /// back before. An input that is not `Unpin` must have been given as `Box::pin(input)`.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # use std::time::Duration;
    /// # use tokio::time::timeout;
    /// # let never = std::future::pending::<std::io::Result<tokio::io::DuplexStream>>;
    /// # let client = Builder::with_connector(never).connect_lazy()?;
    /// // This client's server is frozen.
    /// let mut answers = client.solve_all([Game::new(Tree::text("[1,2,3]"), 1)]);
    /// assert!(timeout(Duration::from_millis(10), answers.next()).await.is_err());
    ///
    /// answers.cancel();
    /// let answer = answers.next().await.unwrap();
    /// assert_eq!(answer.result.unwrap_err().kind(), ErrorKind::Cancelled);
    /// # Ok(()) }
    /// ```
    pub fn cancel(&mut self) -> Option<S>
    where
        S: Unpin,
    {
        self.0.cancel().map(Map::into_inner)
    }
}

impl<S: Stream<Item = G>, G: Solvable> Stream for Answers<S, G> {
    type Item = Answer<G::Node>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let next = ready!(self.0.poll_next_unpin(cx));
        Poll::Ready(next.map(|((), answer)| answer))
    }
}

impl<S, G: Solvable> fmt::Debug for Answers<S, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Answers").finish_non_exhaustive()
    }
}
