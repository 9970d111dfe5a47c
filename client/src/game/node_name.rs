//! How a rejection names a node.

use std::fmt::{self, Display};

/// A node in a [`Rejection`](crate::Rejection): its value or, in a keyed tree, its key.
///
/// It displays as the value or the key does. To find a node of your own, compare it with a value or
/// a string, or with [`NodeName::of`] a key.
///
/// ```
/// # use treecolor_client::NodeName;
/// assert_eq!(NodeName::of(7_u64), 7);
/// assert_eq!(NodeName::of("ann"), "ann");
/// assert_eq!(NodeName::of("7"), NodeName::Text("7".to_owned()));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NodeName {
    /// A node's value, or a key that is a whole number.
    Number(i128),
    /// Any other key, as it displays.
    Text(String),
}

impl NodeName {
    /// The name of the node that has this key.
    ///
    /// A key that displays as an integer does is a number, even if it is a type of your own around
    /// one. A string is text, even if it has only digits.
    pub fn of(key: impl Display) -> Self {
        let text = key.to_string();
        // A key has only `Display`, and may be the user's wrapper of an integer, so formatting is
        // the one way to tell 7 from "7". `std::fmt` promises that a precision cuts a string short
        // and is ignored by an integer.
        match text.parse::<i128>() {
            Ok(number) if number.to_string() == format!("{key:.0}") => Self::Number(number),
            _ => Self::Text(text),
        }
    }

    /// The node's value, if it is a number that can be one.
    ///
    /// ```
    /// # use treecolor_client::*;
    /// assert_eq!(NodeName::of(7).value(), Some(7));
    /// assert_eq!(NodeName::of("ann").value(), None);
    /// ```
    pub fn value(&self) -> Option<i32> {
        if let Self::Number(number) = *self { number.try_into().ok() } else { None }
    }

    /// The name as a message shows it: text is quoted, escaped, and cut short if it is long.
    pub(super) fn quoted(&self) -> String {
        const LONGEST: usize = 100;
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => match text.char_indices().nth(LONGEST) {
                Some((end, _)) => format!("{:?}...", &text[..end]),
                None => format!("{text:?}"),
            },
        }
    }
}

impl Display for NodeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl From<i32> for NodeName {
    fn from(value: i32) -> Self {
        Self::Number(value.into())
    }
}

impl PartialEq<i32> for NodeName {
    fn eq(&self, value: &i32) -> bool {
        self.value() == Some(*value)
    }
}

impl PartialEq<&str> for NodeName {
    fn eq(&self, key: &&str) -> bool {
        matches!(self, Self::Text(text) if text == key)
    }
}
