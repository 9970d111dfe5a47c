//! Telling a batch of small nested trees from one tree that has an entry for each node.
//!
//! In `[{"id": "a", "children": [{"id": "b"}]}, {"id": "b", "children": [{"id": "c"}]}]` each entry
//! looks like a game. The answers for such fragments would be wrong, so the array is refused.
//!
//! JSON Lines cannot be held back as an array is, since their writer may be waiting for each answer.
//! They are [checked afterward](AnsweredLines).

use std::collections::HashMap;

use super::{
    document::{Document, Kind, Value},
    vocabulary::{NODE_KEYS, SIDES},
};
use crate::input::{
    fault::{Fault, quote},
    word::{Identity, Word},
};

/// A stream of lines may never end, so only this much of it is kept.
const MOST_KEPT_BYTES: usize = 16 << 20;

/// Copies of the nested trees outside arrays that have been answered, and had no key of a game.
pub(super) struct AnsweredLines(Document);

impl AnsweredLines {
    pub(super) fn new() -> Self {
        let mut document = Document::default();
        document.begin(1);
        Self(document)
    }

    pub(super) fn keep(&mut self, top: Value<'_>) {
        if self.0.top_level().bytes() + top.bytes() <= MOST_KEPT_BYTES {
            self.0.push_copy(top);
        }
    }

    pub(super) fn refuse_if_joined(&self) -> Result<(), Fault> {
        let tops: Vec<_> = self.0.top_level().children().collect();
        refuse_if_joined(&tops)
            .map_err(|fault| fault.with_note("; each answer above is for one line alone"))
    }
}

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
    if roots.len() != 1 || joined.is_empty() || only_share_keys(entries, key) {
        return Ok(());
    }
    let cause = format!(
        "{} has an entry of its own and is a child in another, so these may be the parts of one \
         tree; if so, nest them in one object, and if they are games, put each under \"root\"",
        quote(tops[joined[0]].text)
    );
    Err(Fault::at(entries[joined[0]].line(), cause))
}

/// Whether the entries are whole trees that use the same keys, as in a batch that numbers each from 1.
///
/// A node with two parents shows that. Among entries that list only their own children it shows
/// nothing, since they may be the parts of one faulty tree.
fn only_share_keys(entries: &[Value<'_>], key: &str) -> bool {
    let has_grandchild = |&entry: &Value<'_>| children(entry).flat_map(children).next().is_some();
    entries.iter().any(has_grandchild) && has_node_with_two_parents(entries, key)
}

fn has_node_with_two_parents(entries: &[Value<'_>], key: &str) -> bool {
    let identity = |node| word_under(node, key).map(Word::identity);
    let mut parent_of = HashMap::new();
    for node in entries.iter().flat_map(|entry| entry.all()) {
        let Some(parent) = identity(node) else { continue };
        for child in children(node).filter_map(identity) {
            if *parent_of.entry(child).or_insert(parent) != parent {
                return true;
            }
        }
    }
    false
}

/// The nodes directly below a nested node.
fn children(node: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let sides = node.children().filter(|member| member.is_named_any(&SIDES));
    let lists = node.children().filter(|member| member.is_named("children"));
    sides.chain(lists.flat_map(Value::children)).filter(|child| child.is_object())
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
        let below = entry.descendants().filter(|it| it.is_item() || it.is_named_any(&SIDES));
        for child in below.filter_map(|child| word_under(child, key)) {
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
