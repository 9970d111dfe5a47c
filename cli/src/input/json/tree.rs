//! The tree of a JSON object, in whichever form it has one.

use std::collections::HashSet;

use regex::regex;

use super::{
    document::{Found, Kind, Value},
    nested, rows,
};
use crate::input::{
    columns,
    draft::DraftTree,
    edges::{EdgeRows, Ends},
    fault::{Fault, Span, plain_number, quote},
    keys::Allowed,
    list,
    options::{ListFormat, Options},
    pairs,
};

/// The keys that most games have beside their tree, and the others that one may have.
pub(super) const USUAL: [&str; 4] = ["id", "n", "x", "expected"];
pub(super) const OPTIONS: [&str; 8] = [
    "y",
    "moves",
    "find_opening",
    "top_moves",
    "only_winning",
    "include_line",
    "include_played",
    "include_board",
];

/// The refusal of an object in which no tree is found.
pub(super) fn missing(value: Value<'_>) -> Fault {
    let object = value.all().find(|it| it.is_object()).unwrap_or(value);
    let keys = Vec::from_iter(object.children().take(10).map(|it| quote(it.key()))).join(", ");
    Fault::no_tree(&format!(
        "its keys are [{keys}]; give it as a list under \"root\", as \"edges\", nested as \
         \"children\", or as rows, whose id and parent --columns can name"
    ))
}

/// Whether an object has a member that is a tree by its name, which makes it a game and no row.
pub(super) fn is_in(object: Value<'_>) -> bool {
    object.children().any(is_tree)
}

/// A `root` such as "8" is no tree, but only says which node is the root.
fn is_tree(member: Value<'_>) -> bool {
    let is_list = || regex!(r"[,\[{]|^[0-9]+ ").is_match(member.text());
    member.is_named(&["root", "edges", "tree"]) && (member.is_container() || is_list())
}

pub(super) fn read(game: Value<'_>, options: &Options) -> Result<DraftTree, Fault> {
    let is_form = |it: Value<'_>| is_tree(it) || it.is_named(&["level_order"]);
    let is_links = |it: Value<'_>| it.is_named(&["links"]) && it.all().any(|it| it.has("source"));
    let is_rival =
        |it: Value<'_>| is_links(it) || (it.is_named(&nested::CHILDREN) && it.has_content());
    let mut tree = if is_in(game) { only(game, &|it| is_form(it) || is_rival(it))? } else { None };
    // `tree` may wrap another form, or hold one of the server's.
    if let Some(wrapper) = tree.filter(|it| it.is_named(&["tree"]) && !nested::is_node(*it))
        && let Some(form) = only(wrapper, &|it| is_form(it) || it.is_named(&["text"]))?
    {
        let is_misplaced = |it: &Value<'_>| it.is_named(&USUAL) || it.is_named(&OPTIONS);
        if let Some(misplaced) = wrapper.children().find(is_misplaced) {
            return Err(misplaced.refuse("this belongs beside \"tree\", not in it"));
        } else if form.is_named(&["level_order"]) {
            let list = read_list(form.get(&["values"])?.unwrap_or(form), ListFormat::Auto)?;
            return Ok(DraftTree { is_packed: true, ..list });
        }
        tree = Some(form);
    }
    let holds_objects = |it: Value<'_>| !it.is_object() && it.children().any(Value::is_object);
    match tree {
        Some(list) if holds_objects(list) => read_nodes(game, game, options),
        Some(edges) if edges.is_named(&["edges"]) => {
            let pairs = read_pairs(edges)?;
            match has_own_keys(game, edges, &pairs, options) {
                true => Ok(pairs.to_verbatim_tree()),
                false => read_links(game, pairs, Ends::Nodes, options)
                    .map(|tree| DraftTree { is_packed: edges.has("sources"), ..tree }),
            }
        }
        Some(list) if !list.is_object() => read_list(list, options.format),
        top => read_nodes(game, top.unwrap_or(game), options),
    }
}

/// Whether these are pairs as the SDK saves them, with keys that would otherwise be taken for nulls,
/// typos or other spellings of a number. Their `n` vouches that each is a node, unless a flag or a list of
/// `nodes` says more.
fn has_own_keys(game: Value<'_>, edges: Value<'_>, pairs: &EdgeRows, options: &Options) -> bool {
    let n = game.get(&["n"]).ok().flatten().and_then(|n| n.text().parse().ok());
    let words = || pairs.unusual_words();
    let are_strings = || edges.all().all(|it| matches!(it.kind(), Kind::Array | Kind::Word));
    n == Some(pairs.len() + 1)
        && options.root.is_none()
        && options.no_parent.is_none()
        && !game.has("nodes")
        && matches!(edges.kind(), Kind::Array | Kind::List)
        && words().next().is_some()
        && (are_strings() || words().all(|word| plain_number(word).is_some()))
}

/// The member that `is_form`, a form of tree, of which there must not be two.
fn only<'a>(object: Value<'a>, is_form: &dyn Fn(Value<'_>) -> bool) -> Found<'a> {
    let mut forms = object.children().filter(|&it| it.kind() != Kind::Null && is_form(it));
    let form = forms.next();
    let Some((form, other)) = form.zip(forms.next()) else { return Ok(form) };
    Err(other.refuse(format!("give the tree as {} or in this form, not both", quote(form.key()))))
}

/// Reads the nodes that are nested in `top`, or the rows or links anywhere in `game`.
fn read_nodes(game: Value<'_>, top: Value<'_>, options: &Options) -> Result<DraftTree, Fault> {
    let is_nested = nested::is_node(top) || top.is_named(&["root"]);
    let pairs = rows::candidates(game, options);
    if is_nested && !pairs.iter().flatten().any(|it| rows::is_parent(top, game, &it.names)) {
        let tree = nested::read(top)?;
        // A root without children may have them under a key that is not read.
        let is_other =
            |it: &Value<'_>| it.has_content() && !it.is_named(&["root", "tree", "moves"]);
        let other = game.children().chain(top.children()).find(is_other);
        let other = other.filter(|_| !tree.has_more_than(1));
        return other.map_or(Ok(tree), |it| Err(nested::may_hold_nodes(it)));
    }
    let mut pairs = pairs.map_err(|cause| game.refuse(cause))?;
    let (first, others) = pairs.split_first_mut().ok_or_else(|| missing(game))?;
    rows::read(game, first)?;
    for other in others {
        // If it cannot be read, it has no rows, and so does not fit.
        rows::read(game, other).unwrap_or_else(|_| other.rows = EdgeRows::default());
    }
    let columns = columns::choose(pairs)?;
    match columns.ends {
        Ends::SourceAndTarget => read_links(game, columns.rows, columns.ends, options),
        _ => columns.to_tree(game.get(&["n"])?.is_some(), options),
    }
}

fn read_list<'a>(list: Value<'a>, format: ListFormat) -> Result<DraftTree, Fault> {
    if list.kind() != Kind::Array {
        return list.read_text(|list| list::read_tree(list, format, None));
    }
    let word = |item: Value<'a>| if item.kind() == Kind::Null { Ok("null") } else { item.word() };
    let items =
        list.children().map(|item| word(item).map(str::trim)).collect::<Result<Vec<_>, _>>()?;
    let text = format!("[\"{}\"]", items.join("\",\""));
    let tree = list.read_text(|list| list::read_tree(Span { text: &text, ..list }, format, None));
    tree.map_err(|mut refusal| {
        // That text is not the input's.
        refusal.rejection.offset = None;
        refusal
    })
}

/// Reads pairs, or the server's two lists of `sources` and `targets`.
fn read_pairs(edges: Value<'_>) -> Result<EdgeRows, Fault> {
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
) -> Result<DraftTree, Fault> {
    let Some(nodes) = game.all().find(|it| it.is_named(&["nodes"]) && it.has_content()) else {
        return links.to_tree(ends, Allowed::Unmixed, options);
    };
    let numbers = if nodes.kind() == Kind::List { nodes.words()? } else { Vec::new() };
    let keys = nodes.children().map(|node| rows::plain_key(node).unwrap_or(""));
    let keys = keys.chain(numbers.iter().map(|number| &**number));
    let count = keys.clone().count();
    if count > links.len() + 1 {
        return Err(Fault::not_a_tree("with so few edges, some \"nodes\" are not connected"));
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
                return Err(Fault::at(line, format!("{a} or {b} is not among the \"nodes\"")));
            };
            by_position.push(line, [a, b]);
        }
        // Nodes that share a name can be told apart only by their positions.
        links = if has_unique_keys { by_position } else { links };
    }
    links.to_tree(Ends::Nodes, Allowed::Any, options)
}
