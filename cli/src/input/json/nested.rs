//! A JSON tree of nodes within nodes, to any depth: `left` and `right`, or `children`.

use std::{borrow::Cow, collections::HashMap};

use treecolor_client::Reason;

use super::cursor::{self, Cursor};
use crate::input::{
    draft::DraftTree,
    error::{InputError, Span, quote},
    keys::{self, Allowed, Keys},
    list,
};

/// The members that can hold a node's key. The first that every node has is used.
const KEYS: [&str; 3] = ["val", "id", "name"];
/// The members that hold a node's children. The first two are its sides.
const CHILDREN: [&str; 3] = ["left", "right", "children"];
/// The index in [`CHILDREN`] of the member that holds an array of nodes.
const ARRAY: usize = 2;

/// A node as the JSON gives it. Nodes are stored in the order of the text, so each comes after its
/// parent.
struct JsonNode<'a> {
    /// The text from its opening brace on.
    start: &'a str,
    parent: usize,
    /// The member of its parent that holds it, as an index into [`CHILDREN`].
    member: usize,
    /// The text of each of the [`KEYS`] that the node has.
    keys: [Option<&'a str>; KEYS.len()],
    /// Which of the [`CHILDREN`] members have been seen in the node.
    has_children: [bool; CHILDREN.len()],
}

/// Reads the node that is next, with all that lies below it.
pub(super) fn read(cursor: &mut Cursor<'_>) -> Result<DraftTree, InputError> {
    let json = cursor.rest;
    let mut nodes = Vec::new();
    // The innermost node that is open, and whether the cursor is in its array of children.
    let (mut at, mut in_array) = (0, false);
    // The error for an unknown member that holds an object or an array. It is returned only if no
    // children are found, since they may be in that member.
    let mut unknown = None;
    enter(cursor, &mut nodes, 0, 0)?;
    loop {
        let member = if in_array {
            in_array = cursor.has_element()?;
            if !in_array {
                continue;
            }
            ARRAY
        } else if let Some(key) = cursor.next_key()? {
            let twice =
                |at: Span<'_>| at.error(format!("{} is given twice in one node", quote(&key)));
            let Some(member) = CHILDREN.iter().position(|it| key.eq_ignore_ascii_case(it)) else {
                let value = cursor.value()?;
                if cursor::is_container(value) {
                    let is_key = |key: &&str| value.text.contains(&format!("\"{key}\""));
                    unknown = Some(may_hold_nodes(&key, value))
                        .filter(|_| value.text.len() > 2)
                        .or(unknown);
                    if KEYS.iter().chain(&CHILDREN).any(is_key) {
                        return Err(may_hold_nodes(&key, value)());
                    }
                } else if let Some(index) = KEYS.iter().position(|it| key.eq_ignore_ascii_case(it))
                    && value.text != "null"
                    && nodes[at].keys[index].replace(value.text).is_some()
                {
                    return Err(twice(value));
                }
                continue;
            };
            if std::mem::replace(&mut nodes[at].has_children[member], true) {
                return Err(twice(cursor.rest));
            }
            if member == ARRAY && cursor.enter(b'[') {
                in_array = true;
                continue;
            }
            member
        } else if at == 0 {
            break;
        } else {
            (at, in_array) = (nodes[at].parent, nodes[at].member == ARRAY);
            continue;
        };
        if cursor.peek() == Some(b'n') {
            cursor.value()?;
        } else if member == ARRAY && !in_array {
            return Err(cursor.rest.error("\"children\" must be a list of nodes"));
        } else {
            (at, in_array) = (enter(cursor, &mut nodes, at, member)?, false);
        }
    }
    match unknown {
        Some(error) if nodes.len() == 1 => Err(error()),
        _ => to_tree(&nodes, json),
    }
}

/// Steps into a node, and returns its index.
fn enter<'a>(
    cursor: &mut Cursor<'a>,
    nodes: &mut Vec<JsonNode<'a>>,
    parent: usize,
    member: usize,
) -> Result<usize, InputError> {
    cursor.peek();
    let start = cursor.rest;
    if !cursor.enter(b'{') {
        return Err(
            start.error(format!("what \"{}\" holds must be a node or null", CHILDREN[member]))
        );
    }
    nodes.push(JsonNode {
        start: start.text,
        parent,
        member,
        keys: [None; 3],
        has_children: [false; 3],
    });
    Ok(nodes.len() - 1)
}

/// Prepares the error for an unknown member that may hold nodes. Working out its place is costly,
/// so that is put off until the error is needed.
fn may_hold_nodes<'a>(key: &str, value: Span<'a>) -> impl FnOnce() -> InputError + use<'a> {
    let key = quote(key);
    move || {
        value.error(format!(
            "{key} may hold nodes, but only \"left\", \"right\" and \"children\" are read as \
             children; rename it or leave it out"
        ))
    }
}

fn to_tree(nodes: &[JsonNode<'_>], json: Span<'_>) -> Result<DraftTree, InputError> {
    let lacking = |key: usize| nodes.iter().find(|node| node.keys[key].is_none());
    let Some(key) = (0..KEYS.len()).find(|&key| lacking(key).is_none()) else {
        let key = (0..KEYS.len()).find(|&key| nodes[0].keys[key].is_some()).unwrap_or(0);
        let node = json.of(lacking(key).map_or(json.text, |node| node.start));
        let advice = "give every node a \"val\", an \"id\" or a \"name\"";
        return Err(node.error(format!("this node has no \"{}\"; {advice}", KEYS[key])));
    };
    let value = |index: usize| json.of(nodes[index].keys[key].unwrap_or(nodes[index].start));
    let mut words =
        (0..nodes.len()).map(|it| cursor::word(value(it))).collect::<Result<Vec<_>, _>>()?;
    let is_name = KEYS[key] == "name";
    if is_name {
        add_suffixes(&mut words);
    } else if let Some(odd) = (0..nodes.len())
        .find(|&it| !value(it).text.starts_with('"') && !keys::is_number(&words[it]))
    {
        return Err(value(odd).error(keys::value(&words[odd]).err().unwrap_or_default()));
    }
    let allowed = if is_name { Allowed::Any } else { Allowed::Unmixed };
    let mut keys = Keys::of(words.iter().map(|word| &**word).enumerate(), allowed)
        .map_err(|(index, cause)| value(index).error(cause))?;
    let numbers = words
        .iter()
        .enumerate()
        .map(|(index, word)| keys.number(word).map_err(|cause| value(index).error(cause)));
    let numbers = numbers.collect::<Result<Vec<_>, _>>()?;

    let has_sides =
        nodes[1..].iter().all(|node| node.member != ARRAY) && !nodes[0].has_children[ARRAY];
    // A binary tree of plain values becomes a level-order list, in which the solver finds and names
    // a repeated value. Any other tree is checked here.
    if !(has_sides && matches!(keys, Keys::Values)) {
        let mut sorted: Vec<_> = numbers.iter().zip(0..).collect();
        sorted.sort_unstable();
        if let Some(&[_, (&number, index)]) = sorted.windows(2).find(|pair| pair[0].0 == pair[1].0)
        {
            let cause =
                format!("the key {} appears twice; give each node its own", keys.name(number));
            return Err(value(index).error(cause).because(Reason::DuplicateNode));
        }
    }
    let edges = (1..nodes.len()).map(|node| (numbers[nodes[node].parent], numbers[node]));
    let mut tree = keys.into_tree(numbers[0], edges.collect());
    if has_sides {
        let mut binary: Vec<_> = numbers.iter().map(|&number| (number, [None; 2])).collect();
        for (index, node) in (0..).zip(nodes).skip(1) {
            binary[node.parent].1[node.member] = Some(index);
        }
        tree.form = list::level_order(&binary);
    }
    Ok(tree)
}

/// Makes repeated names unique: the second `lib` becomes `lib#2`, and so on. A suffix is skipped if
/// another node already has that name.
fn add_suffixes(names: &mut [Cow<'_, str>]) {
    let mut counts: HashMap<String, usize> = names.iter().map(|it| (it.to_string(), 0)).collect();
    for name in names {
        let mut count = counts.get(&**name).map_or(1, |count| count + 1);
        while count > 1 && counts.contains_key(&format!("{name}#{count}")) {
            count += 1;
        }
        counts.get_mut(&**name).into_iter().for_each(|last| *last = count);
        if count > 1 {
            *name = format!("{name}#{count}").into();
        }
    }
}
