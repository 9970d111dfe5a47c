//! Stubs whose messages are undecoded bytes.
//!
//! prost recurses on nested trees, and a decoding error ends a tonic stream. With bytes, the server
//! decodes in a loop and answers a bad request like any other, and the SDK sends a game again
//! without encoding it again.

use bytes::{Buf, BufMut, Bytes};
use tonic::{
    Status,
    codec::{self, DecodeBuf, EncodeBuf},
};

#[cfg(any(feature = "client", feature = "server"))]
pub use stubs::*;

#[cfg(any(feature = "client", feature = "server"))]
#[allow(missing_docs, clippy::default_constructed_unit_structs)]
mod stubs {
    include!(concat!(env!("OUT_DIR"), "/raw/treecolor.v1.rs"));
}

/// Passes each message through as it is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Codec;

impl codec::Codec for Codec {
    type Encode = Bytes;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl codec::Encoder for Codec {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, message: Bytes, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&message);
        Ok(())
    }
}

impl codec::Decoder for Codec {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}
