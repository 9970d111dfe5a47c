//! A whole number outside a list: n, a move, or an end of an edge.

use super::fault::quote;

/// Reads it, with or without quotes, or says why not. Data frames write whole numbers as `3.0`;
/// `3.000` may be three thousand, and is refused.
pub(super) fn read(word: &str) -> Result<i32, String> {
    let bare =
        word.strip_prefix('"').and_then(|word| word.strip_suffix('"')).unwrap_or(word).trim();
    let whole = bare.strip_suffix(".0").or_else(|| bare.strip_suffix(".00")).unwrap_or(bare);
    whole.parse().map_err(|_| {
        let fault = if is_integer(whole) { "is out of range" } else { "is not a whole number" };
        format!("{} {fault}; node values run from 0 to {}", quote(bare), i32::MAX)
    })
}

/// Whether it is digits, however many, with or without a minus.
pub(super) fn is_integer(word: &str) -> bool {
    let digits = word.strip_prefix('-').unwrap_or(word);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}
