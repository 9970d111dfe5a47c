//! Step 2 of the fast path: turning items into slots, with a lane of a vector for each item.
//!
//! An item is read from its end, so that its units, tens and hundreds are always in the same bytes,
//! whatever its length. Its last twelve bytes make three words of four. Here is the end of
//! `...,8,null,73456`:
//!
//! ```text
//! the words              8 , n u    l l , 7    3 4 5 6
//! only the item's own    0 0 0 0    0 0 0 7    3 4 5 6
//! joined in pairs         0   0      0   7     34  56
//! joined in fours           0          7        3456
//! the value              0 * 10^8 + 7 * 10^4 + 3456
//! ```
//!
//! Every item is also compared with the spelling of a missing child, and the lane then picks one of
//! the two results. Words are little-endian, so the first of their four bytes is the lowest.

use fearless_simd::prelude::*;

use super::{MAX_LANES, TAIL, Window};

const WORD: usize = 4;
const WORDS: usize = 3;
/// The most bytes in an item.
const LONGEST: usize = WORDS * WORD;

/// The spelling of a missing child, as the three words that end such an item.
#[derive(Clone, Copy, Debug)]
pub(in crate::text) struct Null {
    length: u32,
    words: [u32; WORDS],
}

impl Null {
    /// A spelling that is too long matches no item.
    #[inline]
    pub(in crate::text) fn spelled(spelling: &str) -> Self {
        let spelling = if spelling.len() > LONGEST { "" } else { spelling };
        let mut bytes = [0; LONGEST];
        bytes[LONGEST - spelling.len()..].copy_from_slice(spelling.as_bytes());
        let words = std::array::from_fn(|word| u32::from_le_bytes(bytes.as_chunks().0[word]));
        Self { length: spelling.len() as u32, words }
    }
}

/// Reads the items that have these `starts` and `ends` in the window's chunk. Returns their slots,
/// and which of the items are known: the missing children, and the numbers that fit a node.
#[inline(always)]
pub(super) fn read<S: Simd>(
    simd: S,
    window: &Window,
    starts: &[u8],
    ends: &[u8],
    null: Null,
) -> (S::i32s, S::mask32s) {
    let length = S::u32s::from_fn(simd, |lane| ends[lane].wrapping_sub(starts[lane]).into());
    let mut is_null = length.simd_eq(null.length);
    let mut non_digits = S::u32s::splat(simd, 0);
    let mut fours = [S::u32s::splat(simd, 0); WORDS];
    for (index, word) in last_words(simd, window, ends).into_iter().enumerate() {
        let in_later_words = WORD * (WORDS - 1 - index);
        let own = last_bytes(simd, length.saturating_sub(in_later_words as u32));
        is_null &= (word & own).simd_eq(null.words[index]);
        // XOR with '0' turns a digit into its value, and any other byte into more than 9.
        let digits = (word ^ in_each_byte(b'0')) & own;
        non_digits |= bytes_above_nine::<S>(digits);
        fours[index] = join_digits::<S>(digits);
    }
    let value = fours[0] * 100_000_000 + fours[1] * 10_000 + fours[2];
    // The largest value is 21 4748 3647. A first word of at most 21 also keeps the sum from wrapping.
    let is_in_range = fours[0].simd_le(21) & value.simd_le(i32::MAX as u32);
    let is_node = length.simd_le(LONGEST as u32) & non_digits.simd_eq(0) & is_in_range;
    let minus_one = S::u32s::splat(simd, u32::MAX);
    (is_null.select(minus_one, value).bitcast(), is_null | is_node)
}

const fn in_each_byte(byte: u8) -> u32 {
    u32::from_le_bytes([byte; WORD])
}

/// A mask of the last `count` bytes of a word. Four or more give the whole word.
#[inline(always)]
fn last_bytes<S: Simd>(simd: S, count: S::u32s) -> S::u32s {
    let whole = S::u32s::splat(simd, u32::MAX);
    let bits = count.min(3) << 3;
    count.simd_lt(WORD as u32).select(!(whole >> bits), whole)
}

/// This is 0 exactly if no byte of the word is above 9. Adding 118 sets the top bit of a byte from 10
/// to 127, and a larger byte has that bit already.
#[inline(always)]
fn bytes_above_nine<S: Simd>(word: S::u32s) -> S::u32s {
    ((word + in_each_byte(118)) | word) & in_each_byte(0x80)
}

/// Joins the four digits of a word into their number.
#[inline(always)]
fn join_digits<S: Simd>(digits: S::u32s) -> S::u32s {
    // This adds ten times each byte to the next one. The second and the fourth then hold the pairs.
    let pairs = ((digits * (10 << 8 | 1)) >> 8) & 0x00ff_00ff;
    // In the same way, this adds a hundred times the first pair to the second.
    (pairs * (100 << 16 | 1)) >> 16
}

/// The last three words before each of the `ends`. The first vector has every item's first word, and
/// so on.
#[inline(always)]
fn last_words<S: Simd>(simd: S, window: &Window, ends: &[u8]) -> [S::u32s; WORDS] {
    // The chunk starts at `TAIL` in the window, so `window[end..end + TAIL]` is the 16 bytes before `end`.
    let mut tails = [[0; TAIL]; MAX_LANES];
    for (tail, &end) in tails.iter_mut().zip(ends) {
        tail.copy_from_slice(&window[end.into()..][..TAIL]);
    }
    // A tail has four words, so the tails fill four vectors: 0 1 2 3 0 1 2 3 and so on.
    let words = tails.as_flattened().as_chunks::<WORD>().0;
    let mut vectors = [S::u32s::splat(simd, 0); 4];
    for (vector, words) in vectors.iter_mut().zip(words.chunks_exact(S::u32s::LEN)) {
        *vector = S::u32s::from_fn(simd, |lane| u32::from_le_bytes(words[lane]));
    }
    // Parting the even lanes from the odd ones, twice, gives each word a vector. A tail has 16 bytes
    // and an item at most 12, so the tail's first word, word 0, is dropped.
    let [a, b, c, d] = vectors;
    let (early_0_and_2, early_1_and_3) = a.deinterleave(b);
    let (late_0_and_2, late_1_and_3) = c.deinterleave(d);
    let (word_1, word_3) = early_1_and_3.deinterleave(late_1_and_3);
    let word_2 = early_0_and_2.unzip_high(late_0_and_2);
    [word_1, word_2, word_3]
}
