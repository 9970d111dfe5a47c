//! A `repeated sfixed32` field, which may come packed, unpacked, or split into pieces.

use std::borrow::Cow;

use super::field::{Payload, Undecodable, WRONG_TYPE};

/// The length and the longest piece of a column, which tell whether it must be copied to be read.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Column<'a> {
    length: usize,
    /// The longest piece. It is nearly always the only one, and then it needs no copy.
    longest: &'a [[u8; 4]],
}

impl<'a> Column<'a> {
    /// Notes one more piece, and returns how many values it has.
    #[inline]
    pub(super) fn add(&mut self, payload: Payload<'a>) -> Result<usize, Undecodable> {
        let piece = values(payload)?;
        self.length += piece.len();
        if piece.len() > self.longest.len() {
            self.longest = piece;
        }
        Ok(piece.len())
    }

    /// The memory that [`Self::gather`] takes.
    pub(super) fn copied_bytes(&self) -> usize {
        if self.longest.len() == self.length { 0 } else { 4 * self.length }
    }

    /// The whole column, given the `pieces` that were added.
    #[inline]
    pub(super) fn gather<I>(&self, pieces: impl FnOnce() -> I) -> Cow<'a, [[u8; 4]]>
    where
        I: Iterator<Item = &'a [[u8; 4]]>,
    {
        if self.copied_bytes() == 0 {
            return Cow::Borrowed(self.longest);
        }
        let mut whole = Vec::with_capacity(self.length);
        for piece in pieces() {
            whole.extend_from_slice(piece);
        }
        Cow::Owned(whole)
    }
}

/// The values in one piece.
#[inline]
pub(super) fn values(payload: Payload<'_>) -> Result<&[[u8; 4]], Undecodable> {
    match payload {
        Payload::Fixed32(bytes) | Payload::Delimited(bytes) => match bytes.as_chunks() {
            (values, []) => Ok(values),
            _ => Err(Undecodable("a list of sfixed32 ends within a value")),
        },
        _ => Err(WRONG_TYPE),
    }
}
