//! Encoding games.
//!
//! A tree is encoded as it is made, straight from the caller's values. Protobuf takes fields in any
//! order, so a game's other fields are then added to the same buffer, and a large tree is never
//! copied.

use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use prost::Message;
use treecolor_proto::v1;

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

/// Finishes the requests of one stream. Small ones share blocks of memory: thousands are in flight
/// at once, and a block each would defeat the allocator's caches.
#[derive(Debug, Default)]
pub(crate) struct Encoder {
    block: BytesMut,
}

impl Encoder {
    /// A game's id, and its encoded request.
    pub(crate) fn encode(
        &mut self,
        Game { tree, request }: Game,
    ) -> (String, Result<Bytes, Error>) {
        let encoded =
            tree.0.map_err(|rejection| *rejection).and_then(|tree| self.join(tree, &request));
        (request.id, encoded.map_err(Error::from))
    }

    fn join(
        &mut self,
        tree: Arc<EncodedTree>,
        rest: &v1::SolveRequest,
    ) -> Result<Bytes, Rejection> {
        const BLOCK: usize = 32 << 10;
        let length = tree.len() + rest.encoded_len();
        if length <= BLOCK / 8 {
            if self.block.capacity() < length {
                self.block = BytesMut::with_capacity(BLOCK);
            }
            rest.encode_raw(&mut self.block);
            self.block.extend_from_slice(&tree);
            Ok(self.block.split().freeze())
        } else if u32::try_from(length).is_ok() {
            let mut bytes = Arc::unwrap_or_clone(tree);
            bytes.reserve_exact(length - bytes.len());
            rest.encode_raw(&mut bytes);
            Ok(bytes.into())
        } else {
            let message = format!("the game takes {length} bytes, more than gRPC can carry");
            Err(Rejection::of_tree(Reason::TooLarge, message))
        }
    }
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
    use treecolor_proto::v1::tree::Form;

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
                let (id, bytes) = Encoder::default().encode(Game::new(tree, 0).id("a"));
                let tree = Some(v1::Tree { form: Some(form) });
                let expected = v1::SolveRequest { id, tree, x: Some(0), ..Default::default() };
                assert_eq!(v1::SolveRequest::decode(bytes.unwrap()).unwrap(), expected);
            }
        }
    }
}
