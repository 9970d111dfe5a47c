//! A JSON tree of nodes within nodes, to any depth: `left` and `right`, or `children`.

use super::{
    document::{Kind, Value},
    vocabulary::{CHILDREN, FREE_TEXT, NODE_KEYS, SIDES},
};
use crate::input::{
    columns::simplify,
    draft::{DraftForm, DraftTree},
    fault::Fault,
    keys::{Allowed, Census, Keys},
    list::{self, BinaryNode},
    word::Word,
};

struct Node<'a> {
    object: Value<'a>,
    /// The index of its parent among the nodes. The top's is its own.
    parent: usize,
}

pub(super) fn read(top: Value<'_>) -> Result<DraftTree, Fault> {
    let nodes = find_nodes(top)?;
    let key = common_key(&nodes)?;
    let mut members = nodes.iter().flat_map(|node| node.object.children());
    if let Some(member) = members.find(|&member| hides_nodes(member, key)) {
        return Err(may_hold_nodes(member));
    }

    refuse_null_leaves(&nodes, key)?;

    let (mut keys, mut numbers) = number(&nodes, key)?;
    let form = if !has_repeats(&numbers) {
        form(&nodes, &numbers)
    } else if FREE_TEXT.contains(&key) {
        keys = keys.with_suffixes(&mut numbers);
        form(&nodes, &numbers)
    } else {
        // The solver will refuse this. In a list it names the repeated key, while in edges it would
        // see only a cycle.
        DraftForm::LevelOrder(numbers.clone())
    };
    let names = keys.into_names();
    Ok(DraftTree { names, root: Some(numbers[0]), is_in_order: false, ..form.into() })
}

pub(super) fn may_hold_nodes(member: Value<'_>) -> Fault {
    member.fault(
        "this may hold nodes, but only \"left\", \"right\" and a list of objects under \"children\" \
         are read; rename it or leave it out",
    )
}

/// All the nodes, in the order of the text.
fn find_nodes(top: Value<'_>) -> Result<Vec<Node<'_>>, Fault> {
    let mut nodes = Vec::new();
    // The next to be visited is last.
    let mut pending = vec![Node { object: top, parent: 0 }];
    while let Some(node) = pending.pop() {
        let first_child = pending.len();
        let parent = nodes.len();
        each_child(node.object, |object| pending.push(Node { object, parent }))?;
        pending[first_child..].reverse();
        nodes.push(node);
    }
    Ok(nodes)
}

fn each_child<'a>(node: Value<'a>, mut each: impl FnMut(Value<'a>)) -> Result<(), Fault> {
    if !node.is_object() {
        return Err(node.fault("a child must be a node or null, and \"children\" a list of them"));
    }
    for name in CHILDREN {
        // This refuses a member that is given twice.
        node.find(name)?;
    }
    for member in node.children().filter(|member| !member.is_null()) {
        if member.is_named_any(&SIDES) {
            each(member);
        } else if member.is_named("children") {
            let is_empty_list = member.kind() == Kind::List && !member.has_content();
            if member.kind() != Kind::Array && !is_empty_list {
                return Err(may_hold_nodes(member));
            }
            for child in member.children().filter(|child| !child.is_null()) {
                each(child);
            }
        }
    }
    Ok(())
}

/// The first of the [`NODE_KEYS`] that every node has.
fn common_key(nodes: &[Node<'_>]) -> Result<&'static str, Fault> {
    // The key that got furthest is the likeliest to be meant, so the node that lacks it is blamed.
    let mut furthest = 0;
    for key in NODE_KEYS {
        match nodes.iter().position(|node| matches!(node.object.get(key), Ok(None))) {
            Some(lacking) => furthest = furthest.max(lacking),
            None => return Ok(key),
        }
    }
    let cause = format!("give every node the same one of the keys {}", NODE_KEYS.join(", "));
    Err(nodes[furthest].object.fault(cause))
}

/// Whether a member that is not read may hold nodes, in a tree whose nodes are named by `key`.
fn hides_nodes(member: Value<'_>, key: &str) -> bool {
    /// Where nodes have one of these, the other keys are more likely notes, as in
    /// `{"key": "a", "value": 1}`.
    const USUAL_KEYS: [&str; 3] = ["val", "id", "name"];
    if !member.has_content() || member.is_named_any(&CHILDREN) {
        return false;
    }
    let is_list_of_nodes = !member.is_object()
        && (member.is_named("nodes") || simplify(member.key()).contains("child"));
    let keys: &[&str] = if USUAL_KEYS.contains(&key) { &USUAL_KEYS } else { &NODE_KEYS };
    let is_part_of_node = |it: Value<'_>| it.is_named_any(keys) || it.is_named_any(&CHILDREN);
    is_list_of_nodes || member.descendants().any(is_part_of_node)
}

/// Refuses a leaf with a name such as `nil`. Programs that draw binary trees write those for missing
/// children, so that the other child keeps its side.
fn refuse_null_leaves(nodes: &[Node<'_>], key: &str) -> Result<(), Fault> {
    const NULL_NAMES: [&str; 5] = ["null", "nil", "none", "<nil>", "nullptr"];
    for (index, node) in nodes.iter().enumerate().skip(1) {
        // A node's first child comes directly after it.
        let is_leaf = nodes.get(index + 1).is_none_or(|next| next.parent != index);
        if is_leaf
            && let Some(name) = node.object.get(key)?
            && NULL_NAMES.iter().any(|null| name.text().trim().eq_ignore_ascii_case(null))
        {
            let advice = "leave it out if it is missing, or rename it if it is a node";
            return Err(name.fault(format!("this leaf may stand for a missing child; {advice}")));
        }
    }
    Ok(())
}

/// Gives each node the number for its word under `key`.
fn number(nodes: &[Node<'_>], key: &str) -> Result<(Keys, Vec<i32>), Fault> {
    let mut census = Census::default();
    let mut words = Vec::with_capacity(nodes.len());
    for node in nodes {
        let member = node.object.get(key)?.unwrap_or(node.object);
        let word = Word::new(member.word()?);
        census.add(word, member.line());
        words.push((word, member.line()));
    }
    // A title may well be a number, and the SDK saves any lone key as a nested tree.
    let may_be_mixed = FREE_TEXT.contains(&key) || nodes.len() == 1;
    census.check(if may_be_mixed { Allowed::Any } else { Allowed::Unmixed })?;

    let mut keys = census.keys();
    let numbers = words.into_iter().map(|(word, line)| keys.node(word, line));
    let numbers = numbers.collect::<Result<_, _>>()?;
    Ok((keys, numbers))
}

fn has_repeats(numbers: &[i32]) -> bool {
    let mut sorted = numbers.to_vec();
    sorted.sort_unstable();
    sorted.windows(2).any(|pair| pair[0] == pair[1])
}

/// Makes a list if every child has a side, so that answers can name the sides, and otherwise edges.
fn form(nodes: &[Node<'_>], numbers: &[i32]) -> DraftForm {
    let below_top = nodes.iter().enumerate().skip(1);
    if below_top.clone().any(|(_, node)| node.object.is_item()) {
        let edges = below_top.map(|(index, node)| (numbers[node.parent], numbers[index]));
        return DraftForm::Edges(edges.collect());
    }
    let without_children = |&value| BinaryNode { value, children: [None; 2] };
    let mut binary: Vec<_> = numbers.iter().map(without_children).collect();
    for (index, node) in below_top {
        let side = usize::from(node.object.is_named("right"));
        binary[node.parent].children[side] = Some(index as u32);
    }
    list::level_order(&binary)
}
