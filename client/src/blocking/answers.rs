//! The answers to many games, as iterators.

use std::{fmt, sync::Arc};

use super::Thread;
use crate::{Answer, Game, IterStream, Solvable};

/// The blocking form of [`Answers`](crate::Answers): exactly one for each game, in order.
#[must_use = "nothing is sent until answers are asked for"]
pub struct Answers<I, G: Solvable = Game> {
    /// This comes first, so that it is dropped before the thread.
    pub(super) inner: crate::Answers<IterStream<I>, G>,
    pub(super) thread: Arc<Thread>,
}

/// The blocking form of [`TaggedAnswers`](crate::TaggedAnswers).
#[must_use = "nothing is sent until answers are asked for"]
pub struct TaggedAnswers<I, T, G: Solvable = Game> {
    /// This comes first, so that it is dropped before the thread.
    pub(super) inner: crate::TaggedAnswers<IterStream<I>, T, G>,
    pub(super) thread: Arc<Thread>,
}

impl<I: Iterator<Item = G>, G: Solvable> Answers<I, G> {
    /// Takes no more games, and hands the input back, as [`Answers::stop`](crate::Answers::stop) does.
    pub fn stop(&mut self) -> Option<I> {
        self.inner.stop().map(IterStream::into_inner)
    }
}

impl<I: Iterator<Item = (T, G)>, T, G: Solvable> TaggedAnswers<I, T, G> {
    /// Takes no more games, and hands the input back, as [`Answers::stop`](crate::Answers::stop) does.
    pub fn stop(&mut self) -> Option<I> {
        self.inner.stop().map(IterStream::into_inner)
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
