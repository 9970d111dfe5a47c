//! JSON objects as the rows of a table: nodes with an id and a parent, or links with two ends.
//!
//! The keys of an object stand for a table's header. Rows may be at any depth, and under any key.

use std::collections::HashSet;

use super::document::{Kind, Value};
use crate::input::{
    columns::{self, Columns},
    edges::{EdgeRows, Ends},
    fault::{Fault, quote},
    options::Options,
    word::Word,
};

/// Objects with up to this many different sets of keys are tried as the header.
const MOST_HEADERS: usize = 30;
/// How many of an object's members count as its header.
const MOST_MEMBERS: usize = 300;
/// How many objects show which of those hold the edges.
const SAMPLED_ROWS: usize = 100;

/// Whether the first top-level object may be one row among others, and not a game by itself.
///
/// Any object without nodes in it may be, since a root's row need not name a parent.
pub(super) fn may_be_first_row(object: Value<'_>, options: &Options) -> bool {
    if !holds_nodes(object) {
        return true;
    }
    // A row may hold other rows, but then it has an id as they do, and no move.
    let has_id = |columns: &Columns| object.has(&columns.child.name);
    !object.has("x") && candidates(object, options).iter().flatten().any(has_id)
}

/// Whether a top-level object is a row with no nodes in it. Even after a game, that is no tree of one
/// node.
pub(super) fn is_lone_row(object: Value<'_>, options: &Options) -> bool {
    !holds_nodes(object)
        && candidates(object, options).iter().flatten().any(|columns| is_row(object, columns))
}

fn holds_nodes(object: Value<'_>) -> bool {
    object.descendants().any(|value| value.is_object() && stands_as_node(value))
}

/// Whether a value is an object with both of the `columns`.
pub(super) fn is_row(value: Value<'_>, columns: &Columns) -> bool {
    value.has(&columns.parent.name) && value.has(&columns.child.name)
}

/// Whether an object stands where a node does, and does not only refer to one, as a `parent` may. In
/// a map of nodes, each stands under its own key.
pub(super) fn stands_as_node(object: Value<'_>) -> bool {
    object.is_item()
        || object.is_named_any(&["left", "right", "root"])
        || key_if_any(object) == Some(object.key())
}

/// The members that may hold the edges, by the first object in `scope` that has any. Items of arrays
/// are tried first, since other objects may be notes.
pub(super) fn candidates(scope: Value<'_>, options: &Options) -> Result<Vec<Columns>, String> {
    let objects = scope.all().filter(|value| value.is_object());
    let is_item = |object: &Value<'_>| object.is_item() && *object != scope;
    let items = objects.clone().filter(is_item);
    let others = objects.filter(|object| !is_item(object));

    let mut tried = Vec::new();
    for object in items.chain(others) {
        let header = header(object);
        if tried.contains(&header) {
            continue;
        }
        let mut candidates = match &options.columns {
            Some(flag) => Vec::from_iter(columns::by_flag(flag, &header)),
            None if columns::is_header(&header) => {
                columns::by_header(&header, &sample(scope, object, &header))?
            }
            None => Vec::new(),
        };
        // A note such as `"range": {"from": 1, "to": 9}` is no link.
        candidates.retain(|columns| columns.ends != Ends::SourceAndTarget || object.is_item());
        // `--columns` may give a position that this object does not have.
        let is_in_header =
            |columns: &Columns| columns.positions().iter().all(|&it| it < header.len());
        if candidates.iter().any(is_in_header) {
            return Ok(candidates);
        }
        tried.push(header);
        if tried.len() == MOST_HEADERS {
            break;
        }
    }
    Ok(Vec::new())
}

/// The keys of those members that could name a node.
fn header(object: Value<'_>) -> Vec<&str> {
    let members = object.children().take(MOST_MEMBERS);
    members.filter(|&member| key_if_any(member).is_some()).map(Value::key).collect()
}

/// The cells under the `header`, in the objects of `scope` from `first` on.
fn sample<'a>(scope: Value<'a>, first: Value<'a>, header: &[&str]) -> Vec<Vec<&'a str>> {
    let cell = |row: Value<'a>, name: &str| key_if_any(row.find(name).ok()??);
    let cells = |row| header.iter().map(|name| cell(row, name).unwrap_or_default()).collect();
    let rows = scope.all().skip(first.index - scope.index).filter(|value| value.is_object());
    rows.take(SAMPLED_ROWS).map(cells).collect()
}

/// Whether another object in `scope` names `node` as its parent, in these `columns`.
pub(super) fn is_parent(node: Value<'_>, scope: Value<'_>, columns: &Columns) -> bool {
    let parent_key = &columns.parent.name;
    let id_key = &columns.child.name;
    let Ok(Some(id)) = node.get(id_key) else { return false };
    let own_parent = node.children().find(|member| member.is_named(parent_key));
    let mut parents = scope.all().filter(|&it| it.is_named(parent_key) && Some(it) != own_parent);
    parents.any(|parent| key_if_any(parent) == Some(id.text()))
}

/// Reads the `columns` of the rows at any depth of `scope`.
pub(super) fn read(scope: Value<'_>, columns: &Columns) -> Result<EdgeRows, Fault> {
    let parent_key = &columns.parent.name;
    let id_key = &columns.child.name;
    let mut rows = EdgeRows::default();
    let mut has_root = false;
    // The id of an object around the rows that names no parent. It may be the root, or the game's id.
    let mut outer_id = None;
    for value in scope.all() {
        if value.kind() == Kind::Array {
            refuse_item_without_id(value, columns)?;
        }
        if !value.is_object() {
            continue;
        }
        let Some(id) = value.find(id_key)? else { continue };
        let parent = match value.find(parent_key)? {
            Some(parent) => key(parent)?,
            None if value == scope || !stands_as_node(value) => {
                if rows.is_empty() {
                    outer_id.get_or_insert(id);
                }
                continue;
            }
            None if has_root => return Err(second_root(id, parent_key)),
            None => "",
        };
        // A link is an item, or the `data` of one, as Cytoscape writes it.
        if columns.ends != Ends::SourceAndTarget || value.is_item() || value.is_named("data") {
            has_root |= parent.is_empty();
            rows.push(value.line(), [parent, key(id)?]);
        }
    }
    if let Some(id) = outer_id {
        add_outer_root(id, &mut rows);
    }
    refuse_listed_child_without_row(scope, &rows)?;
    Ok(rows)
}

/// Refuses an object in an array of rows that would otherwise be left out of the tree.
fn refuse_item_without_id(array: Value<'_>, columns: &Columns) -> Result<(), Fault> {
    let id_key = &columns.child.name;
    if !array.is_named("children") && !array.children().any(|item| is_row(item, columns)) {
        return Ok(());
    }
    let lacks_id = |item: &Value<'_>| item.is_container() && !item.all().any(|it| it.has(id_key));
    match array.children().find(lacks_id) {
        Some(item) => {
            Err(item.fault(format!("this stands among rows, but has no {}", quote(id_key))))
        }
        None => Ok(()),
    }
}

fn second_root(id: Value<'_>, parent_key: &str) -> Fault {
    let rule = "a tree has one root, and all children name their parent";
    id.fault(format!("this may be a node, but has no {}; {rule}", quote(parent_key)))
}

/// The object around the rows is the root, if they name its `id` as a parent and no row has that id.
fn add_outer_root(id: Value<'_>, rows: &mut EdgeRows) {
    let Some(key) = key_if_any(id) else { return };
    let is_parent = rows.parents().any(|parent| parent.text == key);
    if is_parent && rows.children().all(|child| child.text != key) {
        rows.push(id.line(), ["", key]);
    }
}

/// Refuses a child that a row lists by its key, and that has no row of its own.
fn refuse_listed_child_without_row(scope: Value<'_>, rows: &EdgeRows) -> Result<(), Fault> {
    let lists_keys = |list: &Value<'_>| {
        list.is_named("children") && list.has_content() && !list.children().any(Value::is_container)
    };
    let mut lists = scope.all().filter(lists_keys).peekable();
    if lists.peek().is_none() {
        return Ok(());
    }
    let known: HashSet<_> = rows.words().map(|word| word.text).collect();
    for list in lists {
        for child in list.words().unwrap_or_default() {
            if !known.contains(&*child) && !Word::new(&child).is_null() {
                let cause =
                    format!("{} has no row; give it one that names its parent", quote(&child));
                return Err(list.fault(cause));
            }
        }
    }
    Ok(())
}

/// The key of a node that is given by its key, or as an object with an id or a name. A null is empty.
fn key(node: Value<'_>) -> Result<&str, Fault> {
    key_member(node).word()
}

/// The same as [`key`], for a value that need not be a node.
pub(super) fn key_if_any(node: Value<'_>) -> Option<&str> {
    let member = key_member(node);
    (!member.is_container()).then(|| member.text())
}

fn key_member(node: Value<'_>) -> Value<'_> {
    if !node.is_object() {
        return node;
    }
    let named = |name| node.children().find(|member| member.is_named(name));
    ["id", "key", "name"].into_iter().find_map(named).unwrap_or(node)
}
