//! Checking that no value appears twice.
//!
//! Each value marks one place in a table. If as many places are marked as there are values, they are
//! distinct. Otherwise a value is repeated, or two values that are far apart share a place, and
//! sorting tells which.

use smallvec::{SmallVec, smallvec};

use super::{Value, ranks::set_bits, value};
use crate::{Reason, Rejection};

/// The places that values have marked.
#[expect(clippy::large_enum_variant, reason = "a small tree is checked without allocating")]
pub(super) enum Seen {
    /// For a short list: a byte for each value below 255, and a last one that -1 marks. Marking a byte
    /// is faster than marking a bit.
    Bytes([u8; 256]),
    /// For a long list: a bit for each value, so that the table stays in the cache. Its length is a
    /// power of two, and covers the values up to at least four times the length of the list.
    Bits(Vec<u64>),
}

impl Seen {
    /// An empty table for a list of so many `items`.
    #[inline(always)]
    pub(super) fn for_items(items: usize) -> Self {
        match items {
            ..256 => Self::Bytes([0; 256]),
            _ => Self::Bits(vec![0; items.div_ceil(16).next_power_of_two()]),
        }
    }

    /// Marks the values in a block of at most 64 `items`. `node_bits` has a bit for each that is not -1.
    #[inline(always)]
    pub(super) fn add<V: Value>(&mut self, items: &[V], node_bits: u64) {
        match self {
            Self::Bytes(table) => {
                for item in items {
                    table[usize::from(item.get() as u8)] = 1;
                }
            }
            Self::Bits(table) => {
                let table = table.as_mut_slice();
                let Some(last) = table.len().checked_sub(1) else { return };
                // Missing children come at random. Following the bits avoids a branch on each.
                for place in set_bits(node_bits) {
                    let value = items[place].get() as usize;
                    // The XOR puts consecutive values in different words, so that marking one need
                    // not wait for the one before.
                    table[((value / 64) ^ (value % 64)) & last] |= 1 << (value % 64);
                }
            }
        }
    }

    /// Checks the `nodes` values among `items`, which have all been added. The rejection names the
    /// smallest repeated value.
    #[inline(always)]
    pub(super) fn check<V: Value>(self, items: &[V], nodes: usize) -> Result<(), Rejection> {
        let marked = match self {
            Self::Bytes(mut table) => {
                table[255] = 0;
                usize::from(table.iter().sum::<u8>())
            }
            Self::Bits(table) => table.iter().map(|word| word.count_ones() as usize).sum(),
        };
        if marked == nodes { Ok(()) } else { check_by_sorting(items, nodes) }
    }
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
            let message = format!("the value {} appears twice; give each node its own", pair[0]);
            Err(Rejection::of_tree(Reason::DuplicateNode, message))
        }
        None => Ok(()),
    }
}
