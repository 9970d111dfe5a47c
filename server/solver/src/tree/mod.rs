//! The checked tree, and the forms that it is built from.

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
pub use distinct::are_distinct;
pub use level_order::LevelOrder;
pub use nested::{Nested, NestedNode};
pub(crate) use value::sort;
pub use value::{Value, count_nodes};

use crate::{Rejection, text};

/// Reads a level-order list in any spelling that [`text`] knows.
impl FromStr for Tree {
    type Err = Rejection;

    fn from_str(list: &str) -> Result<Self, Rejection> {
        Ok(LevelOrder::new(&text::read(list)?)?.to_tree())
    }
}
