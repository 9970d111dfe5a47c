//! The rule for a node 0.
//!
//! `level_order` and `edges` cannot hold a null, and some tools turn one into 0 without a word. That
//! would be another tree, so a request in which 0 is a node must say so. A list says it by ending
//! with -1, and edges say it by coming with `n`.

use treecolor_solver::{Reason, Rejection, Value};

type Column = [[u8; 4]];

/// Rejects a `level_order` that has a 0 and does not end with -1.
pub(super) fn check_list(slots: &Column) -> Result<(), Rejection> {
    let is_marked = slots.last().is_some_and(|slot| slot.get() == -1);
    if is_marked {
        return Ok(());
    }
    let Some(index) = first_zero(slots) else { return Ok(()) };
    let message = format!(
        "item {} of the list is 0, which is what some tools make of a null; if it was a null, write \
         -1 for it, or send the list as tree.text; if 0 is a node, end the list with -1",
        index + 1
    );
    Err(Rejection::new(Reason::Malformed, "", message).at(index))
}

/// Rejects `edges` that have a 0 and come without `n`.
pub(super) fn check_edges(
    sources: &Column,
    targets: &Column,
    n: Option<i32>,
) -> Result<(), Rejection> {
    // The solver rejects columns of unequal length, which have no rows to name.
    if n.is_some() || sources.len() != targets.len() {
        return Ok(());
    }
    let rows_with_zero = [first_zero(sources), first_zero(targets)];
    let Some(row) = rows_with_zero.into_iter().flatten().min() else { return Ok(()) };
    let format = format!(
        "edge {}, from {{0}} to {{1}}, has a 0, which is what some tools make of a root's null \
         parent; if it was a null, leave out the root's row; if 0 is a node, give n",
        row + 1
    );
    let ends = [sources[row].get(), targets[row].get()];
    Err(Rejection::about(&ends, Reason::Malformed, "", format).at(row))
}

/// Adds a word on nulls to the rejection of an `n` that counts every node of the edges but a 0.
#[cold]
pub(super) fn explain_count(
    rejection: Rejection,
    sources: &Column,
    targets: &Column,
    n: Option<i32>,
) -> Rejection {
    let is_one_short = n.map(i64::from) == Some(sources.len() as i64);
    let has_zero = has_zero(sources) || has_zero(targets);
    if rejection.reason == Reason::CountMismatch && is_one_short && has_zero {
        return rejection.followed_by(
            "; if its 0 was a root's null parent, leave out the root's row; if 0 is a node, count it",
        );
    }
    rejection
}

fn first_zero(column: &Column) -> Option<usize> {
    if !has_zero(column) {
        return None;
    }
    column.iter().position(|item| item.get() == 0)
}

/// Most columns have no 0. Without an early exit, this search compiles to vector instructions.
fn has_zero(column: &Column) -> bool {
    column.iter().map(|item| u32::from(item.get() == 0)).sum::<u32>() > 0
}
