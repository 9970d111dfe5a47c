//! What one word of the input is, judged by its spelling alone.
//!
//! A word is a cell of a table, an end of a pair, or a string or number in JSON. The items of a flat
//! list are no words in this sense, since the solver reads those.

use treecolor_solver::text::spelling;
use unicode_normalization::UnicodeNormalization;

use super::fault::quote;

/// What exports write for a missing parent, beside the nulls that lists have.
const NULL_CELLS: [&str; 5] = ["\\N", "-", "(none)", "(null)", "[NULL]"];

/// What spreadsheets write for a missing value, in several languages.
const SPREADSHEET_BLANKS: [&str; 8] =
    ["#N/A", "#N/A N/A", "#NA", "#NV", "#N/D", "#N/B", "(blank)", "(empty)"];

#[derive(Clone, Copy, Debug)]
pub(super) struct Word<'a> {
    pub(super) text: &'a str,
    pub(super) class: Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// A whole number, in any spelling: `7`, `7.0` or `7e0`.
    Number(Number),
    /// Digits with a leading zero, such as `04`. Lists of codes may hold `4`, `04` and `004`, so a
    /// code is not the number that it spells.
    Code,
    /// A usual way to say that there is no node.
    Null(Null),
    /// What a spreadsheet writes where a lookup has failed, such as `#N/A`. The cell may have been
    /// meant to be empty, or a parent may have been lost.
    Placeholder,
    /// Any other word.
    Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Number {
    /// It is from 0 to 2^31-1, so the solver takes it as it is.
    Value(i32),
    /// It is from -2^31 to -2, and so is more likely a marker or a typo than a key.
    Negative,
    /// It is past 32 bits, as many databases' keys are.
    Large,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Null {
    Empty,
    MinusOne,
    /// A word or a sign such as `NULL`, `NA` or `-`. Among names, it could be one of them.
    Spelled,
}

impl<'a> Word<'a> {
    #[inline]
    pub(super) fn new(text: &'a str) -> Self {
        let class = match plain_value(text) {
            Some(value) => Class::Number(Number::Value(value)),
            None => class_of_other(text),
        };
        Self { text, class }
    }

    pub(super) fn is_null(self) -> bool {
        matches!(self.class, Class::Null(_))
    }

    pub(super) fn is_empty(self) -> bool {
        self.class == Class::Null(Null::Empty)
    }

    /// The whole number that it spells, whatever its class.
    pub(super) fn number(self) -> Option<i128> {
        match self.class {
            Class::Number(Number::Value(value)) => Some(value.into()),
            Class::Number(_) | Class::Code | Class::Null(Null::MinusOne) => whole_number(self.text),
            Class::Null(_) | Class::Placeholder | Class::Name => None,
        }
    }

    /// The number that the solver would take for it as it is.
    pub(super) fn value(self) -> Option<i32> {
        match self.class {
            Class::Number(Number::Value(value)) => Some(value),
            _ => None,
        }
    }

    /// Whether it is a value that is written as it is printed: `7`, but not `7.0`.
    pub(super) fn is_plain_value(self) -> bool {
        plain_value(self.text).is_some()
    }

    /// The form in which it is compared with other words.
    pub(super) fn identity(self) -> Identity<'a> {
        if self.class == Class::Code { Identity::Text(self.text) } else { self.loose_identity() }
    }

    /// The same as [`Self::identity`], but as if a spreadsheet had stripped any leading zeros.
    pub(super) fn loose_identity(self) -> Identity<'a> {
        self.number().map_or(Identity::Text(self.text), Identity::Number)
    }

    /// Its usual spelling. A number loses its point and its exponent. A name is composed (NFC),
    /// because an accented letter has two encodings that look the same.
    pub(super) fn usual_spelling(self) -> String {
        match self.identity() {
            // The largest number stands for all that are too long to hold.
            Identity::Number(number) if number.abs() < i128::MAX => number.to_string(),
            _ => self.text.nfc().collect(),
        }
    }
}

/// Two words with the same identity name the same node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Identity<'a> {
    Number(i128),
    Text(&'a str),
}

/// The value that `text` is, if it is written as it is printed. Most words are.
#[inline]
fn plain_value(text: &str) -> Option<i32> {
    const MOST_DIGITS: usize = 10;
    if !matches!(text.as_bytes(), [b'0'] | [b'1'..=b'9', ..]) || text.len() > MOST_DIGITS {
        return None;
    }
    let mut value = 0;
    for byte in text.bytes() {
        value = 10 * value + u64::from(char::from(byte).to_digit(10)?);
    }
    value.try_into().ok()
}

fn class_of_other(text: &str) -> Class {
    match whole_number(text) {
        Some(_) if matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) => Class::Code,
        Some(number) => class_of_number(number),
        None => class_of_text(text),
    }
}

fn class_of_number(number: i128) -> Class {
    match i32::try_from(number) {
        Ok(value @ 0..) => Class::Number(Number::Value(value)),
        Ok(-1) => Class::Null(Null::MinusOne),
        Ok(_) => Class::Number(Number::Negative),
        Err(_) => Class::Number(Number::Large),
    }
}

fn class_of_text(text: &str) -> Class {
    if text.is_empty() {
        Class::Null(Null::Empty)
    } else if spelling::is_null(text) || NULL_CELLS.contains(&text) {
        Class::Null(Null::Spelled)
    } else if is_from_spreadsheet(text) {
        Class::Placeholder
    } else {
        Class::Name
    }
}

/// Whether only a spreadsheet would write this, as it does `(blank)`, `#REF!` and `Err:502`.
fn is_from_spreadsheet(text: &str) -> bool {
    let is_error = text.strip_prefix('#').is_some_and(|rest| rest.ends_with(['!', '?', '#']));
    is_error
        || text.starts_with("Err:")
        || SPREADSHEET_BLANKS.iter().any(|blank| text.eq_ignore_ascii_case(blank))
}

/// The whole number that `text` spells.
#[inline]
pub(super) fn whole_number(text: &str) -> Option<i128> {
    // Unlike a list's item, a cell may have a plus sign.
    text.parse::<i64>().ok().map(i128::from).or_else(|| spelling::whole_number(text))
}

pub(super) fn is_number(text: &str) -> bool {
    whole_number(text).is_some()
}

/// Reads a node's value or a count, or says why `text` is not one.
pub(super) fn value(text: &str) -> Result<i32, String> {
    match whole_number(text).map(i32::try_from) {
        Some(Ok(value @ 0..)) => Ok(value),
        _ => Err(why_no_value(text)),
    }
}

/// Says why `text`, which is no value, is not one.
pub(super) fn why_no_value(text: &str) -> String {
    let problem = if is_number(text) { "is out of range" } else { "is not a whole number" };
    format!("{} {problem}; values run from 0 to {}", quote(text), i32::MAX)
}
