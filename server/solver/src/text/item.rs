//! One item of a list.

use std::hint::{black_box, select_unpredictable};

use super::{excerpt, spelling};

#[derive(Clone, Copy, Debug)]
pub(super) enum Item {
    Node(i32),
    /// A missing child, spelled as a word or a sign.
    Null,
    /// A missing child, spelled -1.
    MinusOne,
}

/// Reads `null` or up to seven digits, and the comma after, from eight bytes at once. Returns the slot
/// and the length read. Nulls and numbers alternate at random, so no branch tells them apart.
#[inline]
pub(super) fn short(bytes: &[u8]) -> Option<(i32, usize)> {
    const fn each(byte: u8) -> u64 {
        u64::from_le_bytes([byte; 8])
    }
    let word = u64::from_le_bytes(*bytes.first_chunk()?);
    // A comma becomes a zero byte, and the lowest high bit that is left marks the first one.
    let others = word ^ each(b',');
    let length = (others.wrapping_sub(each(1)) & !others & each(0x80)).trailing_zeros() / 8;
    if !(1..8).contains(&length) {
        return None;
    }
    // The item's bytes, each less '0', with zeros before them. A byte above 9 was no digit.
    let digits = (word ^ each(b'0')) << (64 - 8 * length);
    let is_number = (digits.wrapping_add(each(0x80 - 10)) | digits) & each(0x80) == 0;
    let is_null = word << 24 == u64::from_le_bytes(*b"\0\0\0null,");
    // Each step joins neighbouring groups: digits into pairs, pairs into fours, and then both fours.
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let value = (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i32;
    let slot = select_unpredictable(is_null, -1, value);
    // Without `black_box`, the compiler makes a branch of each side.
    black_box(is_number | is_null).then_some((slot, length as usize + 1))
}

/// Reads what nearly every other item of a long list looks like: digits or `null`, then a comma, with at
/// most one space before. Returns the length read. [`parse`] gives the same for these, more slowly.
#[inline]
pub(super) fn plain(bytes: &[u8]) -> Option<(Item, usize)> {
    let start = usize::from(bytes.first() == Some(&b' '));
    if bytes[start..].starts_with(b"null,") {
        return Some((Item::Null, start + 5));
    }
    let mut value = 0_i64;
    for (digits, &byte) in bytes[start..].iter().take(11).enumerate() {
        match byte {
            b'0'..=b'9' => value = 10 * value + i64::from(byte - b'0'),
            b',' if digits > 0 => {
                return Some((Item::Node(value.try_into().ok()?), start + digits + 1));
            }
            _ => break,
        }
    }
    None
}

/// Reads an item in any spelling, or says why it is none.
pub(super) fn parse(word: &str) -> Result<Item, String> {
    let problem = match spelling::whole_number(word) {
        None if spelling::is_null(word) => return Ok(Item::Null),
        None => "is neither a whole number nor null",
        Some(-1) => return Ok(Item::MinusOne),
        Some(_) if word.starts_with('-') => "is negative",
        Some(value) => match value.try_into() {
            Ok(value) => return Ok(Item::Node(value)),
            Err(_) => "is too large",
        },
    };
    Err(format!("{} {problem}; node values run from 0 to {}", excerpt(word), i32::MAX))
}
