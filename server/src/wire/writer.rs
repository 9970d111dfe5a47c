//! Writing protobuf fields, or only counting their bytes.
//!
//! This serves the small messages of a solution: field numbers are below 16, so that a key is one
//! byte, and a nested message is under 128 bytes long, so that its length is one byte too.

use bytes::BufMut;

/// A destination for fields.
pub(super) trait Writer {
    /// Adds a field that holds an enum, a bool or an `int32` that is not negative.
    fn number(&mut self, field: u8, value: u32);

    /// Adds a field that holds the message which `content` writes.
    fn message(&mut self, field: u8, content: impl FnOnce(&mut Self));
}

/// Counts the bytes that fields take.
#[derive(Debug, Default)]
pub(super) struct Counter {
    pub(super) bytes: usize,
}

impl Writer for Counter {
    #[inline]
    fn number(&mut self, _: u8, value: u32) {
        self.bytes +=
            1 + if value < 0x80 { 1 } else { prost::length_delimiter_len(value as usize) };
    }

    #[inline]
    fn message(&mut self, _: u8, content: impl FnOnce(&mut Self)) {
        self.bytes += 2;
        content(self);
    }
}

/// Gathers up to 255 bytes on the stack, which is faster than growing a buffer byte by byte.
#[derive(Debug)]
pub(super) struct SmallMessage {
    bytes: [u8; 256],
    /// As a `u8`, this is always an index within `bytes`, so writing needs no bounds check.
    length: u8,
}

const VARINT: u8 = 0;
const DELIMITED: u8 = 2;

impl SmallMessage {
    #[inline]
    pub(super) fn new() -> Self {
        Self { bytes: [0; 256], length: 0 }
    }

    /// Starts a field of any `length`, whose content the caller writes next.
    #[inline]
    pub(super) fn header(&mut self, field: u8, length: usize) {
        self.key_and_varint(field << 3 | DELIMITED, length as u64);
    }

    /// Moves all that has been written to the end of `out`.
    #[inline]
    pub(super) fn move_to(&mut self, out: &mut impl BufMut) {
        out.put_slice(&self.bytes[..self.length.into()]);
        self.length = 0;
    }

    #[inline]
    fn key_and_varint(&mut self, key: u8, mut value: u64) {
        let mut end = self.length;
        let mut push = |byte| {
            self.bytes[usize::from(end)] = byte;
            end += 1;
        };
        push(key);
        while value >= 0x80 {
            push(value as u8 | 0x80);
            value >>= 7;
        }
        push(value as u8);
        self.length = end;
    }
}

impl Writer for SmallMessage {
    #[inline]
    fn number(&mut self, field: u8, value: u32) {
        self.key_and_varint(field << 3 | VARINT, value.into());
    }

    #[inline]
    fn message(&mut self, field: u8, content: impl FnOnce(&mut Self)) {
        self.header(field, 0);
        let start = self.length;
        content(self);
        self.bytes[usize::from(start - 1)] = self.length - start;
    }
}
