//! Step 1 of the fast path: finding where the items of a chunk start and end.
//!
//! Vector comparisons give a bit for each byte, with the first byte in the lowest bit. Shifting such
//! a mask left by one then tells each byte about the byte before it:
//!
//! ```text
//! text         1 2 , n u l l ,   3 4 5 ,
//! in_item      1 1 0 1 1 1 1 0 0 1 1 1 0
//! after_item   0 1 1 0 1 1 1 1 0 0 1 1 1    in_item, shifted
//! starts       1 0 0 1 0 0 0 0 0 1 0 0 0    in_item and not after_item
//! ends         0 0 1 0 0 0 0 1 0 0 0 0 1    after_item and not in_item
//! ```

use fearless_simd::{mask8x64, prelude::*, u8x64};

use super::CHUNK;

/// How many bytes are searched at once, which is the number of bits in a mask.
const BLOCK: usize = 64;

/// The offsets in a chunk of the items that end within it.
pub(super) struct Bounds {
    pub(super) starts: [u8; CHUNK],
    /// An item ends at the offset of the separator after it.
    pub(super) ends: [u8; CHUNK],
    pub(super) count: usize,
}

impl Bounds {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { starts: [0; CHUNK], ends: [0; CHUNK], count: 0 }
    }

    /// Finds the items of a chunk. If it `follows_an_item`, it begins with that item's separator.
    #[inline(always)]
    pub(super) fn find(&mut self, simd: impl Simd, chunk: &[u8], follows_an_item: bool) {
        let mut offsets = u8x64::from_fn(simd, |lane| lane as u8);
        let mut started = 0;
        let mut ended = 0;
        // These carry the last bit of each mask over to the next block.
        let mut last_content = u64::from(follows_an_item);
        let mut last_in_item = 0;
        for block in chunk.as_chunks::<BLOCK>().0 {
            let block = u8x64::from_slice(simd, block);
            let commas = block.simd_eq(b',').to_bitmask();
            let breaks = block.simd_eq(b'\n') | block.simd_eq(b'\r') | block.simd_eq(b'\t');
            let spaces = (block.simd_eq(b' ') | breaks).to_bitmask();
            let content = !(commas | spaces);

            // A comma separates only right after an item. Any other, such as the second in `1,,2`,
            // counts as part of an item. Step 2 does not know that item, and so the path stops there.
            let after_content = content << 1 | last_content;
            let in_item = content | commas & !after_content;
            let after_item = in_item << 1 | last_in_item;
            last_content = content >> (BLOCK - 1);
            last_in_item = in_item >> (BLOCK - 1);

            started += list_offsets(offsets, in_item & !after_item, &mut self.starts[started..]);
            ended += list_offsets(offsets, after_item & !in_item, &mut self.ends[ended..]);
            offsets += BLOCK as u8;
        }
        self.count = ended;
    }
}

/// Writes the `offsets` whose `bits` are set to the start of `list`, and returns how many they are.
#[inline(always)]
fn list_offsets<S: Simd>(offsets: u8x64<S>, bits: u64, list: &mut [u8]) -> usize {
    let chosen = offsets.compress(mask8x64::from_bitmask(offsets.token(), bits));
    chosen.store_slice(&mut list[..BLOCK]);
    bits.count_ones() as usize
}
