//! A gRPC response as a plain one: its message, without the prefix and the trailers.

use bytes::Bytes;
use futures_util::{StreamExt, stream};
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
    check(response.headers())?;
    let mut body = response.into_body();
    let first = next_piece(&mut body).await?.unwrap_or_default();
    let Some(([_flag, length @ ..], start)) = first.split_first_chunk::<5>() else {
        return Err(status::internal("a reply has no prefix"));
    };
    let (length, start) = (u32::from_be_bytes(*length), first.slice_ref(start));

    let rest = length as usize - start.len();
    let body = if rest == 0 {
        next_piece(&mut body).await?;
        Body::new(Full::new(start))
    } else {
        let pieces = stream::try_unfold((body, rest), async |(mut body, rest)| {
            let Some(piece) = next_piece(&mut body).await? else { return Ok(None) };
            let rest = rest - piece.len();
            // hyper drops a body at its last byte. A call whose status is still unread by then would
            // count as cancelled.
            if rest == 0 {
                next_piece(&mut body).await?;
            }
            Ok::<_, Status>(Some((Frame::data(piece), (body, rest))))
        });
        Body::new(StreamBody::new(stream::iter([Ok(Frame::data(start))]).chain(pieces)))
    };
    let mut response = Response::new(body);
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(format.content_type()));
    response.headers_mut().insert(CONTENT_LENGTH, length.into());
    Ok(response)
}

/// The next bytes, or `None` once the call has succeeded.
async fn next_piece(body: &mut Body) -> Result<Option<Bytes>, Status> {
    match body.frame().await.transpose()?.map(Frame::into_data) {
        Some(Ok(piece)) => Ok(Some(piece)),
        Some(Err(trailers)) => trailers.trailers_ref().map_or(Ok(()), check).map(|()| None),
        None => Ok(None),
    }
}

fn check(headers: &HeaderMap) -> Result<(), Status> {
    Status::from_header_map(headers).filter(|status| status.code() != Code::Ok).map_or(Ok(()), Err)
}
