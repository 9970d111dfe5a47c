//! The stage in which only x is colored. A reply y takes the nodes that are strictly nearer to y than to x.
//!
//! With x as the root, those are the subtree of an ancestor of y: of the one at depth d/2 + 1, if y is
//! at depth d. The winning replies and the best few are found without rating all the others.

use std::hint::select_unpredictable;

use super::{
    BestReply, board, line, position::Position, rank::Rank, ranking::Ranking, rooted::Rooted,
};
use crate::{Move, Player, Question, RatedMove, Rejection, Solution, Tree};

/// For up to this many replies, [`offer_nearest`] is faster than [`offer_all`].
const FEW: usize = 12;

/// The replies to an opening that win for the second player.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WinningReplies {
    /// How many there are.
    pub count: usize,
    /// The best of them, in the order of [`Solution::top_moves`](crate::Solution::top_moves).
    pub best: Vec<RatedMove>,
}

impl Tree {
    /// Counts the replies to `x` that win, and rates up to `best` of them.
    ///
    /// ```
    /// let tree: treecolor_solver::Tree = "[1,2,3,4,5,6,7,8,9,10,11]".parse()?;
    /// let replies = tree.winning_replies(3, 1)?;
    /// assert_eq!((replies.count, replies.best[0].node), (4, 1));
    /// # Ok::<(), treecolor_solver::Rejection>(())
    /// ```
    ///
    /// # Errors
    ///
    /// It fails with [`Reason::UnknownNode`](crate::Reason::UnknownNode) if `x` is not in the tree.
    pub fn winning_replies(&self, x: i32, best: usize) -> Result<WinningReplies, Rejection> {
        let question =
            Question { only_winning: true, top_moves: best.max(1), ..Question::after(x) };
        let x = self.find(x).ok_or_else(|| Rejection::unknown_node("x", x))?;
        let ranking = rank(&Rooted::new(self, self.sizes(), x), &question);
        let count = ranking.wanted();
        let mut rated = ranking.finish(&question)?;
        rated.truncate(best);
        Ok(WinningReplies { count, best: rated })
    }
}

/// Gives the verdict of the `best` reply, with the lists that `question` asks for.
pub(super) fn solve(
    rooted: &Rooted<'_>,
    best: &BestReply,
    question: &Question,
) -> Result<Solution, Rejection> {
    let nodes = rooted.node_count();
    let reply = best.node().map(|node| Move { player: Player::Second, node });
    let mut solution = Solution::new(best.score(), reply);
    if question.moves_to_rate() > 0 {
        solution.top_moves = rank(rooted, question).finish(question)?;
    }
    if question.wants_line(nodes - 1)?
        && let Some(reply) = reply
    {
        solution.line = line::play_out(Position::new(rooted, reply.node)?, &[reply]);
    }
    if question.wants_board(nodes)? {
        let owners = rooted.owners(best.node().and_then(|y| rooted.tree.find(y)));
        let color = |node| (node == rooted.x).then_some(Player::First);
        solution.board = board::list(rooted.tree, &owners, color, |node| node != rooted.x);
    }
    Ok(solution)
}

/// Ranks at least the replies that `question` asks for.
fn rank(rooted: &Rooted<'_>, question: &Question) -> Ranking {
    let mut ranking = Ranking::new(rooted.node_count(), Player::Second, question);
    match question.top_moves {
        _ if question.only_winning => offer_winning(rooted, &mut ranking),
        count @ ..=FEW => offer_nearest(rooted, count, &mut ranking),
        _ => offer_all(rooted, &mut ranking),
    }
    ranking
}

/// A reply wins exactly if it is nearer than x to the centroid, which it then takes. Its ancestor lies
/// on the path between those two.
fn offer_winning(rooted: &Rooted<'_>, ranking: &mut Ranking) {
    let nodes = rooted.node_count() as u32;
    let centroid = rooted.centroid();
    if centroid == rooted.x {
        return;
    }
    let distances = rooted.tree.distances([rooted.x, centroid]);
    let [path_length, _] = distances[centroid];
    // For each depth, this is what the first player keeps if the path's node there is taken.
    let mut conceded_at = vec![0; path_length as usize + 1];
    for (conceded, node) in conceded_at.iter_mut().rev().zip(rooted.path_from(centroid)) {
        *conceded = nodes - rooted.size(node);
    }
    let rank = |(&[depth, to_centroid], &node): (&[u32; 2], &i32)| {
        let wins = to_centroid < path_length;
        let conceded = conceded_at[(depth / 2 + 1).min(path_length) as usize];
        // To avoid a branch, any other node is offered too, as if it took nothing.
        Rank::of_move(select_unpredictable(wins, conceded, nodes), node)
    };
    ranking.offer(distances.iter().zip(&rooted.tree.values).map(rank));
}

/// A reply takes strictly less than the one two steps nearer to x. So the best `count` are near x.
fn offer_nearest(rooted: &Rooted<'_>, count: usize, ranking: &mut Ranking) {
    let nodes = rooted.node_count() as u32;
    // The depths 2 and 3 can score alike, and so can 4 and 5, so the last depth is an odd one.
    let near = 1..=count as u32 | 1;
    let depths = rooted.tree.distances([rooted.x]);
    let replies = depths.iter().enumerate().filter(|(_, [depth])| near.contains(depth));
    ranking.offer(replies.map(|(node, &[depth])| {
        let mut ancestor = node;
        for _ in depth / 2 + 1..depth {
            ancestor = rooted.parent(ancestor);
        }
        Rank::of_move(nodes - rooted.size(ancestor), rooted.value(node))
    }));
}

/// A walk in preorder has every ancestor at hand: it is the latest node of its depth.
fn offer_all(rooted: &Rooted<'_>, ranking: &mut Ranking) {
    let nodes = rooted.node_count() as u32;
    let (preorder, height) = rooted.preorder();
    let mut latest_size_at = vec![0; height + 1];
    ranking.offer(preorder[1..].iter().map(|visit| {
        let depth = visit.depth as usize;
        latest_size_at[depth] = visit.size;
        Rank::of_move(nodes - latest_size_at[depth / 2 + 1], visit.value)
    }));
}
