//! The body of a `Solve` call: each request behind gRPC's prefix.
//!
//! tonic's encoder would copy a large request, compress it on an async worker, and keep a buffer of
//! its size for as long as the call lives.

use std::io;

use bytes::{BufMut, Bytes, BytesMut};
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use http_body::Frame;
use http_body_util::StreamBody;
use tonic::body::Body;

use crate::{Compression, wire::request::Request};

/// The length of gRPC's prefix: a flag for compression, and a big-endian length.
const PREFIX: usize = 5;

/// Requests up to this size are copied together, so that many share one frame and one write.
const MAX_JOINED: usize = 64 << 10;

pub(super) fn body(
    batches: impl Stream<Item = Vec<Request>> + Send + 'static,
    compression: Option<Compression>,
) -> Body {
    let chunks = batches.then(move |batch| async move {
        match compression {
            None => Ok(plain(batch)),
            Some(compression) => {
                tokio::task::spawn_blocking(move || compressed(&batch, compression)).await?
            }
        }
    });
    let frames = |chunks: Vec<Bytes>| stream::iter(chunks).map(Frame::data).map(io::Result::Ok);
    Body::new(StreamBody::new(chunks.map_ok(frames).try_flatten()))
}

fn plain(batch: Vec<Request>) -> Vec<Bytes> {
    let is_joined = |request: &Request| request.len() <= MAX_JOINED;
    let joined: usize = batch.iter().filter(|it| is_joined(it)).map(Request::len).sum();
    let mut buffer = BytesMut::with_capacity(joined + PREFIX * batch.len());
    let mut chunks = Vec::new();
    for request in batch {
        put_prefix(&mut buffer, false, request.len());
        let [first, second] = request.parts();
        buffer.extend_from_slice(first);
        if !is_joined(&request) {
            chunks.extend([buffer.split().freeze(), request.into_second_part()]);
        } else if !second.is_empty() {
            // Empty parts are skipped, because even a copy of no bytes from an empty slice's
            // dangling pointer is slow on some processors.
            buffer.extend_from_slice(second);
        }
    }
    chunks.extend((!buffer.is_empty()).then(|| buffer.freeze()));
    chunks
}

fn compressed(batch: &[Request], compression: Compression) -> io::Result<Vec<Bytes>> {
    let mut buffer = BytesMut::new();
    for request in batch {
        let message = compression.compress(request.parts())?;
        u32::try_from(message.len()).map_err(io::Error::other)?;
        put_prefix(&mut buffer, true, message.len());
        buffer.extend_from_slice(&message);
    }
    Ok(vec![buffer.freeze()])
}

fn put_prefix(buffer: &mut BytesMut, is_compressed: bool, length: usize) {
    buffer.put_u8(is_compressed.into());
    buffer.put_u32(length as u32);
}
