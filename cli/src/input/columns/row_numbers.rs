//! Parents that refer to a first column without a name, as pandas writes its index.
//!
//! Such a column is never chosen, since any table can be saved with one. It is only advised.

use std::collections::HashSet;

use super::{
    Column, Columns, Sample,
    vocabulary::{PARENTS, is_key, simplify},
};
use crate::input::{edges::Ends, keys::Allowed, word::Word};

/// Words the flag for the first column, if it holds more of the parents than any named key does.
pub(in crate::input) fn advise_row_numbers(header: &[&str], sample: &Sample<'_>) -> Option<String> {
    let names: Vec<_> = header.iter().map(|name| simplify(name)).collect();
    let parent =
        PARENTS.iter().find_map(|word| names.iter().position(|name| name.contains(word)))?;

    // With the wrong column, rows turn out to be their own parents.
    let is_top = |(own, parent): &(Word<'_>, Word<'_>)| {
        parent.is_null() || parent.identity() == own.identity()
    };
    let tops = column(sample, 0).zip(column(sample, parent)).filter(is_top).count();

    let parents: HashSet<_> =
        column(sample, parent).filter(|word| !word.is_null()).map(Word::identity).collect();
    let parents_in = |position: usize| {
        let found = column(sample, position).map(Word::identity).filter(|it| parents.contains(it));
        found.collect::<HashSet<_>>().len()
    };
    let in_first = parents_in(0);
    let mut keys = (1..names.len()).filter(|&it| it != parent && is_key(&names[it]));
    if tops > 1 || in_first == 0 || keys.any(|position| parents_in(position) >= in_first) {
        return None;
    }

    let first = Column::at(0, &[]);
    let flag = Columns::new(Column::at(parent, header), first, Ends::Unnamed, Allowed::Any).flag();
    Some(format!(
        "; the parents match the unnamed first column, so if they refer to it, add {flag}"
    ))
}

fn column<'a>(sample: &'a Sample<'_>, position: usize) -> impl Iterator<Item = Word<'a>> {
    sample.iter().map(move |row| Word::new(row.get(position).copied().unwrap_or_default()))
}
