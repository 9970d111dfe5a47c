//! What each game is meant to test.
//!
//! With a random x the second player nearly always wins by far, and such a game catches few mistakes.
//! So each game is built toward a verdict and a margin.

use std::iter;

use fastrand::Rng;
use treecolor_client::Side;

use super::{
    sizes::Sizes,
    tree::{GeneratedTree, NodeRegions, Subtree},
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
        let usual_round = regions.map(|narrowly_in| {
            let win = Self { second_wins: true, narrowly_in, nodes: None };
            let loss = Self { second_wins: false, ..win };
            [win, loss]
        });

        // The edge cases are given to the goals that accept any margin, since a tiny tree may have
        // no narrow game. The smallest size is given to a loss, since the second player cannot win
        // on a tree of one node.
        let [smallest, next_smallest, largest] = sizes.edge_cases();
        let mut first_round = usual_round;
        let [.., [win, loss], [other_win, _]] = &mut first_round;
        loss.nodes = Some(smallest);
        win.nodes = Some(next_smallest);
        other_win.nodes = Some(largest);

        iter::once(first_round).chain(iter::repeat(usual_round)).flat_map(move |mut round| {
            rng.shuffle(round.as_flattened_mut());
            round.into_iter().flatten()
        })
    }

    /// One of the `sizes` at which this goal can be met.
    pub(super) fn size(self, sizes: Sizes, rng: &mut Rng) -> u32 {
        let fewest = if self.second_wins { 3 } else { 1 };
        self.nodes.unwrap_or_else(|| sizes.pick(fewest, rng))
    }

    /// The subtree that a tree of `n` nodes needs for this goal to be met.
    pub(super) fn subtree(self, n: u32, rng: &mut Rng) -> Option<Subtree> {
        // The smallest region that wins, or the largest that does not.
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
        // Among equally good nodes, chance decides.
        let best = tree.nodes().min_by_key(|node| (self.miss(node, half), rng.u32(..), node.value));
        best.map_or((1, false), |node| (node.value, node.largest() > half))
    }

    /// How far an opening at `node` is from the goal. A region must be larger than `half` to win.
    fn miss(self, node: &NodeRegions, half: u32) -> Miss {
        let largest = node.largest();
        let has_wrong_verdict = (largest > half) != self.second_wins;
        let Some(side) = self.narrowly_in else {
            return Miss { has_wrong_verdict, margin: 0, shortfall: 0 };
        };
        let wanted_region = match side {
            Side::Left => node.left,
            Side::Right => node.right,
            Side::Parent => node.above,
        };
        Miss {
            has_wrong_verdict,
            margin: largest.abs_diff(half),
            shortfall: largest - wanted_region,
        }
    }
}

/// How an opening falls short of a goal. Less is better, and the first field matters most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Miss {
    has_wrong_verdict: bool,
    /// How far the largest region is from half of the tree.
    margin: u32,
    /// How much smaller the wanted region is than the largest.
    shortfall: u32,
}
