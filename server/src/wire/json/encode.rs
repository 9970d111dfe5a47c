//! Encoding a request that was read from JSON as protobuf.

use prost::{
    Message,
    encoding::{WireType, encode_key, encode_varint},
};
use treecolor_proto::{
    json::{Node, Request, Slots, Tree},
    v1::{self, tree::Form},
};
use treecolor_solver::Rejection;

use crate::wire::{
    list,
    nested::{LEFT, RIGHT, VAL},
    tree::TREE,
};

/// The number of `Tree.root`.
const NESTED: u32 = 3;

pub(super) fn request(request: Request<i32>) -> Result<Vec<u8>, Rejection> {
    let Request { tree, x, y, moves, options } = request;
    let mut message = v1::SolveRequest { x, y, moves, ..options };
    let form = match tree {
        None => return Ok(message.encode_to_vec()),
        Some(Tree::Nested(root)) => return Ok(with_nested_tree(message.encode_to_vec(), &root)),
        Some(Tree::Text(text) | Tree::ListText(text)) => Form::Text(text),
        Some(Tree::LevelOrder(values)) => Form::LevelOrder(v1::LevelOrder { values }),
        Some(Tree::List(slots)) => Form::LevelOrder(as_level_order(slots)?),
        Some(Tree::Edges { sources, targets }) => Form::Edges(v1::Edges { sources, targets }),
        Some(Tree::Pairs(pairs)) => {
            // Both ends of a pair are nodes, and `n` is how edges say that of a 0.
            message.n = message.n.or(i32::try_from(pairs.len() + 1).ok());
            let (sources, targets) = pairs.into_iter().unzip();
            Form::Edges(v1::Edges { sources, targets })
        }
    };
    message.tree = Some(v1::Tree { form: Some(form) });
    Ok(message.encode_to_vec())
}

/// `root` as a `level_order`, which is smaller and faster to read than protobuf's own list.
fn as_level_order(slots: Slots) -> Result<v1::LevelOrder, Rejection> {
    let mut values = slots.packed;
    if let Some(index) = slots.first_negative {
        return Err(list::not_a_node(values[index], index));
    }
    // The closing -1 says that a 0 in the list is a node.
    values.push(-1);
    Ok(v1::LevelOrder { values })
}

/// Adds the field `tree` to an encoded request. prost would measure a node again for every node above
/// it. Written backwards, each node's length is known as soon as the node has been written.
fn with_nested_tree(mut bytes: Vec<u8>, root: &Node<i32>) -> Vec<u8> {
    let start = bytes.len();
    write_node_backwards(NESTED, root, &mut bytes);
    let length = bytes.len() - start;
    write_field_backwards(TREE, WireType::LengthDelimited, length as u64, &mut bytes);
    bytes[start..].reverse();
    bytes
}

/// This recurses at most [`Node::MAX_DEPTH`] times.
fn write_node_backwards(field: u32, node: &Node<i32>, bytes: &mut Vec<u8>) {
    let start = bytes.len();
    if let Some(right) = &node.right {
        write_node_backwards(RIGHT, right, bytes);
    }
    if let Some(left) = &node.left {
        write_node_backwards(LEFT, left, bytes);
    }
    write_field_backwards(VAL, WireType::Varint, node.val as u64, bytes);
    let length = bytes.len() - start;
    write_field_backwards(field, WireType::LengthDelimited, length as u64, bytes);
}

/// Writes a field's key, and its value or its length.
fn write_field_backwards(field: u32, kind: WireType, number: u64, bytes: &mut Vec<u8>) {
    let start = bytes.len();
    encode_key(field, kind, bytes);
    encode_varint(number, bytes);
    bytes[start..].reverse();
}
