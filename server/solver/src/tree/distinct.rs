//! Checking that no value appears twice.
//!
//! Each value marks one place in a table. If as many places are marked as there are values, they are
//! distinct. Otherwise a value is repeated, or two values that are far apart share a place, and
//! sorting tells which.

use smallvec::{SmallVec, smallvec};

use super::{Value, value};
use crate::{Reason, Rejection};

/// A table of the places that values have marked.
pub(super) trait Seen {
    /// Marks the values, none of which is negative.
    fn add(&mut self, values: &[i32]);

    fn marked(&self) -> usize;

    /// Checks the `nodes` values among `items`, which have all been added. The rejection names the
    /// smallest repeated value.
    #[inline(always)]
    fn check<V: Value>(&self, items: &[V], nodes: usize) -> Result<(), Rejection> {
        if self.marked() == nodes { Ok(()) } else { check_by_sorting(items, nodes) }
    }
}

/// For a short list: a byte for each value below 256. It needs no allocation, and marking a byte is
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

/// For a long list: a bit for each value, so that the table stays in the cache. Its length is a power
/// of two, and covers the values up to at least twice the length of the list.
pub(super) struct BitTable(Vec<u64>);

impl BitTable {
    #[inline(always)]
    pub(super) fn for_items(items: usize) -> Self {
        Self(vec![0; items.div_ceil(32).next_power_of_two()])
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
        group.into_iter().for_each(&mut mark);
    }
    rest.iter().copied().for_each(mark);
}

/// Whether no value appears twice. A negative one is no node's value, and may.
pub fn are_distinct<V: Value>(values: &[V]) -> bool {
    check_by_sorting(values, super::count_nodes(values)).is_ok()
}

/// Checks `values`, none of which is negative.
pub(super) fn check_values(values: &[i32]) -> Result<(), Rejection> {
    let mut seen = BitTable::for_items(values.len());
    seen.add(values);
    seen.check(values, values.len())
}

#[inline(never)]
fn check_by_sorting<V: Value>(items: &[V], nodes: usize) -> Result<(), Rejection> {
    // Every item is written, and only a node moves the end on, which avoids a mispredicted branch.
    let mut buffer: SmallVec<[i32; 128]> = smallvec![0; nodes + 1];
    let (values, mut end) = (buffer.as_mut_slice(), 0);
    for item in items {
        values[end] = item.get();
        end += usize::from(item.get() >= 0);
    }
    let values = &mut values[..end];
    value::sort(values, |&value| value as u32);
    match values.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => {
            let mut places = (0..items.len()).filter(|&place| items[place].get() == pair[0]);
            let format = "the value {0} appears twice; give each node its own";
            let rejection = Rejection::about(&pair[..1], Reason::DuplicateNode, "tree", format);
            Err(rejection.at(places.nth(1).unwrap_or(0)))
        }
        None => Ok(()),
    }
}
