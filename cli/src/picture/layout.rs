//! Placing the items of an outline. Each subtree stands as near its sibling as it can without
//! overlapping, and each parent stands midway between its children.

use std::mem;

use treecolor_solver::Branch;

use super::{
    board::Board,
    outline::{self, Folding, OutlineItem},
};

/// A tree of more nodes is always folded.
const MOST_UNFOLDED_NODES: usize = 255;

/// The space to draw in. Lengths are in the drawing's own unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Canvas {
    pub(super) width: i32,
    pub(super) levels: usize,
    /// The least space between two items of a level.
    pub(super) gap: i32,
    /// How far an only child stands to the left or the right of its parent.
    pub(super) lone_child_offset: i32,
    /// The horizontal space that an item takes around its center.
    pub(super) extent: fn(&OutlineItem) -> Extent,
}

/// A horizontal range, relative to some center.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub(super) start: i32,
    pub(super) end: i32,
}

/// Where an item is drawn.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spot {
    pub(super) center: i32,
    pub(super) level: usize,
}

/// An outline, with a spot for each of its items.
#[derive(Debug)]
pub(super) struct Layout {
    pub(super) items: Vec<OutlineItem>,
    pub(super) spots: Vec<Spot>,
    pub(super) width: i32,
    pub(super) levels: usize,
}

impl Extent {
    fn shifted(self, by: i32) -> Self {
        Self { start: self.start + by, end: self.end + by }
    }
}

impl Layout {
    /// Lays out as much of the board as fits the canvas. The landmarks are shown even if they do
    /// not fit.
    pub(super) fn fit(board: &Board<'_>, canvas: Canvas) -> Self {
        let fits = |layout: &Self| layout.width <= canvas.width && layout.levels <= canvas.levels;
        if board.values.len() <= MOST_UNFOLDED_NODES {
            let whole = Self::new(outline::whole(board), canvas);
            if fits(&whole) {
                return whole;
            }
        }
        // A binary search finds how many nodes fit beside the landmarks.
        let folding = Folding::new(board);
        let with_extras = |extras| Self::new(folding.outline(board, extras), canvas);
        let counts: Vec<_> = (1..=folding.most_extras()).collect();
        with_extras(counts.partition_point(|&extras| fits(&with_extras(extras))))
    }

    fn new(items: Vec<OutlineItem>, canvas: Canvas) -> Self {
        let (offsets, contour) = pack(&items, canvas);
        let start = contour.iter().map(|extent| extent.start).min().unwrap_or(0);
        let end = contour.iter().map(|extent| extent.end).max().unwrap_or(0);
        let mut spots = vec![Spot { center: -start, level: 0 }; items.len()];
        for (parent, item) in items.iter().enumerate() {
            let Spot { center, level } = spots[parent];
            for &child in &item.children {
                spots[child] = Spot { center: center + offsets[child], level: level + 1 };
            }
        }
        Self { items, spots, width: end - start, levels: contour.len() }
    }

    pub(super) fn placed(&self) -> impl Iterator<Item = (&OutlineItem, Spot)> {
        self.items.iter().zip(self.spots.iter().copied())
    }

    /// Whether any item passes the `test`.
    pub(super) fn shows(&self, test: impl Fn(&OutlineItem) -> bool) -> bool {
        self.items.iter().any(test)
    }
}

/// The extent of each level of a subtree, from the top down, relative to the subtree's root.
type Contour = Vec<Extent>;

/// Packs the subtrees together, from the leaves up. Returns each item's offset from its parent, and
/// the contour of the whole tree.
fn pack(items: &[OutlineItem], canvas: Canvas) -> (Vec<i32>, Contour) {
    let mut offsets = vec![0; items.len()];
    let mut contours = vec![Contour::new(); items.len()];
    for (parent, item) in items.iter().enumerate().rev() {
        // The children are first lined up to the right of the first child.
        let mut contour = Contour::new();
        for &child in &item.children {
            offsets[child] = append(&mut contour, mem::take(&mut contours[child]), canvas.gap);
        }

        // Then they move together, to their place below the parent.
        let shift = match item.children[..] {
            [] => 0,
            // An item below a fold is the child of some node inside the fold, so it is not moved to
            // its side.
            [only] if !item.is_fold() => match items[only].branch {
                Some(Branch::Left) => -canvas.lone_child_offset,
                Some(Branch::Right) => canvas.lone_child_offset,
                None => 0,
            },
            [.., last] => -offsets[last] / 2,
        };
        for &child in &item.children {
            offsets[child] += shift;
        }
        for extent in &mut contour {
            *extent = extent.shifted(shift);
        }

        // No other subtree may pass under the edge to a lone child.
        if let Some(children) = contour.first_mut() {
            *children = Extent { start: children.start.min(0), end: children.end.max(1) };
        }
        contour.insert(0, (canvas.extent)(item));
        contours[parent] = contour;
    }
    (offsets, contours.swap_remove(0))
}

/// Puts a `subtree` to the right of its earlier `siblings`, as near as the `gap` allows, and adds it
/// to their contour. Returns its offset from the first sibling.
fn append(siblings: &mut Contour, subtree: Contour, gap: i32) -> i32 {
    let overlaps = siblings.iter().zip(&subtree).map(|(left, right)| left.end - right.start);
    let offset = overlaps.max().map_or(0, |overlap| overlap + gap);
    for (level, extent) in subtree.into_iter().enumerate() {
        let extent = extent.shifted(offset);
        match siblings.get_mut(level) {
            Some(left) => left.end = extent.end,
            None => siblings.push(extent),
        }
    }
    offset
}
