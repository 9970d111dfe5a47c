//! Telling an array of small nested trees from one tree that has an entry for each node.
//!
//! In `[{"id": "a", "children": [{"id": "b"}]}, {"id": "b", "children": [{"id": "c"}]}]` each entry
//! looks like a game. The answers for such fragments would be wrong, so the array is refused.

use std::collections::HashMap;

use super::{
    document::{Kind, Value},
    vocabulary::{NODE_KEYS, SIDES},
};
use crate::input::{
    fault::{Fault, quote},
    word::{Identity, Word},
};

/// The entries in which a key is that of a child.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ChildIn {
    None,
    /// It is only in the entry at this index.
    One(usize),
    Several,
}

/// Refuses `entries` that join into one tree: the top of each but one is a child in another.
pub(super) fn refuse_if_joined(entries: &[Value<'_>]) -> Result<(), Fault> {
    // An entry may have an `id` of its own, and yet name its children by another key.
    for key in NODE_KEYS {
        refuse_if_joined_by(key, entries)?;
    }
    Ok(())
}

fn refuse_if_joined_by(key: &str, entries: &[Value<'_>]) -> Result<(), Fault> {
    let Some(tops) = tops(entries, key) else { return Ok(()) };
    let child_in = find_as_children(entries, key, &tops);
    let is_joined = |&index: &usize| match child_in[&tops[index].identity()] {
        ChildIn::None => false,
        ChildIn::One(entry) => entry != index,
        ChildIn::Several => true,
    };
    let (joined, roots): (Vec<_>, Vec<_>) = (0..entries.len()).partition(is_joined);
    if roots.len() != 1 || joined.is_empty() {
        return Ok(());
    }
    let cause = format!(
        "{} has an entry of its own and is a child in another, so these may be the parts of one \
         tree; if so, nest them in one object, and if they are games, put each under \"root\"",
        quote(tops[joined[0]].text)
    );
    Err(Fault::at(entries[joined[0]].line(), cause))
}

/// The word under `key` in each entry, if all have one.
fn tops<'a>(entries: &[Value<'a>], key: &str) -> Option<Vec<Word<'a>>> {
    entries.iter().map(|&entry| word_under(entry, key)).collect()
}

fn find_as_children<'a>(
    entries: &[Value<'a>],
    key: &str,
    tops: &[Word<'a>],
) -> HashMap<Identity<'a>, ChildIn> {
    let mut child_in: HashMap<_, _> =
        tops.iter().map(|top| (top.identity(), ChildIn::None)).collect();
    for (index, entry) in entries.iter().enumerate() {
        let children = entry.descendants().filter(|it| it.is_item() || it.is_named_any(&SIDES));
        for child in children.filter_map(|child| word_under(child, key)) {
            if let Some(found) = child_in.get_mut(&child.identity()) {
                let is_first_entry = *found == ChildIn::None || *found == ChildIn::One(index);
                *found = if is_first_entry { ChildIn::One(index) } else { ChildIn::Several };
            }
        }
    }
    child_in
}

fn word_under<'a>(node: Value<'a>, key: &str) -> Option<Word<'a>> {
    let member = node.children().find(|member| member.is_named(key))?;
    (member.kind() == Kind::Word).then(|| Word::new(member.text()))
}
