//! JSON objects as the rows of a table: nodes with an id and a parent, or links with two ends.

use std::{borrow::Cow, collections::HashSet};

use super::document::{Kind, Value};
use crate::input::{
    columns::{self, Columns},
    edges::{EdgeRows, Ends},
    fault::{Fault, quote},
    options::Options,
    parents,
};

/// The members are chosen from this many objects with different keys.
const SAMPLED_SHAPES: usize = 30;

/// Whether a top-level object may be one row among others, and not a game by itself.
pub(super) fn is_row(object: Value<'_>, options: &Options) -> bool {
    let holds_nodes = object.all().skip(1).any(|it| it.is_object() && is_listed(it));
    !holds_nodes
        || (!object.has("x")
            && candidates(object, options).iter().flatten().any(|it| object.has(&it.names[1])))
}

/// Whether an object stands where a node does, and does not only refer to one, as a `parent` may.
fn is_listed(object: Value<'_>) -> bool {
    object.is_item()
        || object.is_named(&["left", "right", "root"])
        || plain_key(object) == Some(object.key())
}

/// The members that may hold the edges, as for a table's header, from the first object in `scope`
/// that has any. Items of arrays are tried first, since other objects may be notes.
pub(super) fn candidates<'a>(scope: Value<'a>, options: &Options) -> Result<Vec<Columns>, String> {
    let objects = scope.all().filter(|it| it.is_object());
    let is_item = |object: &Value<'_>| object.is_item() && object.index != scope.index;
    let mut tried = Vec::new();
    for object in objects.clone().filter(is_item).chain(objects.clone().filter(|it| !is_item(it))) {
        let names: Vec<_> = object
            .children()
            .take(300)
            .filter(|&it| plain_key(it).is_some())
            .map(Value::key)
            .collect();
        if tried.len() == SAMPLED_SHAPES || tried.contains(&names) {
            continue;
        }
        let cell = |row: Value<'a>, name| row.find(&[name]).ok()?.and_then(plain_key);
        let cells = |row| names.iter().map(|name| cell(row, name).unwrap_or("")).collect();
        let rows = objects.clone().skip_while(|it| it.index < object.index).take(100);
        let mut pairs = match &options.columns {
            Some(flag) => Vec::from_iter(columns::by_flag(flag, &names)),
            None if !columns::is_header(&names) => Vec::new(),
            None => columns::by_header(&names, &rows.map(cells).collect::<Vec<_>>())?,
        };
        pairs.retain(|it| it.ends != Ends::SourceAndTarget || object.is_item());
        if pairs.iter().any(|it| it.positions.iter().all(|&at| at < names.len())) {
            return Ok(pairs);
        }
        tried.push(names);
    }
    Ok(Vec::new())
}

/// Whether any object in `scope` names `node` as its parent.
pub(super) fn is_parent(node: Value<'_>, scope: Value<'_>, [parent, id]: &[String; 2]) -> bool {
    let Ok(Some(id)) = node.get(&[id]) else { return false };
    let own = node.children().find(|it| it.is_named(&[parent])).map(|it| it.index);
    let mut parents = scope.all().filter(|it| it.is_named(&[parent]) && Some(it.index) != own);
    parents.any(|parent| plain_key(parent) == Some(id.text()))
}

/// Reads the rows at any depth of `scope` into `columns`.
pub(super) fn read(scope: Value<'_>, columns: &mut Columns) -> Result<(), Fault> {
    let Columns { names: [parent_key, id_key], ends, rows, .. } = columns;
    let is_row = |it: Value<'_>| it.has(parent_key) && it.has(id_key);
    let is_lost = |item: &Value<'_>| item.is_container() && !item.all().any(|it| it.has(id_key));
    let (mut has_top, mut wrapper) = (false, None);
    for value in scope.all().filter(|it| it.is_container()) {
        if value.kind() == Kind::Array
            && (value.is_named(&["children"]) || value.children().any(is_row))
            && let Some(item) = value.children().find(is_lost)
        {
            return Err(
                item.refuse(format!("this stands among rows, but has no {}", quote(id_key)))
            );
        }
        let Some(id) = value.find(&[id_key])? else { continue };
        let parent = match value.find(&[parent_key])? {
            Some(parent) => key(parent)?,
            None if value.index == scope.index || !is_listed(value) => {
                wrapper = wrapper.or((rows.len() == 0).then_some(id));
                continue;
            }
            None if has_top => {
                let rule = "a tree has one root, and all children name their parent";
                let parent = quote(parent_key);
                return Err(id.refuse(format!("this may be a node, but has no {parent}; {rule}")));
            }
            None => "",
        };
        // A note such as `"range": {"from": 1, "to": 9}` is no link.
        if *ends != Ends::SourceAndTarget || value.is_item() || value.is_named(&["data"]) {
            has_top |= parent.is_empty();
            rows.push(value.line(), [parent, key(id)?]);
        }
    }
    // The object around the rows is the root, if it is their parent and has no row itself.
    if let Some((line, Ok(id))) = wrapper.map(|id| (id.line(), key(id)))
        && rows.rows().any(|(_, [parent, _])| parent == id)
        && rows.rows().all(|(_, [_, child])| child != id)
    {
        rows.push(line, ["", id]);
    }
    check_listed_children(scope, rows)
}

/// Refuses a child that a row lists by its key, and that has no row of its own.
fn check_listed_children(scope: Value<'_>, edges: &EdgeRows) -> Result<(), Fault> {
    let lists = scope.all().filter(|it| it.has_content() && it.is_named(&["children"]));
    let mut known = None::<HashSet<_>>;
    for list in lists.filter(|list| !list.children().any(Value::is_container)) {
        let known = known.get_or_insert_with(|| edges.words().map(|(_, word)| word).collect());
        let is_lost =
            |child: &&Cow<'_, str>| !parents::is_null(child) && !known.contains(&***child);
        if let Some(child) = list.words().unwrap_or_default().iter().find(is_lost) {
            let cause = format!("{} has no row; give it one that names its parent", quote(child));
            return Err(list.refuse(cause));
        }
    }
    Ok(())
}

/// The key of a node that is given by its key, or as an object with an id or a name. A null is
/// empty.
fn key(node: Value<'_>) -> Result<&str, Fault> {
    key_member(node).word()
}

/// The same without a refusal, which is slow to word.
pub(super) fn plain_key(node: Value<'_>) -> Option<&str> {
    Some(key_member(node)).filter(|it| !it.is_container()).map(Value::text)
}

fn key_member(node: Value<'_>) -> Value<'_> {
    if !node.is_object() {
        return node;
    }
    let named = |name| node.children().find(|it| it.is_named(&[name]));
    ["id", "key", "name"].into_iter().find_map(named).unwrap_or(node)
}
