//! What a game is to test. At random nearly every x loses by far, which tests next to nothing.

use std::iter;

use fastrand::Rng;
use treecolor_client::Side;

use super::tree::{Subtree, Tree};

#[derive(Clone, Copy, Debug)]
pub(super) struct Aim {
    second_wins: bool,
    /// The region that is to decide the game as narrowly as can be. `None` takes any margin.
    narrowly_in: Option<Side>,
}

impl Aim {
    /// Endless aims, in shuffled rounds of ten, so that even a short run is balanced.
    pub(super) fn deal(mut rng: Rng) -> impl Iterator<Item = Self> {
        let regions = [Some(Side::Left), Some(Side::Right), Some(Side::Parent), None, None];
        let pairs = regions
            .map(|narrowly_in| [true, false].map(|second_wins| Self { second_wins, narrowly_in }));
        iter::repeat(pairs).flat_map(move |mut round| {
            rng.shuffle(round.as_flattened_mut());
            round.into_iter().flatten()
        })
    }

    pub(super) fn fewest_nodes(self) -> u32 {
        if self.second_wins { 3 } else { 1 }
    }

    /// The subtree that a tree of `n` nodes needs for this aim to be met.
    pub(super) fn subtree(self, n: u32, rng: &mut Rng) -> Option<Subtree> {
        let region = n / 2 + u32::from(self.second_wins);
        let subtree = match self.narrowly_in? {
            Side::Left => Subtree { size: region, is_left: true },
            Side::Right => Subtree { size: region, is_left: false },
            Side::Parent => Subtree { size: n - region, is_left: rng.bool() },
        };
        (1..n).contains(&subtree.size).then_some(subtree)
    }

    /// The x that comes nearest to the aim, and whether the second player then wins.
    pub(super) fn opening(self, tree: &Tree, rng: &mut Rng) -> (i32, bool) {
        let half = tree.node_count() / 2;
        let openings = tree.nodes().map(|node| {
            let largest = node.left.max(node.right).max(node.above);
            let wins = largest > half;
            let miss = self.narrowly_in.map(|side| {
                let region = match side {
                    Side::Left => node.left,
                    Side::Right => node.right,
                    Side::Parent => node.above,
                };
                (largest.abs_diff(half), largest - region)
            });
            ((wins != self.second_wins, miss, rng.u32(..)), node.value, wins)
        });
        openings.min().map_or((1, false), |(_, x, wins)| (x, wins))
    }
}
