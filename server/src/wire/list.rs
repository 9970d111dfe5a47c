//! Decoding the request's `root`: a `google.protobuf.ListValue` of whole numbers and nulls.

use std::hint::{black_box, select_unpredictable};

use treecolor_solver::{Reason, Rejection};

use super::field::{self, Field, Undecodable};

/// The number of `ListValue.values`.
const VALUES: u32 = 1;

// How protobuf libraries write a null, and what they write before a number's eight bytes: the key
// and the length of an item, and then the key of its kind. No encoding of either is shorter.
const NULL: u32 = u32::from_le_bytes([0x0a, 2, 0x08, 0]);
const BEFORE_NUMBER: u32 = u32::from_le_bytes([0x0a, 9, 0x11, 0]);
const NULL_LENGTH: usize = 4;
const NUMBER_LENGTH: usize = 11;

/// How many nodes and slots a list has.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Size {
    pub(super) nodes: usize,
    pub(super) slots: usize,
}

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
        Rejection::new(Reason::Malformed, "root", message).at(index)
    }
}

/// The rejection of a whole number in `root` that no node can have.
pub(super) fn not_a_node(value: i32, index: usize) -> Rejection {
    ListValueItem::Number(value.into()).rejection(index)
}

impl Size {
    /// The most that so many bytes can hold.
    pub(super) fn at_most(length: usize) -> Self {
        Self { nodes: length / NUMBER_LENGTH, slots: length / NULL_LENGTH }
    }

    /// The size of a list's `parts` together, up to their first fault.
    pub(super) fn of<'a>(parts: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut size = Self::default();
        _ = each_slot(parts, |slot| {
            size.nodes += usize::from(slot >= 0);
            size.slots += 1;
        });
        size
    }
}

/// Reads the `parts` of a list as level-order slots.
#[inline(never)]
pub(super) fn each_slot<'a>(
    parts: impl Iterator<Item = &'a [u8]>,
    mut visit: impl FnMut(i32),
) -> Result<(), Rejection> {
    let mut count = 0;
    for mut list in parts {
        loop {
            let next = match usual_slot(list) {
                None => any_slot(list, count)?,
                usual => usual,
            };
            let Some((slot, length)) = next else { break };
            visit(slot);
            list = &list[length..];
            count += 1;
        }
    }
    Ok(())
}

/// Reads a null or a node in its usual bytes, and returns the slot and the length read. The two
/// alternate at random, so no branch tells them apart.
#[inline]
fn usual_slot(list: &[u8]) -> Option<(i32, usize)> {
    let item = list.first_chunk::<NUMBER_LENGTH>()?;
    let start = u32::from_le_bytes(*item.first_chunk()?);
    let number = f64::from_le_bytes(*item.last_chunk()?);
    // Adding 2^52 leaves a whole number in the low bits, which is faster than `as`.
    let value = (number + (1_u64 << 52) as f64).to_bits() as i32 & i32::MAX;
    let is_exact = f64::from(value).to_bits() == number.to_bits();
    let is_null = start == NULL;
    let is_node = (start & 0x00ff_ffff == BEFORE_NUMBER) & is_exact;
    let read = select_unpredictable(is_null, (-1, NULL_LENGTH), (value, NUMBER_LENGTH));
    // Without `black_box`, the compiler makes a branch of each side.
    black_box(is_null | is_node).then_some(read)
}

/// As [`usual_slot`], for the item with this `index` in any encoding. `None` is the end of the list.
#[cold]
fn any_slot(list: &[u8], index: usize) -> Result<Option<(i32, usize)>, Rejection> {
    let locate = |fault: Undecodable| fault.in_field("root");
    let mut rest = list;
    while !rest.is_empty() {
        if let Field { number: VALUES, payload } = field::read(&mut rest).map_err(locate)? {
            let item = payload.bytes().and_then(ListValueItem::decode).map_err(locate)?;
            let slot = item.slot().ok_or_else(|| item.rejection(index))?;
            return Ok(Some((slot, list.len() - rest.len())));
        }
    }
    Ok(None)
}
