//! Choosing which column holds the child and which the parent, in a table or in JSON rows.
//!
//! `--columns` settles it, in [`by_flag`]. Otherwise there are two steps:
//!
//! 1. [`by_header`] finds the parent's column and the candidates for the child's, by the words in
//!    the [`vocabulary`]. It drops those that a sample of the rows rules out, as it does names
//!    beside parents that are numbers.
//! 2. The reader fills each candidate with all the rows, and [`choose`] takes the one in which they
//!    fit together.

mod fit;
mod header;
mod row_numbers;
mod vocabulary;

pub(super) use self::{
    fit::choose,
    header::{by_flag, by_header, is_header},
    row_numbers::advise_row_numbers,
    vocabulary::{is_key, says_children, says_parent, simplify},
};
use super::{
    draft::DraftTree,
    edges::{self, EdgeRows, Ends},
    fault::{Fault, for_shell, quote},
    keys::Allowed,
    options::Options,
};

/// The most columns that are tried as the parent, and the most candidates that are read side by side.
const MOST_TRIED: usize = 16;

/// The cells of a table's first rows.
type Sample<'a> = [Vec<&'a str>];

/// Two columns that may hold the edges, with what their names say about their keys.
#[derive(Clone)]
pub(super) struct Columns {
    pub(super) parent: Column,
    pub(super) child: Column,
    pub(super) ends: Ends,
    allowed: Allowed,
    hint: Hint,
    pub(super) rows: EdgeRows,
}

#[derive(Clone)]
pub(super) struct Column {
    /// Its position, from 0.
    pub(super) position: usize,
    /// Its name in the header or, without one, its position from 1.
    pub(super) name: String,
}

impl Column {
    pub(super) fn at(position: usize, header: &[&str]) -> Self {
        let name = match header.get(position) {
            Some(&name) => name.to_owned(),
            None => (position + 1).to_string(),
        };
        Self { position, name }
    }
}

/// How clearly the header points to a column as the child's. If such a column does not fit, its table
/// may just have lost a row, and then a column of row numbers must not win.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Hint {
    /// It is what the parent's name refers to, as `code` is for `parent_code`, or `id` for `parent`.
    Strong,
    /// It is a word for a person, as `emp_no` is. That counts only if it holds some of the parents.
    Weak,
    None,
}

impl Columns {
    pub(super) fn new(parent: Column, child: Column, ends: Ends, allowed: Allowed) -> Self {
        Self { parent, child, ends, allowed, hint: Hint::None, rows: EdgeRows::default() }
    }

    /// The two positions, in the order of the words in [`Self::rows`].
    pub(super) fn positions(&self) -> [usize; 2] {
        [self.parent.position, self.child.position]
    }

    /// Makes the tree of their rows. If the game `has_n`, every key in them is a node.
    pub(super) fn to_tree(&self, has_n: bool, options: &Options) -> Result<DraftTree, Fault> {
        let Self { parent, child, .. } = self;
        let note =
            format!(" (the columns read are {} and {})", quote(&child.name), quote(&parent.name));
        let ends = if has_n { Ends::Nodes } else { self.ends };
        let tree = edges::to_tree(&self.rows, ends, self.allowed, options)
            .map_err(|fault| fault.with_note(&note))?;
        // A tree that already has a note has a likelier cause for falling apart.
        let may_have_header_as_edge = tree.names.is_some() && tree.note.is_empty();
        Ok(DraftTree { may_have_header_as_edge, ..tree.with_note(&note) })
    }

    /// The flag that chooses these columns.
    fn flag(&self) -> String {
        let Self { parent, child, .. } = self;
        let value = if parent.name.contains(',') || child.name.contains(',') {
            format!("{},{}", child.position + 1, parent.position + 1)
        } else {
            format!("{},{}", child.name, parent.name)
        };
        format!("--columns {}", for_shell(&value))
    }
}

/// Keeps the items that fit, unless none does.
fn prefer<T>(items: &mut Vec<T>, fits: impl FnMut(&T) -> bool) {
    let (fitting, others): (Vec<_>, Vec<_>) = items.drain(..).partition(fits);
    *items = if fitting.is_empty() { others } else { fitting };
}

/// Adds the flag for each of the `candidates` to the `cause` of a doubt.
fn with_flags(cause: &str, candidates: &[Columns]) -> String {
    let flags: Vec<_> = candidates.iter().take(MOST_TRIED).map(Columns::flag).collect();
    format!("{cause}; add {}", flags.join(" or "))
}
