//! Putting gRPC's prefix before requests that are not compressed.
//!
//! tonic would copy each request into a buffer of its own. Here a large one is sent from where it is.

use bytes::{BufMut, Bytes, BytesMut};

use crate::wire::request::Request;

/// A flag that says "not compressed", and the length.
const PREFIX: usize = 5;

/// A shorter part of a request is copied, so that many share one frame and one write.
const MAX_COPIED: usize = 32 << 10;

/// The bytes of these requests, in as few pieces as can be had without copying a large part.
pub(super) fn with_prefixes(requests: Vec<Request>) -> Vec<Bytes> {
    let copied =
        |request: &Request| Some(request.len()).filter(|&it| it <= MAX_COPIED).unwrap_or(0);
    let mut joined = BytesMut::with_capacity(requests.iter().map(|it| PREFIX + copied(it)).sum());
    let mut pieces = Vec::new();
    for request in requests {
        joined.put_u8(0);
        // The encoder has rejected any request that is too long for this.
        joined.put_u32(request.len() as u32);
        for part in request.into_parts() {
            if part.len() <= MAX_COPIED {
                joined.extend_from_slice(&part);
            } else {
                pieces.extend([joined.split().freeze(), part]);
            }
        }
    }
    pieces.push(joined.freeze());
    pieces.retain(|piece| !piece.is_empty());
    pieces
}
