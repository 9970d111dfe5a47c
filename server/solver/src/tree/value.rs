//! Passes over lists of values, shaped so that the compiler vectorizes them.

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

pub(super) fn check_length(length: usize) -> Result<(), Rejection> {
    if length > MAX_NODES {
        let message = format!("the tree lists more than {MAX_NODES} items");
        return Err(Rejection::of_tree(Reason::TooLarge, message));
    }
    Ok(())
}

pub(super) fn out_of_range(value: i32, place: &str) -> Rejection {
    let message = format!("{place} is {value}, but node values run from 0 to {}", i32::MAX);
    Rejection::of_tree(Reason::Malformed, message)
}

pub(super) fn position<V: Value>(items: &[V], value: i32) -> Option<usize> {
    const BLOCK: usize = 32;
    let holds = |block: &[V]| block.iter().fold(false, |held, item| held | (item.get() == value));
    let start = BLOCK * items.chunks(BLOCK).position(holds)?;
    items[start..].iter().position(|item| item.get() == value).map(|offset| start + offset)
}

/// Whether a table with a place for every value up to `largest` is worth having for `count` values.
pub(super) fn is_dense(largest: i32, count: usize) -> bool {
    largest as usize <= 2 * count + 1024
}

/// Checks that no value comes twice among items that hold so many `nodes`, and -1 otherwise.
pub(super) fn check_distinct<V: Value>(items: &[V], nodes: usize) -> Result<(), Rejection> {
    // At least the largest value and under twice it, for less work than the largest itself.
    let bound = items.iter().fold(0, |bits, item| bits | (item.get() & !(item.get() >> 31)));
    if is_dense(bound / 2, nodes) && count_distinct(items, bound) == nodes {
        return Ok(());
    }
    let mut sorted = Vec::with_capacity(nodes);
    sorted.extend(items.iter().map(|item| item.get()).filter(|&value| value >= 0));
    sort(&mut sorted, |&value| value as u32);
    match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => {
            let message = format!("the value {} appears twice; give each node its own", pair[0]);
            Err(Rejection::of_tree(Reason::DuplicateNode, message))
        }
        None => Ok(()),
    }
}

/// Marks a byte per value, with a spare one for -1: no branch, and no load before the store.
fn count_distinct<V: Value>(items: &[V], bound: i32) -> usize {
    let mut seen = vec![0_u8; bound as usize + 2];
    for item in items {
        seen[item.get().wrapping_add(1) as u32 as usize] = 1;
    }
    seen[1..].chunks(128).map(|block| usize::from(block.iter().sum::<u8>())).sum()
}

/// Sorts in linear time. Short lists are faster by comparison.
pub(super) fn sort<T>(items: &mut [T], key: impl Fn(&T) -> u32) {
    if items.len() < 512 {
        items.sort_unstable_by_key(key);
    } else {
        radsort::sort_by_key(items, key);
    }
}
