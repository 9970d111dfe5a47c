//! What each game is meant to test.
//!
//! With a random x the second player nearly always wins by far, and such a game catches few mistakes.
//! So each game is built toward a verdict and a margin.

use std::iter;

use fastrand::Rng;
use treecolor_client::Side;

use super::{
    sizes::Sizes,
    tree::{GeneratedTree, Subtree},
};

#[derive(Clone, Copy, Debug)]
pub(super) struct Goal {
    second_wins: bool,
    /// The region that should decide the game by the smallest possible margin. With `None`, any
    /// margin will do.
    narrowly_in: Option<Side>,
    /// The number of nodes, unless it is left to chance.
    nodes: Option<u32>,
}

impl Goal {
    /// An endless sequence of goals. They come in shuffled rounds of ten, so that even a short run
    /// has as many wins as losses. The first round includes the edge cases of `sizes`.
    pub(super) fn sequence(sizes: Sizes, mut rng: Rng) -> impl Iterator<Item = Self> {
        let regions = [Some(Side::Left), Some(Side::Right), Some(Side::Parent), None, None];
        let usual = regions.map(|narrowly_in| {
            [true, false].map(|second_wins| Self { second_wins, narrowly_in, nodes: None })
        });
        // The edge cases are given to the goals that accept any margin, since a tiny tree may have
        // no narrow game. The smallest size is given to a loss, since the second player cannot win
        // on a tree of one node.
        let mut first = usual;
        let [.., [win, loss], [other_win, _]] = &mut first;
        [loss.nodes, win.nodes, other_win.nodes] = sizes.edge_cases().map(Some);

        iter::once(first).chain(iter::repeat(usual)).flat_map(move |mut round| {
            rng.shuffle(round.as_flattened_mut());
            round.into_iter().flatten()
        })
    }

    /// One of the `sizes` at which this goal can be met.
    pub(super) fn size(self, sizes: Sizes, rng: &mut Rng) -> u32 {
        self.nodes.unwrap_or_else(|| sizes.pick(if self.second_wins { 3 } else { 1 }, rng))
    }

    /// The subtree that a tree of `n` nodes needs for this goal to be met.
    pub(super) fn subtree(self, n: u32, rng: &mut Rng) -> Option<Subtree> {
        let region = n / 2 + u32::from(self.second_wins);
        let subtree = match self.narrowly_in? {
            Side::Left => Subtree { size: region, is_left: true },
            Side::Right => Subtree { size: region, is_left: false },
            Side::Parent => Subtree { size: n - region, is_left: rng.bool() },
        };
        (1..n).contains(&subtree.size).then_some(subtree)
    }

    /// The x that comes nearest to the goal, and whether the second player then wins.
    pub(super) fn opening(self, tree: &GeneratedTree, rng: &mut Rng) -> (i32, bool) {
        let half = tree.node_count() / 2;
        let openings = tree.nodes().map(|node| {
            let largest = node.left.max(node.right).max(node.above);
            let wins = largest > half;
            // How far the game is from narrow, and how far the wanted region is from the largest.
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
