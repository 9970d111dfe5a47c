//! Decoding the request's `root`: a `google.protobuf.ListValue` of whole numbers and nulls.

use treecolor_solver::{Reason, Rejection};

use super::field::{self, Field, Undecodable};

/// The number of `ListValue.values`.
const VALUES: u32 = 1;

/// A `google.protobuf.Value`.
#[derive(Clone, Copy, Debug)]
pub(super) enum ListValueItem {
    Null,
    Number(f64),
    /// A kind that has no place in a tree, described in words. Its content is never read, so it may
    /// be nested to any depth.
    Other(&'static str),
}

impl ListValueItem {
    #[inline]
    fn decode(value: &[u8]) -> Result<Self, Undecodable> {
        let mut item = Self::Other("empty");
        // The kinds are members of a oneof, so the last one counts.
        for field in field::all(value) {
            let Field { number, payload } = field?;
            item = match number {
                1 => payload.int32().map(|_| Self::Null)?,
                2 => Self::Number(payload.double()?),
                3 => Self::Other("a string"),
                4 => Self::Other("true or false"),
                5 => Self::Other("an object"),
                6 => Self::Other("a list"),
                _ => item,
            };
        }
        Ok(item)
    }

    pub(super) fn is_number(self) -> bool {
        matches!(self, Self::Number(_))
    }

    /// The value of a node, or -1 for a missing child.
    #[inline]
    fn slot(self) -> Option<i32> {
        match self {
            Self::Null => Some(-1),
            Self::Number(number) => {
                Some(number as i32).filter(|&value| value >= 0 && f64::from(value) == number)
            }
            Self::Other(_) => None,
        }
    }

    #[cold]
    fn rejection(self, index: usize) -> Rejection {
        let found = match self {
            Self::Null => "null".to_owned(),
            Self::Number(number) if number.fract() == 0.0 && number.abs() < 1e15 => {
                number.to_string()
            }
            // Unlike `Display`, this writes a very large or small number with an exponent.
            Self::Number(number) => format!("{number:?}"),
            Self::Other(kind) => kind.to_owned(),
        };
        let message = format!(
            "item {} of the list is {found}; write a whole number from 0 to {} for a node, and null \
             for a missing child",
            index + 1,
            i32::MAX
        );
        Rejection::new(Reason::Malformed, "root", message)
    }
}

/// The items of one `ListValue`.
#[inline]
pub(super) fn items(list: &[u8]) -> impl Iterator<Item = Result<ListValueItem, Undecodable>> {
    field::all(list).filter_map(|field| match field {
        Ok(Field { number: VALUES, payload }) => {
            Some(payload.bytes().and_then(ListValueItem::decode))
        }
        Ok(_) => None,
        Err(fault) => Some(Err(fault)),
    })
}

/// Reads the `parts` of a list, which have `count` items together, into level-order slots.
pub(super) fn slots<'a>(
    parts: impl Iterator<Item = &'a [u8]>,
    count: usize,
) -> Result<Vec<i32>, Rejection> {
    let mut slots = Vec::with_capacity(count);
    for item in parts.flat_map(items) {
        let item = item.map_err(|fault| fault.in_field("root"))?;
        slots.push(item.slot().ok_or_else(|| item.rejection(slots.len()))?);
    }
    Ok(slots)
}
