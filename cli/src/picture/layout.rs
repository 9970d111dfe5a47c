//! A tidy layout: each subtree as near its sibling as their contours allow, and each parent midway
//! between its children.

use std::mem;

use treecolor_solver::Branch;

use super::{
    board::Board,
    outline::{self, Folding, Item},
};

/// A tree of more nodes is always folded.
const WHOLE: usize = 255;

/// The room to draw in. Lengths are in the drawing's own unit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Canvas {
    pub(super) width: i32,
    pub(super) levels: usize,
    /// The least space between two items of a level.
    pub(super) gap: i32,
    /// How far a lone child stands to its side.
    pub(super) lean: i32,
    /// The room that an item takes around its center.
    pub(super) extent: fn(&Item) -> Extent,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub(super) start: i32,
    pub(super) end: i32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Spot {
    pub(super) center: i32,
    pub(super) level: usize,
}

#[derive(Debug)]
pub(super) struct Layout {
    pub(super) items: Vec<Item>,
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
    /// Shows as much as fits. The landmarks are shown even if they do not.
    pub(super) fn fit(board: &Board<'_>, canvas: Canvas) -> Self {
        let fits = |layout: &Self| layout.width <= canvas.width && layout.levels <= canvas.levels;
        let whole = (board.values.len() <= WHOLE).then(|| Self::new(outline::whole(board), canvas));
        whole.filter(fits).unwrap_or_else(|| {
            let folding = Folding::new(board);
            let with = |extra| Self::new(folding.outline(board, extra), canvas);
            let extras: Vec<_> = (1..=folding.most_extras()).collect();
            with(extras.partition_point(|&extra| fits(&with(extra))))
        })
    }

    fn new(items: Vec<Item>, canvas: Canvas) -> Self {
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

    pub(super) fn placed(&self) -> impl Iterator<Item = (&Item, Spot)> {
        self.items.iter().zip(self.spots.iter().copied())
    }

    pub(super) fn shows(&self, is_it: impl Fn(&Item) -> bool) -> bool {
        self.items.iter().any(is_it)
    }
}

/// How far each item is from its parent's center, and the extent of each level around the root's.
fn pack(items: &[Item], canvas: Canvas) -> (Vec<i32>, Vec<Extent>) {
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
            // What hangs from a fold is a child of some node inside it, so its side says nothing.
            [only] if !item.is_fold() => match items[only].branch {
                Some(Branch::Left) => -canvas.lean,
                Some(Branch::Right) => canvas.lean,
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
