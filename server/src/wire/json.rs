//! Converting a plain POST's JSON to protobuf, and its reply back. The mapping is pbjson's, and the
//! game is then read like any other.

use prost::{
    Message,
    encoding::{WireType, encode_key, encode_varint},
};
use serde_path_to_error::Segment;
use treecolor_proto::json::{Solution, SolveRequest, TreeNode, tree::Form};
use treecolor_solver::{Reason, Rejection};

use super::{
    nested::{LEFT, RIGHT, VAL},
    tree::TREE,
};

/// The number of `Tree.root`.
const NESTED: u32 = 3;

/// serde_json stops at 128 levels, so a fault that lies this deep is the depth itself.
const MAX_DEPTH: usize = 127;
/// A fault's description quotes the input, and must still fit in a status.
const MAX_QUOTED: usize = 500;

// The most bytes in each part of a solution's JSON.
const VERDICT_LENGTH: usize = 384;
const RATED_MOVE_LENGTH: usize = 96;
const MOVE_LENGTH: usize = 48;
const BOARD_NODE_LENGTH: usize = 108;

/// The protobuf of a `SolveRequest`.
pub(crate) fn read_request(json: &[u8]) -> Result<Vec<u8>, Rejection> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    match serde_json::from_slice::<SolveRequest>(json) {
        Ok(request) => Ok(encode(request)),
        Err(fault) => Err(explain(json, &fault)),
    }
}

/// The JSON of a `Solution`, on one line.
pub(crate) fn write_solution(protobuf: &[u8]) -> std::io::Result<Vec<u8>> {
    let solution = Solution::decode(protobuf)?;
    let (rated, moves) = (solution.top_moves.len(), solution.line.len() + solution.played.len());
    let lists =
        rated * RATED_MOVE_LENGTH + moves * MOVE_LENGTH + solution.board.len() * BOARD_NODE_LENGTH;
    let mut json = Vec::with_capacity(VERDICT_LENGTH + lists);
    serde_json::to_writer(&mut json, &solution)?;
    json.push(b'\n');
    Ok(json)
}

/// prost would measure a nested node again for every node above it. Written backwards, each node's
/// length is known once the node has been written.
fn encode(mut request: SolveRequest) -> Vec<u8> {
    let nested =
        request.tree.as_mut().and_then(|tree| tree.form.take_if(|it| matches!(it, Form::Root(_))));
    let mut protobuf = request.encode_to_vec();
    if let Some(Form::Root(root)) = nested {
        let start = protobuf.len();
        write_node_backwards(NESTED, &root, &mut protobuf);
        write_field_backwards(
            TREE,
            WireType::LengthDelimited,
            (protobuf.len() - start) as u64,
            &mut protobuf,
        );
        protobuf[start..].reverse();
    }
    protobuf
}

/// This recurses at most [`MAX_DEPTH`] times.
fn write_node_backwards(field: u32, node: &TreeNode, bytes: &mut Vec<u8>) {
    let start = bytes.len();
    for (side, child) in [(RIGHT, &node.right), (LEFT, &node.left)] {
        if let Some(child) = child {
            write_node_backwards(side, child, bytes);
        }
    }
    if let Some(value) = node.val {
        write_field_backwards(VAL, WireType::Varint, value as u64, bytes);
    }
    write_field_backwards(field, WireType::LengthDelimited, (bytes.len() - start) as u64, bytes);
}

/// Writes a field's key, and its value or its length.
fn write_field_backwards(field: u32, kind: WireType, number: u64, bytes: &mut Vec<u8>) {
    let start = bytes.len();
    encode_key(field, kind, bytes);
    encode_varint(number, bytes);
    bytes[start..].reverse();
}

/// Reads the request again to find the field at fault, since tracking it would slow a good request.
#[cold]
fn explain(json: &[u8], fault: &serde_json::Error) -> Rejection {
    let mut reader = serde_json::Deserializer::from_slice(json);
    let located = serde_path_to_error::deserialize::<_, SolveRequest>(&mut reader).err();
    let path = located.as_ref().map(|it| it.path());
    let Some(path) = path.filter(|it| matches!(it.iter().next(), Some(Segment::Map { .. }))) else {
        let message = format!("the body is not a request in JSON: {}", clip(fault.to_string()));
        return Rejection::new(Reason::Malformed, "", message);
    };
    if path.iter().len() >= MAX_DEPTH {
        let message = "the JSON is nested too deeply; send the tree as tree.text, or use gRPC, which \
                       takes any depth";
        return Rejection::new(Reason::TooLarge, "tree.root", message);
    }
    let field = clip(path.to_string());
    let advice = match field.split_once('[').map_or(&*field, |(list, _)| list) {
        "tree" => "; a tree is an object with just one of text, levelOrder, root and edges",
        "tree.levelOrder.values" | "tree.level_order.values" => {
            "; a missing child is -1 here, and null in root and tree.text"
        }
        "tree.edges.sources" | "tree.edges.targets" => {
            "; an edge joins two nodes, so a root has no row"
        }
        "root" => "; write a whole number for a node, and null for a missing child",
        _ => "",
    };
    let message = format!("{field} cannot be read: {}{advice}", clip(fault.to_string()));
    let is_in_tree = !field.starts_with("moves");
    let rejection = Rejection::new(Reason::Malformed, field, message);
    match path.iter().next_back() {
        Some(&Segment::Seq { index }) if is_in_tree => rejection.at(index),
        _ => rejection,
    }
}

fn clip(mut text: String) -> String {
    if text.len() > MAX_QUOTED {
        text.truncate(text.floor_char_boundary(MAX_QUOTED));
        text.push('…');
    }
    text
}
