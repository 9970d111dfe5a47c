//! JSON objects as the rows of a table: nodes with an id and a parent, or links with two ends.

use std::{borrow::Cow, collections::HashSet};

use super::cursor::{self, Cursor};
use crate::input::{
    columns::{self, Columns},
    draft::{DraftForm, DraftTree},
    edges::{Direction, EdgeRows},
    error::{InputError, Span, quote},
    keys::{self, Allowed, Keys},
    markup::Markup,
    reading::Reading,
};

/// How many rows the columns are chosen from.
const SAMPLED_ROWS: usize = 100;
/// How many different keys of those rows are looked at.
const SAMPLED_KEYS: usize = 100;

type Members<'a> = Vec<(Cow<'a, str>, Span<'a>)>;

/// Which members of a row hold its parent and its child.
pub(super) struct ChosenMembers {
    names: [String; 2],
    columns: Columns,
}

/// Chooses the parent's and the child's member by their names, as for a table's header. It returns
/// `None` if no names fit, which means that these objects are not rows.
pub(super) fn choose(rows: &[Span<'_>], reading: &Reading<'_>) -> Option<ChosenMembers> {
    let rows: Vec<_> = rows.iter().take(SAMPLED_ROWS).map_while(|&row| members(row).ok()).collect();
    let mut seen = HashSet::new();
    let keys = rows.iter().flatten().map(|(key, _)| &**key);
    let names: Vec<_> = keys.filter(|&key| seen.insert(key)).take(SAMPLED_KEYS).collect();
    let cell = |row, name| find(row, name).map_or("", |it| it.text.trim_matches('"'));
    let sample: Vec<Vec<_>> =
        rows.iter().map(|row| names.iter().map(|name| cell(row, name)).collect()).collect();
    let columns = match &reading.options.columns {
        Some(flag) => columns::by_flag(flag, &names).ok(),
        None => columns::by_header(&names, &sample),
    }?;
    let [parent, child] = columns.positions.map(|position| names.get(position));
    Some(ChosenMembers { names: [parent?, child?].map(|&name| name.to_owned()), columns })
}

impl ChosenMembers {
    /// The two keys of each of the `rows`, which are parts of `json`.
    fn edges<'a>(&self, json: Span<'a>, rows: &[Span<'a>]) -> Result<EdgeRows<'a>, InputError> {
        let mut edges = EdgeRows::new(json);
        for &row in rows {
            let members = members(row)?;
            let [parent, child] = self.names.each_ref().map(|name| find(&members, name).map(key));
            let [parent, child] =
                [parent.transpose()?, child.transpose()?].map(Option::unwrap_or_default);
            edges.push(row, [&parent, &child]);
        }
        Ok(edges)
    }

    pub(super) fn read<'a>(
        &self,
        json: Span<'a>,
        rows: &[Span<'a>],
        moves_name_zero: bool,
        reading: &Reading<'_>,
    ) -> Result<DraftTree, InputError> {
        let Columns { direction, allowed, .. } = self.columns;
        self.edges(json, rows)?.to_tree(direction, allowed, moves_name_zero, reading)
    }
}

/// Reads the rest of an input, which must hold only rows, as one tree. `in_array` says that the rows
/// are the elements of an array, whose opening bracket has been read.
pub(super) fn read_to_end(
    json: Span<'_>,
    in_array: bool,
    reading: &Reading<'_>,
) -> Result<DraftTree, InputError> {
    let (mut cursor, mut objects) = (Cursor::new(json), Vec::new());
    while cursor.peek() == Some(b'{') {
        objects.push(cursor.value()?);
        cursor.eat(b',');
    }
    if in_array && !cursor.eat(b']') {
        return Err(cursor.unexpected("expected another row, or `]`"));
    }
    let mut markup = Markup::default();
    let is_stray =
        |line: &&str| !markup.strip(line, false).as_deref().unwrap_or(line).trim().is_empty();
    if let Some(stray) = cursor.rest.text.split_inclusive('\n').find(is_stray) {
        return Err(json.of(stray).error("expected nothing but rows"));
    }
    let choice = choose(&objects, reading)
        .ok_or_else(|| json.error("choose the child and the parent with --columns"))?;
    choice.read(json, &objects, false, reading)
}

/// Reads `links` between `nodes`, as networkx and d3 write them. A link names a node by its key or,
/// as older versions do, by its position among the nodes.
pub(super) fn read_links(
    links: Span<'_>,
    nodes: Option<Span<'_>>,
    reading: &Reading<'_>,
) -> Result<DraftTree, InputError> {
    let rows = cursor::elements(links)?;
    let nodes = nodes.map_or(Ok(Vec::new()), cursor::elements)?;
    let node_keys = nodes.iter().map(|&node| key(node)).collect::<Result<Vec<_>, _>>();
    let node_keys = node_keys.unwrap_or_default();
    if let ([], [only]) = (&rows[..], &node_keys[..]) {
        let mut keys = Keys::of([(0, &**only)].into_iter(), Allowed::Any).unwrap_or(Keys::Values);
        let root = keys.number(only).map_err(|cause| nodes[0].error(cause))?;
        return Ok(keys.into_tree(root, Vec::new()));
    }
    let advice = "an edge must be a pair such as [1,2], or have a \"source\" and a \"target\"";
    let choice = choose(&rows, reading);
    let mut edges = match &choice {
        Some(choice) => choice.edges(links, &rows)?,
        None if rows.is_empty() => EdgeRows::new(links),
        None => return Err(rows[0].error(advice)),
    };
    let listed: HashSet<_> = node_keys.iter().map(|key| &**key).collect();
    let unlisted = edges
        .rows()
        .zip(&rows)
        .find_map(|(ends, &row)| Some((ends.into_iter().find(|end| !listed.contains(end))?, row)));
    if let Some((end, row)) = unlisted.filter(|_| !listed.is_empty()) {
        let error = row.error(format!("{} is not among the \"nodes\"", quote(end)));
        let mut by_position = EdgeRows::new(links);
        for (ends, &row) in edges.rows().zip(&rows) {
            let [a, b] = ends.map(|end| node_keys.get(end.parse::<usize>().ok()?));
            by_position
                .push(row, [a.ok_or_else(|| error.clone())?, b.ok_or_else(|| error.clone())?]);
        }
        // Nodes that share a name can be told apart only by their positions.
        if listed.len() == node_keys.len() {
            edges = by_position;
        }
    }
    // With a list of nodes, every key has been checked against it, so names and numbers may be
    // mixed.
    let allowed = if listed.is_empty() { Allowed::Unmixed } else { Allowed::Any };
    edges.to_tree(
        choice.map_or(Direction::Unknown, |it| it.columns.direction),
        allowed,
        true,
        reading,
    )
}

/// Checks that the edges of `tree` leave out none of the `nodes`.
pub(super) fn check_nodes(tree: &DraftTree, nodes: Span<'_>) -> Result<(), InputError> {
    let (listed, joined) = (cursor::elements(nodes)?.len(), tree.node_count());
    if listed > joined && matches!(tree.form, DraftForm::Edges(_)) {
        let cause = format!(
            "\"nodes\" lists {listed}, but the edges can join only {joined}, so some are not connected"
        );
        return Err(nodes.not_a_tree(cause));
    }
    Ok(())
}

/// The members of a row. Some libraries wrap them in one called `data`.
fn members(row: Span<'_>) -> Result<Members<'_>, InputError> {
    let members = Cursor::new(row).members()?;
    match members[..] {
        [(ref key, data)] if key == "data" && data.text.starts_with('{') => {
            Cursor::new(data).members()
        }
        _ => Ok(members),
    }
}

fn find<'a>(members: &Members<'a>, name: &str) -> Option<Span<'a>> {
    members.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|&(_, value)| value)
}

/// The key of a node that is given by its key, or as an object with an id or a name.
fn key(node: Span<'_>) -> Result<Cow<'_, str>, InputError> {
    let mut value = Some(node);
    if node.text.starts_with('{') {
        let members = members(node)?;
        value = ["id", "key", "name"].into_iter().find_map(|name| find(&members, name));
    }
    match value {
        Some(value) if value.text == "null" => Ok("".into()),
        Some(value) if value.text.starts_with('"') || keys::is_number(value.text) => {
            cursor::word(value)
        }
        _ => Err(node.error("a node's key must be a whole number or a string")),
    }
}
