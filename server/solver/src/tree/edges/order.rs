//! Ordering vertices so that each comes after its parent.
//!
//! Leaves are removed until only the root is left. That uses up every edge exactly if the graph is a
//! tree, and the order of removal, read backward, is the order that we want.
//!
//! On a large tree every step misses the cache. So no branch here is hard to predict, and the
//! processor can wait for the loads of many leaves at once. A tree that has too few leaves for that
//! gets [`Shortcuts`].

use std::hint::select_unpredictable;

use prefetch_index::prefetch_index;

use super::{
    links::Links,
    shortcuts::{Shortcuts, Step},
};

/// How many leaves ahead of its turn a leaf's parent is fetched into the cache.
const FETCH_AHEAD: usize = 32;
/// With no more leaves than this, what is left of a tree is mostly long paths.
const FEW_LEAVES: usize = 16;
/// The links of fewer vertices than this stay in the cache, so shortcuts would gain nothing.
const MANY_VERTICES: usize = 1 << 15;

/// The root, and then each vertex somewhere after its parent.
pub(super) struct Order {
    pub(super) vertices: Vec<u32>,
    /// The index in `vertices` of each vertex's parent.
    pub(super) parents: Vec<u32>,
}

impl Order {
    /// Orders the vertices that have these `links`. Returns `None` if their `edges` do not form a
    /// tree. The `starts` are for [`Shortcuts`].
    pub(super) fn of(
        links: Vec<Links>,
        root: u32,
        edges: usize,
        starts: Vec<Step>,
    ) -> Option<Self> {
        let mut leaves = Leaves::new(links, root, edges)?;
        leaves.remove_all_but(FEW_LEAVES)?;
        if leaves.free < MANY_VERTICES {
            leaves.remove_all_but(0)?;
        } else {
            leaves.remove_all_by_shortcuts(&starts)?;
        }
        leaves.into_order(root)
    }
}

/// A queue of leaves, which fills from the back. A leaf stays at its index when it is removed, so
/// the queue becomes the order.
///
/// ```text
///  0       free          next
/// [root | unused | waiting | removed]
/// ```
struct Leaves {
    /// Once a vertex has been queued, its `neighbours` holds its index in the queue.
    links: Vec<Links>,
    vertices: Vec<u32>,
    /// The parent of each vertex in the queue, as a vertex.
    parents: Vec<u32>,
    /// Where the next leaf goes.
    free: usize,
    /// Where the next leaf to remove is.
    next: usize,
}

impl Leaves {
    /// Queues the leaves of the whole graph.
    fn new(mut links: Vec<Links>, root: u32, edges: usize) -> Option<Self> {
        // The root must never look like a leaf, or like the middle of a path.
        links[root as usize].degree += 2;
        let vertices = vec![0; edges + 1];
        let parents = vec![0; edges + 1];
        let mut leaves = Self { links, vertices, parents, free: edges, next: edges };
        for vertex in 0..leaves.links.len() {
            leaves.offer(vertex as u32, leaves.links[vertex])?;
        }
        Some(leaves)
    }

    /// Gives `vertex` these `links`, and queues it if that makes it a leaf. This fails if there are
    /// more leaves than edges.
    #[inline(always)]
    fn offer(&mut self, vertex: u32, links: Links) -> Option<()> {
        let is_leaf = links.degree == 1;
        // To avoid a branch, any other vertex is written too, and is overwritten by the next.
        self.vertices[self.free] = vertex;
        self.parents[self.free] = links.neighbours;
        let neighbours = select_unpredictable(is_leaf, self.free as u32, links.neighbours);
        self.links[vertex as usize] = Links { neighbours, ..links };
        self.free = self.free.checked_sub(usize::from(is_leaf))?;
        Some(())
    }

    /// Removes leaves, and the vertices that this turns into leaves, until so many are `waiting`.
    #[inline(always)]
    fn remove_all_but(&mut self, waiting: usize) -> Option<()> {
        while self.next > self.free + waiting {
            let later_parent = self.parents[self.next.saturating_sub(FETCH_AHEAD)];
            prefetch_index(&self.links, later_parent as usize);

            let leaf = self.vertices[self.next];
            let parent = self.parents[self.next];
            let Links { degree, neighbours } = self.links[parent as usize];
            // A parent with no other edge is a leaf too, and the two are cut off from the root.
            if degree < 2 {
                return None;
            }
            self.offer(parent, Links { degree: degree - 1, neighbours: neighbours ^ leaf })?;
            self.next -= 1;
        }
        Some(())
    }

    /// Shortens the paths, removes all the leaves, and then puts the skipped vertices in the queue.
    fn remove_all_by_shortcuts(&mut self, starts: &[Step]) -> Option<()> {
        let unused = self.free;
        let shortcuts = Shortcuts::make(&mut self.links, starts, unused);
        self.remove_all_but(0)?;
        if self.free != shortcuts.skipped_count() {
            return None;
        }
        // The vertices that were queued meanwhile move toward the front, each after those that its
        // edge skipped. There is just enough room, so none is overwritten before it has moved.
        let mut index = 1;
        for old_index in self.free + 1..=unused {
            let moved = self.vertices[old_index];
            let mut parent = self.parents[old_index];
            for vertex in shortcuts.between(parent, moved).chain([moved]) {
                self.vertices[index] = vertex;
                self.parents[index] = parent;
                self.links[vertex as usize].neighbours = index as u32;
                parent = vertex;
                index += 1;
            }
        }
        self.free = 0;
        Some(())
    }

    /// Fails unless every edge has been removed.
    fn into_order(self, root: u32) -> Option<Order> {
        let Self { mut links, mut vertices, mut parents, free: 0, .. } = self else { return None };
        vertices[0] = root;
        parents[0] = root;
        links[root as usize].neighbours = 0;
        for parent in &mut parents {
            *parent = links[*parent as usize].neighbours;
        }
        Some(Order { vertices, parents })
    }
}
