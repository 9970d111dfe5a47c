//! The loops over a level-order list, which are nearly all the work of the classic question.
//!
//! Each is compiled a second time for processors with wider vectors and instructions on bits, and the
//! version is chosen when the program runs. What they call is marked `inline(always)`, so that it is
//! compiled both ways too.

use multiversion::multiversion;
use wide::i8x16;

use super::{
    Value,
    distinct::{BitTable, ByteTable, Seen},
    ranks::{BLOCK, Ranks},
};
use crate::Rejection;

/// How many of the slots hold a node.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
pub fn count_nodes<V: Value>(slots: &[V]) -> usize {
    slots.len() - slots.iter().map(|slot| slot.get() as u32 >> 31).sum::<u32>() as usize
}

/// The first fault that [`check`] found in a list.
pub(super) enum ListFault {
    /// A slot is below -1.
    OutOfRange,
    /// The tree has no child slots left at this slot, but a node follows.
    RunsOutAt(usize),
    Repeated(Rejection),
}

/// Checks that the slots spell a tree, and fills the empty `ranks`. A large list does not fit in the
/// cache, so it is read only once.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
pub(super) fn check<V: Value>(slots: &[V], ranks: &mut Ranks) -> Result<(), ListFault> {
    if slots.len() < ByteTable::LENGTH {
        check_with(&mut ByteTable::new(), slots, ranks)
    } else {
        check_with(&mut BitTable::for_items(slots.len()), slots, ranks)
    }
}

#[inline(always)]
fn check_with<V: Value>(
    seen: &mut impl Seen,
    slots: &[V],
    ranks: &mut Ranks,
) -> Result<(), ListFault> {
    let (whole, rest) = slots.as_chunks::<BLOCK>();
    // Marking runs one block behind, so that it never waits for a block's bits to be computed.
    let mut unmarked = None;
    for block in whole {
        let node_bits = node_bits(block)?;
        ranks.push(node_bits);
        if let Some((block, node_bits)) = unmarked.replace((block, node_bits)) {
            seen.add(block, node_bits);
        }
    }
    if let Some((block, node_bits)) = unmarked {
        seen.add(block, node_bits);
    }
    if !rest.is_empty() {
        let mut block = [-1; BLOCK];
        block.iter_mut().zip(rest).for_each(|(copy, slot)| *copy = slot.get());
        let node_bits = node_bits(&block)?;
        ranks.push(node_bits);
        seen.add(&block, node_bits);
    }

    // Each level has two slots for every node of the level above, and the last must reach the end.
    let mut end = 0;
    while end < slots.len() {
        let next = 2 * ranks.before(end) + 1;
        if next == end {
            return Err(ListFault::RunsOutAt(end));
        }
        end = next;
    }
    seen.check(slots, ranks.nodes()).map_err(ListFault::Repeated)
}

/// A bit for each slot that holds a node.
#[inline(always)]
fn node_bits<V: Value>(block: &[V; BLOCK]) -> Result<u64, ListFault> {
    if block.iter().fold(false, |any, slot| any | (slot.get() < -1)) {
        return Err(ListFault::OutOfRange);
    }
    // Only a missing child is negative, and one instruction collects the signs of 16 bytes.
    let mut missing = 0;
    for (index, slots) in block.as_chunks::<16>().0.iter().enumerate() {
        let mut signs = [0; 16];
        signs.iter_mut().zip(slots).for_each(|(sign, slot)| *sign = (slot.get() >> 31) as i8);
        missing |= u64::from(i8x16::from_array(signs).to_bitmask()) << (16 * index);
    }
    Ok(!missing)
}

/// The sizes of the two subtrees below the node that has `rank` nodes before it.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
pub(super) fn subtree_sizes(ranks: &Ranks, rank: usize) -> (usize, usize) {
    // Where, on one level, the left subtree starts, the right one starts, and that one ends.
    let (mut start, mut middle, mut end) = (2 * rank + 1, 2 * rank + 2, 2 * rank + 3);
    let (mut left, mut right) = (0, 0);
    while start < end {
        let before = [ranks.before(start), ranks.before(middle), ranks.before(end)];
        left += before[1] - before[0];
        right += before[2] - before[1];
        [start, middle, end] = before.map(|rank| 2 * rank + 1);
    }
    (left, right)
}
