//! Reads a large message, once the budget has room for it. These are stages 2 and 3 of a
//! [large request](super).

use std::{sync::Arc, time::Instant};

use bytes::Bytes;
use futures_util::{Stream, stream};
use tonic::Status;

use super::handoff::{LargeRequest, LargeRequests, MARKER, SetAside};
use crate::{
    messages::{BySize, LargeMessage, Messages},
    observe::Method,
    resources::{Call, Resources},
};

/// Gives the bytes for tonic: small messages as they are, and a marker for each that is set `aside`.
pub(crate) fn set_aside_uploads(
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
                aside.push(Box::pin(upload(message, &call, &resources)).await?)
            }
        };
        Ok(Some((bytes, (messages, aside, resources))))
    })
}

async fn upload(
    message: LargeMessage<'_>,
    call: &Call,
    resources: &Resources,
) -> Result<SetAside, Status> {
    let LargeMessage { length, compression, .. } = message;
    if length > resources.budget.largest_permit() {
        return Ok(SetAside::OverBudget { start: message.skip().await?, length });
    }

    let began = Instant::now();
    // A stream may send further messages behind this one.
    let sent_ahead = if call.record.method == Method::Solve { call.window } else { length };
    call.begin_waiting(&resources.waiting, sent_ahead)?;
    let full_window = call.footprint.count_full_window();
    let permit = resources.budget.admit_upload(call.holder, length).await;
    let mut permit = permit.map_err(|refusal| call.record.refuse(refusal))?;
    drop(full_window);

    let admitted = Instant::now();
    let holding = call.stall.holding_budget();
    let message = message.read().await?;
    if message.len() < length {
        // A chunked POST has had room for the longest that it could be.
        permit.shrink_message(message.len());
    }
    let arriving = admitted.elapsed();
    Ok(SetAside::Whole(LargeRequest { message, compression, permit, began, arriving }, holding))
}
