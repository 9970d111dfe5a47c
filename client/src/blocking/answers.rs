//! The answers to many games, as iterators.

use std::{fmt, sync::Arc};

use super::Thread;
use crate::{Answer, Game, IterStream, Solvable};

/// An iterator over the answers to many games: exactly one for each game, in order.
///
/// [`Client::solve_all`](super::Client::solve_all) makes this. It reads ahead and retries as the
/// async [`Answers`](crate::Answers) does. It needs the `blocking` feature.
#[must_use = "nothing is sent until answers are asked for"]
pub struct Answers<I, G: Solvable = Game> {
    /// This field comes first, so that it is dropped before the thread.
    pub(super) inner: crate::Answers<IterStream<I>, G>,
    pub(super) thread: Arc<Thread>,
}

/// An iterator over the answers to many games, each with the tag that its game came with.
///
/// [`Client::solve_tagged`](super::Client::solve_tagged) makes this. It needs the `blocking`
/// feature.
#[must_use = "nothing is sent until answers are asked for"]
pub struct TaggedAnswers<I, T, G: Solvable = Game> {
    /// This field comes first, so that it is dropped before the thread.
    pub(super) inner: crate::TaggedAnswers<IterStream<I>, T, G>,
    pub(super) thread: Arc<Thread>,
}

impl<I: Iterator<Item = G>, G: Solvable> Answers<I, G> {
    /// Reads no more games, and hands back the input with those that were not read.
    ///
    /// Go on iterating: each game that was read still gets its answer. This gives `None` if the
    /// input has ended or was handed back before.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let address = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
    /// # let client = blocking::Client::connect(address)?;
    /// let mut answers = client.solve_all(vec![Game::new(Tree::text("[1,2,3]"), 1); 10_000]);
    /// answers.next();
    /// let unread = answers.stop().unwrap();
    /// assert_eq!(1 + answers.count() + unread.count(), 10_000);
    /// # Ok(()) }
    /// ```
    pub fn stop(&mut self) -> Option<I> {
        self.inner.stop().map(IterStream::into_inner)
    }

    /// Reads no more games, hands back the input, and waits for no server.
    ///
    /// Go on iterating: each game that was read still comes back. It has its answer if that has
    /// arrived, and otherwise an error of the kind [`Cancelled`](crate::ErrorKind::Cancelled). This
    /// gives `None` if the input has ended or was handed back before.
    ///
    /// It cannot interrupt a `next` that is waiting. To bound that wait, set a
    /// [`deadline`](crate::Builder::deadline).
    ///
    /// ```
    /// # use treecolor_client::*;
    /// # fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// # let address = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/address.rs"));
    /// # let client = blocking::Client::connect(address)?;
    /// let mut answers = client.solve_all(vec![Game::new(Tree::text("[1,2,3]"), 1); 10_000]);
    /// answers.next();
    /// let unread = answers.cancel().unwrap();
    /// assert_eq!(1 + answers.count() + unread.count(), 10_000);
    /// # Ok(()) }
    /// ```
    pub fn cancel(&mut self) -> Option<I> {
        self.inner.cancel().map(IterStream::into_inner)
    }
}

impl<I: Iterator<Item = (T, G)>, T, G: Solvable> TaggedAnswers<I, T, G> {
    /// Reads no more games, and hands back the input with those that were not read.
    ///
    /// Go on iterating: each game that was read still gets its answer, with its tag. This gives
    /// `None` if the input has ended or was handed back before.
    pub fn stop(&mut self) -> Option<I> {
        self.inner.stop().map(IterStream::into_inner)
    }

    /// Reads no more games, hands back the input, and waits for no server.
    ///
    /// Go on iterating: each game that was read still comes back with its tag. It has its answer if
    /// that has arrived, and otherwise an error of the kind
    /// [`Cancelled`](crate::ErrorKind::Cancelled). This gives `None` if the input has ended or was
    /// handed back before.
    pub fn cancel(&mut self) -> Option<I> {
        self.inner.cancel().map(IterStream::into_inner)
    }
}

impl<I: Iterator<Item = G>, G: Solvable> Iterator for Answers<I, G> {
    type Item = Answer<G::Node>;

    fn next(&mut self) -> Option<Self::Item> {
        self.thread.runtime.block_on(self.inner.next())
    }
}

impl<I: Iterator<Item = (T, G)>, T, G: Solvable> Iterator for TaggedAnswers<I, T, G> {
    type Item = (T, Answer<G::Node>);

    fn next(&mut self) -> Option<Self::Item> {
        self.thread.runtime.block_on(self.inner.next())
    }
}

impl<I, G: Solvable> fmt::Debug for Answers<I, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

impl<I, T, G: Solvable> fmt::Debug for TaggedAnswers<I, T, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}
