//! One call: its way in, its way out, and the clocks that can end it.

use std::{future, sync::Arc};

use bytes::Bytes;
use h2::{RecvStream, server::SendResponse};
use http::Request;
use http_body_util::StreamBody;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Status, body::Body};
use tower::ServiceExt;

use super::{
    Parcels,
    backlog::Backlog,
    conduit::Conduit,
    deadline,
    inflate::Compression,
    intake::{self, Call},
    outflow::Outflow,
    stall::Activity,
};
use crate::{
    routes::{Admitted, Handler},
    server::Shared,
    status,
};

pub(super) async fn serve(
    request: Request<RecvStream>,
    respond: SendResponse<Bytes>,
    shared: Arc<Shared>,
) {
    let activity = Activity::default();
    let mut outflow = Outflow::new(respond, &activity);
    // The slot is kept until the status has gone, but the call's budget is not.
    let (result, _slot) = match shared.routes.admit(&request) {
        Ok(Admitted { handler, rpc, slot }) => {
            let solving = rpc.map(|_| shared.solving.token());
            let parcels = Parcels::default();
            let call = Call {
                shared: &shared,
                activity: &activity,
                parcels: &parcels,
                compression: None,
                rpc,
            };
            (carry(call, request, handler, &mut outflow).await, Some((slot, solving)))
        }
        Err(refusal) => (Err(refusal), None),
    };
    if let Err(status) = result {
        tracing::debug!(code = ?status.code(), cause = status.message(), "call ended early");
        _ = outflow.end(status).await;
    }
}

/// Runs the call to its end, or to a status that is still to be sent.
async fn carry(
    mut call: Call<'_>,
    request: Request<RecvStream>,
    handler: Handler,
    outflow: &mut Outflow<'_>,
) -> Result<(), Status> {
    let Shared { config, draining, closing, .. } = &**call.shared;
    if call.rpc.is_some() && draining.is_cancelled() {
        return Err(status::draining());
    }
    let (mut head, stream) = request.into_parts();
    call.compression = Compression::take(&mut head.headers)?;
    let deadline = deadline::passed(&head.headers);
    head.extensions.insert(call.parcels.clone());

    let (onward, body) = mpsc::channel(1);
    let intake = async {
        // Health has to answer while the server drains.
        let until = if call.rpc.is_some() { draining } else { closing };
        intake::run(call, Conduit::new(Backlog::new(stream), onward, call.activity, until)).await;
        future::pending().await
    };
    let request = Request::from_parts(head, Body::new(StreamBody::new(ReceiverStream::new(body))));
    let response = async {
        let Ok(response) = handler.oneshot(request).await;
        response
    };
    tokio::select! {
        biased;
        () = deadline => Err(status::deadline_exceeded()),
        never = intake => never,
        _ = outflow.relay(response, call.parcels) => Ok(()),
        () = call.activity.stalled(config.stall_timeout) => {
            tracing::warn!("a call stalled while it held memory budget");
            Err(status::stalled(config.stall_timeout))
        }
        () = closing.cancelled() => Err(status::draining()),
    }
}
