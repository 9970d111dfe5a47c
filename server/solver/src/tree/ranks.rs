//! How many nodes come before each slot of a list, in constant time and two bits a slot.

use super::Value;

const BLOCK: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Ranks {
    /// There is one more than the slots fill, so that their end has a rank too.
    blocks: Vec<Block>,
    slots: usize,
}

#[derive(Clone, Copy, Debug)]
struct Block {
    nodes_before: u32,
    /// A bit for each slot that holds a node.
    nodes: u32,
}

impl Ranks {
    pub(super) fn new<V: Value>(slots: &[V]) -> Self {
        let (whole, rest) = slots.as_chunks::<BLOCK>();
        let mut total = 0;
        let blocks = whole.iter().map(|block| bits(block)).chain([bits(rest)]).map(|nodes| {
            let block = Block { nodes_before: total, nodes };
            total += nodes.count_ones();
            block
        });
        Self { blocks: blocks.collect(), slots: slots.len() }
    }

    /// The number of nodes before `slot`, which may lie past the end.
    #[inline]
    pub(super) fn before(&self, slot: usize) -> usize {
        let slot = slot.min(self.slots);
        let Block { nodes_before, nodes } = self.blocks[slot / BLOCK];
        (nodes_before + (nodes & ((1 << (slot % BLOCK)) - 1)).count_ones()) as usize
    }

    /// The slot of the node that has `rank` nodes before it.
    pub(super) fn slot_of(&self, rank: usize) -> usize {
        let index = self.blocks.partition_point(|block| block.nodes_before as usize <= rank) - 1;
        let Block { nodes_before, nodes } = self.blocks[index];
        let later =
            (nodes_before as usize..rank).fold(nodes, |nodes, _| nodes & nodes.wrapping_sub(1));
        index * BLOCK + later.trailing_zeros() as usize
    }
}

/// Masking a table of bits vectorizes on every processor, where shifting by the index does not.
#[inline]
fn bits<V: Value>(block: &[V]) -> u32 {
    const BITS: [u32; BLOCK] = {
        let mut bits = [1; BLOCK];
        let mut index = 0;
        while index < BLOCK {
            bits[index] <<= index;
            index += 1;
        }
        bits
    };
    block.iter().zip(&BITS).fold(0, |all, (slot, bit)| all | (bit & !(slot.get() >> 31) as u32))
}
