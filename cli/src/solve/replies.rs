//! The winning replies to an opening. They are counted in this process, since a server may refuse to
//! list so many moves, and without rating every reply, which would take longer than the solving.
//!
//! A reply wins exactly if it is nearer than x to the tree's centroid: it then takes the centroid,
//! and with that more than half of the nodes. The nearer it is to x, the more it takes.

use std::iter;

use treecolor_solver::Tree;

use crate::{exit::CommandError, input::DraftForm, position::InputPosition};

/// How many of the best replies are kept.
const KEPT: usize = 6;

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct WinningReplies {
    pub(super) count: usize,
    /// The first few, in the solver's order.
    pub(super) best: Vec<i32>,
}

impl WinningReplies {
    /// The replies to `x` in a position that the server has accepted.
    pub(super) fn to(x: i32, position: &InputPosition) -> Result<Self, CommandError> {
        let (values, parents) = match &position.tree.form {
            DraftForm::LevelOrder(slots) => of_list(slots),
            DraftForm::Edges(_) => of_tree(&position.checked_tree()?),
        };
        Ok(Self::among(&values, &parents, x))
    }

    /// `parents` has the index of each node's parent, which comes before it. The root is its own.
    fn among(values: &[i32], parents: &[u32], x: i32) -> Self {
        let Some(x) = values.iter().position(|&value| value == x) else { return Self::default() };
        let to_centroid = distances(parents, centroid(parents, x));
        let (mut count, mut best) = (0, Vec::new());
        for ((&node, to_x), &distance) in values.iter().zip(distances(parents, x)).zip(&to_centroid)
        {
            // Replies take the path up to its middle, so two distances give the same score.
            let rank = (to_x / 2, node);
            count += usize::from(distance < to_centroid[x]);
            if best.get(KEPT - 1).is_none_or(|last| rank < *last) && distance < to_centroid[x] {
                best.insert(best.partition_point(|other| *other < rank), rank);
                best.truncate(KEPT);
            }
        }
        Self { count, best: best.into_iter().map(|(_, node)| node).collect() }
    }
}

fn of_tree(tree: &Tree) -> (Vec<i32>, Vec<u32>) {
    tree.nodes().map(|node| (node.value, node.parent.unwrap_or(0) as u32)).unzip()
}

/// As [`of_tree`], without checking the list again. To avoid a mispredicted branch, a null is
/// written too, and the next node overwrites it.
fn of_list(slots: &[i32]) -> (Vec<i32>, Vec<u32>) {
    let nodes = slots.iter().filter(|&&slot| slot >= 0).count();
    let (mut values, mut parents, mut end) = (vec![0; nodes], vec![0; nodes], 0);
    for (slot, &value) in (0_u32..).zip(slots) {
        if end < nodes {
            (values[end], parents[end]) = (value, slot.saturating_sub(1) / 2);
            end += usize::from(value >= 0);
        }
    }
    (values, parents)
}

/// The node that leaves no region with more than half of the nodes. Of two, the one nearer to `x`.
fn centroid(parents: &[u32], x: usize) -> usize {
    let (nodes, mut sizes) = (parents.len(), vec![1_u32; parents.len()]);
    for node in (1..nodes).rev() {
        sizes[parents[node] as usize] += sizes[node];
    }
    let lower = climb(parents, x).find(|&node| 2 * sizes[node] as usize == nodes);
    lower.or_else(|| sizes.iter().rposition(|&size| 2 * size as usize > nodes)).unwrap_or(0)
}

/// How far each node is from `start`.
fn distances(parents: &[u32], start: usize) -> Vec<u32> {
    let mut distances = vec![u32::MAX; parents.len()];
    climb(parents, start).zip(0..).for_each(|(node, distance)| distances[node] = distance);
    for node in 1..parents.len() {
        distances[node] = distances[node].min(distances[parents[node] as usize] + 1);
    }
    distances
}

/// The path from `start` up to the root.
fn climb(parents: &[u32], start: usize) -> impl Iterator<Item = usize> {
    iter::successors(Some(start), |&node| (node != 0).then(|| parents[node] as usize))
}

#[cfg(test)]
mod tests {
    use treecolor_solver::{LevelOrder, Question};

    use super::*;

    #[test]
    fn a_list_has_the_parents_of_its_tree() {
        let slots = [4, -1, 2, 0, 5, -1, -1, 3, -1, -1, -1];
        assert_eq!(of_list(&slots), of_tree(&LevelOrder::new(&slots).unwrap().to_tree()));
    }

    #[test]
    fn they_are_the_replies_that_the_solver_rates_as_winning() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let (mut values, reach) = (Vec::from_iter(0..rng.i32(2..40)), rng.usize(1..9));
            rng.shuffle(&mut values);
            let parent = |node: usize| values[rng.usize(node.saturating_sub(reach)..node)];
            let parents: Vec<_> = (1..values.len()).map(parent).collect();
            let tree = Tree::from_edges(&parents, &values[1..]).unwrap();
            let mut question = Question::after(1);
            question.only_winning = true;
            let rated = tree.solve(&question).unwrap().top_moves;
            let best = rated.iter().take(KEPT).map(|reply| reply.node).collect();
            let (values, parents) = of_tree(&tree);
            assert_eq!(
                WinningReplies::among(&values, &parents, 1),
                WinningReplies { count: rated.len(), best }
            );
        }
    }
}
