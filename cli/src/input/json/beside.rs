//! Refusing nodes that stand beside a game's tree, since they would be left out of it.
//!
//! `{"root": [5], "nodes": [...]}` most likely says which of its nodes is the root, and is no tree of
//! one node.

use std::cell::LazyCell;

use super::{
    document::{Kind, Value},
    rows,
    vocabulary::{GameKey, SIDES, has_node_key},
};
use crate::input::{
    columns::{says_children, says_parent, simplify},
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
        } else if member.all().any(|value| value.is_named("edges") && value.has_content()) {
            "the edges"
        } else if member.all().any(is_node_with_children) {
            "the nested nodes"
        } else if member.all().any(|value| may_join_nodes(value) && is_node(value.key())) {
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
    let Ok(candidates) = rows::candidates(member, options) else {
        // A header that is refused is still that of rows, if it stands where nodes do.
        return member.all().any(|value| value.is_object() && rows::stands_as_node(value));
    };
    let Some(columns) = candidates.first() else { return false };
    member.all().any(|value| rows::is_row(value, columns) && rows::stands_as_node(value))
}

/// `left` and `right` hold children only in an object that has a key of its own. Elsewhere they are a
/// margin, the sizes of the regions, or the like.
fn is_node_with_children(object: Value<'_>) -> bool {
    let has_own_word =
        || object.children().any(|it| it.kind() == Kind::Word && !it.is_named_any(&SIDES));
    let is_listed_node = || has_node_key(object) && rows::stands_as_node(object);
    object.children().any(|member| {
        if member.is_named("children") {
            member.has_content()
        } else if !member.is_named_any(&SIDES) {
            member.has_content() && says_children(&simplify(member.key())) && is_listed_node()
        } else if member.kind() == Kind::Word {
            is_listed_node()
        } else {
            member.has_content() && (has_own_word() || has_node_key(member))
        }
    })
}

/// Whether a value would give a node's children or its parent, if it stood under that node's key.
fn may_join_nodes(value: Value<'_>) -> bool {
    if !value.is_object() {
        return value.has_content();
    }
    value.children().any(|member| {
        let name = simplify(member.key());
        let gives_children = member.is_named_any(&SIDES) || says_children(&name);
        (gives_children && !member.is_null()) || says_parent(&name)
    })
}
