//! A large message is read only once it has its length of the memory budget. It reaches the service
//! through the [`Handoff`], and large replies come back the same way.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use http::{Request, Response};
use http_body::{Body as _, Frame};
use http_body_util::{BodyStream, StreamBody};
use tonic::{Status, body::Body};

use super::{
    framing::Prefix,
    layer::{Guard, Next},
    message_size::{LargeMessage, Messages},
};
use crate::{
    Config,
    activity::Activity,
    connection_info::ConnectionId,
    cost,
    handoff::{BySize, Handoff, LargeRequest},
    scheduling::Budget,
    status,
};

/// A large reply is sent in copies of this size. A slice of it would keep all of it alive in the
/// HTTP/2 server after the call has lost its budget.
const PIECE: usize = 16 << 10;

#[derive(Clone, Debug)]
pub(crate) struct MemoryBudget {
    pub(crate) budget: Budget,
    pub(crate) config: Arc<Config>,
}

/// Takes the place of [`MemoryBudget`] for a service whose size limit allows only small messages.
#[derive(Debug)]
pub(crate) struct NoBudget;

/// Reads one call's large messages, each once the budget has room for it.
struct Uploads {
    guard: MemoryBudget,
    connection: ConnectionId,
    activity: Activity,
}

impl Guard<Messages, Body> for MemoryBudget {
    async fn guard(
        &self,
        mut request: Request<Messages>,
        next: Next,
    ) -> Result<Response<Body>, Status> {
        let handoff = Handoff::default();
        let extensions = request.extensions_mut();
        let connection = ConnectionId::of(extensions);
        let activity = extensions.get().cloned().unwrap_or_default();
        extensions.insert(handoff.clone());

        let uploads = Uploads { guard: self.clone(), connection, activity };
        let request = request.map(|it| body(handoff.requests.send(uploads.admit_all(it).boxed())));
        let response = next.run(request).await;
        if response.body().is_end_stream() {
            return Ok(response);
        }
        Ok(response.map(|small| {
            let replies = handoff.replies.receive(BodyStream::new(small));
            Body::new(StreamBody::new(replies.flat_map(|reply| match reply {
                Ok(BySize::Large(reply)) => stream::iter(pieces(reply).map(Ok)).left_stream(),
                Ok(BySize::Small(frame)) => stream::iter([Ok(frame)]).right_stream(),
                Err(status) => stream::iter([Err(status)]).right_stream(),
            })))
        }))
    }
}

impl Guard<Messages, Body> for NoBudget {
    async fn guard(
        &self,
        request: Request<Messages>,
        next: Next,
    ) -> Result<Response<Body>, Status> {
        let next_run = async |mut messages: Messages| match messages.next().await? {
            Some(BySize::Small(run)) => Ok(Some((run, messages))),
            Some(BySize::Large(_)) => Err(status::broken_framing("a message cannot be inflated")),
            None => Ok(None),
        };
        Ok(next.run(request.map(|messages| body(stream::try_unfold(messages, next_run)))).await)
    }
}

impl Uploads {
    fn admit_all(
        self,
        messages: Messages,
    ) -> impl Stream<Item = Result<BySize<Bytes, LargeRequest>, Status>> {
        stream::try_unfold((self, messages), async |(uploads, mut messages)| {
            let item = match messages.next().await? {
                Some(BySize::Small(run)) => BySize::Small(run),
                Some(BySize::Large(message)) => BySize::Large(uploads.admit(message).await?),
                None => return Ok(None),
            };
            Ok(Some((item, (uploads, messages))))
        })
    }

    async fn admit(&self, message: LargeMessage<'_>) -> Result<LargeRequest, Status> {
        let MemoryBudget { budget, config } = &self.guard;
        let LargeMessage { length, compression, .. } = message;
        if length > budget.largest_share() {
            return Ok(LargeRequest::OverBudget { start: message.skip().await?, length });
        }
        let worst_case = match compression {
            Some(_) => {
                cost::worst_case_memory(config.max_message_size, config).saturating_add(length)
            }
            None => cost::worst_case_memory(length, config),
        };
        let share = budget.admit_upload(self.connection, length, worst_case).await;
        let _holding = self.activity.holding_budget();
        Ok(LargeRequest::Whole { message: message.read().await?, compression, share })
    }
}

fn body(runs: impl Stream<Item = Result<Bytes, Status>> + Send + 'static) -> Body {
    Body::new(StreamBody::new(runs.map_ok(Frame::data)))
}

fn pieces(reply: Bytes) -> impl Iterator<Item = Frame<Bytes>> {
    let prefix = Bytes::copy_from_slice(&Prefix::encode(reply.len()));
    let starts = (0..reply.len()).step_by(PIECE);
    let piece =
        move |start: usize| Bytes::copy_from_slice(&reply[start..reply.len().min(start + PIECE)]);
    std::iter::once(prefix).chain(starts.map(piece)).map(Frame::data)
}
