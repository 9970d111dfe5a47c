//! The tree of a JSON object, in whichever form it has one.

use super::{
    cursor::{self, Cursor, in_list},
    nested,
    object::{Member, Object},
    rows,
};
use crate::input::{
    draft::{DraftForm, DraftTree},
    edges::{Direction, EdgeRows},
    error::{InputError, Span},
    keys::Allowed,
    list, pairs,
    reading::Reading,
};

pub(super) fn read(
    object: &mut Object<'_>,
    moves_name_zero: &dyn Fn() -> bool,
    reading: &Reading<'_>,
) -> Result<DraftTree, InputError> {
    let format = reading.options.format;
    let mut tree = own_tree(object, moves_name_zero, reading)?;
    if tree.is_none()
        && let Some(wrapped) = object.get(Member::Tree).or(object.container(Member::Graph))
    {
        tree = if wrapped.text.starts_with('{') {
            let mut inner = Object::read(wrapped, format)?;
            own_tree(&mut inner, moves_name_zero, reading)
                .transpose()
                .or_else(|| request_list(&inner, reading))
                .transpose()?
        } else {
            Some(in_list(wrapped, |list| list::read_tree(list, format))?)
        };
    }
    tree.ok_or_else(|| match object.get(Member::Root) {
        Some(root) => lone_root(root),
        None => InputError::no_tree(object.json.place(), "give it as \"root\" or \"edges\""),
    })
}

/// The tree that the object holds directly, and not wrapped in another.
fn own_tree(
    object: &mut Object<'_>,
    moves_name_zero: &dyn Fn() -> bool,
    reading: &Reading<'_>,
) -> Result<Option<DraftTree>, InputError> {
    let [nodes, links, wrapped] =
        [Member::Nodes, Member::Links, Member::Tree].map(|it| object.container(it));
    let edges = object.get(Member::Edges).or(nodes.and(links));
    let others = [nodes, edges, links, wrapped, object.container(Member::Children)];
    let has_others = others.iter().any(Option::is_some) || !object.unknown.is_empty();
    // If the object has other members that may hold nodes, a `root` such as "8" is not the tree. It
    // only says which node is the root.
    let is_key = |root: Span<'_>| !root.text.contains([',', ' ', ';', '[', '{']);
    if let Some(root) = object.get(Member::Root).filter(|&root| !(has_others && is_key(root))) {
        if let Some(other) =
            object.get(Member::Edges).or(wrapped.filter(|it| it.text.contains('[')))
        {
            return Err(other.error("give the tree as \"root\" or in another form, not both"));
        }
        let in_string = || in_list(root, |list| list::read_tree(list, reading.options.format));
        let tree = object.root.take().map_or_else(in_string, Ok)?;
        let may_lose_nodes = nodes.is_some() || (has_others && root.text.starts_with('{'));
        return if may_lose_nodes && tree.node_count() == 1 {
            Err(lone_root(root))
        } else {
            Ok(Some(tree))
        };
    }
    if let Some(edges) = edges {
        let nodes = nodes.filter(|it| it.text.starts_with('['));
        let tree = read_edges(edges, object.pairs.take(), nodes, reading)?;
        return nodes.map_or(Ok(()), |nodes| rows::check_nodes(&tree, nodes)).map(|()| Some(tree));
    }
    if object.is_node() {
        return nested::read(&mut Cursor::new(object.json)).map(Some);
    }
    for array in
        [nodes, links, wrapped].into_iter().flatten().chain(object.unknown.iter().map(|it| it.1))
    {
        let rows = cursor::elements(array).unwrap_or_default();
        if let Some(choice) = rows::choose(&rows, reading) {
            return choice.read(array, &rows, moves_name_zero(), reading).map(Some);
        }
    }
    Ok(None)
}

/// Reads `text` or `level_order`, the two forms of list in the `tree` of the server's request.
fn request_list(tree: &Object<'_>, reading: &Reading<'_>) -> Option<Result<DraftTree, InputError>> {
    if let Some(text) = tree.get(Member::Text) {
        return Some(in_list(text, |list| list::read_tree(list, reading.options.format)));
    }
    let slots = column(tree.container(Member::LevelOrder)?, "values");
    Some(slots.map(|slots| DraftForm::LevelOrder(slots).into()))
}

/// Reads `edges` in any of its forms. `pairs` holds its rows if [`Object::read`] has read them
/// already.
fn read_edges(
    edges: Span<'_>,
    pairs: Option<EdgeRows<'_>>,
    nodes: Option<Span<'_>>,
    reading: &Reading<'_>,
) -> Result<DraftTree, InputError> {
    let to_tree =
        |pairs: EdgeRows<'_>| pairs.to_tree(Direction::Unknown, Allowed::Unmixed, true, reading);
    match (pairs, edges.text.as_bytes()) {
        (Some(pairs), _) => to_tree(pairs),
        (None, [b'[', ..]) => rows::read_links(edges, nodes, reading),
        (None, [b'{', ..]) => {
            let (sources, targets) = (column(edges, "sources")?, column(edges, "targets")?);
            if sources.len() != targets.len() {
                return Err(edges.error("there must be as many targets as sources"));
            }
            Ok(DraftForm::Edges(sources.into_iter().zip(targets).collect()).into())
        }
        (None, _) => in_list(edges, |mut list| {
            let pairs = pairs::read(&mut list)?;
            if list.text.trim().is_empty() {
                to_tree(pairs)
            } else {
                Err(list.error("expected nothing more"))
            }
        }),
    }
}

/// A list that the schema wraps in an object, such as the `values` of `level_order`.
fn column(object: Span<'_>, name: &str) -> Result<Vec<i32>, InputError> {
    match Cursor::new(object).members()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)) {
        Some(&(_, values)) => list::items(values),
        None => Err(object.error(format!("expected \"{name}\" in this object"))),
    }
}

fn lone_root(root: Span<'_>) -> InputError {
    root.error(
        "\"root\" is one node, and the other nodes are in a form that is not read; give them as \
         \"edges\", as rows with an id and a parent, or nested as \"children\"",
    )
}
