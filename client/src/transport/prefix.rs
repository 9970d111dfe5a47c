//! Putting gRPC's prefix before each request.
//!
//! tonic would copy each request into a buffer of its own. Here a large one is sent from where it
//! is.

use bytes::{BufMut, Bytes, BytesMut};

use crate::wire::request::Request;

/// The prefix is a flag that says whether the message is compressed, and its length.
const PREFIX: usize = 5;

/// A shorter part of a request is copied, so that many share one frame and one write.
const MAX_COPIED: usize = 32 << 10;

/// A request as it is sent.
pub(super) struct Message {
    is_compressed: bool,
    content: Request,
}

impl Message {
    pub(super) fn uncompressed(request: Request) -> Self {
        Self { is_compressed: false, content: request }
    }

    pub(super) fn compressed(content: Bytes) -> Self {
        Self { is_compressed: true, content: content.into() }
    }

    /// How many of its bytes are copied, with its prefix.
    fn copied_length(&self) -> usize {
        let length = self.content.len();
        if length <= MAX_COPIED { PREFIX + length } else { PREFIX }
    }
}

/// The bytes of these messages, in as few pieces as can be had without copying a large part.
pub(super) fn with_prefixes(messages: Vec<Message>) -> Vec<Bytes> {
    let mut joined = BytesMut::with_capacity(messages.iter().map(Message::copied_length).sum());
    let mut pieces = Vec::new();
    for Message { is_compressed, content } in messages {
        joined.put_u8(is_compressed.into());
        // The encoder has rejected any request that is too long for this.
        joined.put_u32(content.len() as u32);
        for part in content.into_parts() {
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
