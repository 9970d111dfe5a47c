//! A large message is read only once it has its length of the memory budget. It is then set aside for
//! the service, and tonic gets only its marker.

use std::{sync::Arc, time::Instant};

use bytes::Bytes;
use futures_util::{Stream, stream};
use tonic::Status;

use super::message_size::{BySize, LargeMessage, Messages};
use crate::{
    resources::{Call, Resources, State, cost},
    service::{LargeRequest, LargeRequests, MARKER, SetAside},
};

/// The bytes for tonic: small messages as they are, and a marker for each that is set aside.
pub(crate) fn admit(
    messages: Messages,
    aside: LargeRequests,
    resources: Arc<Resources>,
) -> impl Stream<Item = Result<Bytes, Status>> {
    stream::try_unfold((messages, aside, resources), async |(mut messages, aside, resources)| {
        let call = messages.call().clone();
        let bytes = match messages.next().await? {
            None => return Ok(None),
            Some(BySize::Small(run)) if run == MARKER => aside.push(SetAside::Empty),
            Some(BySize::Small(run)) => run,
            // Most calls have no large message, so the future that reads one has its own allocation.
            Some(BySize::Large(message)) => {
                aside.push(Box::pin(read(message, &call, &resources)).await?)
            }
        };
        Ok(Some((bytes, (messages, aside, resources))))
    })
}

async fn read(
    message: LargeMessage<'_>,
    call: &Arc<Call>,
    Resources { budget, config, .. }: &Resources,
) -> Result<SetAside, Status> {
    let LargeMessage { length, compression, .. } = message;
    if length > budget.largest_permit() {
        return Ok(SetAside::OverBudget { start: message.skip().await?, length });
    }
    let worst_case = match compression {
        Some(_) => cost::worst_case_memory(config.max_message_size, config).saturating_add(length),
        None => cost::worst_case_memory(length, config),
    };
    let (began, waiting) = (Instant::now(), call.enter(State::HeldBack, 1));
    let permit = budget.admit_upload(call.holder, length, worst_case).await;
    drop(waiting);
    let (admitted, holding) = (Instant::now(), call.enter(State::HoldingBudget, length));
    let message = message.read().await?;
    let arriving = admitted.elapsed();
    Ok(SetAside::Whole(LargeRequest { message, compression, permit, began, arriving }, holding))
}
