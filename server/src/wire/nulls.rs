//! JSON tools turn a null in a packed list into 0, which is a node. A request in which that is likely
//! gets no answer, and a rejection that it would explain says so.

use treecolor_solver::{Reason, Rejection, Value};

type Column = [[u8; 4]];

/// Checks a `level_order` that came without `n`. A sender who writes a -1 anywhere knows how a
/// missing child is spelled here, so that list's 0 is trusted.
pub(super) fn check_list(slots: &Column) -> Result<(), Rejection> {
    let children = slots.get(1..).unwrap_or_default();
    if count(children, 0) == 0 || count(slots, -1) > 0 {
        return Ok(());
    }
    let message = "the list has a 0, which is what JSON tools make of a null; send a list with \
                   nulls as tree.text (from grpcurl, root works too), or, if 0 is a node, give n \
                   or end the list with -1";
    Err(Rejection::new(Reason::Malformed, "", message).at(1 + first_zero(children)))
}

/// Checks `edges` that came without `n`. In a table of ids and parents, no id is repeated, and the
/// root's row has the only 0.
pub(super) fn check_edges(sources: &Column, targets: &Column) -> Result<(), Rejection> {
    let (parents, ids) = match (count(sources, 0), count(targets, 0)) {
        (1, 0) => (sources, targets),
        (0, 1) => (targets, sources),
        _ => return Ok(()),
    };
    if !treecolor_solver::are_distinct(ids) {
        return Ok(());
    }
    let row = first_zero(parents);
    let format = format!(
        "edge {}, from {{0}} to {{1}}, looks like the row of a root, whose null parent JSON tools \
         turn into 0; leave out the root's row or, if 0 is a node, give n",
        row + 1
    );
    let ends = [sources[row].get(), targets[row].get()];
    Err(Rejection::about(&ends, Reason::Malformed, "", format).at(row))
}

/// Adds a word on nulls to the rejection of a tree in these `columns`, if they may be its cause: a 0
/// is repeated, or the tree's `nodes` are `n` and a 0.
#[cold]
pub(super) fn explain(
    rejection: Rejection,
    columns: &[&Column],
    nodes: usize,
    n: Option<i32>,
) -> Rejection {
    let zeros: usize = columns.iter().map(|column| count(column, 0)).sum();
    let may_be_the_cause = match rejection.reason {
        Reason::CountMismatch => zeros > 0 && n.map(i64::from) == Some(nodes as i64 - 1),
        Reason::DuplicateNode | Reason::NotATree => {
            zeros > 1 && rejection.index.is_some() && rejection.nodes.contains(&0)
        }
        _ => false,
    };
    match (may_be_the_cause, columns) {
        (false, _) => rejection,
        (true, [_]) => rejection.followed_by(
            "; JSON tools turn null into 0, which is a node, so send a list with nulls as tree.text",
        ),
        (true, _) => rejection.followed_by(
            "; JSON tools turn null into 0, which is a node, so leave out the row of a root",
        ),
    }
}

/// Without an early exit, this compiles to vector instructions.
fn count(column: &Column, value: i32) -> usize {
    column.iter().map(|item| u32::from(item.get() == value)).sum::<u32>() as usize
}

fn first_zero(column: &Column) -> usize {
    column.iter().take_while(|item| item.get() != 0).count()
}
