//! How the parts of a list are spelled. A reader of other formats can use the same definitions.

/// Each opening bracket, with its closing one.
pub const BRACKETS: [(char, char); 5] =
    [('[', ']'), ('{', '}'), ('［', '］'), ('｛', '｝'), ('【', '】')];

/// Each opening quote, with its closing one.
pub const QUOTES: [(&str, &str); 5] =
    [("\"", "\""), ("'", "'"), ("`", "`"), ("“", "”"), ("‘", "’")];

/// What separates items, beside white space.
pub const COMMAS: [char; 5] = [',', ';', '，', '；', '、'];

const NULLS: [&str; 11] =
    ["null", "none", "nil", "<nil>", "nullptr", "nan", "na", "<na>", "n/a", "n", "#"];

/// Whether `word` is a word or a sign for a missing node.
pub fn is_null(word: &str) -> bool {
    NULLS.iter().any(|null| word.eq_ignore_ascii_case(null))
}

/// Whether `c` is an opening bracket.
#[inline]
pub fn is_opener(c: char) -> bool {
    BRACKETS.iter().any(|&(open, _)| c == open)
}

/// Whether `c` is a closing bracket.
#[inline]
pub fn is_closer(c: char) -> bool {
    BRACKETS.iter().any(|&(_, close)| c == close)
}

/// Whether `c` is white space, or one of the invisible marks that come along with pasted text.
#[inline]
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

/// Reads a whole number, which may have a point or an exponent. A number that is too large for the
/// result gives the largest.
///
/// ```
/// use treecolor_solver::text::spelling::whole_number;
///
/// assert_eq!(whole_number("5.0"), Some(5));
/// assert_eq!(whole_number("1e+05"), Some(100_000));
/// assert_eq!(whole_number("2.5"), None);
/// // This may mean three, or three thousand.
/// assert_eq!(whole_number("3.000"), None);
/// ```
pub fn whole_number(word: &str) -> Option<i128> {
    match word.strip_prefix('-') {
        Some(unsigned) => unsigned_number(unsigned).map(|value| -value),
        None => unsigned_number(word),
    }
}

fn unsigned_number(word: &str) -> Option<i128> {
    if !word.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    if let Ok(value) = word.parse::<u64>() {
        return Some(value.into());
    }
    let (mantissa, exponent) = match word.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, Some(exponent.parse::<i16>().ok()?)),
        None => (word, None),
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = || whole.bytes().chain(fraction.bytes());
    let may_be_thousands =
        exponent.is_none() && fraction.len() == 3 && whole.len() <= 3 && whole != "0";
    if may_be_thousands || !digits().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    // The exponent moves the point, and only zeros may be left behind it.
    let point = whole.len().saturating_add_signed(exponent.unwrap_or(0).into());
    let value = digits().take(point).fold(0_i128, |value, digit| {
        value.saturating_mul(10).saturating_add((digit - b'0').into())
    });
    let zeros = point.saturating_sub(whole.len() + fraction.len()) as u32;
    let is_whole = digits().skip(point).all(|digit| digit == b'0');
    is_whole.then(|| value.saturating_mul(10_i128.saturating_pow(zeros)))
}
