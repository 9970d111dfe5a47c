//! Node values, and passes over lists of them. The loops avoid early exits, so that the compiler can
//! turn them into vector instructions.

use crate::{Reason, Rejection};

/// A list item: an `i32`, or its four little-endian bytes as they come off the wire.
pub trait Value: Copy + sealed::Sealed {
    /// The number itself.
    fn get(self) -> i32;
}

impl Value for i32 {
    #[inline]
    fn get(self) -> i32 {
        self
    }
}

impl Value for [u8; 4] {
    #[inline]
    fn get(self) -> i32 {
        i32::from_le_bytes(self)
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for i32 {}
    impl Sealed for [u8; 4] {}
}

/// The most nodes in a tree: scores are `int32` on the wire.
const MAX_NODES: usize = i32::MAX as usize;

#[inline]
pub(super) fn check_length(length: usize) -> Result<(), Rejection> {
    if length > MAX_NODES {
        let message = format!("the tree lists more than {MAX_NODES} items");
        return Err(Rejection::of_tree(Reason::TooLarge, message));
    }
    Ok(())
}

#[cold]
pub(super) fn out_of_range(value: i32, place: &str) -> Rejection {
    let message = format!("{place} is {value}, but node values run from 0 to {}", i32::MAX);
    Rejection::of_tree(Reason::Malformed, message)
}

/// The first place of `value` among the items.
#[inline(always)]
pub(super) fn position<V: Value>(items: &[V], value: i32) -> Option<usize> {
    const GROUP: usize = 16;
    let lacks = |group: &&[V; GROUP]| group.iter().fold(true, |all, it| all & (it.get() != value));
    let start = GROUP * items.as_chunks().0.iter().take_while(lacks).count();
    items[start..].iter().position(|item| item.get() == value).map(|offset| start + offset)
}

/// Whether a table with a place for every value up to `largest` is worth having for `count` values.
pub(super) fn is_dense(largest: i32, count: usize) -> bool {
    largest as usize <= 2 * count + 1024
}

/// Sorts in linear time. Short lists are faster by comparison.
pub(super) fn sort<T>(items: &mut [T], key: impl Fn(&T) -> u32) {
    if items.len() < 512 {
        items.sort_unstable_by_key(key);
    } else {
        radsort::sort_by_key(items, key);
    }
}
