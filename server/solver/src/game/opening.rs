//! The empty board. An opening concedes the largest region around it, and no more.

use super::ratings;
use crate::{Move, Player, RatedMove, Score, Solution, Tree};

pub(super) fn solve(tree: &Tree, top_moves: usize) -> Solution {
    let openings = tree.values.iter().zip(largest_regions(tree)).map(|(&node, conceded)| {
        RatedMove { node, score: Score::split(tree.node_count(), conceded) }
    });
    let mut rated = ratings::best(openings, Player::First, top_moves.max(1));
    let best = rated[0];
    rated.truncate(top_moves);
    let opening = Move { player: Player::First, node: best.node };
    Solution { top_moves: rated, ..Solution::new(best.score, Some(opening)) }
}

fn largest_regions(tree: &Tree) -> Vec<u32> {
    let sizes = tree.sizes();
    let mut largest: Vec<u32> = sizes.iter().map(|size| sizes[0] - size).collect();
    for (&parent, &size) in tree.parents.iter().zip(&sizes).skip(1) {
        largest[parent as usize] = largest[parent as usize].max(size);
    }
    largest
}
