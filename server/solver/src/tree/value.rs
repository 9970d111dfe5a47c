//! Node values, and passes over lists of them. The loops avoid early exits, so that the compiler can
//! turn them into vector instructions.

use fearless_simd::{Level, dispatch};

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
pub(super) fn out_of_range(value: i32, name: &str) -> Rejection {
    let message = format!("{name} is {value}, but node values run from 0 to {}", i32::MAX);
    Rejection::of_tree(Reason::Malformed, message)
}

/// How many of the slots hold a node.
///
/// ```
/// assert_eq!(treecolor_solver::count_nodes(&[1, -1, 2]), 2);
/// ```
pub fn count_nodes<V: Value>(slots: &[V]) -> usize {
    #[inline(always)]
    fn count_missing<V: Value>(slots: &[V]) -> u32 {
        slots.iter().map(|slot| slot.get() as u32 >> 31).sum()
    }
    slots.len() - dispatch!(Level::new(), _ => count_missing(slots)) as usize
}

/// The index of the first item that `is_wanted`.
#[inline(always)]
pub(super) fn position<T: Copy>(items: &[T], is_wanted: impl Fn(T) -> bool) -> Option<usize> {
    const GROUP: usize = 16;
    let lacks = |group: &&[T; GROUP]| group.iter().fold(true, |all, &item| all & !is_wanted(item));
    let start = GROUP * items.as_chunks().0.iter().take_while(lacks).count();
    items[start..].iter().position(|&item| is_wanted(item)).map(|offset| start + offset)
}

/// Sorts in linear time. Short lists are faster by comparison.
pub(crate) fn sort<T, K: Ord + radsort::Key>(items: &mut [T], key: impl Fn(&T) -> K) {
    if items.len() < 128 * size_of::<K>() {
        items.sort_unstable_by_key(key);
    } else {
        radsort::sort_by_key(items, key);
    }
}
