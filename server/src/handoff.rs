//! How large messages pass between the guards and the service without going through tonic.
//!
//! tonic keeps a stream's largest buffer for as long as the stream lives, but a large message must
//! have an allocation of its own that goes when it has been answered.
//!
//! Both directions work alike. The sender puts the message into a bypass, and tells tonic that it has
//! nothing for now. tonic passes on every message that it still holds before it says the same to
//! the receiver, and only then does the receiver look into the bypass. That keeps messages in order.

use std::{
    sync::{Arc, Mutex},
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use tonic::Status;

use crate::{compression::Compression, lock::lock, scheduling::Share};

/// The most bytes in a small message. It goes through tonic, and needs no budget.
pub(crate) const SMALL: usize = 64 << 10;

/// One call's bypasses. The guards put it into the request's extensions.
#[derive(Clone, Debug, Default)]
pub(crate) struct Handoff {
    pub(crate) requests: Bypass<LargeRequest>,
    pub(crate) replies: Bypass<Bytes>,
}

#[derive(Debug)]
pub(crate) enum LargeRequest {
    /// It has arrived whole, and holds its length of the budget.
    Whole { message: Vec<u8>, compression: Option<Compression>, share: Share },
    /// It is too long for the budget. Only its start was kept, inflated, for the sake of its id.
    OverBudget { start: Vec<u8>, length: usize },
}

/// An item of a stream: one that goes through tonic, or one that goes around it.
#[derive(Debug)]
pub(crate) enum BySize<S, L> {
    Small(S),
    Large(L),
}

#[derive(Debug)]
pub(crate) struct Bypass<L>(Arc<Mutex<Option<L>>>);

impl<L> Bypass<L> {
    /// The small items of `items`, to be given to tonic. The large ones go into the bypass.
    pub(crate) fn send<S, I>(
        self,
        mut items: I,
    ) -> impl Stream<Item = Result<S, Status>> + use<L, S, I>
    where
        I: Stream<Item = Result<BySize<S, L>, Status>> + Unpin,
    {
        // No waker is needed for the bypass: the receiver empties it within the same poll.
        let mut has_sent = false;
        stream::poll_fn(move |cx| {
            has_sent = has_sent && lock(&self.0).is_some();
            if has_sent {
                return Poll::Pending;
            }
            match ready!(items.poll_next_unpin(cx)?) {
                Some(BySize::Small(small)) => Poll::Ready(Some(Ok(small))),
                Some(BySize::Large(large)) => {
                    (*lock(&self.0), has_sent) = (Some(large), true);
                    Poll::Pending
                }
                None => Poll::Ready(None),
            }
        })
    }

    /// The items that come out of tonic, with the large ones back in their places.
    pub(crate) fn receive<S, I>(
        self,
        mut small: I,
    ) -> impl Stream<Item = Result<BySize<S, L>, Status>> + Unpin + use<L, S, I>
    where
        I: Stream<Item = Result<S, Status>> + Unpin,
    {
        stream::poll_fn(move |cx: &mut Context<'_>| match small.poll_next_unpin(cx) {
            Poll::Ready(item) => Poll::Ready(item.map(|item| item.map(BySize::Small))),
            Poll::Pending => match lock(&self.0).take() {
                Some(large) => Poll::Ready(Some(Ok(BySize::Large(large)))),
                None => Poll::Pending,
            },
        })
    }
}

impl<L> Clone for Bypass<L> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<L> Default for Bypass<L> {
    fn default() -> Self {
        Self(Arc::default())
    }
}
