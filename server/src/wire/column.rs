//! A `repeated sfixed32` field, which may come packed, unpacked, or split into pieces.

use std::borrow::Cow;

use super::field::{Payload, Undecodable, WRONG_TYPE};

/// The length and the longest piece of a column, which tell whether it must be copied to be read.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Column<'a> {
    pub(super) length: usize,
    /// The longest piece. It is nearly always the only one, and then it is read where it lies.
    longest: &'a [[u8; 4]],
}

impl<'a> Column<'a> {
    /// Notes one more piece, and returns its values.
    pub(super) fn add(&mut self, payload: Payload<'a>) -> Result<&'a [[u8; 4]], Undecodable> {
        let piece = values(payload)?;
        self.length += piece.len();
        if piece.len() > self.longest.len() {
            self.longest = piece;
        }
        Ok(piece)
    }

    /// The memory that [`Self::gather`] takes.
    pub(super) fn copied_bytes(&self) -> usize {
        if self.longest.len() == self.length { 0 } else { 4 * self.length }
    }

    /// The whole column, given the `pieces` that were added.
    pub(super) fn gather(&self, pieces: impl Iterator<Item = Payload<'a>>) -> Cow<'a, [[u8; 4]]> {
        if self.copied_bytes() == 0 {
            return Cow::Borrowed(self.longest);
        }
        let mut whole = Vec::with_capacity(self.length);
        pieces.flat_map(values).for_each(|piece| whole.extend_from_slice(piece));
        Cow::Owned(whole)
    }
}

fn values(payload: Payload<'_>) -> Result<&[[u8; 4]], Undecodable> {
    match payload {
        Payload::Fixed32(bytes) | Payload::Delimited(bytes) => match bytes.as_chunks() {
            (values, []) => Ok(values),
            _ => Err(Undecodable("a list of sfixed32 ends within a value")),
        },
        _ => Err(WRONG_TYPE),
    }
}
