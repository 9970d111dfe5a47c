//! Reading the items that programs write, many at once: whole numbers and one spelling of a missing
//! child, with a comma, white space or both after each.
//!
//! Nulls and numbers alternate at random, so a branch on an item would often be mispredicted. Instead
//! bit masks tell where the items of a chunk of text start and end, and each lane of a vector then
//! reads one of them. It all stops at the first item that is anything else.

use fearless_simd::{Level, dispatch, mask8x64, prelude::*, u8x64};

/// How many bytes are searched at once.
const BLOCK: usize = 64;
/// How many are searched before their items are read. A place among them fits in a byte.
const CHUNK: usize = 256;
/// An item is read from so many bytes before its end.
const TAIL: usize = 16;
/// The most bytes in an item.
const LONGEST: usize = 12;

/// The spelling of a missing child, as the three words that end an item.
#[derive(Clone, Copy, Debug)]
pub(super) struct Null {
    length: u32,
    words: [u32; 3],
}

impl Null {
    /// One that is too long matches no item.
    #[inline]
    pub(super) fn spelled(spelling: &str) -> Self {
        let spelling = if spelling.len() > LONGEST { "" } else { spelling };
        let mut bytes = [0; LONGEST];
        bytes[LONGEST - spelling.len()..].copy_from_slice(spelling.as_bytes());
        let words = std::array::from_fn(|word| u32::from_le_bytes(bytes.as_chunks().0[word]));
        Self { length: spelling.len() as u32, words }
    }
}

/// Adds the items from `start` on to `slots`. Returns the end of the last, unless there was none.
pub(super) fn read(text: &[u8], start: usize, null: Null, slots: &mut Vec<i32>) -> Option<usize> {
    let end = dispatch!(Level::new(), simd => read_chunks(simd, text, start, null, slots));
    (end > start).then_some(end)
}

/// Each chunk starts where the last whole item of the one before ends.
#[inline(always)]
fn read_chunks<S: Simd>(
    simd: S,
    text: &[u8],
    start: usize,
    null: Null,
    slots: &mut Vec<i32>,
) -> usize {
    let lanes = S::u32s::LEN;
    let (mut at, mut items) = (start, Items { starts: [0; CHUNK], ends: [0; CHUNK], count: 0 });
    loop {
        let padded;
        let window = match text.get(at.wrapping_sub(TAIL)..).and_then(<[u8]>::first_chunk) {
            Some(window) => window,
            None => {
                padded = pad(&text[at..]);
                &padded
            }
        };
        items.find(simd, &window[TAIL..], at > start);
        let mut taken = 0;
        while taken < items.count {
            let (read, is_good) = items.read(simd, window, taken, null);
            let good = (is_good.to_bitmask().trailing_ones() as usize).min(items.count - taken);
            // Adding a whole vector and cutting it short is faster than a copy of any length.
            slots.extend_from_slice(read.as_slice());
            slots.truncate(slots.len() - lanes + good);
            taken += good;
            if good < lanes {
                break;
            }
        }
        at += items.ends[..taken].last().map_or(0, |&end| end.into());
        if taken == 0 || taken < items.count {
            return at;
        }
    }
}

/// A chunk at either end of the text, with room for a tail before it.
#[inline(never)]
fn pad(rest: &[u8]) -> [u8; TAIL + CHUNK] {
    let (mut window, length) = ([0; TAIL + CHUNK], rest.len().min(CHUNK));
    window[TAIL..][..length].copy_from_slice(&rest[..length]);
    window
}

/// The items that end within a chunk.
struct Items {
    starts: [u8; CHUNK],
    ends: [u8; CHUNK],
    count: usize,
}

impl Items {
    #[inline(always)]
    fn find(&mut self, simd: impl Simd, chunk: &[u8], follows_an_item: bool) {
        let mut places = u8x64::from_fn(simd, |lane| lane as u8);
        let (mut started, mut ended) = (0, 0);
        // Whether the byte before the block lets a comma follow, and whether it is in an item.
        let (mut may_end, mut in_item) = (u64::from(follows_an_item), 0);
        for block in chunk.as_chunks::<BLOCK>().0 {
            let block = u8x64::from_slice(simd, block);
            let commas = block.simd_eq(b',').to_bitmask();
            let breaks = block.simd_eq(b'\n') | block.simd_eq(b'\r') | block.simd_eq(b'\t');
            let others = !(block.simd_eq(b' ') | breaks).to_bitmask() & !commas;
            // A comma separates only right after an item. Any other is left in one, and spoils it.
            let inside = others | commas & !(others << 1 | may_end);
            let after_inside = inside << 1 | in_item;
            (may_end, in_item) = (others >> 63, inside >> 63);
            for (bits, list, count) in [
                (inside & !after_inside, &mut self.starts, &mut started),
                (!inside & after_inside, &mut self.ends, &mut ended),
            ] {
                let found = places.compress(mask8x64::from_bitmask(simd, bits));
                found.store_slice(&mut list[*count..*count + BLOCK]);
                *count += bits.count_ones() as usize;
            }
            places += BLOCK as u8;
        }
        self.count = ended;
    }

    /// Reads an item into each lane, from the `first` on. Returns the slots, and which of them are good.
    #[inline(always)]
    fn read<S: Simd>(
        &self,
        simd: S,
        window: &[u8; TAIL + CHUNK],
        first: usize,
        null: Null,
    ) -> (S::i32s, S::mask32s) {
        const fn each(byte: u8) -> u32 {
            u32::from_le_bytes([byte; 4])
        }
        let lanes = S::u32s::LEN;
        let (starts, ends) = (&self.starts[first..first + lanes], &self.ends[first..first + lanes]);
        let length = S::u32s::from_fn(simd, |lane| ends[lane].wrapping_sub(starts[lane]).into());
        let (all, zero) = (S::u32s::splat(simd, u32::MAX), S::u32s::splat(simd, 0));
        let (mut is_null, mut not_digits) = (length.simd_eq(null.length), zero);
        let mut fours = [zero; 3];
        for (place, word) in last_words(simd, window, ends).into_iter().enumerate() {
            let bytes = length.saturating_sub(4 * (2 - place as u32));
            let of_item = bytes.simd_lt(4).select(!(all >> (bytes.min(3) << 3)), all);
            is_null &= (word & of_item).simd_eq(null.words[place]);
            // The item's bytes, each less '0', with zeros before them. A byte above 9 was no digit.
            let digits = (word ^ each(b'0')) & of_item;
            not_digits |= ((digits + each(0x80 - 10)) | digits) & each(0x80);
            // Each step joins neighbouring groups: digits into pairs, and then both pairs.
            let pairs = ((digits * (10 << 8 | 1)) >> 8) & 0x00ff_00ff;
            fours[place] = (pairs * (100 << 16 | 1)) >> 16;
        }
        let value = fours[0] * 100_000_000 + fours[1] * 10_000 + fours[2];
        let fits =
            length.simd_le(LONGEST as u32) & fours[0].simd_le(21) & value.simd_le(i32::MAX as u32);
        (is_null.select(all, value).bitcast(), is_null | fits & not_digits.simd_eq(0))
    }
}

/// The last three words before each of the `ends`, with a lane for each end.
#[inline(always)]
fn last_words<S: Simd>(simd: S, window: &[u8; TAIL + CHUNK], ends: &[u8]) -> [S::u32s; 3] {
    let mut tails = [[0; TAIL]; BLOCK / 4];
    for (tail, &end) in tails.iter_mut().zip(ends) {
        tail.copy_from_slice(&window[end.into()..][..TAIL]);
    }
    let words = tails.as_flattened().as_chunks::<4>().0;
    let mut vectors = [S::u32s::splat(simd, 0); 4];
    for (vector, words) in vectors.iter_mut().zip(words.chunks_exact(S::u32s::LEN)) {
        *vector = S::u32s::from_fn(simd, |lane| u32::from_le_bytes(words[lane]));
    }
    let [a, b, c, d] = vectors;
    let ((even_ab, odd_ab), (even_cd, odd_cd)) = (a.deinterleave(b), c.deinterleave(d));
    let (second, fourth) = odd_ab.deinterleave(odd_cd);
    [second, even_ab.unzip_high(even_cd), fourth]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_set_of_instructions_reads_all_but_the_last_item_of_what_programs_write() {
        let mut rng = fastrand::Rng::with_seed(1);
        let slot = |_| if rng.bool() { rng.i32(0..) >> rng.u8(..32) } else { -1 };
        let slots: Vec<_> = (0..3000).map(slot).collect();
        for (null, separator) in [("null", ","), ("null", ", "), ("None", ", "), ("null", ",\n  ")]
        {
            let text = format!("{slots:?}").replace("-1", null).replace(", ", separator);
            for level in crate::levels::all() {
                let (mut read, text, null) = (Vec::new(), text.as_bytes(), Null::spelled(null));
                dispatch!(level, simd => read_chunks(simd, text, 1, null, &mut read));
                assert_eq!(read, slots[..slots.len() - 1], "{level:?}");
            }
        }
    }
}
