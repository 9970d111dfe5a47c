//! The checked tree, and the forms that it is built from.
//!
//! | form | checked by |
//! |---|---|
//! | [`level_order`] | one [`scan`], which fills the list's [`ranks`] and has [`gather`] pick out its values |
//! | [`nested`] | a pass over its values, since its shape cannot be wrong |
//! | [`edges`] | taking the tree apart, after a [`numbering`] of its values |
//!
//! That no value appears twice is shown quickly by [`marks`], or else by [`distinct`].

mod checked;
mod distinct;
mod edges;
mod gather;
mod hash;
mod level_order;
mod marks;
mod nested;
mod numbering;
mod ranks;
mod scan;
mod value;

use std::str::FromStr;

pub use checked::{Branch, Node, Tree};
pub(crate) use checked::{centroid, climb};
pub use level_order::LevelOrder;
pub use nested::{Nested, NestedNode};
pub(crate) use value::sort;
pub use value::{Value, count_nodes};

use crate::{Rejection, text};

/// Reads a level-order list in any spelling that [`text`] knows. It fails as [`text::read`] and
/// [`LevelOrder::new`] do.
impl FromStr for Tree {
    type Err = Rejection;

    fn from_str(list: &str) -> Result<Self, Rejection> {
        Ok(LevelOrder::new(&text::read(list)?)?.to_tree())
    }
}
