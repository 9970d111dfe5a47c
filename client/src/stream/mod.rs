//! Streams of games. They take games in only while their [`window`] has room, and hand them to the
//! engine in batches.

mod iter;
mod pacing;
mod window;

use std::{
    fmt,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use futures_util::{Stream, StreamExt, stream::Map};
use tokio::task::coop;

pub use self::iter::IterStream;
use self::window::Window;
use crate::{
    Answer, Game, Solvable, client_state::ClientState, game::Numbered, submitter::SubmitterHandle,
};

/// A batch is small enough that sending starts soon, and large enough that many games share a
/// write.
const BATCH_GAMES: usize = 256;
const BATCH_BYTES: usize = 256 << 10;

/// The answers to a stream of games: exactly one for each game, in order.
///
/// Games are taken in only as fast as answers are taken out. Those that a server leaves unanswered
/// are sent again. After [`retry_for`](crate::Builder::retry_for) without an answer, each game gets
/// an error at once, until a server is back; so an error that is not a rejection names a game that
/// went unanswered.
///
/// Dropping this cancels the games that it has read ahead, which may be as many as
/// [`max_games_in_flight`](crate::Builder::max_games_in_flight). To lose none, [stop](Self::stop) it.
#[must_use = "nothing is sent until answers are asked for"]
pub struct Answers<S, G: Solvable = Game>(pub(crate) TaggedAnswers<WithEmptyTags<S, G>, (), G>);

type WithEmptyTags<S, G> = Map<S, fn(G) -> ((), G)>;

/// As [`Answers`], but each answer comes with the value that its game came with. It is made by
/// [`Client::solve_tagged`](crate::Client::solve_tagged).
#[must_use = "nothing is sent until answers are asked for"]
pub struct TaggedAnswers<S, T, G: Solvable = Game> {
    /// The input, or `None` once it has ended or was handed back.
    input: Option<Pin<Box<S>>>,
    window: Window<Kept<T, G>>,
    submitter: SubmitterHandle,
}

/// What stays in this process while a game is in flight.
type Kept<T, G> = (T, <G as Numbered<<G as Solvable>::Node>>::Translation);

impl<S: Stream<Item = G>, G: Solvable> Answers<S, G> {
    /// The next answer, or `None` when every game has had its own. It is safe to cancel.
    pub async fn next(&mut self) -> Option<Answer<G::Node>> {
        StreamExt::next(self).await
    }

    /// Takes no more games, and hands the input back with those that were not read. Go on calling
    /// [`Self::next`]: each game that was read still gets its answer, and then the answers end.
    ///
    /// This gives `None` if the input has ended or was handed back before. An input that is not
    /// `Unpin` must have been given as `Box::pin(input)`.
    ///
    /// ```
    /// # use treecolor_client::{Game, Tree};
    /// # #[tokio::main] async fn main() {
    /// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
    /// let mut answers = client.solve_all(vec![Game::new(Tree::text("[1,2,3]"), 1); 10_000]);
    /// let mut answered = Vec::from_iter(answers.next().await);
    /// let unread = answers.stop().unwrap().into_inner();
    /// while let Some(answer) = answers.next().await {
    ///     answered.push(answer);
    /// }
    /// assert_eq!(answered.len() + unread.len(), 10_000);
    /// # }
    /// ```
    pub fn stop(&mut self) -> Option<S>
    where
        S: Unpin,
    {
        self.0.stop().map(Map::into_inner)
    }
}

impl<S: Stream<Item = G>, G: Solvable> Stream for Answers<S, G> {
    type Item = Answer<G::Node>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.0.poll_next_unpin(cx).map(|next| next.map(|((), answer)| answer))
    }
}

impl<S: Stream<Item = (T, G)>, T, G: Solvable> Stream for TaggedAnswers<S, T, G> {
    type Item = (T, Answer<G::Node>);

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let next = ready!(self.poll_numbered(cx));
        Poll::Ready(next.map(|((tag, translation), answer)| {
            (tag, answer.map_result(|result| G::translate(translation, result)))
        }))
    }
}

impl<S, G: Solvable> fmt::Debug for Answers<S, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Answers").finish_non_exhaustive()
    }
}

impl<S, T, G: Solvable> fmt::Debug for TaggedAnswers<S, T, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TaggedAnswers").finish_non_exhaustive()
    }
}

/// Nothing in it is pinned but the input, which is boxed.
impl<S, T, G: Solvable> Unpin for TaggedAnswers<S, T, G> {}

impl<S: Stream<Item = (T, G)>, T, G: Solvable> TaggedAnswers<S, T, G> {
    pub(crate) fn new(state: Arc<ClientState>, input: S) -> Self {
        let window = Window::new(&state.transport.settings);
        Self { input: Some(Box::pin(input)), window, submitter: SubmitterHandle::new(state) }
    }

    /// The next value and its game's answer, or `None` when every game has had its own. It is safe
    /// to cancel.
    pub async fn next(&mut self) -> Option<(T, Answer<G::Node>)> {
        StreamExt::next(self).await
    }

    /// Takes no more games, and hands the input back, as [`Answers::stop`] does.
    pub fn stop(&mut self) -> Option<S>
    where
        S: Unpin,
    {
        self.input.take().map(|input| *Pin::into_inner(input))
    }

    fn poll_numbered(&mut self, cx: &mut Context<'_>) -> Poll<Option<(Kept<T, G>, Answer)>> {
        if !self.window.is_due_a_refill()
            && let Some(answer) = self.window.pop()
        {
            return Poll::Ready(Some(answer));
        }
        // Answers may always be ready, so this yields now and then to let the driver run on this
        // thread.
        ready!(coop::poll_proceed(cx)).made_progress();
        let has_more = self.take_batch(cx);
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

    /// Takes in a batch of games and submits it. Returns whether more may be ready.
    fn take_batch(&mut self, cx: &mut Context<'_>) -> bool {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        let has_more = loop {
            let Some(input) = self.input.as_mut().filter(|_| self.window.has_room()) else {
                break false;
            };
            if batch.len() >= BATCH_GAMES || bytes >= BATCH_BYTES {
                break true;
            }
            match input.as_mut().poll_next(cx) {
                Poll::Ready(Some((tag, game))) => {
                    let (game, translation) = game.numbered();
                    let (id, game) = self.submitter.encode(game);
                    bytes += self.window.push((tag, translation), id, &game);
                    batch.push(game);
                }
                Poll::Ready(None) => self.input = None,
                Poll::Pending => break false,
            }
        };
        self.window.refilled();
        if !batch.is_empty() {
            self.submitter.submit(batch, self.input.is_none());
        }
        has_more
    }
}
