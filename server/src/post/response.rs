//! A gRPC response as a plain one: its message, without the prefix and the trailers.

use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use http::{
    HeaderMap, HeaderValue, Response,
    header::{CONTENT_LENGTH, CONTENT_TYPE},
};
use http_body::Frame;
use http_body_util::{BodyExt, Full, StreamBody};
use tonic::{Code, Status, body::Body};

use crate::{status, wire::Format};

/// Fails with the call's status, unless its message has begun. A call that ends within its message
/// leaves the body shorter than its `content-length`, which every client takes for a failure.
pub(super) async fn from_grpc(
    response: Response<Body>,
    format: Format,
) -> Result<Response<Body>, Status> {
    check_status(response.headers())?;
    let mut grpc_body = response.into_body();
    let first = next_piece(&mut grpc_body).await?.unwrap_or_default();
    let Some(([_flag, length @ ..], start)) = first.split_first_chunk::<5>() else {
        return Err(status::internal("a reply has no prefix"));
    };
    let length = u32::from_be_bytes(*length);
    let start = first.slice_ref(start);

    let missing = length as usize - start.len();
    let body = if missing == 0 {
        read_status(&mut grpc_body).await?;
        Body::new(Full::new(start))
    } else {
        let start = stream::iter([Ok(Frame::data(start))]);
        Body::new(StreamBody::new(start.chain(rest_of_message(grpc_body, missing))))
    };
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(format.content_type()));
    response.headers_mut().insert(CONTENT_LENGTH, length.into());
    Ok(response)
}

/// The `missing` bytes of a message that comes in several pieces.
fn rest_of_message(body: Body, missing: usize) -> impl Stream<Item = Result<Frame<Bytes>, Status>> {
    stream::try_unfold((body, missing), async |(mut body, missing)| {
        let Some(piece) = next_piece(&mut body).await? else { return Ok(None) };
        let missing = missing - piece.len();
        if missing == 0 {
            read_status(&mut body).await?;
        }
        Ok(Some((Frame::data(piece), (body, missing))))
    })
}

/// Reads the trailers that follow the message. This must happen before the last byte is passed on:
/// hyper then drops the body, and a call whose status is still unread would count as cancelled.
async fn read_status(body: &mut Body) -> Result<(), Status> {
    next_piece(body).await?;
    Ok(())
}

/// Returns the next bytes, or `None` once the call has succeeded.
async fn next_piece(body: &mut Body) -> Result<Option<Bytes>, Status> {
    let Some(frame) = body.frame().await.transpose()? else { return Ok(None) };
    if let Some(trailers) = frame.trailers_ref() {
        check_status(trailers)?;
    }
    Ok(frame.into_data().ok())
}

fn check_status(headers: &HeaderMap) -> Result<(), Status> {
    match Status::from_header_map(headers) {
        Some(status) if status.code() != Code::Ok => Err(status),
        _ => Ok(()),
    }
}
