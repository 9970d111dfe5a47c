//! The stage in which only x is colored. A reply y takes the nodes that are strictly nearer to y than to x.

use super::{ratings, rooted::Rooted};
use crate::{Player, Question, RatedMove, Rejection, Score};

/// Rates replies. With x as the root, a reply at depth d takes the subtree of its ancestor at depth
/// d/2 + 1, and a walk in preorder has every ancestor at hand.
pub(super) fn top_moves(
    rooted: &Rooted<'_>,
    question: &Question,
) -> Result<Vec<RatedMove>, Rejection> {
    if question.moves_to_rate() == 0 {
        return Ok(Vec::new());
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
    ratings::top_moves(None, rated.skip(1), Player::Second, question)
}
