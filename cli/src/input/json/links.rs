//! Edges in JSON, and the list of `nodes` that networkx and d3 write beside them.

use std::collections::HashSet;

use super::{
    document::{Kind, Value},
    envelope::Nest,
    rows,
};
use crate::input::{
    draft::DraftTree,
    edges::{self, EdgeRows, Ends},
    fault::{Fault, plain_number, quote},
    keys::Allowed,
    options::Options,
    pairs,
    word::Word,
};

/// Reads the member `edges` of a `game` that gives this `n`.
pub(super) fn read_edges(
    game: Nest<'_>,
    edges: Value<'_>,
    n: Option<i32>,
    options: &Options,
) -> Result<DraftTree, Fault> {
    if let (Some(sources), Some(targets)) = (edges.get("sources")?, edges.get("targets")?) {
        let rows = read_columns(edges, sources, targets)?;
        return Ok(DraftTree {
            is_packed: true,
            ..to_tree(game.outer, rows, Ends::Nodes, options)?
        });
    }
    let rows = read_pairs(edges)?;
    // The SDK saves a keyed game so. Its n vouches that every word is a node, unless a flag or a list
    // of nodes says more.
    let is_vouched_for = n == Some(rows.len() as i32 + 1)
        && options.root.is_none()
        && options.no_parent.is_none()
        && !game.outer.path_to(game.inner).any(|layer| layer.has("nodes"));
    if is_vouched_for && has_keys_of_its_own(edges, &rows) {
        return Ok(edges::to_verbatim_tree(&rows));
    }
    to_tree(game.outer, rows, Ends::Nodes, options)
}

/// Makes the tree of `links`, and checks them against the game's `nodes` if it lists any.
pub(super) fn to_tree(
    game: Value<'_>,
    links: EdgeRows,
    ends: Ends,
    options: &Options,
) -> Result<DraftTree, Fault> {
    let Some(nodes) = game.all().find(|it| it.is_named("nodes") && it.has_content()) else {
        return edges::to_tree(&links, ends, Allowed::Unmixed, options);
    };
    let numbers = if nodes.kind() == Kind::List { nodes.words()? } else { Vec::new() };
    let mut keys: Vec<_> = nodes.children().map(|it| rows::key_if_any(it).unwrap_or("")).collect();
    keys.extend(numbers.iter().map(|number| &**number));
    if keys.len() > links.len() + 1 {
        return Err(Fault::not_a_tree("with so few edges, some \"nodes\" are not connected"));
    }
    let links = with_keys_of_nodes(links, &keys)?;
    edges::to_tree(&links, Ends::Nodes, Allowed::Any, options)
}

/// A link names a node by its key, or else by its position among the `keys` of the nodes.
fn with_keys_of_nodes(links: EdgeRows, keys: &[&str]) -> Result<EdgeRows, Fault> {
    let listed: HashSet<_> = keys.iter().copied().collect();
    if links.words().all(|end| listed.contains(end.text)) {
        return Ok(links);
    }
    let key_at = |position: Word<'_>| keys.get(position.text.parse::<usize>().ok()?);
    let mut by_key = EdgeRows::default();
    for link in links.iter() {
        let [Some(source), Some(target)] = link.words.map(key_at) else {
            let [source, target] = link.words.map(|end| quote(end.text));
            let cause = format!("{source} or {target} is not among the \"nodes\"");
            return Err(Fault::at(link.line, cause));
        };
        by_key.push(link.line, [source, target]);
    }
    // Nodes that share a name can be told apart only by their positions.
    Ok(if listed.len() == keys.len() { by_key } else { links })
}

fn read_columns(
    edges: Value<'_>,
    sources: Value<'_>,
    targets: Value<'_>,
) -> Result<EdgeRows, Fault> {
    let sources = sources.words()?;
    let targets = targets.words()?;
    if sources.len() != targets.len() {
        return Err(edges.fault("there must be as many targets as sources"));
    }
    let mut rows = EdgeRows::default();
    for (source, target) in sources.iter().zip(&targets) {
        rows.push(edges.line(), [source, target]);
    }
    Ok(rows)
}

fn read_pairs(edges: Value<'_>) -> Result<EdgeRows, Fault> {
    let mut rows = EdgeRows::default();
    if edges.kind() == Kind::Array {
        for pair in edges.children() {
            let [first, second] = &pair.words()?[..] else {
                return Err(pair.fault(pairs::NO_PAIR));
            };
            rows.push(pair.line(), [first, second]);
        }
    } else if edges.text().contains(char::is_alphanumeric) {
        edges.read_text(|list| pairs::read(list, &mut rows))?;
    }
    Ok(rows)
}

/// Whether these are pairs as the SDK writes them, with keys other than the solver's own values.
/// Such keys could otherwise be taken for nulls, typos, or other spellings of a number.
fn has_keys_of_its_own(edges: Value<'_>, rows: &EdgeRows) -> bool {
    let others = || rows.words().filter(|word| !word.is_plain_value());
    let are_strings = || edges.all().all(|it| matches!(it.kind(), Kind::Array | Kind::Word));
    let are_plain_numbers = || others().all(|word| plain_number(word.text).is_some());
    matches!(edges.kind(), Kind::Array | Kind::List)
        && others().next().is_some()
        && (are_strings() || are_plain_numbers())
}
