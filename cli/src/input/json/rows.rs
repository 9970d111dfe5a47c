//! JSON objects as the rows of a table: nodes with an id and a parent, or links with two ends.

use super::document::{Kind, Value};
use crate::input::{
    columns::{self, Columns},
    draft::DraftTree,
    edges::{EdgeRows, Ends},
    options::Options,
    refusal::{Refusal, quote},
};

/// The members are chosen from this many objects.
const SAMPLED_OBJECTS: usize = 1000;
/// Of those, this many with different keys are tried.
const SAMPLED_SHAPES: usize = 30;

/// Which members of a row hold its parent and its own id.
pub(super) struct Members<'a> {
    parent: &'a str,
    id: &'a str,
    pub(super) columns: Columns,
}

/// Whether a top-level object may be one row among others, and not a game by itself.
pub(super) fn is_row(object: Value<'_>, options: &Options) -> bool {
    let holds_nodes = object
        .all()
        .skip(1)
        .any(|it| it.is_object() && (it.is_item() || it.is_named(&["left", "right"])));
    let is_row = |members: Members<'_>| object.children().any(|it| it.is_named(&[members.id]));
    let is_game = object.children().any(|it| it.is_named(&["x"])) && holds_nodes;
    !is_game && choose(object, options).map_or(!holds_nodes, is_row)
}

/// Chooses the members by their names, as for a table's header, from the first object in `scope`
/// that has two that fit. Items of arrays are tried first, since other objects may be notes.
pub(super) fn choose<'a>(scope: Value<'a>, options: &Options) -> Option<Members<'a>> {
    let objects = || scope.all().filter(|it| it.is_object()).take(SAMPLED_OBJECTS);
    let is_item = |object: &Value<'_>| object.is_item() && object.index != scope.index;
    let mut tried = Vec::new();
    for object in objects().filter(is_item).chain(objects().filter(|it| !is_item(it))) {
        let names: Vec<_> =
            object.children().filter(|it| key(*it).is_ok()).map(Value::key).take(300).collect();
        if tried.contains(&names) || tried.len() == SAMPLED_SHAPES {
            continue;
        }
        let choose = |rows: &[Vec<&str>]| match &options.columns {
            Some(flag) => columns::by_flag(flag, &names).ok(),
            None => columns::by_header(&names, rows),
        };
        if choose(&[]).is_some_and(|it| it.ends != Ends::SourceAndTarget || object.is_item()) {
            let cell = |row: Value<'a>, name| {
                row.find(&[name]).ok().flatten().and_then(|it| key(it).ok()).unwrap_or("")
            };
            let rows = objects().skip_while(|it| it.index < object.index).take(100);
            let columns = choose(
                &rows
                    .map(|row| names.iter().map(|name| cell(row, name)).collect())
                    .collect::<Vec<_>>(),
            )?;
            if let [Some(parent), Some(id)] = columns.positions.map(|at| names.get(at)) {
                return Some(Members { parent, id, columns });
            }
        }
        tried.push(names);
    }
    None
}

impl<'a> Members<'a> {
    /// Whether any object in `scope` names `node` as its parent.
    pub(super) fn name_as_parent(&self, scope: Value<'a>, node: Value<'a>) -> bool {
        let id = node.get(&[self.id]).ok().flatten().and_then(|id| key(id).ok());
        id.is_some()
            && scope.all().any(|it| {
                it.is_named(&[self.parent])
                    && !node.children().take(300).any(|own| own.index == it.index)
                    && key(it).ok() == id
            })
    }

    pub(super) fn read(
        &self,
        scope: Value<'a>,
        has_n: bool,
        options: &Options,
    ) -> Result<DraftTree, Refusal> {
        let ends = if has_n { Ends::Nodes } else { self.columns.ends };
        self.edges(scope)?.to_tree(ends, self.columns.allowed, options)
    }

    /// The rows at any depth of `scope`.
    pub(super) fn edges(&self, scope: Value<'a>) -> Result<EdgeRows, Refusal> {
        let are_links = self.columns.ends == Ends::SourceAndTarget;
        let has = |object: Value<'_>, name| object.children().any(|it| it.is_named(&[name]));
        let is_row = |it: &Value<'_>| has(*it, self.parent) && has(*it, self.id);
        let (mut edges, mut outer_row, mut wrapper) =
            (EdgeRows::default(), None::<Value<'_>>, None);
        for value in scope.all().filter(|it| it.is_container()) {
            let (parent, id) = (value.find(&[self.parent])?, value.find(&[self.id])?);
            let id = id.map(key).transpose();
            let is_listed = value.index != scope.index
                && (value.is_item()
                    || value.is_named(&["left", "right", "root"])
                    || matches!(id, Ok(Some(id)) if id == value.key()));
            match (parent, id) {
                _ if value.kind() == Kind::Array
                    && (value.is_named(&["children"])
                        || value.children().any(|it| is_row(&it))) =>
                {
                    let is_lost = |item: &Value<'_>| {
                        item.is_container() && !item.all().any(|it| it.is_named(&[self.id]))
                    };
                    if let Some(item) = value.children().find(is_lost) {
                        return Err(item.refuse(format!(
                            "this item stands among rows, but has no {}",
                            quote(self.id)
                        )));
                    }
                }
                // The other objects only refer to nodes, as `"parent": {"id": 1}` does.
                _ if are_links
                    && !is_listed
                    && !value.is_named(&["data"])
                    && value.index != scope.index => {}
                (Some(parent), Ok(Some(id))) => {
                    edges.push(value.line(), [key(parent)?, id]);
                    outer_row = outer_row.filter(|row| row.contains(value)).or(Some(value));
                }
                (None, Ok(Some(_)))
                    if is_listed && outer_row.is_some_and(|row| row.contains(value)) =>
                {
                    let holder = scope
                        .all()
                        .rfind(|it| it.contains(value) && !it.key().is_empty())
                        .unwrap_or(value);
                    return Err(holder.refuse(format!(
                        "an object in here has {} but no {}, so it may be a node; give it a parent, or leave it out",
                        quote(self.id), quote(self.parent)
                    )));
                }
                (None, Ok(Some(id))) if is_listed => edges.push(value.line(), ["", id]),
                (None, Ok(Some(id)))
                    if edges.len() == 0
                        && value.all().take(SAMPLED_OBJECTS).any(|it| is_row(&it)) =>
                {
                    wrapper = Some((value.line(), id))
                }
                (_, Err(refusal)) if is_listed || parent.is_some() => return Err(refusal),
                _ => {}
            }
        }
        // The object around the rows is the top one if they name it, and it has no row among them.
        if let Some((line, id)) = wrapper.filter(|_| !are_links)
            && edges.rows().any(|(_, [parent, _])| parent == id)
            && edges.rows().all(|(_, [_, child])| child != id)
        {
            edges.push(line, ["", id]);
        }
        Ok(edges)
    }
}

/// The key of a node that is given by its key, or as an object with an id or a name. A null is
/// empty.
pub(super) fn key(node: Value<'_>) -> Result<&str, Refusal> {
    let named = |name| node.children().find(|it| it.is_named(&[name]));
    ["id", "key", "name"].into_iter().find_map(named).unwrap_or(node).word()
}
