//! The rule for a parent that has no row of its own, which is a node in some files and a
//! placeholder in others.

use treecolor_solver::text::spelling;

use super::{
    fault::{Fault, for_shell, quote},
    keys,
};

/// What the column beside the parents' is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ChildColumn {
    /// `id` or `dept_id`. Such a table has a row for every node.
    Id,
    /// `child`. Such a table needs no row for its root.
    Child,
    Other,
    /// It was chosen with `--columns`, so the two may not be child and parent at all.
    Chosen,
}

impl ChildColumn {
    pub(super) fn named(name: &str) -> Self {
        match ["id", "key", "no"].iter().any(|end| name.ends_with(end)) {
            _ if name.contains("child") => Self::Child,
            true => Self::Id,
            false => Self::Other,
        }
    }
}

/// Whether `parent`, which has `children` but no row, is the root. If not, it stands for no parent.
pub(super) fn is_root(parent: &str, children: usize, beside: ChildColumn) -> Result<bool, Fault> {
    let is_nil_uuid =
        parent.matches('0').count() == 32 && !parent.contains(|c| !"0-{}".contains(c));
    let is_zero = is_nil_uuid || keys::whole_number(parent) == Some(0);
    match (is_zero, children, beside) {
        (true, 1, ChildColumn::Id) => Ok(false),
        (true, _, ChildColumn::Id) => Err(Fault::not_a_tree(format!(
            "{children} rows have the parent {parent}, so these are several trees; if it is a \
             node that joins them, add --root {}",
            for_shell(parent)
        ))),
        (false, 1, ChildColumn::Child) | (_, 2.., _) => Ok(true),
        _ => Err(ambiguous(parent)),
    }
}

/// The refusal of a word that may be a node or a placeholder.
pub(super) fn ambiguous(word: &str) -> Fault {
    let (word, value) = (quote(word), for_shell(word));
    Fault::not_a_tree(format!(
        "{word} may be a node, or stand for no parent; add --root {value} if it is a node, or \
         --no-parent {value} if it is not"
    ))
}

/// Whether a cell says that there is no parent.
pub(super) fn is_null(word: &str) -> bool {
    match word.as_bytes() {
        [b'0'..=b'9', ..] => false,
        [] | b"\\N" | b"-" | b"(none)" | b"(null)" | b"[NULL]" => true,
        _ => spelling::is_null(word) || keys::whole_number(word) == Some(-1),
    }
}

/// Whether only a spreadsheet would write this, as it does `#N/A`, `#REF!` and `(blank)`.
pub(super) fn is_from_spreadsheet(word: &str) -> bool {
    let words = ["#N/A", "#N/A N/A", "#NA", "#NV", "#N/D", "#N/B", "(blank)", "(empty)"];
    words.iter().any(|it| word.eq_ignore_ascii_case(it))
        || (word.starts_with('#') && word.ends_with(['!', '?', '#']) && word.len() > 1)
        || word.starts_with("Err:")
}
