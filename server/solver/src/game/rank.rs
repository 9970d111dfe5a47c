//! A move as one number, by which moves are sorted.

use fearless_simd::{Level, dispatch};

use crate::tree;

/// A better move has a lower rank. From the top, its bits hold:
///
/// - 32 for the score that the move concedes to the opponent;
/// - 1 that is clear only for the step toward the opponent;
/// - 31 for the node's value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u64);

const NOT_THE_STEP: u64 = 1 << 31;

/// Up to this many ranks are sorted faster by comparing them.
const FEW: usize = 128;

impl Rank {
    /// This is worse than any move.
    pub(super) const WORST: Self = Self(u64::MAX);

    #[inline]
    pub(super) fn of_move(conceded: u32, node: i32) -> Self {
        Self(Self::of_step(conceded, node).0 | NOT_THE_STEP)
    }

    /// The step toward the opponent comes first among equal moves.
    #[inline]
    pub(super) fn of_step(conceded: u32, node: i32) -> Self {
        Self(u64::from(conceded) << 32 | u64::from(node.cast_unsigned()))
    }

    /// The best rank that a move can have if it concedes so much.
    pub(super) fn conceding(conceded: u32) -> Self {
        Self::of_step(conceded, 0)
    }

    #[inline]
    pub(super) fn conceded(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    pub(super) fn node(self) -> i32 {
        (self.0 % NOT_THE_STEP) as i32
    }
}

/// Sorts distinct ranks, in time that is linear in their number and in the tree's size.
///
/// A score is at most the number of nodes, so one pass groups the moves by their scores. Each group
/// is then sorted by itself. On a chain a group is just a pair.
pub(super) fn sorted(mut ranks: Vec<Rank>) -> Vec<Rank> {
    if ranks.len() <= FEW {
        ranks.sort_unstable();
        return ranks;
    }
    let mut ranks = grouped_by_score(ranks);
    for group in ranks.chunk_by_mut(|a, b| a.conceded() == b.conceded()) {
        match group {
            [_] => {}
            [a, b] => (*a, *b) = (Rank::min(*a, *b), Rank::max(*a, *b)),
            _ => tree::sort(group, |rank| rank.0 as u32),
        }
    }
    ranks
}

/// This is a counting sort.
fn grouped_by_score(ranks: Vec<Rank>) -> Vec<Rank> {
    let scores = ranks.iter().map(|rank| rank.conceded());
    let (lowest, highest) = dispatch!(Level::new(), _ => {
        scores.fold((u32::MAX, 0), |(lowest, highest), score| (lowest.min(score), highest.max(score)))
    });
    let group_of = |rank: Rank| (rank.conceded() - lowest) as usize;

    // Each entry is first the size of its group, and then the index at which its next rank goes.
    let mut next = vec![0_u32; (highest - lowest) as usize + 1];
    for &rank in &ranks {
        next[group_of(rank)] += 1;
    }
    let mut start = 0;
    for entry in &mut next {
        let size = *entry;
        *entry = start;
        start += size;
    }
    let mut grouped = vec![Rank::default(); ranks.len()];
    for rank in ranks {
        grouped[next[group_of(rank)] as usize] = rank;
        next[group_of(rank)] += 1;
    }
    grouped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_are_sorted_whatever_the_sizes_of_their_groups() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let count = rng.i32(0..3000) >> rng.u8(..8);
            let scores = 1 + (rng.u32(..3000) >> rng.u8(..12));
            let random_move = |index| Rank::of_move(7 + rng.u32(..scores), index * 700_000);
            let mut ranks: Vec<_> = (0..count).map(random_move).collect();
            ranks.push(Rank::of_step(7, i32::MAX));
            rng.shuffle(&mut ranks);
            let ours = sorted(ranks.clone());
            ranks.sort();
            assert_eq!(ours, ranks);
        }
    }
}
