//! Counting the nodes of a list without reading it.

use fearless_simd::{Level, dispatch};

/// The most nodes that [`read`](super::read) could find, and their exact number if it succeeds. This
/// takes no memory, so a limit can be checked first.
///
/// ```
/// assert_eq!(treecolor_solver::text::count_nodes("[1, null, 25, -1, 3.0]"), 3);
/// ```
pub fn count_nodes(text: &str) -> usize {
    dispatch!(Level::new(), _ => count_numbers(text.as_bytes()))
}

#[inline(always)]
fn count_numbers(bytes: &[u8]) -> usize {
    // A block's count fits a byte, so the compiler counts with vector instructions.
    const BLOCK: usize = 192;
    let Some((first, later)) = bytes.split_first() else { return 0 };
    let mut count = usize::from(first.is_ascii_digit());
    for (earlier_block, block) in bytes.chunks(BLOCK).zip(later.chunks(BLOCK)) {
        let pairs = earlier_block.iter().zip(block);
        let starts = pairs.map(|(&before, &byte)| u8::from(starts_node(before, byte)));
        count += usize::from(starts.sum::<u8>());
    }
    count
}

/// A digit starts a node unless it follows a digit, a sign, a point or an exponent's letter.
#[inline(always)]
fn starts_node(before: u8, byte: u8) -> bool {
    let is_sign = (before == b'-') | (before == b'+');
    let is_exponent = before | 0x20 == b'e';
    byte.is_ascii_digit() & !(before.is_ascii_digit() | is_sign | (before == b'.') | is_exponent)
}
