//! Level-order lists.
//!
//! The node with k nodes before it in the list has its children in slots 2k+1 and 2k+2. So the
//! children of any run of slots are again one run, and a subtree is one run per level. That lets
//! the classic question be answered by counting, with no tree built.

use super::{Branch, Tree, Value, ranks::Ranks, value};
use crate::{Question, Reason, Region, Rejection, Side, Solution, game};

/// A checked level-order list, in which -1 is a missing child.
///
/// ```
/// use treecolor_solver::{LevelOrder, Question};
///
/// let list = LevelOrder::new(&[1, 2, -1, 3])?;
/// assert_eq!(list.node_count(), 3);
/// assert_eq!(list.solve(&Question::after(3))?.best_move, Some(2));
/// # Ok::<(), treecolor_solver::Rejection>(())
/// ```
#[derive(Clone, Debug)]
pub struct LevelOrder<'a, V = i32> {
    /// Ends with a node.
    slots: &'a [V],
    ranks: Ranks,
    nodes: usize,
}

impl<'a, V: Value> LevelOrder<'a, V> {
    /// Checks that the slots spell a tree. A missing child has no child slots of its own.
    pub fn new(slots: &'a [V]) -> Result<Self, Rejection> {
        let Some(last) = slots.iter().rposition(|slot| slot.get() != -1) else {
            return Err(Rejection::of_tree(Reason::EmptyTree, "the tree has no nodes"));
        };
        let slots = &slots[..=last];
        value::check_length(slots.len())?;
        check_range(slots)?;
        let ranks = Ranks::new(slots);
        let nodes = count_attached(slots, &ranks)?;
        value::check_distinct(slots, nodes)?;
        Ok(Self { slots, ranks, nodes })
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.nodes
    }

    /// Builds the tree.
    pub fn to_tree(&self) -> Tree {
        // Every slot is written, and only a node moves the end on. Nulls come at random, so a
        // branch on them would be mispredicted.
        let mut tree = Tree {
            values: vec![0; self.nodes],
            parents: vec![0; self.nodes],
            branches: vec![Branch::Left; self.nodes],
        };
        let mut end = 0;
        for (slot, item) in self.slots.iter().enumerate() {
            tree.values[end] = item.get();
            tree.parents[end] = (slot.saturating_sub(1) / 2) as u32;
            tree.branches[end] = if slot % 2 == 1 { Branch::Left } else { Branch::Right };
            end += usize::from(item.get() >= 0);
        }
        tree
    }

    /// Answers as [`Tree::solve`] does, but builds no tree for the classic question.
    pub fn solve(&self, question: &Question) -> Result<Solution, Rejection> {
        let Some(x) = question.classic() else {
            return self.to_tree().solve(question);
        };
        question.check_count(self.nodes)?;
        let slot = value::position(self.slots, x).filter(|_| x >= 0);
        let slot = slot.ok_or_else(|| game::unknown_node("x", x))?;
        Ok(game::best_reply(self.nodes, self.regions_around(slot)))
    }

    fn regions_around(&self, slot: usize) -> impl Iterator<Item = Region> {
        let rank = self.ranks.before(slot);
        let (left, right) = self.subtree_sizes(rank);
        let above = self.nodes - 1 - left - right;
        let region = |size: usize, side, slot: usize| {
            (size > 0).then(|| Region {
                node: self.slots[slot].get(),
                size: size as u32,
                side: Some(side),
            })
        };
        let parent = self.ranks.slot_of(slot.saturating_sub(1) / 2);
        [
            region(left, Side::Left, 2 * rank + 1),
            region(right, Side::Right, 2 * rank + 2),
            region(above, Side::Parent, parent),
        ]
        .into_iter()
        .flatten()
    }

    /// The sizes of the two subtrees below the node that has `rank` nodes before it.
    fn subtree_sizes(&self, rank: usize) -> (usize, usize) {
        // Where, on one level, the left subtree starts, the right one starts, and that one ends.
        let mut bounds = [2 * rank + 1, 2 * rank + 2, 2 * rank + 3];
        let (mut left, mut right) = (0, 0);
        while bounds[0] < bounds[2] {
            let ranks = bounds.map(|slot| self.ranks.before(slot));
            left += ranks[1] - ranks[0];
            right += ranks[2] - ranks[1];
            bounds = ranks.map(|rank| 2 * rank + 1);
        }
        (left, right)
    }
}

fn check_range<V: Value>(slots: &[V]) -> Result<(), Rejection> {
    let is_bad = |slot: &V| slot.get() < -1;
    if slots.iter().fold(false, |any, slot| any | is_bad(slot))
        && let Some(at) = slots.iter().position(is_bad)
    {
        return Err(value::out_of_range(slots[at].get(), &format!("item {} of the list", at + 1)));
    }
    Ok(())
}

/// Counts the nodes, checking level by level that each has a parent.
fn count_attached<V: Value>(slots: &[V], ranks: &Ranks) -> Result<usize, Rejection> {
    let mut end = 0;
    while end < slots.len() {
        let next = 2 * ranks.before(end) + 1;
        if next == end {
            return Err(orphan(slots, end));
        }
        end = next;
    }
    Ok(ranks.before(end))
}

/// Rejects the first node at or after `start`, where the tree has run out of slots.
#[cold]
fn orphan<V: Value>(slots: &[V], start: usize) -> Rejection {
    let is_node = |slot: usize| slots[slot].get() >= 0;
    let slot = (start..slots.len()).find(|&slot| is_node(slot)).unwrap_or(start);
    let is_heap = (1..slots.len()).all(|slot| !is_node(slot) || is_node((slot - 1) / 2));
    let advice = if is_heap {
        "the list would be a valid heap-indexed array (children at 2i+1 and 2i+2), but in level \
         order a missing child has no child slots: drop those nulls, or use --format heap on the \
         command line"
    } else {
        "every child slot before it is used up: look for a null too many"
    };
    let (value, item) = (slots[slot].get(), slot + 1);
    let message = format!("the value {value}, item {item} of the list, has no parent; {advice}");
    Rejection::of_tree(Reason::NotATree, message)
}
