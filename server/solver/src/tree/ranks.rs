//! The rank of a slot is the number of nodes before it in its list. [`Ranks`] gives it in constant
//! time, from two bits a slot.

use std::iter;

use smallvec::SmallVec;

/// How many slots a block covers.
pub(super) const BLOCK: usize = 64;

#[derive(Clone, Debug)]
pub(super) struct Ranks {
    /// A list of up to 256 slots, which holds any tree of the classic problem, needs no allocation.
    blocks: SmallVec<[Block; 4]>,
    nodes: u32,
}

#[derive(Clone, Copy, Debug)]
struct Block {
    nodes_before: u32,
    /// A bit for each slot that holds a node.
    node_bits: u64,
}

impl Ranks {
    /// The ranks of an empty list, with room for so many `slots`.
    #[inline(always)]
    pub(super) fn with_capacity(slots: usize) -> Self {
        let mut ranks = Self { blocks: SmallVec::new(), nodes: 0 };
        if slots > BLOCK * ranks.blocks.inline_size() {
            ranks.blocks.reserve_exact(slots.div_ceil(BLOCK));
        }
        ranks
    }

    /// Adds a block of slots, given a bit for each that holds a node.
    #[inline(always)]
    pub(super) fn push(&mut self, node_bits: u64) {
        self.blocks.push(Block { nodes_before: self.nodes, node_bits });
        self.nodes += node_bits.count_ones();
    }

    #[inline(always)]
    pub(super) fn nodes(&self) -> usize {
        self.nodes as usize
    }

    /// The number of nodes before `slot`, which may lie past the end.
    #[inline(always)]
    pub(super) fn before(&self, slot: usize) -> usize {
        let Some(block) = self.blocks.get(slot / BLOCK) else { return self.nodes() };
        let earlier = block.node_bits & ((1 << (slot % BLOCK)) - 1);
        (block.nodes_before + earlier.count_ones()) as usize
    }

    /// A bit for each slot that holds a node, block by block.
    #[inline(always)]
    pub(super) fn node_bits(&self) -> impl Iterator<Item = u64> {
        self.blocks.iter().map(|block| block.node_bits)
    }

    /// The first slot that is neither the root's nor a child slot of an earlier node. It may lie past
    /// the end of the list, in the last block.
    ///
    /// A slot is "open" from when its parent is read until it is read itself. Reading a missing child
    /// leaves one fewer open, and reading a node one more. So this looks for where none is left.
    #[inline(always)]
    pub(super) fn first_slot_without_parent(&self) -> Option<usize> {
        for (start, block) in (0..).step_by(BLOCK).zip(&self.blocks) {
            let mut open = 2 * i64::from(block.nodes_before) + 1 - start as i64;
            if open > BLOCK as i64 {
                continue;
            }
            for byte in block.node_bits.to_le_bytes() {
                if open <= DEEPEST_DIP[usize::from(byte)].into() {
                    return (start..).find(|&slot| slot > 2 * self.before(slot));
                }
                open += 2 * i64::from(byte.count_ones()) - 8;
            }
        }
        None
    }

    /// The slot of the node that has `rank` nodes before it.
    #[inline]
    pub(super) fn slot_of(&self, rank: usize) -> usize {
        let index = self.blocks.partition_point(|block| block.nodes_before as usize <= rank) - 1;
        let Block { nodes_before, node_bits } = self.blocks[index];
        index * BLOCK + set_bits(node_bits).nth(rank - nodes_before as usize).unwrap_or(0)
    }
}

/// For the node bits of eight slots, how far the missing children ever outnumber the nodes.
const DEEPEST_DIP: [i8; 256] = {
    let mut dips = [0; 256];
    let mut bits = 0;
    while bits < 256 {
        let mut slot = 0;
        let mut dip = 0;
        while slot < 8 {
            dip += if bits >> slot & 1 == 0 { 1 } else { -1 };
            dips[bits] = if dip > dips[bits] { dip } else { dips[bits] };
            slot += 1;
        }
        bits += 1;
    }
    dips
};

/// The indices of the bits that are set, lowest first.
#[inline(always)]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        if bits == 0 {
            return None;
        }
        let lowest = bits.trailing_zeros() as usize;
        bits &= bits - 1;
        Some(lowest)
    })
}
