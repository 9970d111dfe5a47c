//! Finding the root, and the rule for a parent that has no row of its own.
//!
//! Such a parent is the root in some files. In others it only stands for no parent, as 0 often does.

use std::collections::HashSet;

use super::{
    Ends, Numbered,
    nulls::{Flags, ambiguous},
    rows::EdgeRows,
};
use crate::input::{
    fault::{Fault, for_shell},
    word::{Class, Word},
};

/// What the column beside the parents' is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::input) enum ChildColumn {
    /// It is `id`, `dept_id` or the like. Such a table has a row for every node.
    Id,
    /// It is `child`. Such a table needs no row for its root.
    Child,
    /// Its name says neither.
    Other,
    /// It was chosen with `--columns`, so the two may not be child and parent at all.
    Chosen,
}

/// What the word at the top of the edges is.
pub(super) enum Top {
    Root,
    /// This word is no node, so its child is the root.
    NoParent(String),
}

/// Finds the root, if the rows say which node that is.
pub(super) fn find(rows: &Numbered, ends: Ends) -> Result<Option<i32>, Fault> {
    let root = match ends {
        _ if !rows.roots.is_empty() => only_top(rows),
        // These may be edges in either direction, and then the solver checks them.
        Ends::ParentAnd(ChildColumn::Chosen) => Ok(only_top(rows).unwrap_or(None)),
        Ends::ParentAnd(_) => only_top(rows),
        Ends::Unnamed | Ends::Nodes | Ends::SourceAndTarget => Ok(None),
    };
    root.map_err(|fault| rows.blame(fault))
}

/// Decides whether the `root` that [`find`] gave is a node. Only a parent without a row may be none.
pub(super) fn judge(
    root: Option<i32>,
    rows: &Numbered,
    ends: Ends,
    flags: Flags<'_>,
) -> Result<Top, Fault> {
    let (Some(root), Ends::ParentAnd(beside)) = (root, ends) else { return Ok(Top::Root) };
    let text = rows.keys.text(root);
    let word = Word::new(&text);
    if !rows.roots.is_empty() || flags.is_root(word) {
        return Ok(Top::Root);
    }
    let children = rows.edges.iter().filter(|&&(parent, _)| parent == root).count();
    judge_parent_without_row(word, children, beside)
}

fn judge_parent_without_row(
    parent: Word<'_>,
    children: usize,
    beside: ChildColumn,
) -> Result<Top, Fault> {
    if parent.class == Class::Code && parent.number() == Some(0) && !is_nil_uuid(parent.text) {
        // Among codes, `00` is as often the code of the whole as it is padding for no parent.
        return Err(ambiguous(parent.text));
    }
    let often_means_no_parent = parent.value() == Some(0) || is_nil_uuid(parent.text);
    if often_means_no_parent && beside == ChildColumn::Id {
        // Every node of such a table has a row, and 0 is the usual parent of its root.
        return match children {
            1 => Ok(Top::NoParent(parent.text.to_owned())),
            _ => Err(several_trees(parent.text, children)),
        };
    }
    // Without this parent, its several children would not be one tree.
    let joins_its_children = children > 1;
    let needs_no_row = beside == ChildColumn::Child && !often_means_no_parent;
    if joins_its_children || needs_no_row { Ok(Top::Root) } else { Err(ambiguous(parent.text)) }
}

fn is_nil_uuid(text: &str) -> bool {
    text.matches('0').count() == 32 && text.chars().all(|c| "0-{}".contains(c))
}

fn several_trees(parent: &str, children: usize) -> Fault {
    Fault::not_a_tree(format!(
        "{children} rows have the parent {parent}, so these are several trees; if it is a node \
         that joins them, add --root {}",
        for_shell(parent)
    ))
}

/// Refuses rows without a header that may be ids beside their parents, with a zero above the top one,
/// as in `1,0` `2,1` `3,1`.
pub(super) fn refuse_zero_above_ids(rows: &EdgeRows, flags: Flags<'_>) -> Result<(), Fault> {
    let mut zeros = rows.iter().map(|row| row.words[1]).filter(|word| word.number() == Some(0));
    let Some(zero) = zeros.next() else { return Ok(()) };
    if zeros.next().is_some() || flags.is_root(zero) {
        return Ok(());
    }
    // As ids, the first words would all differ, and the zero would have no row.
    let mut seen = HashSet::from([zero.identity()]);
    let are_ids = rows.iter().all(|row| seen.insert(row.words[0].identity()));
    if are_ids { Err(ambiguous(zero.text)) } else { Ok(()) }
}

/// Finds the node that is no node's child, and checks that there is only one. So a row that has
/// lost its parent's cell cannot pass for the root's.
fn only_top(rows: &Numbered) -> Result<Option<i32>, Fault> {
    let (mut parents, mut with_rows): (Vec<_>, Vec<_>) = rows.edges.iter().copied().unzip();
    with_rows.extend(&rows.roots);
    with_rows.sort_unstable();
    if let Some(twice) = with_rows.windows(2).find(|pair| pair[0] == pair[1]) {
        let cause =
            "node {0} is listed as a child twice, so it has a row too many, or a row lacks a cell";
        return Err(rows.keys.not_a_tree(cause, &twice[..1]));
    }

    parents.sort_unstable();
    parents.dedup();
    // Both lists are sorted, so one pass over each finds the parents without a row.
    let mut with_rows = with_rows.into_iter().peekable();
    parents.retain(|&parent| {
        while with_rows.next_if(|&node| node < parent).is_some() {}
        with_rows.peek() != Some(&parent)
    });
    let mut tops = rows.roots.iter().chain(&parents).copied();
    let Some(top) = tops.next() else { return Ok(None) };
    let Some(other) = tops.next() else { return Ok(Some(top)) };
    let cause =
        "nodes {0} and {1} are not connected, since neither has a parent; a tree has one root";
    Err(rows.keys.not_a_tree(cause, &[top, other]))
}
