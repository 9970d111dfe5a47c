//! Finding nodes by value. Clients choose the values, so a hash table could be made to collide,
//! and none is used.

use super::value;

/// The place of each value in a list of distinct values.
#[derive(Debug)]
pub(crate) enum Index {
    /// The place at each value, or [`ABSENT`].
    Dense(Vec<u32>),
    /// The values with their places, sorted. Values that are equal after `>> shift` form a short run,
    /// and `starts` says where each run begins.
    Sorted { entries: Vec<(i32, u32)>, starts: Vec<u32>, shift: u32 },
}

const ABSENT: u32 = u32::MAX;

impl Index {
    pub(crate) fn new(values: &[i32]) -> Self {
        let largest = values.iter().copied().max().unwrap_or(0);
        let entries = values.iter().copied().zip(0..);
        if value::is_dense(largest, values.len()) {
            let mut places = vec![ABSENT; largest as usize + 1];
            entries.for_each(|(value, place)| places[value as usize] = place);
            return Self::Dense(places);
        }

        let mut entries: Vec<_> = entries.collect();
        value::sort(&mut entries, |&(value, _)| value as u32);
        let shift = (largest as usize / values.len()).max(1).ilog2() + 1;
        let mut starts = vec![0; (largest as usize >> shift) + 2];
        for &(value, _) in &entries {
            starts[(value as usize >> shift) + 1] += 1;
        }
        for run in 1..starts.len() {
            starts[run] += starts[run - 1];
        }
        Self::Sorted { entries, starts, shift }
    }

    pub(crate) fn find(&self, value: i32) -> Option<usize> {
        let key = usize::try_from(value).ok()?;
        let place = match self {
            Self::Dense(places) => *places.get(key)?,
            Self::Sorted { entries, starts, shift } => {
                let &[start, end] = starts.get(key >> shift..)?.first_chunk()?;
                let run = &entries[start as usize..end as usize];
                run[run.binary_search_by_key(&value, |&(value, _)| value).ok()?].1
            }
        };
        (place != ABSENT).then_some(place as usize)
    }
}
