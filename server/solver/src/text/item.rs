//! One item of a list.

use super::{error::excerpt, spelling};

#[derive(Clone, Copy, Debug)]
pub(super) enum Item {
    Node(i32),
    /// A missing child, spelled as a word or a sign.
    Null,
    /// A missing child, spelled -1.
    MinusOne,
}

impl Item {
    pub(super) fn is_missing(self) -> bool {
        matches!(self, Self::Null | Self::MinusOne)
    }

    pub(super) fn slot(self) -> i32 {
        match self {
            Self::Node(value) => value,
            Self::Null | Self::MinusOne => -1,
        }
    }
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
