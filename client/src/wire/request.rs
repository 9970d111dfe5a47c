//! Encoding games.
//!
//! A tree is already encoded when its game is sent. Protobuf takes fields in any order, so the
//! game's other fields are added to the tree's buffer, and a large tree is not copied.

use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use prost::Message;
use treecolor_proto::v1;

use crate::{Error, Game, Reason, Rejection, tree::EncodedTree};

/// Encodes requests. Small ones share blocks of memory, because thousands are in flight at once,
/// and allocating each by itself would be slower.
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
