//! x is placed. A reply y takes the nodes that are strictly nearer to y than to x.

use std::cmp::Reverse;

use super::{ratings, rooted::Rooted};
use crate::{Branch, Move, Player, RatedMove, Region, Score, Side, Solution, Tree};

/// How many regions a solution shows: all that a binary tree can have.
const SHOWN: usize = 3;

/// Answers the classic question: the best reply is the neighbour of x in the largest region.
pub(crate) fn best_reply(nodes: usize, regions: impl Iterator<Item = Region>) -> Solution {
    let key = |region: &Region| (Reverse(region.size), region.node);
    let mut largest: Vec<Region> = Vec::with_capacity(SHOWN + 1);
    for region in regions {
        let place = largest.iter().take_while(|kept| key(kept) < key(&region)).count();
        largest.insert(place, region);
        largest.truncate(SHOWN);
    }
    let score = Score::split(nodes, largest.first().map_or(0, |region| region.size));
    let reply = largest.first().map(|region| Move { player: Player::Second, node: region.node });
    Solution { regions: largest, ..Solution::new(score, reply) }
}

pub(super) fn regions(tree: &Tree, sizes: &[u32], x: usize) -> impl Iterator<Item = Region> {
    let above = (x != 0).then(|| Region {
        node: tree.values[tree.parents[x] as usize],
        size: sizes[0] - sizes[x],
        side: tree.branch(x).map(|_| Side::Parent),
    });
    let children = (x + 1..tree.node_count()).filter(move |&node| tree.parents[node] as usize == x);
    let below = children.map(|child| Region {
        node: tree.values[child],
        size: sizes[child],
        side: tree.branch(child).map(|branch| match branch {
            Branch::Left => Side::Left,
            Branch::Right => Side::Right,
        }),
    });
    below.chain(above)
}

/// Rates replies. With x as the root, a reply at depth d takes the subtree of its ancestor at depth
/// d/2 + 1, and a walk in preorder has every ancestor at hand.
pub(super) fn top_moves(rooted: &Rooted<'_>, count: usize) -> Vec<RatedMove> {
    if count == 0 {
        return Vec::new();
    }
    let nodes = rooted.node_count();
    // For each ancestor, x first: where its subtree ends in the preorder, and that subtree's size.
    let mut ancestors: Vec<(u32, u32)> = Vec::with_capacity(nodes);
    let rated = (0..nodes as u32).zip(rooted.preorder()).map(|(place, (node, size))| {
        while ancestors.pop_if(|&mut (end, _)| end <= place).is_some() {}
        let depth = ancestors.len();
        ancestors.push((place + size, size));
        let (_, taken) = ancestors[depth.min(depth / 2 + 1)];
        RatedMove { node, score: Score::split(nodes, taken) }
    });
    ratings::best(rated.skip(1), Player::Second, count)
}
