//! A large message is read only once it has its length of the memory budget. It is then set aside for
//! the service, and tonic gets only its marker.

use std::{sync::Arc, time::Instant};

use bytes::Bytes;
use futures_util::{Stream, stream};
use tonic::Status;

use super::handoff::{LargeRequest, LargeRequests, MARKER, SetAside};
use crate::{
    messages::{BySize, LargeMessage, Messages},
    resources::{Budget, Call, Resources},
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
                aside.push(Box::pin(read(message, &call, &resources.budget)).await?)
            }
        };
        Ok(Some((bytes, (messages, aside, resources))))
    })
}

async fn read(
    message: LargeMessage<'_>,
    call: &Arc<Call>,
    budget: &Budget,
) -> Result<SetAside, Status> {
    let LargeMessage { length, compression, .. } = message;
    if length > budget.largest_permit() {
        return Ok(SetAside::OverBudget { start: message.skip().await?, length });
    }
    let (began, waiting) = (Instant::now(), call.footprint.hold_back());
    let permit = budget.admit_upload(call.holder, length).await;
    let permit = permit.map_err(|refusal| call.record.refuse(refusal))?;
    drop(waiting);
    let (admitted, holding) = (Instant::now(), call.stall.holding_budget());
    let message = message.read().await?;
    let arriving = admitted.elapsed();
    Ok(SetAside::Whole(LargeRequest { message, compression, permit, began, arriving }, holding))
}
