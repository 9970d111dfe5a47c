//! Choosing among the candidates for the child's column, once all rows are known.
//!
//! A column fits if each row has its own key there, and the parents are among those keys. All columns
//! that fit must give the same tree.

use std::collections::{HashMap, HashSet};

use super::{Columns, prefer, with_flags};
use crate::input::{edges::EdgeRows, fault::Fault, word::Word};

/// How many parents are looked up to rule a column out early.
const SAMPLED_PARENTS: usize = 16;

/// For each row, the row of its parent. Two columns give the same tree if these are equal.
type Shape = Vec<Option<usize>>;

pub(in crate::input) fn choose(mut candidates: Vec<Columns>) -> Result<Columns, Fault> {
    let row_count = candidates.iter().map(|columns| columns.rows.len()).max().unwrap_or(0);
    if candidates.len() > 1 {
        prefer(&mut candidates, |columns| {
            let has_all_rows = columns.rows.len() == row_count;
            columns.is_suggested || (has_all_rows && !lacks_two_parents(&columns.rows))
        });
    }
    if candidates.len() == 1 {
        // Any fault in it is reported when its tree is made.
        return Ok(candidates.swap_remove(0));
    }

    let mut shapes = HashSet::new();
    prefer(&mut candidates, |columns| {
        let Some(shape) = shape_if_it_fits(columns, row_count) else { return false };
        shapes.insert(shape);
        true
    });
    let cause = match shapes.len() {
        1 => return Ok(candidates.swap_remove(0)),
        0 => "no column has each parent once",
        _ => "the columns give different trees",
    };
    Err(Fault::not_a_tree(with_flags(cause, &candidates)))
}

/// Whether two of the first parents have no row. That rules most columns out without a full join.
fn lacks_two_parents(rows: &EdgeRows) -> bool {
    let parents = rows.parents().filter(|parent| !parent.is_null()).take(SAMPLED_PARENTS);
    let distinct: HashSet<_> = parents.map(Word::identity).collect();
    let mut lacking = Vec::from_iter(distinct);
    for child in rows.children().map(Word::identity) {
        lacking.retain(|&parent| parent != child);
        if lacking.len() < 2 {
            return false;
        }
    }
    true
}

fn shape_if_it_fits(columns: &Columns, row_count: usize) -> Option<Shape> {
    let keys = columns.rows.children().filter(|child| !child.is_empty());
    let row_of: HashMap<_, _> = keys.map(Word::identity).zip(0..).collect();

    let mut shape = Shape::with_capacity(row_count);
    // The parents that have no row, with `None` for all the nulls.
    let mut tops = HashSet::new();
    for parent in columns.rows.parents() {
        let row = row_of.get(&parent.identity()).copied();
        if row.is_none() {
            tops.insert((!parent.is_null()).then(|| parent.identity()));
        }
        shape.push(row);
    }

    let is_tree = row_of.len() == row_count && tops.len() <= 1;
    // The table may just have lost rows, and then a column of row numbers must not win.
    let may_have_lost_rows =
        tops.iter().flatten().count() <= 1 || shape.iter().any(Option::is_some);
    (is_tree || (columns.is_suggested && may_have_lost_rows)).then_some(shape)
}
