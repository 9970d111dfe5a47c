//! Choosing among the candidates for the child's column, once all rows are known.
//!
//! A column fits if each row has its own key there, and the parents are among those keys. All columns
//! that fit must give the same tree.

use std::collections::{HashMap, HashSet};

use super::{Columns, Hint, prefer, with_flags};
use crate::input::{
    edges::EdgeRows,
    fault::Fault,
    word::{Class, Identity, Word},
};

/// How many parents are looked up to rule a column out early.
const SAMPLED_PARENTS: usize = 16;

/// For each row, the row of its parent. Two columns give the same tree if these are equal.
type Shape = Vec<Option<usize>>;

pub(in crate::input) fn choose(mut candidates: Vec<Columns>) -> Result<Columns, Fault> {
    let row_count = candidates.iter().map(|columns| columns.rows.len()).max().unwrap_or(0);
    if candidates.len() > 1 {
        prefer(&mut candidates, |columns| {
            let has_all_rows = columns.rows.len() == row_count;
            columns.hint == Hint::Strong || (has_all_rows && !lacks_two_parents(&columns.rows))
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
        1 => return Ok(first_with_same_zeros(candidates, row_count)),
        0 => "no column has each parent once",
        _ => "the columns give different trees",
    };
    Err(Fault::not_a_tree(with_flags(cause, &candidates)))
}

/// Whether two of the first parents have no row. That rules most columns out without a full join.
fn lacks_two_parents(rows: &EdgeRows) -> bool {
    let parents = rows.parents().filter(|parent| !parent.is_null()).take(SAMPLED_PARENTS);
    let distinct: HashSet<_> = parents.map(Word::loose_identity).collect();
    let mut lacking = Vec::from_iter(distinct);
    for child in rows.children().map(Word::loose_identity) {
        lacking.retain(|&parent| parent != child);
        if lacking.len() < 2 {
            return false;
        }
    }
    true
}

fn shape_if_it_fits(columns: &Columns, row_count: usize) -> Option<Shape> {
    // A column that has lost its leading zeros is still the one that was meant.
    let loose = Join::of(&columns.rows, Word::loose_identity);
    if loose.is_tree(row_count) {
        return Some(loose.shape);
    }
    let join = Join::of(&columns.rows, Word::identity);
    let holds_a_parent = join.shape.iter().any(Option::is_some);
    let may_have_lost_rows = match columns.hint {
        Hint::Strong => holds_a_parent || join.tops.iter().flatten().count() <= 1,
        Hint::Weak => holds_a_parent,
        Hint::None => false,
    };
    let fits = join.is_tree(row_count) || may_have_lost_rows;
    fits.then_some(join.shape)
}

/// Of `candidates` with the same shape, such as `1` and `01`, the first that is spelled as the
/// parents are.
fn first_with_same_zeros(mut candidates: Vec<Columns>, row_count: usize) -> Columns {
    let has_codes = |columns: &Columns| columns.rows.words().any(|word| word.class == Class::Code);
    if candidates.iter().any(has_codes) {
        prefer(&mut candidates, |columns| {
            Join::of(&columns.rows, Word::identity).is_tree(row_count)
        });
    }
    candidates.swap_remove(0)
}

/// The result of looking each parent up among the children.
struct Join<'a> {
    shape: Shape,
    /// How many different children there are.
    keys: usize,
    /// The parents that have no row, with `None` for all the nulls.
    tops: HashSet<Option<Identity<'a>>>,
}

impl<'a> Join<'a> {
    fn of(rows: &'a EdgeRows, identity: impl Fn(Word<'a>) -> Identity<'a>) -> Self {
        let keys = rows.children().filter(|child| !child.is_empty());
        let row_of: HashMap<_, _> = keys.map(&identity).zip(0..).collect();
        let mut shape = Shape::with_capacity(rows.len());
        let mut tops = HashSet::new();
        for parent in rows.parents() {
            let row = row_of.get(&identity(parent)).copied();
            if row.is_none() {
                tops.insert((!parent.is_null()).then(|| identity(parent)));
            }
            shape.push(row);
        }
        Self { shape, keys: row_of.len(), tops }
    }

    fn is_tree(&self, row_count: usize) -> bool {
        self.keys == row_count && self.tops.len() <= 1
    }
}
