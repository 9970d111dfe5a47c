//! The empty board. After an opening, the second player gets the largest region around it.

use super::ratings;
use crate::{Move, Player, Question, RatedMove, Rejection, Score, Solution, Tree};

pub(super) fn solve(tree: &Tree, question: &Question) -> Result<Solution, Rejection> {
    let conceded = largest_regions(tree);
    let openings = conceded.iter().copied().zip(tree.values.iter().copied());
    let rate =
        |(conceded, node)| RatedMove { node, score: Score::split(tree.node_count(), conceded) };
    let best = rate(openings.clone().fold((u32::MAX, i32::MAX), Ord::min));
    let top_moves = ratings::top_moves(None, openings.map(rate), Player::First, question)?;
    let opening = Move { player: Player::First, node: best.node };
    Ok(Solution { top_moves, ..Solution::new(best.score, Some(opening)) })
}

/// The size of the largest region around each node.
fn largest_regions(tree: &Tree) -> Vec<u32> {
    let sizes = tree.sizes();
    let mut largest: Vec<u32> = sizes.iter().map(|size| sizes[0] - size).collect();
    for (&parent, &size) in tree.parents.iter().zip(&sizes).skip(1) {
        largest[parent as usize] = largest[parent as usize].max(size);
    }
    largest
}
