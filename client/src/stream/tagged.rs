//! The answers to a stream of games, each with the value that its game came with.

use std::{
    fmt,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use futures_util::{Stream, StreamExt};
use tokio::task::coop;

use super::window::Window;
use crate::{
    Answer, Game, Solvable, client_state::ClientState, game::Numbered, submitter::SubmitterHandle,
};

/// A batch is small enough that sending starts soon, and large enough that many games share a
/// write.
const BATCH_GAMES: usize = 256;
const BATCH_BYTES: usize = 256 << 10;

/// The answers to many games, each with the tag that its game came with.
///
/// [`Client::solve_tagged`](crate::Client::solve_tagged) makes this. Apart from the tags, it
/// behaves as [`Answers`](crate::Answers) does: there is exactly one answer for each game, in
/// order.
#[must_use = "nothing is sent until answers are asked for"]
pub struct TaggedAnswers<S, T, G: Solvable = Game> {
    /// The input, or `None` once it has ended or was handed back.
    input: Option<Pin<Box<S>>>,
    window: Window<Kept<T, G>>,
    submitter: SubmitterHandle,
}

/// What stays in this process while a game is in flight: its tag, and the keys of its nodes.
type Kept<T, G> = (T, <G as Numbered<<G as Solvable>::Node>>::Translation);

impl<S: Stream<Item = (T, G)>, T, G: Solvable> TaggedAnswers<S, T, G> {
    pub(crate) fn new(state: Arc<ClientState>, input: S) -> Self {
        let window = Window::new(&state.transport.settings);
        Self { input: Some(Box::pin(input)), window, submitter: SubmitterHandle::new(state) }
    }

    /// Waits for the next tag and its game's answer. It gives `None` when every game has had its
    /// own.
    ///
    /// This is cancel safe: if `tokio::select!` or a timeout drops the future, no answer is lost.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let job = ("Ann", Game::new(Tree::text("[1,2,3]"), 2));
    /// let mut answers = client.solve_tagged(tokio_stream::iter([job]));
    /// let (tag, answer) = answers.next().await.unwrap();
    /// assert_eq!(tag, "Ann");
    /// assert_eq!(answer.result?.best_move(), Some(1));
    /// # Ok(()) }
    /// ```
    pub async fn next(&mut self) -> Option<(T, Answer<G::Node>)> {
        StreamExt::next(self).await
    }

    /// Reads no more games, and hands back the input with those that were not read.
    ///
    /// Go on calling [`next`](Self::next). Each game that was read still gets its answer, and then
    /// the answers end. That takes long if the server is down, so a program that must exit in time
    /// follows this with [`cancel`](Self::cancel), which has an example of both.
    ///
    /// This gives `None` if the input has ended or was handed back before. An input that is not
    /// `Unpin` must have been given as `Box::pin(input)`.
    pub fn stop(&mut self) -> Option<S>
    where
        S: Unpin,
    {
        self.input.take().map(|input| *Pin::into_inner(input))
    }

    /// Reads no more games, hands back the input, and waits for no server.
    ///
    /// Go on calling [`next`](Self::next). Each game that was read still comes back with its tag,
    /// once and in order. It has its answer if that has arrived, and otherwise an error of the kind
    /// [`Cancelled`](crate::ErrorKind::Cancelled).
    ///
    /// This may follow a [`stop`](Self::stop). It gives `None` if the input has ended or was handed
    /// back before. An input that is not `Unpin` must have been given as `Box::pin(input)`.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// use std::time::Duration;
    /// use tokio::time::{Instant, timeout_at};
    /// use tokio_stream::StreamExt;
    ///
    /// let jobs = (0..10_000).map(|job| (job, Game::new(Tree::text("[1,2,3]"), 1)));
    /// let mut answers = client.solve_tagged(tokio_stream::iter(jobs));
    /// let mut seen = vec![answers.next().await.unwrap().0];
    ///
    /// // The games in flight get five seconds, and are then cancelled.
    /// let mut unread = answers.stop().unwrap();
    /// let deadline = Instant::now() + Duration::from_secs(5);
    /// while let Ok(Some((job, _answer))) = timeout_at(deadline, answers.next()).await {
    ///     seen.push(job);
    /// }
    /// answers.cancel();
    /// while let Some((job, _answer)) = answers.next().await {
    ///     seen.push(job);
    /// }
    ///
    /// // No job is lost.
    /// while let Some((job, _game)) = unread.next().await {
    ///     seen.push(job);
    /// }
    /// assert!(seen.into_iter().eq(0..10_000));
    /// # Ok(()) }
    /// ```
    pub fn cancel(&mut self) -> Option<S>
    where
        S: Unpin,
    {
        self.submitter.cancel();
        self.stop()
    }

    /// Polls for the next answer, which still names its nodes by the server's numbers.
    fn poll_numbered(&mut self, cx: &mut Context<'_>) -> Poll<Option<(Kept<T, G>, Answer)>> {
        if !self.window.is_due_a_refill()
            && let Some(answer) = self.window.pop()
        {
            return Poll::Ready(Some(answer));
        }
        // Answers may always be ready, so this yields now and then to let the driver run on this
        // thread.
        ready!(coop::poll_proceed(cx)).made_progress();
        let has_more = self.submit_batch(cx);
        while let Poll::Ready(results) = self.submitter.poll_results(cx) {
            self.window.settle(results);
        }
        if let Some(answer) = self.window.pop() {
            return Poll::Ready(Some(answer));
        }
        if self.input.is_none() && self.window.is_empty() {
            return Poll::Ready(None);
        }
        if has_more {
            // Yielding here lets the driver send this batch before the next one is made.
            cx.waker().wake_by_ref();
        }
        Poll::Pending
    }

    /// Reads a batch of games and submits it. Returns whether more may be ready.
    fn submit_batch(&mut self, cx: &mut Context<'_>) -> bool {
        let mut batch = Vec::new();
        let mut batch_bytes = 0;
        let mut has_more = false;
        while self.window.has_room()
            && let Some(input) = &mut self.input
        {
            if batch.len() >= BATCH_GAMES || batch_bytes >= BATCH_BYTES {
                has_more = true;
                break;
            }
            match input.as_mut().poll_next(cx) {
                Poll::Ready(Some((tag, game))) => {
                    let (game, translation) = game.numbered();
                    let (id, submission) = self.submitter.encode(game);
                    batch_bytes += self.window.push((tag, translation), id, &submission);
                    batch.push(submission);
                }
                Poll::Ready(None) => self.input = None,
                Poll::Pending => break,
            }
        }
        self.window.refilled();
        if !batch.is_empty() {
            self.submitter.submit(batch, self.input.is_none());
        }
        has_more
    }
}

impl<S: Stream<Item = (T, G)>, T, G: Solvable> Stream for TaggedAnswers<S, T, G> {
    type Item = (T, Answer<G::Node>);

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Some(((tag, translation), answer)) = ready!(self.poll_numbered(cx)) else {
            return Poll::Ready(None);
        };
        let answer = answer.map_result(|result| G::translate(translation, result));
        Poll::Ready(Some((tag, answer)))
    }
}

/// Only the input is ever pinned, and it is boxed.
impl<S, T, G: Solvable> Unpin for TaggedAnswers<S, T, G> {}

impl<S, T, G: Solvable> fmt::Debug for TaggedAnswers<S, T, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TaggedAnswers").finish_non_exhaustive()
    }
}
