//! Level-order lists.
//!
//! The node with k nodes before it in the list has its children in slots 2k+1 and 2k+2. So the
//! children of any run of slots are again one run, and a subtree is one run per level. That lets
//! the classic question be answered by counting, without building a tree.

use fearless_simd::{Level, dispatch};

use super::{
    Branch, Tree, Value, gather,
    ranks::Ranks,
    scan::{self, ListFault},
    value,
};
use crate::{Reason, Region, Rejection, Side};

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
    /// The last of these holds a node.
    slots: &'a [V],
    ranks: Ranks,
}

impl<'a, V: Value> LevelOrder<'a, V> {
    /// Checks that the slots spell a tree. A missing child has no child slots of its own.
    ///
    /// See [`LevelOrder`] for an example.
    ///
    /// # Errors
    ///
    /// | reason | when |
    /// |---|---|
    /// | [`Reason::EmptyTree`] | No slot holds a node. |
    /// | [`Reason::Malformed`] | A slot is below -1. |
    /// | [`Reason::NotATree`] | A node comes after every child slot has been used. |
    /// | [`Reason::DuplicateNode`] | A value appears twice. |
    /// | [`Reason::TooLarge`] | There are more than 2^31-1 slots. |
    #[inline(always)]
    pub fn new(slots: &'a [V]) -> Result<Self, Rejection> {
        let Some(last) = slots.iter().rposition(|slot| slot.get() != -1) else {
            return Err(Rejection::of_tree(Reason::EmptyTree, "the tree has no nodes"));
        };
        let slots = &slots[..=last];
        value::check_length(slots.len())?;
        let mut ranks = Ranks::with_capacity(slots.len());
        scan::check(slots, &mut ranks).map_err(|fault| match fault {
            ListFault::OutOfRange => out_of_range(slots),
            ListFault::RunsOutAt(slot) => orphan(slots, slot),
            ListFault::Repeated(rejection) => rejection,
        })?;
        Ok(Self { slots, ranks })
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.ranks.nodes()
    }

    /// Builds the tree, which is worth it for many questions that are not classic.
    ///
    /// ```
    /// use treecolor_solver::{LevelOrder, Question};
    ///
    /// let tree = LevelOrder::new(&[1, 2, 3])?.to_tree();
    /// assert_eq!(tree.solve(&Question::opening())?.best_move, Some(1));
    /// # Ok::<(), treecolor_solver::Rejection>(())
    /// ```
    pub fn to_tree(&self) -> Tree {
        let values = gather::values(self.slots, self.node_count());
        let slots = gather::slots(&self.ranks);
        let branch = |slot: &u32| if slot % 2 == 1 { Branch::Left } else { Branch::Right };
        let branches = slots.iter().map(branch).collect();
        let parents = slots.into_iter().map(|slot| slot.saturating_sub(1) / 2).collect();
        Tree { values, parents, branches }
    }

    /// The slot of the node with this value.
    #[inline(always)]
    fn find(&self, value: i32) -> Option<usize> {
        value::position(self.slots, |slot| slot.get() == value).filter(|_| value >= 0)
    }

    /// The regions that the tree falls into without the node `x`, if it has such a node. A side that
    /// has no nodes gets a region of size 0.
    #[inline]
    pub(crate) fn regions_around(&self, x: i32) -> Option<[Region; 3]> {
        dispatch!(Level::new(), _ => self.count_regions(x))
    }

    #[inline(always)]
    fn count_regions(&self, x: i32) -> Option<[Region; 3]> {
        let slot = self.find(x)?;
        let rank = self.ranks.before(slot);
        let (left, right) = scan::subtree_sizes(&self.ranks, rank);
        let above = self.node_count() - 1 - left - right;
        let region = |size: usize, side, slot: usize| Region {
            node: self.slots[slot.min(self.slots.len() - 1)].get(),
            size: size as u32,
            side: Some(side),
        };
        Some([
            region(left, Side::Left, 2 * rank + 1),
            region(right, Side::Right, 2 * rank + 2),
            region(above, Side::Parent, self.ranks.slot_of(slot.saturating_sub(1) / 2)),
        ])
    }
}

/// Rejects the first slot that is below -1.
#[cold]
fn out_of_range<V: Value>(slots: &[V]) -> Rejection {
    let slot = slots.iter().position(|slot| slot.get() < -1).unwrap_or(0);
    value::out_of_range(slots[slot].get(), &format!("item {} of the list", slot + 1)).at(slot)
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
    let format = format!("the value {{0}}, item {} of the list, has no parent; {advice}", slot + 1);
    Rejection::about(&[slots[slot].get()], Reason::NotATree, "tree", format).at(slot)
}
