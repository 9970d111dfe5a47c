//! Finding the game in an object that only wraps it, as test files and web services do:
//! `{"input": {"root": ...}, "output": ...}` or `{"code": 200, "data": [...]}`.

use super::{
    document::{Kind, Value},
    entries,
    members::Members,
    rows,
    vocabulary::{self, GameKey, SIDES, has_node_key, node_keys},
};
use crate::input::{
    columns::{self, Columns, simplify},
    fault::{Fault, quote},
    options::Options,
};

/// Where a game is. Without an envelope, the two values are the same.
#[derive(Clone, Copy)]
pub(super) struct Nest<'a> {
    /// The top-level value. The game's keys, its rows and its `nodes` may be this far out.
    pub(super) outer: Value<'a>,
    /// The object that names the tree, or that is its top node.
    pub(super) inner: Value<'a>,
}

/// Whether a top-level value names a tree, by itself or within an envelope.
pub(super) fn names_tree(value: Value<'_>, options: &Options) -> bool {
    vocabulary::names_tree(value)
        || (value.descendants().any(vocabulary::is_named_tree)
            && !holders(value, options).is_empty())
}

/// Finds the game in a top-level value.
pub(super) fn open<'a>(outer: Value<'a>, options: &Options) -> Result<Nest<'a>, Fault> {
    let holders = holders(outer, options);
    let Some(&inner) = holders.first() else { return Ok(Nest { outer, inner: outer }) };
    let is_nested = !vocabulary::names_tree(inner) && vocabulary::is_node(inner);
    let top_keys: Vec<_> = if is_nested { node_keys(inner).collect() } else { Vec::new() };
    for (layer, next) in outer.path_to(inner).zip(outer.path_to(inner).skip(1)) {
        if may_be_node(layer, next, &top_keys) {
            // This is no envelope, and what it holds is refused as a tree that cannot be read.
            return Ok(Nest { outer, inner: outer });
        }
        refuse_rival(layer, next, &holders)?;
        if matches!(GameKey::of(next), Some(GameKey::Output | GameKey::Expected)) {
            // This tree is the answer to some other problem, and not a game.
            return Ok(Nest { outer, inner: outer });
        }
    }
    Ok(Nest { outer, inner })
}

/// The top node of a nested tree that a top-level value wraps, if it has no key of a game on the way.
/// Such a value may be one [entry](entries) of a larger tree.
pub(super) fn wrapped_top<'a>(outer: Value<'a>, options: &Options) -> Option<Value<'a>> {
    let Nest { inner, .. } = open(outer, options).ok()?;
    let is_bare_tree = inner != outer
        && vocabulary::is_node(inner)
        && !Members::of(outer.path_to(inner)).are_of_game();
    is_bare_tree.then_some(inner)
}

/// The first two objects within `outer` that hold a tree. There are none if it holds one itself.
fn holders<'a>(outer: Value<'a>, options: &Options) -> Vec<Value<'a>> {
    if !outer.is_object() || vocabulary::names_tree(outer) || vocabulary::is_node(outer) {
        return Vec::new();
    }
    let rows = Rows::within(outer, options);
    let mut holders = Vec::new();
    // Whatever is within a row or a holder is a part of that.
    let mut last_whole: Option<Value<'_>> = None;
    for object in outer.all().filter(|value| value.is_object()) {
        if last_whole.is_some_and(|whole| whole.contains(object)) {
            continue;
        }
        if rows.as_ref().is_some_and(|rows| rows::is_row(object, &rows.columns)) {
            last_whole = Some(object);
        } else if object != outer && holds_tree(object, rows.as_ref()) {
            last_whole = Some(object);
            holders.push(object);
            if holders.len() == 2 {
                break;
            }
        }
    }
    holders
}

fn holds_tree(object: Value<'_>, rows: Option<&Rows<'_>>) -> bool {
    vocabulary::names_tree(object)
        || match rows {
            // Nested nodes among rows are read as rows, which are found under any key.
            Some(rows) => rows.are_game_of(object),
            None => is_top_of_nested_tree(object),
        }
}

/// Whether an object has a key and a place for children. `{"left": 10}` is only a note.
fn is_top_of_nested_tree(object: Value<'_>) -> bool {
    let is_place_for_children = |member: Value<'_>| {
        (member.is_named("children") && member.is_container())
            || (member.is_named_any(&SIDES) && member.kind() != Kind::Word)
    };
    object.children().any(is_place_for_children) && has_node_key(object)
}

/// Whether a `layer` around the tree may be one of its nodes. Taking it for an envelope would lose the
/// root. `next` is its member on the way to the tree, and `top_keys` are the keys of a nested top node.
fn may_be_node(layer: Value<'_>, next: Value<'_>, top_keys: &[&str]) -> bool {
    let is_nested = !top_keys.is_empty();
    // As in `{"name": "a", "items": [{"name": "b", ...}]}`.
    let is_named_like_the_top = node_keys(layer).any(|key| top_keys.contains(&key));
    // As in `{"label": "CEO", "reports": [{"name": "b", ...}]}`.
    let has_name_and_list =
        is_nested && has_node_key(layer) && next.kind() == Kind::Array && !next.is_named("data");
    // As in `{"Ann": {"Bob": {"name": "Bob", ...}}}`.
    let is_map_of_nodes =
        is_nested && !next.is_item() && rows::key_if_any(next) == Some(next.key());
    is_named_like_the_top
        || has_name_and_list
        || is_map_of_nodes
        || columns::says_children(&simplify(next.key()))
}

/// Refuses what stands in `layer` beside `next`, the way to the game, and could be a game too.
fn refuse_rival(layer: Value<'_>, next: Value<'_>, holders: &[Value<'_>]) -> Result<(), Fault> {
    let mut others = layer.children().filter(|&other| other != next && !other.is_null());
    if layer.is_object() {
        let holds_game = |other: &Value<'_>| holders.iter().any(|&holder| other.contains(holder));
        let Some(rival) = others.find(holds_game) else { return Ok(()) };
        let [first, second] = [next, rival].map(|member| quote(member.key()));
        return Err(Fault::at(
            rival.line(),
            format!("{first} and {second} each hold a tree; keep one"),
        ));
    }
    let Some(rival) = others.next() else { return Ok(()) };
    entries::refuse_if_joined(&layer.children().collect::<Vec<_>>())?;
    let cause = format!(
        "{} holds a tree and more; give several games as an array of their own, or one on each line",
        quote(layer.key())
    );
    Err(Fault::at(rival.line(), cause))
}

/// The rows within a value.
struct Rows<'a> {
    columns: Columns,
    first: Value<'a>,
    last: Value<'a>,
}

impl<'a> Rows<'a> {
    fn within(outer: Value<'a>, options: &Options) -> Option<Self> {
        let columns = rows::candidates(outer, options).ok()?.into_iter().next()?;
        let is_row = |value: &Value<'_>| rows::is_row(*value, &columns);
        let first = outer.all().find(is_row)?;
        let last = outer.all().rfind(is_row)?;
        Some(Self { columns, first, last })
    }

    /// Whether `object` has all the rows and a game's keys, which must not be overlooked. With an id
    /// of its own it may be the root instead.
    fn are_game_of(&self, object: Value<'_>) -> bool {
        let id_key = &self.columns.child.name;
        object.contains(self.first)
            && object.contains(self.last)
            && !object.has(id_key)
            && object.children().any(|member| GameKey::of(member).is_some())
    }
}
