//! The tree of a JSON object, in whichever form it has one.

use std::collections::HashSet;

use super::{
    document::{Kind, Value},
    nested, rows,
};
use crate::input::{
    draft::{DraftForm, DraftTree},
    edges::{EdgeRows, Ends},
    keys::Allowed,
    list,
    options::{ListFormat, Options},
    pairs,
    refusal::{Refusal, Span, quote},
};

/// Whether an object has a member that is a tree by its name, which makes it a game and no row.
pub(super) fn is_in(object: Value<'_>) -> bool {
    object.children().any(|member| member.is_named(&["root", "edges", "tree"]) && is_tree(member))
}

/// Whether a value is more than one node's key.
fn is_tree(value: Value<'_>) -> bool {
    value.is_container() || value.text().contains([',', '[', '{']) || value.text().contains(" null")
}

/// `has_n` says that the game gives its n, so that every key in its rows is a node.
pub(super) fn read(game: Value<'_>, has_n: bool, options: &Options) -> Result<DraftTree, Refusal> {
    let wrapped =
        game.get(&["tree"])?.or(game.get(&["graph"])?.filter(|it| is_in(*it) || has_nodes(*it)));
    match wrapped {
        Some(other)
            if is_tree(other)
                && game.children().any(|it| it.is_named(&["root", "edges"]) && is_tree(it)) =>
        {
            Err(both(other))
        }
        Some(wrapped) if wrapped.is_object() => {
            match (wrapped.get(&["text"])?, wrapped.get(&["level_order", "levelOrder"])?) {
                (_, Some(level_order)) => {
                    read_list(member(level_order, "values")?, ListFormat::Auto)
                }
                (Some(text), _) if !nested::is_node(wrapped) => read_list(text, options.format),
                _ => own_tree(wrapped, has_n, options),
            }
        }
        Some(list)
            if (is_tree(list) || !is_in(game) && !nested::is_node(game))
                && !holds_objects(list) =>
        {
            read_list(list, options.format)
        }
        _ => own_tree(game, has_n, options),
    }
}

/// The tree that `game` holds directly, and not wrapped in another object.
fn own_tree(game: Value<'_>, has_n: bool, options: &Options) -> Result<DraftTree, Refusal> {
    let nodes = game.get(&["nodes"])?.filter(|it| matches!(it.kind(), Kind::Array | Kind::List));
    let edges = game.get(&["edges"])?.or(nodes.and(game.get(&["links"])?));
    let has_others =
        || game.children().any(|it| it.has_content() && !it.is_named(&["root", "moves"]));
    // Beside members that may hold nodes, a `root` such as "8" only says which node is the root.
    let root = game.get(&["root"])?;
    let top = match (root.filter(|&root| is_tree(root) || !has_others()), edges) {
        (Some(root), Some(edges))
            if edges.is_named(&["edges"]) && (!root.is_object() || nested::is_node(root)) =>
        {
            return Err(both(edges));
        }
        (_, Some(edges)) => return read_edges(edges, nodes, options),
        (Some(root), None) if root.is_object() => root,
        (Some(root), None) if !holds_objects(root) => {
            let tree = read_list(root, options.format)?;
            return if nodes.is_some() && tree.node_count() == 1 {
                Err(lone_root(root))
            } else {
                Ok(tree)
            };
        }
        _ => game,
    };
    let is_nested = nested::is_node(top) || top.index != game.index;
    match (rows::choose(game, options), root) {
        (Some(rows), _) if !is_nested || rows.name_as_parent(game, top) => {
            rows.read(game, has_n, options)
        }
        _ if is_nested => match nested::read(top)? {
            tree if tree.node_count() == 1 && top.index != game.index && has_others() => {
                Err(lone_root(top))
            }
            tree => Ok(tree),
        },
        (_, Some(root)) => Err(lone_root(root)),
        (_, None) => Err(Refusal::no_tree(
            "give it as \"root\" or \"edges\", or name the id and the parent of its rows with --columns",
        )),
    }
}

fn read_list(list: Value<'_>, format: ListFormat) -> Result<DraftTree, Refusal> {
    if list.kind() != Kind::Array {
        return list.read_text(|list| list::read_tree(list, format, None));
    }
    let items = list
        .children()
        .map(|item| if item.kind() == Kind::Null { Ok("null") } else { item.word() });
    let text = format!("[\"{}\"]", items.collect::<Result<Vec<_>, _>>()?.join("\",\""));
    list.read_text(|list| list::read_tree(Span { text: &text, ..list }, format, None))
}

/// Reads `edges` in any of its forms, and checks that they join all the `nodes`.
fn read_edges(
    edges: Value<'_>,
    nodes: Option<Value<'_>>,
    options: &Options,
) -> Result<DraftTree, Refusal> {
    let (mut rows, mut ends) = (EdgeRows::default(), Ends::Nodes);
    match edges.kind() {
        Kind::Object => {
            let column = |name| member(edges, name)?.words();
            let (sources, targets) = (column("sources")?, column("targets")?);
            if sources.len() != targets.len()
                || sources.iter().chain(&targets).any(|it| it.is_empty())
            {
                return Err(edges.refuse("there must be as many targets as sources, and no null"));
            }
            sources.iter().zip(&targets).for_each(|(a, b)| rows.push(edges.line(), [a, b]));
        }
        Kind::Array if holds_objects(edges) => {
            let cause =
                "an edge must be a pair such as [1,2], or have a \"source\" and a \"target\"";
            let members = rows::choose(edges, options).ok_or_else(|| edges.refuse(cause))?;
            (rows, ends) = (members.edges(edges)?, members.columns.ends);
        }
        Kind::Array => {
            for pair in edges.children() {
                let [a, b] = &pair.words()?[..] else { return Err(pair.refuse(pairs::NO_PAIR)) };
                rows.push(pair.line(), [a, b]);
            }
        }
        _ if edges.text().contains(|c: char| c.is_alphanumeric()) => {
            edges.read_text(|list| pairs::read(list, &mut rows))?
        }
        _ => {}
    }
    let Some(nodes) = nodes.filter(|it| it.has_content()) else {
        return rows.to_tree(ends, Allowed::Unmixed, options);
    };
    let tree = among_nodes(rows, nodes, holds_objects(edges))?.to_tree(
        Ends::Nodes,
        Allowed::Any,
        options,
    )?;
    let listed =
        if nodes.kind() == Kind::List { nodes.words()?.len() } else { nodes.children().count() };
    if listed > tree.node_count() && matches!(tree.form, DraftForm::Edges(_))
        || listed > 1 && tree.node_count() == 1
    {
        let joined = tree.node_count();
        return Err(Refusal::not_a_tree(format!(
            "\"nodes\" lists {listed}, but the edges join only {joined}, so some are not connected"
        )));
    }
    Ok(tree)
}

/// Checks the ends of links against the `nodes`, as networkx and d3 write them. A link names a node
/// by its key or by its position.
fn among_nodes(
    mut links: EdgeRows,
    nodes: Value<'_>,
    are_objects: bool,
) -> Result<EdgeRows, Refusal> {
    let keys = match nodes.kind() {
        Kind::List => nodes.words()?,
        _ => nodes
            .children()
            .map(|node| rows::key(node).map(Into::into))
            .collect::<Result<_, _>>()
            .unwrap_or_default(),
    };
    if let (0, [only]) = (links.len(), &keys[..]) {
        links.push(nodes.line(), ["", only]);
        return Ok(links);
    }
    let listed: HashSet<_> = keys.iter().map(|key| &**key).collect();
    let unlisted =
        links.words().find(|(_, end)| are_objects && !keys.is_empty() && !listed.contains(end));
    let Some(refusal) = unlisted
        .map(|(line, end)| Refusal::at(line, format!("{} is not among the \"nodes\"", quote(end))))
    else {
        return Ok(links);
    };
    let mut by_position = EdgeRows::default();
    for (line, ends) in links.rows() {
        let [Some(a), Some(b)] = ends.map(|end| keys.get(end.parse::<usize>().ok()?)) else {
            return Err(refusal);
        };
        by_position.push(line, [a, b]);
    }
    // Nodes that share a name can be told apart only by their positions.
    Ok(if listed.len() == keys.len() { by_position } else { links })
}

fn holds_objects(array: Value<'_>) -> bool {
    array.children().any(Value::is_object)
}

fn has_nodes(object: Value<'_>) -> bool {
    object.children().any(|it| it.is_named(&["nodes"]) && it.has_content())
}

fn member<'a>(object: Value<'a>, name: &str) -> Result<Value<'a>, Refusal> {
    object.get(&[name])?.ok_or_else(|| object.refuse(format!("expected \"{name}\" in this object")))
}

fn both(other: Value<'_>) -> Refusal {
    other.refuse("give the tree as \"root\" or in another form, not both")
}

fn lone_root(root: Value<'_>) -> Refusal {
    root.refuse(
        "\"root\" is one node, and the other nodes are in a form that is not read; give them as \
         \"edges\", as rows with an id and a parent, or nested as \"children\"",
    )
}
