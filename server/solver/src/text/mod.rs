//! Level-order lists as people paste them.
//!
//! | part | spellings |
//! |---|---|
//! | brackets | `[...]`, `{...}`, `\[...\]`, full-width ones, or none on a single line; `root =` may come first |
//! | separators | commas, semicolons or white space, full-width too; a trailing comma |
//! | a node | a whole number, which may have a point or an exponent, as `5.0` and `1e+05` do |
//! | a missing child | `null`, `None`, `nil`, `<nil>`, `nullptr`, `NaN`, `NA`, `<NA>`, `N/A`, `N`, `#` or `-1`, in any letter case |
//! | quotes | around the whole list or around each item |
//!
//! ```
//! use treecolor_solver::text;
//!
//! assert_eq!(text::read("root = [1, None, 2]")?, [1, -1, 2]);
//! assert_eq!(text::read("[1,2.5]").unwrap_err().offset, 3);
//! # Ok::<(), text::Error>(())
//! ```

mod count;
mod error;
mod fast;
mod item;
mod reader;
pub mod spelling;

pub use count::count_nodes;
pub use error::Error;

/// Reads a list into slots, with -1 for a missing child. Only the spelling is checked:
/// [`LevelOrder::new`](crate::LevelOrder::new) checks that the slots form a tree.
///
/// ```
/// use treecolor_solver::text;
///
/// assert_eq!(text::read("[1, null, 2]")?, [1, -1, 2]);
/// let error = text::read("[1,\n two]").unwrap_err();
/// assert_eq!((error.line, error.column), (2, 2));
/// # Ok::<(), text::Error>(())
/// ```
///
/// # Errors
///
/// It fails at the first thing that is spelled in none of the ways in [this module's table](self), or
/// at a value outside 0 to 2^31-1. It also fails if -1 stands beside another spelling of a missing
/// child, since that -1 may be meant as a value.
pub fn read(text: &str) -> Result<Vec<i32>, Error> {
    reader::read(text).map_err(|mistake| Error::new(text, mistake.offset, mistake.cause))
}
