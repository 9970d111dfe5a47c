//! A JSON tree of nodes within nodes, to any depth: `left` and `right`, or `children`.

use super::document::{Kind, Value};
use crate::input::{
    columns::{is_candidate, simplify},
    draft::{DraftForm, DraftTree},
    fault::Fault,
    keys::{Allowed, Keys},
    list,
};

/// The members that can hold a node's key. The first that every node has is used.
const KEYS: [&str; 9] = ["val", "id", "name", "value", "key", "data", "label", "text", "title"];
/// Those of them that hold free text, in which a name may be repeated.
const NAMES: [&str; 4] = ["name", "label", "text", "title"];
/// The members that hold a node's children. The first two are its sides.
pub(super) const CHILDREN: [&str; 3] = ["left", "right", "children"];

pub(super) fn is_node(object: Value<'_>) -> bool {
    object.children().any(|member| member.is_named(&CHILDREN) || member.is_named(&["val"]))
}

/// Whether a member of this key says that there is a node, or holds some.
pub(super) fn is_sign_of_node(key: &str) -> bool {
    let key = &*simplify(key);
    KEYS.contains(&key) || CHILDREN.contains(&key) || key.contains("child") || is_candidate(key)
}

pub(super) fn read(top: Value<'_>) -> Result<DraftTree, Fault> {
    let nodes = find_nodes(top)?;
    let lacking = |key| nodes.iter().find(|(node, _)| matches!(node.get(&[key]), Ok(None)));
    let Some(key) = KEYS.into_iter().find(|key| lacking(key).is_none()) else {
        let node = KEYS.into_iter().filter_map(lacking).max_by_key(|(node, _)| node.index);
        let cause = format!("give every node the same one of the keys {}", KEYS.join(", "));
        return Err(node.map_or(top, |it| it.0).refuse(cause));
    };
    let mut members = nodes.iter().flat_map(|(node, _)| node.children());
    members.find(|&it| hides_nodes(it, key)).map(may_hold_nodes).map_or(Ok(()), Err)?;
    let members = nodes.iter().map(|&(node, _)| Ok(node.get(&[key])?.unwrap_or(node)));
    let members: Vec<Value<'_>> = members.collect::<Result<_, Fault>>()?;
    let is_text = NAMES.contains(&key);
    let allowed = if is_text || nodes.len() == 1 { Allowed::Any } else { Allowed::Unmixed };
    let (mut keys, odd_key) = Keys::of(members.iter().map(|it| (it.line(), it.text())), allowed);
    odd_key.map_or(Ok(()), Err)?;
    let numbers = members.into_iter().map(|it| keys.node(it.word()?, it.line()));
    let mut numbers = numbers.collect::<Result<Vec<_>, _>>()?;

    let mut sorted = numbers.clone();
    sorted.sort_unstable();
    let has_repeats = sorted.windows(2).any(|pair| pair[0] == pair[1]);
    if has_repeats && is_text {
        (keys, numbers) = keys.with_suffixes(&numbers);
    }
    let edges = Vec::from_iter((1..nodes.len()).map(|at| (numbers[nodes[at].1], numbers[at])));
    let mut tree = DraftTree::new(keys.into_names(), Some(numbers[0]), edges);
    tree.is_in_order = false;
    if has_repeats && !is_text {
        // In a list the solver names the repeated key. In edges it would see only a cycle.
        tree.form = DraftForm::LevelOrder(numbers);
    } else if nodes[1..].iter().all(|(node, _)| !node.is_item()) {
        let mut binary: Vec<_> = numbers.iter().map(|&number| (number, [None; 2])).collect();
        for (index, &(node, parent)) in (0..).zip(&nodes).skip(1) {
            binary[parent].1[usize::from(node.is_named(&["right"]))] = Some(index);
        }
        tree.form = list::level_order(&binary);
    }
    Ok(tree)
}

/// All nodes in the order of the text, each with the index of its parent.
fn find_nodes(top: Value<'_>) -> Result<Vec<(Value<'_>, usize)>, Fault> {
    let (mut nodes, mut pending) = (Vec::new(), vec![(top, 0)]);
    let is_there = |value: &Value<'_>| value.kind() != Kind::Null;
    while let Some((node, parent)) = pending.pop() {
        if !node.is_object() {
            let cause = "a child must be a node or null, and \"children\" a list of them";
            return Err(node.refuse(cause));
        }
        CHILDREN.iter().try_for_each(|name| node.find(&[name]).map(drop))?;
        let waiting = pending.len();
        for member in node.children().filter(is_there) {
            let is_empty_list = member.kind() == Kind::List && !member.has_content();
            if member.is_named(&["children"]) && (member.kind() == Kind::Array || is_empty_list) {
                pending.extend(member.children().filter(is_there).map(|it| (it, nodes.len())));
            } else if member.is_named(&CHILDREN[..2]) {
                pending.push((member, nodes.len()));
            } else if member.is_named(&CHILDREN) {
                return Err(may_hold_nodes(member));
            }
        }
        pending[waiting..].reverse();
        nodes.push((node, parent));
    }
    Ok(nodes)
}

/// Whether a member that is not read may hold nodes, which are named by `key`.
fn hides_nodes(member: Value<'_>, key: &str) -> bool {
    // Beside the usual keys, the others are more likely notes, as in `{"key": "a", "value": 1}`.
    let keys = if KEYS[..3].contains(&key) { &KEYS[..3] } else { &KEYS };
    let is_node = |it: Value<'_>| it.is_named(keys) || it.is_named(&CHILDREN);
    let lists_nodes = || member.is_named(&["nodes"]) || simplify(member.key()).contains("child");
    member.has_content()
        && !member.is_named(&CHILDREN)
        && ((!member.is_object() && lists_nodes()) || member.all().skip(1).any(is_node))
}

pub(super) fn may_hold_nodes(member: Value<'_>) -> Fault {
    member.refuse(
        "this may hold nodes, but only \"left\", \"right\" and a list of objects under \"children\" \
         are read; rename it or leave it out",
    )
}
