//! A JSON tree of nodes within nodes, to any depth: `left` and `right`, or `children`.

use std::collections::HashMap;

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
const CHILDREN: [&str; 3] = ["left", "right", "children"];

pub(super) fn is_node(object: Value<'_>) -> bool {
    object.children().any(|member| member.is_named(&CHILDREN) || member.is_named(&["val"]))
}

pub(super) fn read(top: Value<'_>) -> Result<DraftTree, Refusal> {
    let nodes = find_nodes(top)?;
    let lacking = |key: &str| {
        nodes.iter().find(|(node, _)| !matches!(node.get(&[key]), Ok(Some(_)) | Err(_)))
    };
    let Some(key) = KEYS.into_iter().find(|key| lacking(key).is_none()) else {
        let key =
            KEYS.into_iter().find(|key| matches!(top.get(&[key]), Ok(Some(_)))).unwrap_or("val");
        let advice = "give every node a \"val\", an \"id\" or a \"name\"";
        return Err(lacking(key)
            .map_or(top, |it| it.0)
            .refuse(format!("this node has no \"{key}\"; {advice}")));
    };
    let word = |node: Value<'_>| node.get(&[key])?.unwrap_or(node).word().map(drop);
    nodes.iter().try_for_each(|(node, _)| word(*node))?;
    let words = || {
        nodes
            .iter()
            .filter_map(|(node, _)| node.get(&[key]).ok()?)
            .map(|it| (it.line(), it.text().trim()))
    };
    let (mut keys, odd_key) =
        Keys::of(words(), if key == "name" { Allowed::Any } else { Allowed::Unmixed });
    odd_key.map_or(Ok(()), Err)?;
    let numbers =
        words().map(|(line, word)| keys.node(word).map_err(|cause| Refusal::at(line, cause)));
    let mut numbers = numbers.collect::<Result<Vec<_>, _>>()?;

    let mut sorted = numbers.clone();
    sorted.sort_unstable();
    if let Some(twice) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        if key != "name" {
            let cause = format!(
                "the key {} appears twice; give each node its own",
                quote(&keys.word(twice[0]))
            );
            return Err(Refusal::new(Reason::DuplicateNode, "tree", cause));
        }
        (keys, numbers) = with_suffixes(&keys, &numbers);
    }
    let edges =
        nodes.iter().zip(&numbers).skip(1).map(|(&(_, parent), &node)| (numbers[parent], node));
    let mut tree = keys.into_tree(numbers[0], edges.collect())?;
    if nodes[1..].iter().all(|(node, _)| !node.is_item()) && top.get(&["children"])?.is_none() {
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
    let mut unknown = None;
    while let Some((node, parent)) = pending.pop() {
        if !node.is_object() {
            return Err(node.refuse("a child must be a node or null"));
        }
        CHILDREN.iter().try_for_each(|name| node.find(&[name]).map(drop))?;
        let waiting = pending.len();
        for member in node.children().filter(|it| it.kind() != Kind::Null) {
            if member.is_named(&["children"]) && member.kind() == Kind::Array {
                let children = member.children().filter(|it| it.kind() != Kind::Null);
                pending.extend(children.map(|child| (child, nodes.len())));
            } else if member.is_named(&["children"])
                && (member.kind() != Kind::List || member.has_content())
            {
                return Err(member
                    .refuse("\"children\" must be a list, in which each item is a node or null"));
            } else if member.is_named(&CHILDREN[..2]) {
                pending.push((member, nodes.len()));
            } else if member.all().skip(1).any(|it| it.is_named(&KEYS) || it.is_named(&CHILDREN)) {
                return Err(may_hold_nodes(member));
            } else if member.has_content() && !member.is_named(&["moves"]) {
                unknown = Some(member);
            }
        }
        pending[waiting..].reverse();
        nodes.push((node, parent));
    }
    // If no children were found, they may be in any member that holds something.
    unknown.filter(|_| nodes.len() == 1).map_or(Ok(nodes), |member| Err(may_hold_nodes(member)))
}

fn may_hold_nodes(member: Value<'_>) -> Refusal {
    member.refuse(
        "this may hold nodes, but only \"left\", \"right\" and \"children\" are read as children; \
         rename it or leave it out",
    )
}

/// Numbers the nodes anew, with repeated names made unique: the second `lib` becomes `lib#2`. A
/// suffix is skipped if another node already has that name.
fn with_suffixes(keys: &Keys, numbers: &[i32]) -> (Keys, Vec<i32>) {
    let (mut unique, mut counts) = (Keys::names(), HashMap::<i32, u32>::new());
    let mut add = |&node: &i32| {
        let (count, mut name) = (counts.entry(node).or_default(), keys.word(node));
        *count += 1;
        while *count > 1 {
            name = format!("{}#{count}", keys.word(node)).into();
            if !keys.has(&name) {
                break;
            }
            *count += 1;
        }
        unique.node(&name).unwrap_or_default()
    };
    let numbers = numbers.iter().map(&mut add).collect();
    (unique, numbers)
}
