//! Where large messages wait while their markers go through tonic. A marker is an empty message, so
//! the order is kept whenever tonic yields.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use bytes::Bytes;
use parking_lot::Mutex;

use crate::{
    messages::{Compression, SMALL},
    resources::{BudgetPermit, StallGuard},
};

/// An empty message, with gRPC's prefix.
pub(super) const MARKER: &[u8] = &[0; 5];

/// The requests whose markers are on their way through tonic. It reaches the service in the request's
/// extensions.
#[derive(Clone, Debug, Default)]
pub(crate) struct LargeRequests(Arc<Mutex<VecDeque<SetAside>>>);

#[derive(Debug)]
pub(crate) enum SetAside {
    /// A request that really is empty, and would be taken for a marker.
    Empty,
    /// A request that has arrived. Until the service takes it, it holds budget at its caller's pace, so
    /// the stall clock runs.
    Whole(LargeRequest, StallGuard),
    /// A request that is too long for the budget. Only its start was kept, decompressed, for the sake of its id.
    OverBudget { start: Vec<u8>, length: usize },
}

/// A request that has arrived whole, and holds its length of the budget.
#[derive(Debug)]
pub(crate) struct LargeRequest {
    pub(super) message: Vec<u8>,
    pub(super) compression: Option<Compression>,
    pub(super) permit: BudgetPermit,
    /// When its first byte was read.
    pub(super) began: Instant,
    /// How long the rest took to arrive once it was admitted.
    pub(super) arriving: Duration,
}

/// The replies whose markers are on their way through tonic, each with its marker's offset among
/// the bytes of the response. The service puts this into the response's extensions.
#[derive(Clone, Debug, Default)]
pub(crate) struct LargeReplies(Arc<Mutex<VecDeque<(u64, Bytes)>>>);

impl LargeRequests {
    /// Sets a request aside, and returns the marker that tonic gets instead.
    pub(super) fn push(&self, request: SetAside) -> Bytes {
        self.0.lock().push_back(request);
        Bytes::from_static(MARKER)
    }

    /// The request that `message` stands for, if it is a marker.
    pub(crate) fn behind(&self, message: &[u8]) -> Option<SetAside> {
        if message.is_empty() { self.0.lock().pop_front() } else { None }
    }
}

impl LargeReplies {
    /// Returns a function that must be given each reply of one response, in order. It passes a small reply
    /// on for tonic. It sets a large one aside, and returns an empty message as its marker.
    pub(crate) fn set_aside(self) -> impl FnMut(Bytes) -> Bytes {
        let mut offset = 0;
        move |mut reply| {
            if reply.len() > SMALL {
                self.0.lock().push_back((offset, std::mem::take(&mut reply)));
            }
            offset += (MARKER.len() + reply.len()) as u64;
            reply
        }
    }

    pub(super) fn next_marker(&self) -> Option<u64> {
        self.0.lock().front().map(|&(offset, _)| offset)
    }

    pub(super) fn pop(&self) -> Option<Bytes> {
        self.0.lock().pop_front().map(|(_, reply)| reply)
    }
}
