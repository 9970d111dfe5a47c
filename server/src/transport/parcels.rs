//! The way by which large messages pass around tonic.
//!
//! tonic keeps each stream's largest buffer for as long as the stream lives. So a large request or
//! reply has an allocation of its own, and only an empty message goes through tonic to keep its place.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use bytes::Bytes;
use tonic::Status;

use super::{SMALL, job::Job};

/// One call's large messages.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parcels(Arc<Mutex<Queues>>);

#[derive(Debug, Default)]
struct Queues {
    /// Each with the index of its request in the stream.
    jobs: VecDeque<(usize, Job)>,
    replies: VecDeque<Bytes>,
}

impl Parcels {
    pub(super) fn add_job(&self, index: usize, job: Job) {
        self.queues().jobs.push_back((index, job));
    }

    /// If the `message` at `index` only keeps the place of a large request: what tonic is to send
    /// for that request.
    pub(crate) fn claim(
        &self,
        index: usize,
        message: &[u8],
    ) -> Option<impl Future<Output = Result<Bytes, Status>> + use<>> {
        if !message.is_empty() {
            return None;
        }
        let (_, job) = self.queues().jobs.pop_front_if(|(place, _)| *place == index)?;
        let parcels = self.clone();
        Some(async move {
            let reply = job.reply().await?;
            if reply.len() <= SMALL {
                return Ok(reply);
            }
            parcels.queues().replies.push_back(reply);
            Ok(Bytes::new())
        })
    }

    /// The reply whose place the next empty message keeps. No real reply is empty.
    pub(super) fn take_reply(&self) -> Option<Bytes> {
        self.queues().replies.pop_front()
    }

    fn queues(&self) -> MutexGuard<'_, Queues> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
