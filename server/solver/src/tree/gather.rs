//! Gathering the values of a list's nodes, without the missing children between them.
//!
//! Missing children come at random, so a branch on each slot would often be mispredicted. Instead the
//! slots are read in groups as wide as a vector, and one shuffle moves a group's nodes to its front.
//! The whole vector is then stored, and the next group overwrites what is not a node:
//!
//! ```text
//! groups     5 -1  8 -1     -1  3 -1  4
//! stored     5  8  .  .
//!                  3  4  .  .
//! ```

use std::mem;

use fearless_simd::{Level, dispatch, prelude::*};

use super::{
    Value,
    ranks::{BLOCK, Ranks},
};

/// The values of a list that has so many `nodes`.
pub(super) fn values<V: Value>(slots: &[V], nodes: usize) -> Vec<i32> {
    let mut values = vec![0; nodes + BLOCK];
    dispatch!(Level::new(), simd => {
        let mut gathered = Gathered::new(simd, &mut values);
        let (blocks, rest) = slots.as_chunks::<BLOCK>();
        for block in blocks {
            gathered.add(block);
        }
        gathered.add(rest);
    });
    values.truncate(nodes);
    values
}

/// The slot of each node.
pub(super) fn slots(ranks: &Ranks) -> Vec<u32> {
    #[inline(always)]
    fn fill<S: Simd>(simd: S, ranks: &Ranks, slots: &mut [u32]) {
        let lanes = S::u32s::LEN;
        let mut group = S::u32s::from_fn(simd, |lane| lane as u32);
        let mut end = 0;
        for node_bits in ranks.node_bits() {
            for first in (0..BLOCK).step_by(lanes) {
                let bits = (node_bits >> first) % (1 << lanes);
                let nodes = group.compress(S::mask32s::from_bitmask(simd, bits));
                nodes.store_slice(&mut slots[end..end + lanes]);
                group += lanes as u32;
                end += bits.count_ones() as usize;
            }
        }
    }
    let mut slots = vec![0; ranks.nodes() + BLOCK];
    dispatch!(Level::new(), simd => fill(simd, ranks, &mut slots));
    slots.truncate(ranks.nodes());
    slots
}

/// The values gathered since the last [`Self::take`].
pub(super) struct Gathered<'a, S: Simd> {
    buffer: &'a mut [i32],
    count: usize,
    /// For each lane, the lowest slot that it has ever held.
    lowest: S::i32s,
}

impl<'a, S: Simd> Gathered<'a, S> {
    /// How many slots a vector holds.
    const LANES: usize = S::i32s::LEN;

    /// The `buffer` must hold at least a block.
    #[inline(always)]
    pub(super) fn new(simd: S, buffer: &'a mut [i32]) -> Self {
        Self { buffer, count: 0, lowest: S::i32s::splat(simd, 0) }
    }

    /// Adds up to a block of slots, and returns a bit for each that holds a node.
    #[inline(always)]
    pub(super) fn add<V: Value>(&mut self, block: &[V]) -> u64 {
        let groups = block.chunks_exact(Self::LANES);
        let rest = groups.remainder();
        let mut node_bits = 0;
        let mut first_bit = 0;
        for group in groups {
            node_bits |= self.add_group(|lane| group[lane].get()) << first_bit;
            first_bit += Self::LANES;
        }
        if block.len() < BLOCK {
            let padded = |lane| rest.get(lane).map_or(-1, |slot: &V| slot.get());
            node_bits |= self.add_group(padded) << first_bit;
        }
        node_bits
    }

    #[inline(always)]
    pub(super) fn has_room_for_a_block(&self) -> bool {
        self.count + BLOCK <= self.buffer.len()
    }

    #[inline(always)]
    pub(super) fn take(&mut self) -> &[i32] {
        &self.buffer[..mem::take(&mut self.count)]
    }

    /// Whether any slot so far was below -1.
    #[inline(always)]
    pub(super) fn any_out_of_range(&self) -> bool {
        self.lowest.simd_lt(-1).any_true()
    }

    #[inline(always)]
    fn add_group(&mut self, slot: impl Fn(usize) -> i32) -> u64 {
        let slots = S::i32s::from_fn(self.lowest.token(), slot);
        self.lowest = self.lowest.min(slots);
        let is_node = slots.simd_gt(-1);
        let node_bits = is_node.to_bitmask();
        // Every lane is written. The next group overwrites those that hold no node.
        slots.compress(is_node).store_slice(&mut self.buffer[self.count..self.count + Self::LANES]);
        self.count += node_bits.count_ones() as usize;
        node_bits
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    fn gather(simd: impl Simd, slots: &[i32]) -> (Vec<u64>, Vec<i32>, bool) {
        let mut buffer = vec![0; slots.len().next_multiple_of(BLOCK)];
        let mut values = Gathered::new(simd, &mut buffer);
        let node_bits = slots.chunks(BLOCK).map(|block| values.add(block)).collect();
        (node_bits, values.take().to_vec(), values.any_out_of_range())
    }

    fn gather_plainly(slots: &[i32]) -> (Vec<u64>, Vec<i32>, bool) {
        let node_bits =
            |block: &[i32]| block.iter().rfold(0, |bits, &slot| bits << 1 | u64::from(slot >= 0));
        (
            slots.chunks(BLOCK).map(node_bits).collect(),
            slots.iter().copied().filter(|&slot| slot >= 0).collect(),
            slots.iter().any(|&slot| slot < -1),
        )
    }

    #[test]
    fn every_set_of_instructions_gathers_as_a_plain_loop_does() {
        let mut rng = Rng::with_seed(1);
        for length in (1..=3 * BLOCK).cycle().take(4000) {
            let share_of_nodes = rng.u8(..=8);
            let slot = |_| match rng.u8(..8) < share_of_nodes {
                true => rng.i32(0..) >> rng.u8(..32),
                false => -1,
            };
            let mut slots: Vec<_> = (0..length).map(slot).collect();
            if rng.bool() {
                slots[rng.usize(..length)] = rng.choice([-2, i32::MIN]).unwrap();
            }
            for level in crate::levels::all() {
                let gathered = dispatch!(level, simd => gather(simd, &slots));
                assert_eq!(gathered, gather_plainly(&slots), "{level:?}, {slots:?}");
            }
        }
    }
}
