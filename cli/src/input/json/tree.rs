//! The tree of a JSON object, in whichever form it has one.

use std::collections::HashSet;

use super::{
    document::{Kind, Value},
    nested, rows,
};
use crate::input::{
    draft::DraftTree,
    edges::{EdgeRows, Ends},
    keys::Allowed,
    list,
    options::{ListFormat, Options},
    pairs,
    pattern::pattern,
    refusal::{Refusal, Span, quote},
};

pub(super) const ADVICE: &str = "give it as a list under \"root\", as \"edges\", nested as \"children\", \
                                 or as rows, whose id and parent --columns can name";

/// Whether an object has a member that is a tree by its name, which makes it a game and no row.
pub(super) fn is_in(object: Value<'_>) -> bool {
    object.children().any(is_tree)
}

/// A `root` such as "8" is no tree, but only says which node is the root.
fn is_tree(member: Value<'_>) -> bool {
    let is_list = || pattern!(r"[,\[{]|^[0-9]+ ").is_match(member.text());
    member.is_named(&["root", "edges", "tree"]) && (member.is_container() || is_list())
}

/// `has_n` says that the game gives its n, so that every key in its rows is a node.
pub(super) fn read(game: Value<'_>, has_n: bool, options: &Options) -> Result<DraftTree, Refusal> {
    let mut tree = only_tree(game)?;
    // `tree` may wrap another form, or hold one of the server's.
    if let Some(wrapper) = tree.filter(|it| it.is_named(&["tree"]) && !nested::is_node(*it)) {
        if let Some(misplaced) = wrapper.children().find(|it| it.is_named(&["n", "y", "moves"])) {
            return Err(misplaced.refuse("this belongs beside \"tree\", not in it"));
        } else if let Some(list) = wrapper.get(&["level_order", "levelOrder"])? {
            return read_list(list.get(&["values"])?.unwrap_or(list), ListFormat::Auto);
        }
        tree = only_tree(wrapper)?.or(wrapper.get(&["text"])?).or(tree);
    }
    match tree {
        Some(tree) if tree.children().any(Value::is_object) && !tree.is_object() => {
            read_objects(game, game, has_n, options)
        }
        Some(edges) if edges.is_named(&["edges"]) => {
            read_links(game, read_pairs(edges)?, Ends::Nodes, options)
        }
        Some(list) if !list.is_object() => read_list(list, options.format),
        top => read_objects(game, top.unwrap_or(game), has_n, options),
    }
}

fn only_tree(object: Value<'_>) -> Result<Option<Value<'_>>, Refusal> {
    let mut trees = object.children().filter(|&it| is_tree(it));
    match (trees.next(), trees.next()) {
        (_, Some(other)) => Err(other.refuse("give the tree in one form, not both")),
        (tree, None) => Ok(tree),
    }
}

/// Reads the nodes that are nested in `top`, or the rows or links anywhere in `game`.
fn read_objects(
    game: Value<'_>,
    top: Value<'_>,
    has_n: bool,
    options: &Options,
) -> Result<DraftTree, Refusal> {
    let is_nested = nested::is_node(top) || top.is_named(&["root"]);
    match rows::choose(game, options).filter(|it| !is_nested || it.name_as_parent(game, top)) {
        Some(members) if members.columns.ends == Ends::SourceAndTarget => {
            read_links(game, members.edges(game)?, members.columns.ends, options)
        }
        Some(members) => {
            let ends = if has_n { Ends::Nodes } else { members.columns.ends };
            members.edges(game)?.to_tree(ends, members.columns.allowed, options)
        }
        None if is_nested => {
            let tree = nested::read(top)?;
            // A root without children may have them under a key that is not read.
            let is_other =
                |it: &Value<'_>| it.has_content() && !it.is_named(&["root", "tree", "moves"]);
            let other = game.children().chain(top.children()).find(is_other);
            other
                .filter(|_| !tree.has_more_than(1))
                .map_or(Ok(tree), |it| Err(nested::may_hold_nodes(it)))
        }
        None => Err(Refusal::no_tree(ADVICE)),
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

/// Reads pairs, or the server's two lists of `sources` and `targets`.
fn read_pairs(edges: Value<'_>) -> Result<EdgeRows, Refusal> {
    let mut rows = EdgeRows::default();
    if let (Some(sources), Some(targets)) = (edges.get(&["sources"])?, edges.get(&["targets"])?) {
        let (sources, targets) = (sources.words()?, targets.words()?);
        if sources.len() != targets.len() {
            return Err(edges.refuse("there must be as many targets as sources"));
        }
        sources.iter().zip(&targets).for_each(|(a, b)| rows.push(edges.line(), [a, b]));
    } else if edges.kind() == Kind::Array {
        for pair in edges.children() {
            let [a, b] = &pair.words()?[..] else { return Err(pair.refuse(pairs::NO_PAIR)) };
            rows.push(pair.line(), [a, b]);
        }
    } else if edges.text().contains(char::is_alphanumeric) {
        edges.read_text(|list| pairs::read(list, &mut rows))?;
    }
    Ok(rows)
}

/// Makes the tree of `links`, and checks them against the game's `nodes`, as networkx and d3 write
/// those. A link names a node by its key or by its position.
fn read_links(
    game: Value<'_>,
    mut links: EdgeRows,
    ends: Ends,
    options: &Options,
) -> Result<DraftTree, Refusal> {
    let Some(nodes) = game.all().find(|it| it.is_named(&["nodes"]) && it.has_content()) else {
        return links.to_tree(ends, Allowed::Unmixed, options);
    };
    let numbers = if nodes.kind() == Kind::List { nodes.words()? } else { Vec::new() };
    let keys = nodes.children().map(|node| rows::key(node).unwrap_or(""));
    let keys = keys.chain(numbers.iter().map(|number| &**number));
    let count = keys.clone().count();
    if count > links.len() + 1 {
        return Err(Refusal::not_a_tree(
            "there are too few edges, so some \"nodes\" are not connected",
        ));
    }
    let mut listed = HashSet::with_capacity(count);
    listed.extend(keys.clone());
    let (has_unique_keys, are_listed) =
        (listed.len() == count, links.words().all(|(_, end)| listed.contains(end)));
    drop(listed);
    if !are_listed {
        let keys: Vec<_> = keys.collect();
        let mut by_position = EdgeRows::default();
        for (line, ends) in links.rows() {
            let [Some(a), Some(b)] = ends.map(|end| keys.get(end.parse::<usize>().ok()?)) else {
                let [a, b] = ends.map(quote);
                return Err(Refusal::at(line, format!("{a} or {b} is not among the \"nodes\"")));
            };
            by_position.push(line, [a, b]);
        }
        // Nodes that share a name can be told apart only by their positions.
        links = if has_unique_keys { by_position } else { links };
    }
    links.to_tree(Ends::Nodes, Allowed::Any, options)
}
