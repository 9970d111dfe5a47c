//! The loops over a level-order list, which are nearly all the work of the classic question.
//!
//! Each is compiled a second time for processors with wider vectors and instructions on bits, and the
//! version is chosen when the program runs. What they call is marked `inline(always)`, so that it is
//! compiled both ways too.

use multiversion::multiversion;

use super::{
    Value,
    distinct::Seen,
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

/// Checks that the slots spell a tree, and returns their ranks. A large list does not fit in the cache,
/// so it is read only once.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
pub(super) fn check<V: Value>(slots: &[V]) -> Result<Ranks, ListFault> {
    let (mut ranks, mut seen) = (Ranks::with_capacity(slots.len()), Seen::for_items(slots.len()));
    let (whole, rest) = slots.as_chunks::<BLOCK>();
    for block in whole {
        read_block(block, &mut ranks, &mut seen)?;
    }
    if !rest.is_empty() {
        read_block(rest, &mut ranks, &mut seen)?;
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
    seen.check(slots, ranks.before(end)).map_err(ListFault::Repeated)?;
    Ok(ranks)
}

/// Reads at most [`BLOCK`] slots.
#[inline(always)]
fn read_block<V: Value>(block: &[V], ranks: &mut Ranks, seen: &mut Seen) -> Result<(), ListFault> {
    let (mut is_node, mut is_out_of_range) = ([0_u8; BLOCK], false);
    for (flag, slot) in is_node.iter_mut().zip(block) {
        *flag = u8::from(slot.get() >= 0);
        is_out_of_range |= slot.get() < -1;
    }
    if is_out_of_range {
        return Err(ListFault::OutOfRange);
    }
    let node_bits = to_bits(&is_node);
    ranks.push(node_bits);
    seen.add(block, node_bits);
    Ok(())
}

/// One bit for each of the flags, which are 0 or 1.
#[inline(always)]
fn to_bits(flags: &[u8; BLOCK]) -> u64 {
    /// Multiplying by this gathers the lowest bits of eight bytes in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut bits = [0; 8];
    for (byte, &eight) in bits.iter_mut().zip(flags.as_chunks().0) {
        *byte = (u64::from_le_bytes(eight).wrapping_mul(GATHER) >> 56) as u8;
    }
    u64::from_le_bytes(bits)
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
