//! The quick proof that no value appears twice, for values that lie close together.
//!
//! Each value marks one entry of a table. If as many entries are marked as there are values, they are
//! distinct. Otherwise a value is repeated, or two values that are far apart share an entry, and
//! [`distinct`] tells which.

use super::{Value, distinct};
use crate::Rejection;

/// A table of the entries that values have marked.
pub(super) trait Seen {
    /// Marks the values, none of which is negative.
    fn add(&mut self, values: &[i32]);

    fn marked(&self) -> usize;
}

/// The table for a short list has a byte for each value below 256. It needs no allocation, and marking a byte is
/// faster than marking a bit.
pub(super) struct ByteTable([u8; Self::LENGTH]);

impl ByteTable {
    /// It serves lists that are shorter than this, so the number of its marks fits in a byte.
    pub(super) const LENGTH: usize = 256;

    #[inline(always)]
    pub(super) fn new() -> Self {
        Self([0; Self::LENGTH])
    }
}

impl Seen for ByteTable {
    #[inline(always)]
    fn add(&mut self, values: &[i32]) {
        for_each_in_groups(values, |value| self.0[usize::from(value as u8)] = 1);
    }

    #[inline(always)]
    fn marked(&self) -> usize {
        self.0.iter().copied().fold(0, u8::wrapping_add).into()
    }
}

/// The table for a long list has a bit for each value, so that it stays in the cache. Its length is a power
/// of two, and covers the values up to at least twice the length of the list.
pub(super) struct BitTable(Vec<u64>);

impl BitTable {
    /// If the first and the last value are too far apart for it, the table is empty and marks nothing.
    #[inline(always)]
    pub(super) fn for_items<V: Value>(items: &[V]) -> Self {
        let words = items.len().div_ceil(32).next_power_of_two();
        let is_covered = match items {
            [first, .., last] => first.get().abs_diff(last.get()) as usize / 64 < words,
            _ => true,
        };
        Self(vec![0; if is_covered { words } else { 0 }])
    }
}

impl Seen for BitTable {
    #[inline(always)]
    fn add(&mut self, values: &[i32]) {
        let table = self.0.as_mut_slice();
        let Some(last) = table.len().checked_sub(1) else { return };
        for_each_in_groups(values, |value| {
            let value = value.cast_unsigned() as usize;
            table[(value / 64) & last] |= 1 << (value % 64);
        });
    }

    #[inline(always)]
    fn marked(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }
}

/// Reading eight values before marking any lets the marks overlap in time.
#[inline(always)]
fn for_each_in_groups(values: &[i32], mut mark: impl FnMut(i32)) {
    let (groups, rest) = values.as_chunks::<8>();
    for &group in groups {
        for value in group {
            mark(value);
        }
    }
    for &value in rest {
        mark(value);
    }
}

/// Checks `values`, none of which is negative.
pub(super) fn check_values(values: &[i32]) -> Result<(), Rejection> {
    let mut seen = BitTable::for_items(values);
    seen.add(values);
    if seen.marked() == values.len() { Ok(()) } else { distinct::check(values, values.len()) }
}
