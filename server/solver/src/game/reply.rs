//! The stage in which only x is colored. A reply y takes the nodes that are strictly nearer to y than to x.
//!
//! With x as the root, those are the subtree of an ancestor of y: of the one at depth d/2 + 1, if y is
//! at depth d. The winning replies and the best few are found without rating all the others.

use super::{ratings::Ranking, rooted::Rooted};
use crate::{Player, Question, RatedMove, Rejection, Tree};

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
    pub fn winning_replies(&self, x: i32, best: usize) -> Result<WinningReplies, Rejection> {
        let question =
            Question { only_winning: true, top_moves: best.max(1), ..Question::after(x) };
        let x = self.find(x).ok_or_else(|| Rejection::unknown_node("x", x))?;
        let ranking = rank(&Rooted::new(self, self.sizes(), x), &question);
        let (count, mut rated) = (ranking.wanted(), ranking.finish(&question)?);
        rated.truncate(best);
        Ok(WinningReplies { count, best: rated })
    }
}

/// Ranks at least the replies that `question` asks for.
pub(super) fn rank(rooted: &Rooted<'_>, question: &Question) -> Ranking {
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
    let (nodes, centroid) = (rooted.node_count() as u32, rooted.centroid());
    if centroid == rooted.x {
        return;
    }
    let distances = rooted.tree.distances([rooted.x, centroid]);
    let [length, _] = distances[centroid];
    // For each depth, what is left to the first player if the path's node there is taken.
    let mut conceded = vec![0; length as usize + 1];
    for (conceded, node) in conceded.iter_mut().rev().zip(rooted.path_from(centroid)) {
        *conceded = nodes - rooted.size(node);
    }
    ranking.offer(distances.iter().zip(&rooted.tree.values).map(
        |(&[depth, to_centroid], &node)| {
            // To avoid a branch, any other node is offered too, as if it took nothing.
            let wins = to_centroid < length;
            let conceded = conceded[(depth / 2 + 1).min(length) as usize];
            (std::hint::select_unpredictable(wins, conceded, nodes), node)
        },
    ));
}

/// A reply takes strictly less than the one two steps nearer to x. So the best `count` are near x.
fn offer_nearest(rooted: &Rooted<'_>, count: usize, ranking: &mut Ranking) {
    let (nodes, depths) = (rooted.node_count() as u32, rooted.tree.distances([rooted.x]));
    let near =
        depths.iter().enumerate().filter(|(_, [depth])| (1..=count as u32 | 1).contains(depth));
    ranking.offer(near.map(|(node, [depth])| {
        let ancestor = (depth / 2 + 1..*depth).fold(node, |node, _| rooted.parent(node));
        (nodes - rooted.size(ancestor), rooted.value(node))
    }));
}

/// A walk in preorder has every ancestor at hand: it is the latest node of its depth.
fn offer_all(rooted: &Rooted<'_>, ranking: &mut Ranking) {
    let (nodes, (preorder, height)) = (rooted.node_count() as u32, rooted.preorder());
    let mut sizes = vec![0; height + 1];
    ranking.offer(preorder[1..].iter().map(|visit| {
        sizes[visit.depth as usize] = visit.size;
        (nodes - sizes[visit.depth as usize / 2 + 1], visit.value)
    }));
}
