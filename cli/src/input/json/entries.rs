//! Telling an array of small nested trees from one tree that has an entry for each node.
//!
//! In `[{"id": "a", "children": [{"id": "b"}]}, {"id": "b", "children": [{"id": "c"}]}]` each entry
//! looks like a game. The answers for such fragments would be wrong, so the array is refused.

use std::collections::HashMap;

use super::{
    document::{Kind, Value},
    vocabulary::{NODE_KEYS, SIDES},
};
use crate::input::fault::{Fault, quote};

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
    let Some((key, tops)) = NODE_KEYS.into_iter().find_map(|key| Some((key, tops(entries, key)?)))
    else {
        return Ok(());
    };
    let child_in = find_as_children(entries, key, &tops);
    let is_joined = |&index: &usize| match child_in[tops[index]] {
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
        quote(tops[joined[0]])
    );
    Err(Fault::at(entries[joined[0]].line(), cause))
}

/// The word under `key` in each entry, if all have one.
fn tops<'a>(entries: &[Value<'a>], key: &str) -> Option<Vec<&'a str>> {
    entries.iter().map(|&entry| word_under(entry, key)).collect()
}

fn find_as_children<'a>(
    entries: &[Value<'a>],
    key: &str,
    tops: &[&'a str],
) -> HashMap<&'a str, ChildIn> {
    let mut child_in: HashMap<_, _> = tops.iter().map(|&top| (top, ChildIn::None)).collect();
    for (index, entry) in entries.iter().enumerate() {
        let children = entry.descendants().filter(|it| it.is_item() || it.is_named_any(&SIDES));
        for child in children.filter_map(|child| word_under(child, key)) {
            if let Some(found) = child_in.get_mut(child) {
                let is_first_entry = *found == ChildIn::None || *found == ChildIn::One(index);
                *found = if is_first_entry { ChildIn::One(index) } else { ChildIn::Several };
            }
        }
    }
    child_in
}

fn word_under<'a>(node: Value<'a>, key: &str) -> Option<&'a str> {
    let member = node.children().find(|member| member.is_named(key))?;
    (member.kind() == Kind::Word).then(|| member.text())
}
