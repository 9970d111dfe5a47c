//! One item of a list.

use super::excerpt;

#[derive(Clone, Copy, Debug)]
pub(super) enum Item {
    Node(i32),
    /// A missing child, spelled as a word or a sign.
    Null,
    /// A missing child, spelled -1.
    MinusOne,
}

const NULLS: [&str; 6] = ["null", "none", "nil", "<nil>", "n", "#"];

/// Reads what nearly every item of a long list looks like: digits or `null`, then a comma, with at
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
    if word == "-1" {
        return Ok(Item::MinusOne);
    }
    if NULLS.iter().any(|null| word.eq_ignore_ascii_case(null)) {
        return Ok(Item::Null);
    }
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let fault = if is_digits(word) {
        match word.parse() {
            Ok(value) => return Ok(Item::Node(value)),
            Err(_) => "is too large",
        }
    } else if word.strip_prefix('-').is_some_and(is_digits) {
        "is negative"
    } else {
        "is neither a whole number nor null"
    };
    Err(format!("{} {fault}; node values run from 0 to {}", excerpt(word), i32::MAX))
}
