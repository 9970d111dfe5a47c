//! Numbering values closely enough to index an array.
//!
//! Small values are their own numbers. Any others get a hash table, and a value's number is simply
//! where it lies in that table. So the table holds only values, and also serves to look them up again:
//!
//! ```text
//! bucket 0   [900, 17, -, -, ...]    900 has the number 0, and 17 has 1
//! bucket 1   [5000, -, -, -, ...]    5000 has 16, since a bucket holds 16 values
//! ```
//!
//! One vector comparison finds the first entry of a bucket that has the value or is empty. Writing
//! the value there is right in both cases, so no branch asks whether it is new. Against sorting the
//! values, the table makes edges with random values 1.3 to 2.9 times as fast.
//!
//! Clients choose the values, so the table's key is random, and after a bounded number of probes they
//! are sorted instead. The time is then linear whatever the values are.

use std::{hint::cold_path, mem};

use fearless_simd::{Level, dispatch, i32x16, mask32x16, prelude::*};
use prefetch_index::prefetch_index;

use super::{Value, hash::Key, value};

/// How many values a bucket holds.
const WIDTH: usize = 16;
const EMPTY: i32 = -1;
/// How many items ahead of its turn an item's bucket is fetched into the cache.
const FETCH_AHEAD: usize = 32;

/// What the numbers stand for.
pub(super) enum Numbering {
    /// Each value is its own number, and is below this.
    Same(usize),
    /// The value at each number. Not every number need be in use.
    Table(Vec<Bucket>),
}

impl Numbering {
    /// Numbers the items of two lists, which are expected to have so many `distinct` values. Returns
    /// each item's number too, or `None` if an item is negative.
    pub(super) fn of<V: Value>(lists: [&[V]; 2], distinct: usize) -> Option<(Self, Vec<u32>)> {
        // As a `u32`, a negative value is larger than any other.
        let largest = dispatch!(Level::new(), _ => largest(lists[0]).max(largest(lists[1])));
        let largest = i32::try_from(largest).ok()? as usize;
        if largest < 2 * distinct + 1024 {
            let numbers = lists[0].iter().chain(lists[1]).map(|item| item.get() as u32);
            return Some((Self::Same(largest + 1), numbers.collect()));
        }
        let hashed = Table::new(distinct, lists, Key::random()).number_all(lists);
        let (values, numbers) = hashed.unwrap_or_else(|| by_sorting(lists));
        Some((Self::Table(values), numbers))
    }

    /// One past the highest number.
    pub(super) fn end(&self) -> usize {
        match self {
            Self::Same(end) => *end,
            Self::Table(values) => values.len() * WIDTH,
        }
    }

    #[inline]
    pub(super) fn value(&self, number: u32) -> i32 {
        match self {
            Self::Same(_) => number as i32,
            Self::Table(values) => values[number as usize / WIDTH].0[number as usize % WIDTH],
        }
    }
}

#[inline(always)]
fn largest<V: Value>(items: &[V]) -> u32 {
    items.iter().fold(0, |largest, item| largest.max(item.get() as u32))
}

/// A hash table whose buckets are each searched at once, so that no branch is hard to predict.
struct Table {
    buckets: Vec<Bucket>,
    key: Key,
    /// How many more times a search may go on from a full bucket to the next.
    spare_probes: usize,
}

/// A bucket fills from the front, and is one line of the cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Bucket([i32; WIDTH]);

impl Table {
    /// The table will be three quarters full. About one item in thirty then needs a spare probe.
    fn new<V>(distinct: usize, lists: [&[V]; 2], key: Key) -> Self {
        let buckets = vec![Bucket([EMPTY; WIDTH]); distinct / (WIDTH * 3 / 4) + 1];
        Self { buckets, key, spare_probes: lists[0].len() + lists[1].len() }
    }

    /// The value at each number and the number of each item, unless the probes run out.
    fn number_all<V: Value>(&mut self, lists: [&[V]; 2]) -> Option<(Vec<Bucket>, Vec<u32>)> {
        let mut numbers = vec![0; lists[0].len() + lists[1].len()];
        let (first, second) = numbers.split_at_mut(lists[0].len());
        for (items, numbers) in lists.into_iter().zip([first, second]) {
            dispatch!(Level::new(), simd => self.number_each(simd, items, numbers))?;
        }
        Some((mem::take(&mut self.buckets), numbers))
    }

    #[inline(always)]
    fn number_each<V: Value>(
        &mut self,
        simd: impl Simd,
        items: &[V],
        numbers: &mut [u32],
    ) -> Option<()> {
        let buckets = &mut self.buckets[..];
        let key = self.key;
        // Each number is at first its item's bucket. By itself, this loop takes a vector at a time.
        for (item, number) in items.iter().zip(&mut *numbers) {
            *number = bucket_of_hash(key.hash(item.get()), buckets.len());
        }
        for (index, item) in items.iter().enumerate() {
            if let Some(&later_bucket) = numbers.get(index + FETCH_AHEAD) {
                prefetch_index(&*buckets, later_bucket as usize);
            }
            let mut bucket = numbers[index] as usize;
            numbers[index] = loop {
                if let Some(entry) = buckets[bucket].find_or_add(simd, item.get()) {
                    break (bucket * WIDTH) as u32 + entry;
                }
                cold_path();
                self.spare_probes = self.spare_probes.checked_sub(1)?;
                bucket = if bucket + 1 == buckets.len() { 0 } else { bucket + 1 };
            };
        }
        Some(())
    }
}

impl Bucket {
    /// Returns the entry that now holds `value`, unless the bucket is full of others.
    #[inline(always)]
    fn find_or_add(&mut self, simd: impl Simd, value: i32) -> Option<u32> {
        let value = i32x16::splat(simd, value);
        let held = i32x16::from_slice(simd, &self.0);
        let fitting = (held.simd_eq(value) | held.simd_eq(EMPTY)).to_bitmask();
        if fitting == 0 {
            return None;
        }
        // The whole bucket is written, since the next read of it would wait for a smaller write.
        let first = mask32x16::from_bitmask(simd, fitting & fitting.wrapping_neg());
        first.select(value, held).store_slice(&mut self.0);
        Some(fitting.trailing_zeros())
    }
}

/// Maps a hash to one of so many `buckets`.
#[inline(always)]
fn bucket_of_hash(hash: u32, buckets: usize) -> u32 {
    ((u64::from(hash) * u64::from(buckets as u32)) >> 32) as u32
}

/// Numbers the distinct values from 0. Returns each number's value, and each item's number.
#[cold]
fn by_sorting<V: Value>([first, second]: [&[V]; 2]) -> (Vec<Bucket>, Vec<u32>) {
    let mut sorted: Vec<(i32, u32)> =
        first.iter().chain(second).map(|item| item.get()).zip(0..).collect();
    value::sort(&mut sorted, |&(value, _)| value as u32);
    let runs = || sorted.chunk_by(|a, b| a.0 == b.0);
    let mut values = vec![Bucket([EMPTY; WIDTH]); runs().count().div_ceil(WIDTH)];
    let mut numbers = vec![0; sorted.len()];
    for (number, run) in runs().enumerate() {
        for &(_, item) in run {
            numbers[item as usize] = number as u32;
        }
        values[number / WIDTH].0[number % WIDTH] = run[0].0;
    }
    (values, numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    const COUNT: usize = 1000;

    fn assert_numbered(lists: [&[i32]; 2], (values, numbers): (Vec<Bucket>, Vec<u32>)) {
        let numbering = Numbering::Table(values);
        assert!(numbers.iter().map(|&number| numbering.value(number)).eq(lists.concat()));
        assert_eq!(numbers[..COUNT], numbers[COUNT..]);
    }

    #[test]
    fn values_that_collide_under_one_key_stay_within_the_bound_on_probes() {
        let [known, other] = [1, 2].map(|seed| Key(fastrand::Rng::with_seed(seed).u64(..)));
        let buckets = Table::new::<i32>(COUNT, [&[], &[]], known).buckets.len();
        let collides = |&value: &i32| bucket_of_hash(known.hash(value), buckets) == 0;
        let values: Vec<_> = (0..).filter(collides).take(COUNT).collect();
        let lists = [&values[..]; 2];

        // To place them all would take COUNT² / 32 probes. The table gives up after one for each item.
        let mut table = Table::new(COUNT, lists, known);
        assert_eq!(table.spare_probes, 2 * COUNT);
        assert!(table.number_all(lists).is_none());
        let full = table.buckets.iter().filter(|bucket| !bucket.0.contains(&EMPTY)).count();
        let probes_made: usize = (0..full).map(|passed| passed * WIDTH).sum();
        assert!((COUNT..=2 * COUNT).contains(&probes_made), "{probes_made}");
        assert_numbered(lists, by_sorting(lists));

        let mut table = Table::new(COUNT, lists, other);
        assert_numbered(lists, table.number_all(lists).unwrap());
        assert!(2 * COUNT - table.spare_probes < COUNT / 5, "{}", table.spare_probes);
    }
}
