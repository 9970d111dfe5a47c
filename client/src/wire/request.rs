//! Encoding games.
//!
//! A tree is encoded as it is made, straight from the caller's values. Protobuf takes fields in any
//! order, so a game's other fields are then added to the same buffer, and the tree is not copied.

use std::sync::Arc;

use bytes::Bytes;
use prost::Message;

use crate::{Error, Game, Reason, Rejection};

const TREE: u8 = 2;
const TEXT: u8 = 1;
const LEVEL_ORDER: u8 = 2;
const EDGES: u8 = 4;

/// Room for the headers before a tree, and for the usual fields after it.
const SPARE: usize = 80;

/// A request that has only its `tree` field.
pub(crate) type EncodedTree = Vec<u8>;

pub(crate) fn text(list: &str) -> EncodedTree {
    tree(TEXT, list.len(), |out| out.extend_from_slice(list.as_bytes()))
}

pub(crate) fn level_order(slots: impl Iterator<Item = i32>) -> EncodedTree {
    tree(LEVEL_ORDER, slots.size_hint().0.saturating_mul(4), |out| column(out, 1, slots))
}

pub(crate) fn edges(edges: &[(i32, i32)]) -> EncodedTree {
    tree(EDGES, size_of_val(edges), |out| {
        column(out, 1, edges.iter().map(|edge| edge.0));
        column(out, 2, edges.iter().map(|edge| edge.1));
    })
}

/// A game's id, and its encoded request.
pub(crate) fn game(Game { tree, request }: Game) -> (String, Result<Bytes, Error>) {
    let encoded = tree.0.map_err(|rejection| Error::from(*rejection)).and_then(|tree| {
        let mut bytes = Arc::unwrap_or_clone(tree);
        bytes.reserve_exact(request.encoded_len());
        request.encode_raw(&mut bytes);
        if u32::try_from(bytes.len()).is_err() {
            let message = format!("the game takes {} bytes, more than gRPC can carry", bytes.len());
            return Err(Rejection::of_tree(Reason::TooLarge, message).into());
        }
        Ok(bytes.into())
    });
    (request.id, encoded)
}

fn tree(form: u8, length: usize, body: impl FnOnce(&mut Vec<u8>)) -> EncodedTree {
    let mut out = Vec::with_capacity(length.saturating_add(SPARE));
    delimited(&mut out, TREE, |out| delimited(out, form, body));
    out
}

fn column(out: &mut Vec<u8>, number: u8, values: impl Iterator<Item = i32>) {
    delimited(out, number, |out| out.extend(values.flat_map(i32::to_le_bytes)));
}

/// Writes a length-delimited field. A varint may be padded, so its length is filled in afterward.
fn delimited(out: &mut Vec<u8>, number: u8, body: impl FnOnce(&mut Vec<u8>)) {
    const PADDED_ZERO: [u8; 5] = [0x80, 0x80, 0x80, 0x80, 0];
    out.push(number << 3 | 2);
    out.extend(PADDED_ZERO);
    let start = out.len();
    body(out);
    let length = out.len() - start;
    for (place, byte) in out[start - PADDED_ZERO.len()..start].iter_mut().enumerate() {
        *byte |= (length >> (7 * place)) as u8 & 0x7f;
    }
}

#[cfg(test)]
mod tests {
    use treecolor_proto::v1::{self, tree::Form};

    use super::*;
    use crate::Tree;

    #[test]
    fn prost_reads_each_form_as_it_was_meant() {
        for length in [0, 1, 31, 32, 5000, 600_000] {
            let (values, targets): (Vec<_>, Vec<_>) =
                (0..length).map(|value| (value, !value)).unzip();
            let edges = values.iter().copied().zip(targets.clone());
            for (tree, form) in [
                (Tree::text(format!("{values:?}")), Form::Text(format!("{values:?}"))),
                (Tree::edges(edges), Form::Edges(v1::Edges { sources: values.clone(), targets })),
                (Tree::level_order(&values), Form::LevelOrder(v1::LevelOrder { values })),
            ] {
                let (id, bytes) = game(Game::new(tree, 0).id("a"));
                let tree = Some(v1::Tree { form: Some(form) });
                let expected = v1::SolveRequest { id, tree, x: Some(0), ..Default::default() };
                assert_eq!(v1::SolveRequest::decode(bytes.unwrap()).unwrap(), expected);
            }
        }
    }
}
