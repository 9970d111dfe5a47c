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
        let whole = (board.values.len() <= MOST_UNFOLDED_NODES)
            .then(|| Self::new(outline::whole(board), canvas));
        whole.filter(fits).unwrap_or_else(|| {
            let folding = Folding::new(board);
            let with = |extra| Self::new(folding.outline(board, extra), canvas);
            let extras: Vec<_> = (1..=folding.most_extras()).collect();
            with(extras.partition_point(|&extra| fits(&with(extra))))
        })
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

    pub(super) fn shows(&self, is_it: impl Fn(&OutlineItem) -> bool) -> bool {
        self.items.iter().any(is_it)
    }
}

/// Packs the subtrees together, from the leaves up. Returns each item's offset from its parent, and
/// the tree's contour, which is the extent of each level relative to the root.
fn pack(items: &[OutlineItem], canvas: Canvas) -> (Vec<i32>, Vec<Extent>) {
    let mut offsets = vec![0; items.len()];
    let mut contours = vec![Vec::<Extent>::new(); items.len()];
    for (parent, item) in items.iter().enumerate().rev() {
        let mut below = Vec::<Extent>::new();
        let mut last = 0;
        for &child in &item.children {
            let contour = mem::take(&mut contours[child]);
            let clearances = below.iter().zip(&contour).map(|(left, right)| left.end - right.start);
            last = clearances.max().map_or(0, |clearance| clearance + canvas.gap);
            offsets[child] = last;
            for (level, extent) in
                contour.into_iter().map(|extent| extent.shifted(last)).enumerate()
            {
                match below.get_mut(level) {
                    Some(left) => left.end = extent.end,
                    None => below.push(extent),
                }
            }
        }
        let shift = match item.children[..] {
            // An item below a fold is the child of some node inside the fold, so it is not moved to
            // its side.
            [only] if !item.is_fold() => match items[only].branch {
                Some(Branch::Left) => -canvas.lone_child_offset,
                Some(Branch::Right) => canvas.lone_child_offset,
                None => 0,
            },
            _ => -last / 2,
        };
        item.children.iter().for_each(|&child| offsets[child] += shift);
        below.iter_mut().for_each(|extent| *extent = extent.shifted(shift));
        // No other subtree may pass under the edge to a lone child.
        if let Some(next) = below.first_mut() {
            *next = Extent { start: next.start.min(0), end: next.end.max(1) };
        }
        below.insert(0, (canvas.extent)(item));
        contours[parent] = below;
    }
    (offsets, contours.swap_remove(0))
}
