//! Decoding the request's `root`: a `google.protobuf.ListValue` of whole numbers and nulls.

use std::iter;

use treecolor_solver::{Reason, Rejection};

use super::field::{self, Field, Undecodable};

/// The number of `ListValue.values`.
const VALUES: u32 = 1;

// The bytes in which every protobuf library writes a null, and those before a number's eight: the key
// and length of an item, and then the key of its kind.
const NULL: &[u8; 4] = &[0x0a, 2, 0x08, 0];
const NUMBER: &[u8; 3] = &[0x0a, 9, 0x11];

/// A `google.protobuf.Value`.
#[derive(Clone, Copy, Debug)]
enum ListValueItem {
    Null,
    Number(f64),
    /// A kind that has no place in a tree, described in words. Its content is never read, so it may
    /// be nested to any depth.
    Other(&'static str),
}

impl ListValueItem {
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

/// The items of one `ListValue`, up to and including its first fault.
#[inline]
fn items(mut list: &[u8]) -> impl Iterator<Item = Result<ListValueItem, Undecodable>> {
    iter::from_fn(move || {
        if let Some((number, rest)) = list.strip_prefix(NUMBER).and_then(<[u8]>::split_first_chunk)
        {
            list = rest;
            Some(Ok(ListValueItem::Number(f64::from_le_bytes(*number))))
        } else if let Some(rest) = list.strip_prefix(NULL) {
            list = rest;
            Some(Ok(ListValueItem::Null))
        } else {
            let item;
            (item, list) = any_item(list);
            item
        }
    })
}

/// The next item in any encoding, and what follows it.
#[cold]
fn any_item(mut list: &[u8]) -> (Option<Result<ListValueItem, Undecodable>>, &[u8]) {
    while !list.is_empty() {
        match field::read(&mut list) {
            Ok(Field { number: VALUES, payload }) => {
                return (Some(payload.bytes().and_then(ListValueItem::decode)), list);
            }
            Ok(_) => {}
            Err(fault) => return (Some(Err(fault)), &[]),
        }
    }
    (None, list)
}

/// How many nodes and slots a list has.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    pub(super) nodes: usize,
    pub(super) slots: usize,
}

impl Size {
    /// The most that so many bytes can hold. No encoding is shorter than the usual one.
    pub(super) fn at_most(length: usize) -> Self {
        Self { nodes: length / (NUMBER.len() + size_of::<f64>()), slots: length / NULL.len() }
    }

    /// The size of a list's `parts` together, up to the first item that is no slot.
    pub(super) fn of<'a>(parts: impl Iterator<Item = &'a [u8]>) -> Self {
        let slots = parts.flat_map(items).map_while(|item| item.ok()?.slot());
        slots.fold(Self::default(), |size, slot| Self {
            nodes: size.nodes + usize::from(slot >= 0),
            slots: size.slots + 1,
        })
    }
}

/// Reads the `parts` of a list, which have at most `count` slots together, into level-order slots.
pub(super) fn slots<'a>(
    parts: impl Iterator<Item = &'a [u8]>,
    count: usize,
) -> Result<Vec<i32>, Rejection> {
    let mut slots = Vec::with_capacity(count);
    for part in parts {
        for item in items(part) {
            let item = item.map_err(|fault| fault.in_field("root"))?;
            slots.push(item.slot().ok_or_else(|| item.rejection(slots.len()))?);
        }
    }
    Ok(slots)
}
