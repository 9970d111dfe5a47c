//! An iterator as the input of a stream.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

use futures_util::Stream;

/// The input of [`Client::solve_all`](crate::Client::solve_all), which
/// [`Answers::stop`](crate::Answers::stop) hands back.
#[derive(Debug)]
pub struct IterStream<I>(I);

impl<I> IterStream<I> {
    pub(crate) fn new(items: I) -> Self {
        Self(items)
    }

    /// The iterator, with the games that were not read.
    pub fn into_inner(self) -> I {
        self.0
    }
}

/// The iterator is never pinned.
impl<I> Unpin for IterStream<I> {}

impl<I: Iterator> Stream for IterStream<I> {
    type Item = I::Item;

    fn poll_next(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<I::Item>> {
        Poll::Ready(self.0.next())
    }
}
