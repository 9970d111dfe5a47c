//! Finding a value that appears twice, among values of any size.
//!
//! Sorting finds it, but few values need sorting. A Bloom filter picks them in two passes:
//!
//! ```text
//! values     40  7  93  7  58
//! pass 1     .   .  .   !  !     7 has been seen, and 58 only seems so: both become suspects
//! pass 2         7      7  58    whatever looks like a suspect is kept, and sorted
//! ```
//!
//! About two values in a hundred are kept. Were every value a suspect, all would be sorted, in linear
//! time.
//!
//! Against sorting them all, the filter makes the classic question on a list of random values 2.2 times
//! as fast at 99 nodes, 1.6 times at ten thousand and 1.4 times at a million.

use std::hint::cold_path;

use fearless_simd::{Level, dispatch};

use super::{Value, gather, hash::Key, value};
use crate::{Reason, Rejection};

/// Checks the values of a list that has so many `nodes`. The rejection names the smallest that is
/// repeated.
#[inline(never)]
pub(super) fn check<V: Value>(items: &[V], nodes: usize) -> Result<(), Rejection> {
    let values = || gather::values(items, nodes);
    if !has_repeat(values()) {
        return Ok(());
    }
    let Some(repeat) = smallest_repeat(values()) else { return Ok(()) };
    let mut occurrences = (0..items.len()).filter(|&index| items[index].get() == repeat);
    let format = "the value {0} appears twice; give each node its own";
    let rejection = Rejection::about(&[repeat], Reason::DuplicateNode, "tree", format);
    Err(rejection.at(occurrences.nth(1).unwrap_or(0)))
}

fn has_repeat(mut values: Vec<i32>) -> bool {
    let key = Key::random();
    dispatch!(Level::new(), _ => keep_suspects(&mut values, key));
    smallest_repeat(values).is_some()
}

fn smallest_repeat(mut values: Vec<i32>) -> Option<i32> {
    value::sort(&mut values, |&value| value as u32);
    values.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
}

/// Turns the values into hashes, and keeps every occurrence of a repeated one, and a few others.
#[inline(always)]
fn keep_suspects(values: &mut Vec<i32>, key: Key) {
    let hashes = &mut values[..];
    for value in &mut *hashes {
        *value = key.hash(*value) as i32;
    }
    let mut seen = Filter::<2>::new(hashes.len() / 5 + 128);
    let mut suspects = Filter::<1>::new(hashes.len() / 16);
    let mut has_suspects = false;
    for &hash in &*hashes {
        if seen.insert(hash) {
            cold_path();
            suspects.insert(hash);
            has_suspects = true;
        }
    }
    if !has_suspects {
        return values.clear();
    }
    let mut kept = 0;
    for index in 0..hashes.len() {
        if suspects.contains(hashes[index]) {
            cold_path();
            hashes[kept] = hashes[index];
            kept += 1;
        }
    }
    values.truncate(kept);
}

/// A Bloom filter in which a hash sets one or two `BITS` of a single word.
struct Filter<const BITS: u32>(Vec<u64>);

impl<const BITS: u32> Filter<BITS> {
    #[inline(always)]
    fn new(words: usize) -> Self {
        Self(vec![0; words.next_power_of_two()])
    }

    /// Returns whether the hash seemed to be there already.
    #[inline(always)]
    fn insert(&mut self, hash: i32) -> bool {
        let was_there = self.contains(hash);
        let (word, mask) = self.bits_of(hash);
        self.0[word] |= mask;
        was_there
    }

    #[inline(always)]
    fn contains(&self, hash: i32) -> bool {
        let (word, mask) = self.bits_of(hash);
        self.0[word] & mask == mask
    }

    /// The index of a hash's word, and its bits in that word.
    #[inline(always)]
    fn bits_of(&self, hash: i32) -> (usize, u64) {
        let hash = hash as u32;
        let second = if BITS == 2 { 1 << (hash >> 26) } else { 0 };
        ((hash >> 6) as usize & (self.0.len() - 1), 1 << (hash % 64) | second)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_values_are_left_to_sort_and_a_repeated_one_always_is() {
        let mut rng = fastrand::Rng::with_seed(1);
        for step in [1, 1000, 1 << 14] {
            let mut values: Vec<_> = (0..100_000).chain([77]).map(|rank| rank * step).collect();
            let key = Key(rng.u64(..));
            keep_suspects(&mut values, key);
            assert_eq!(values.iter().filter(|&&it| it as u32 == key.hash(77 * step)).count(), 2);
            assert!(values.len() < 3000, "{}", values.len());
        }
    }
}
