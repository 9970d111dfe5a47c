//! The loops over a level-order list, which are nearly all the work of the classic question.
//!
//! `dispatch!` compiles each for several sets of vector instructions, and chooses among them when the
//! program runs. What it calls is marked `inline(always)`, so that it is compiled in each way too.

use fearless_simd::{Level, Simd, dispatch};
use prefetch_index::prefetch_index;

use super::{
    Value, distinct,
    gather::Gathered,
    marks::{BitTable, ByteTable, Seen},
    ranks::{BLOCK, Ranks},
};
use crate::Rejection;

/// A large list does not fit in the cache, so its slots are fetched this far ahead of their turn.
const FETCH_AHEAD: usize = 1024;
const SLOTS_IN_A_CACHE_LINE: usize = 16;

/// The first fault that [`check`] found in a list.
pub(super) enum ListFault {
    /// A slot is below -1.
    OutOfRange,
    /// The tree has no child slots left at this slot, but a node follows.
    RunsOutAt(usize),
    Repeated(Rejection),
}

/// Checks that the slots spell a tree, and fills the empty `ranks`.
#[inline]
pub(super) fn check<V: Value>(slots: &[V], ranks: &mut Ranks) -> Result<(), ListFault> {
    // A longer buffer makes a long list faster, but zeroing it would slow a short one.
    let marked = if slots.len() < ByteTable::LENGTH {
        dispatch!(Level::new(), simd => {
            check_with(Gathered::new(simd, &mut [0; 2 * BLOCK]), &mut ByteTable::new(), slots, ranks)
        })
    } else {
        let mut seen = BitTable::for_items(slots);
        dispatch!(Level::new(), simd => {
            check_with(Gathered::new(simd, &mut [0; 4 * BLOCK]), &mut seen, slots, ranks)
        })
    }?;
    if marked == ranks.nodes() {
        return Ok(());
    }
    distinct::check(slots, ranks.nodes()).map_err(ListFault::Repeated)
}

/// Checks everything except that the values are distinct. Returns how many entries they have marked.
#[inline(always)]
fn check_with<V: Value>(
    mut values: Gathered<'_, impl Simd>,
    seen: &mut impl Seen,
    slots: &[V],
    ranks: &mut Ranks,
) -> Result<usize, ListFault> {
    let (blocks, rest) = slots.as_chunks::<BLOCK>();
    for block in blocks {
        // Fetching past the end of the list is harmless.
        for line in (0..BLOCK).step_by(SLOTS_IN_A_CACHE_LINE) {
            prefetch_index(block, FETCH_AHEAD + line);
        }
        ranks.push(values.add(block));
        if !values.has_room_for_a_block() {
            seen.add(values.take());
        }
    }
    if !rest.is_empty() {
        ranks.push(values.add(rest));
    }
    seen.add(values.take());
    if values.any_out_of_range() {
        return Err(ListFault::OutOfRange);
    }

    if let Some(slot) = ranks.first_slot_without_parent().filter(|&slot| slot < slots.len()) {
        return Err(ListFault::RunsOutAt(slot));
    }
    Ok(seen.marked())
}

/// The sizes of the two subtrees below the node that has `rank` nodes before it.
#[inline(always)]
pub(super) fn subtree_sizes(ranks: &Ranks, rank: usize) -> (usize, usize) {
    // These are the slots at which, on one level, the left subtree starts, the right one starts, and
    // that one ends.
    let [mut start, mut middle, mut end] = [1, 2, 3].map(|offset| 2 * rank + offset);
    let mut left = 0;
    let mut right = 0;
    while start < end {
        let before = [ranks.before(start), ranks.before(middle), ranks.before(end)];
        left += before[1] - before[0];
        right += before[2] - before[1];
        // If the next level starts where this one ends, no other node lies between them.
        let was_the_whole_level = 2 * before[0] + 1 == end;
        [start, middle, end] = before.map(|rank| 2 * rank + 1);
        // If one subtree has a whole level, all later nodes are its own. This spares a chain the walk.
        let is_one_sided = (start == middle) | (middle == end);
        if was_the_whole_level & is_one_sided {
            let rest = ranks.nodes() - before[2];
            return if start == middle { (left, right + rest) } else { (left + rest, right) };
        }
    }
    (left, right)
}
