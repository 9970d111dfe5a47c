//! Refusing nodes that stand beside a game's tree, since they would be left out of it.
//!
//! `{"root": [5], "nodes": [...]}` most likely says which of its nodes is the root, and is no tree of
//! one node.

use std::cell::LazyCell;

use super::{
    document::{Kind, Value},
    rows,
    vocabulary::{CHILDREN, GameKey, SIDES},
};
use crate::input::{
    draft::DraftTree,
    fault::{Fault, quote},
    options::Options,
};

/// Checks all that is in `outer` but not in `read`, the value that gave the `tree`.
pub(super) fn refuse_nodes(
    outer: Value<'_>,
    read: Value<'_>,
    tree: &DraftTree,
    options: &Options,
) -> Result<(), Fault> {
    let nodes = LazyCell::new(|| tree.nodes());
    let is_node = |key: &str| tree.node(key).is_some_and(|node| nodes.contains(&node));

    let layers = outer.path_to(read).take_while(|&layer| layer != read);
    for member in layers.flat_map(Value::children) {
        if member.contains(read) || !member.has_content() || GameKey::of(member).is_some() {
            continue;
        }
        let what = if holds_rows(member, options) {
            "the rows"
        } else if member.all().any(is_node_with_children) {
            "the nested nodes"
        } else if member.all().any(|value| may_list_children(value) && is_node(value.key())) {
            "the children"
        } else {
            continue;
        };
        let cause = format!(
            "{what} under {} would be left out of the tree; give all its nodes in one form",
            quote(member.key())
        );
        return Err(Fault::at(member.line(), cause));
    }
    Ok(())
}

/// A single object with an id and a parent is no row, but a note on the game.
fn holds_rows(member: Value<'_>, options: &Options) -> bool {
    // A header that is refused is still that of rows.
    let Ok(candidates) = rows::candidates(member, options) else { return true };
    let Some(columns) = candidates.first() else { return false };
    member.all().any(|value| rows::is_row(value, columns) && rows::stands_as_node(value))
}

/// A number under `left` is a child only where a node would stand. Elsewhere it is a margin or the like.
fn is_node_with_children(object: Value<'_>) -> bool {
    let holds_children = |member: Value<'_>| member.is_named_any(&CHILDREN) && member.has_content();
    let names_child =
        |member: Value<'_>| member.is_named_any(&SIDES) && member.kind() == Kind::Word;
    object.children().any(holds_children)
        || (object.children().any(names_child) && rows::stands_as_node(object))
}

/// Whether a value would list a node's children, if it stood under that node's key.
fn may_list_children(value: Value<'_>) -> bool {
    if value.is_object() {
        value.children().any(|member| member.is_named_any(&SIDES) && !member.is_null())
    } else {
        value.has_content()
    }
}
