//! A JSON tree of nodes within nodes, to any depth: `left` and `right`, or `children`.

use treecolor_client::Reason;

use super::document::{Kind, Value};
use crate::input::{
    draft::DraftTree,
    keys::{Allowed, Keys},
    list,
    refusal::{Refusal, quote},
};

/// The members that can hold a node's key. The first that every node has is used.
const KEYS: [&str; 3] = ["val", "id", "name"];
/// The members that hold a node's children. The first two are its sides.
pub(super) const CHILDREN: [&str; 3] = ["left", "right", "children"];

pub(super) fn is_node(object: Value<'_>) -> bool {
    object.children().any(|member| member.is_named(&CHILDREN) || member.is_named(&["val"]))
}

pub(super) fn read(top: Value<'_>) -> Result<DraftTree, Refusal> {
    let nodes = find_nodes(top)?;
    let lacking = |key| nodes.iter().find(|(node, _)| matches!(node.get(&[key]), Ok(None)));
    let Some(key) = KEYS.into_iter().find(|key| lacking(key).is_none()) else {
        let node = KEYS.into_iter().filter_map(lacking).max_by_key(|(node, _)| node.index);
        let cause = "give every node a \"val\", or every node an \"id\" or a \"name\"";
        return Err(node.map_or(top, |it| it.0).refuse(cause));
    };
    let members = || nodes.iter().map(|&(node, _)| Ok(node.get(&[key])?.unwrap_or(node)));
    let words = members().flatten().map(|it: Value<'_>| (it.line(), it.text().trim()));
    let (mut keys, odd_key) =
        Keys::of(words, if key == "name" { Allowed::Any } else { Allowed::Unmixed });
    odd_key.map_or(Ok(()), Err)?;
    let number =
        |member: Result<Value<'_>, Refusal>| member.and_then(|it| keys.node(it.word()?, it.line()));
    let mut numbers = members().map(number).collect::<Result<Vec<_>, _>>()?;

    let mut sorted = numbers.clone();
    sorted.sort_unstable();
    match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(_) if key == "name" => (keys, numbers) = keys.with_suffixes(&numbers),
        Some(twice) => {
            let cause = format!(
                "the key {} appears twice; give each node its own",
                quote(&keys.word(twice[0]))
            );
            return Err(Refusal::new(Reason::DuplicateNode, "tree", cause));
        }
        None => {}
    }
    let edges =
        nodes.iter().zip(&numbers).skip(1).map(|(&(_, parent), &node)| (numbers[parent], node));
    let mut tree = keys.into_tree(numbers[0], edges.collect())?;
    if nodes[1..].iter().all(|(node, _)| !node.is_item()) {
        let mut binary: Vec<_> = numbers.iter().map(|&number| (number, [None; 2])).collect();
        for (index, &(node, parent)) in (0..).zip(&nodes).skip(1) {
            binary[parent].1[usize::from(node.is_named(&["right"]))] = Some(index);
        }
        tree.form = list::level_order(&binary);
    }
    Ok(tree)
}

/// All nodes in the order of the text, each with the index of its parent.
fn find_nodes(top: Value<'_>) -> Result<Vec<(Value<'_>, usize)>, Refusal> {
    let (mut nodes, mut pending) = (Vec::new(), vec![(top, 0)]);
    let is_there = |value: &Value<'_>| value.kind() != Kind::Null;
    while let Some((node, parent)) = pending.pop() {
        if !node.is_object() {
            return Err(
                node.refuse("a child must be a node or null, and \"children\" a list of them")
            );
        }
        CHILDREN.iter().try_for_each(|name| node.find(&[name]).map(drop))?;
        let waiting = pending.len();
        for member in node.children().filter(is_there) {
            let is_list = member.kind() == Kind::Array
                || (member.kind() == Kind::List && !member.has_content());
            if member.is_named(&["children"]) && is_list {
                pending
                    .extend(member.children().filter(is_there).map(|child| (child, nodes.len())));
            } else if member.is_named(&CHILDREN[..2]) {
                pending.push((member, nodes.len()));
            } else if member.is_named(&CHILDREN)
                || member.all().skip(1).any(|it| it.is_named(&KEYS) || it.is_named(&CHILDREN))
            {
                return Err(may_hold_nodes(member));
            }
        }
        pending[waiting..].reverse();
        nodes.push((node, parent));
    }
    Ok(nodes)
}

pub(super) fn may_hold_nodes(member: Value<'_>) -> Refusal {
    member.refuse(
        "this may hold nodes, but only \"left\", \"right\" and a list of objects under \"children\" \
         are read; rename it or leave it out",
    )
}
