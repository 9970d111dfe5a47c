//! Writing protobuf fields, or only counting their bytes.
//!
//! This serves the small messages of a solution: field numbers are below 16, so that a key is one
//! byte, and a nested message is under 128 bytes long, so that its length is one byte too.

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
        self.bytes += 1 + varint_len(value);
    }

    #[inline]
    fn message(&mut self, _: u8, content: impl FnOnce(&mut Self)) {
        self.bytes += 2;
        content(self);
    }
}

/// Writes fields into bytes that are there already. A field is written as one word, so the bytes must
/// go on for [`Self::SLACK`] more than are kept.
#[derive(Debug)]
pub(super) struct Cursor<'a> {
    bytes: &'a mut [u8],
    pub(super) end: usize,
}

const VARINT: u8 = 0;
const DELIMITED: u8 = 2;

impl<'a> Cursor<'a> {
    pub(super) const SLACK: usize = size_of::<u64>();

    #[inline]
    pub(super) fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, end: 0 }
    }

    /// Starts a field of any `length` that gRPC can carry, whose content the caller writes next.
    #[inline]
    pub(super) fn header(&mut self, field: u8, length: usize) {
        self.key_and_varint(field << 3 | DELIMITED, length as u32);
    }

    #[inline]
    pub(super) fn text(&mut self, field: u8, text: &str) {
        self.header(field, text.len());
        self.bytes[self.end..][..text.len()].copy_from_slice(text.as_bytes());
        self.end += text.len();
    }

    #[inline(always)]
    fn key_and_varint(&mut self, key: u8, value: u32) {
        let (length, mut varint) = (varint_len(value), u64::from(value));
        if value >= 0x80 {
            // Each step moves all the later groups of seven bits up by one.
            for byte in 1..5 {
                varint += varint & u64::MAX << (8 * byte - 1);
            }
            varint |= 0x80_80_80_80 >> (8 * (5 - length));
        }
        let word = varint << 8 | u64::from(key);
        self.bytes[self.end..self.end + Self::SLACK].copy_from_slice(&word.to_le_bytes());
        self.end += 1 + length;
    }
}

impl Writer for Cursor<'_> {
    #[inline(always)]
    fn number(&mut self, field: u8, value: u32) {
        self.key_and_varint(field << 3 | VARINT, value);
    }

    #[inline(always)]
    fn message(&mut self, field: u8, content: impl FnOnce(&mut Self)) {
        self.header(field, 0);
        let start = self.end;
        content(self);
        self.bytes[start - 1] = (self.end - start) as u8;
    }
}

#[inline(always)]
fn varint_len(value: u32) -> usize {
    if value < 0x80 { 1 } else { (value.ilog2() as usize * 9 + 73) / 64 }
}
