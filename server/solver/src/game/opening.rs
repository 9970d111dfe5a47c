//! The empty board. After an opening, the second player gets the largest region around it.

use super::{BestReply, rank::Rank, ranking::Ranking};
use crate::{Move, Outcome, Player, Question, Rejection, Solution, Tree, tree::centroid};

pub(super) fn solve(tree: &Tree, question: &Question) -> Result<Solution, Rejection> {
    let nodes = tree.node_count();
    let sizes = tree.sizes();
    let centroid = centroid(&sizes);
    let reply = BestReply::among(nodes, tree.regions_around(centroid, &sizes));
    // A reply that draws is a centroid too, and as good an opening.
    let twin = reply.node().filter(|_| reply.score().outcome() == Outcome::Draw);
    let node = twin.unwrap_or(i32::MAX).min(tree.values[centroid]);
    let mut solution = Solution::new(reply.score(), Some(Move { player: Player::First, node }));
    if question.moves_to_rate() > 0 {
        let mut ranking = Ranking::new(nodes, Player::First, question);
        let openings = largest_regions(tree, &sizes).into_iter().zip(&tree.values);
        ranking.offer(openings.map(|(conceded, &node)| Rank::of_move(conceded, node)));
        solution.top_moves = ranking.finish(question)?;
    }
    Ok(solution)
}

/// The size of the largest region around each node.
fn largest_regions(tree: &Tree, sizes: &[u32]) -> Vec<u32> {
    let mut largest: Vec<u32> = sizes.iter().map(|size| sizes[0] - size).collect();
    for (&parent, &size) in tree.parents.iter().zip(sizes).skip(1) {
        largest[parent as usize] = largest[parent as usize].max(size);
    }
    largest
}
