//! Joining a game's tree, which is already encoded, to its other fields.
//!
//! Protobuf takes fields in any order, so the tree simply follows the rest.

use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use prost::Message;
use treecolor_proto::v1;

use crate::{Error, Game, Reason, Rejection, tree::EncodedTree};

/// The largest request that is copied into a shared block. A larger one refers to its tree instead.
const MAX_COPIED: usize = 4 << 10;
/// The largest block of memory that small requests share.
const MAX_BLOCK: usize = 32 << 10;

/// An encoded request. Cloning it copies no bytes.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// The whole request, or all of it but the tree.
    start: Bytes,
    /// A large tree stays in the caller's own `Tree`, all the way to the socket.
    tree: Option<Arc<EncodedTree>>,
}

impl Request {
    pub(crate) fn len(&self) -> usize {
        self.start.len() + self.tree.as_ref().map_or(0, |tree| tree.len())
    }

    /// The request's bytes, in two parts of which the second may be empty.
    pub(crate) fn parts(&self) -> [&[u8]; 2] {
        [&self.start, self.tree.as_ref().map_or(&[], |tree| tree)]
    }

    /// The second of the [parts](Self::parts), without a copy.
    pub(crate) fn into_second_part(self) -> Bytes {
        struct Owner(Arc<EncodedTree>);
        impl AsRef<[u8]> for Owner {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }
        self.tree.map(|tree| Bytes::from_owner(Owner(tree))).unwrap_or_default()
    }
}

#[cfg(test)]
impl From<Bytes> for Request {
    fn from(start: Bytes) -> Self {
        Self { start, tree: None }
    }
}

/// Encodes the games of one caller. Small requests share blocks of memory: thousands are in flight
/// at once, and an allocation for each would defeat the allocator's caches.
#[derive(Debug, Default)]
pub(crate) struct Encoder {
    block: BytesMut,
    /// Blocks grow, so that a caller with a single game allocates no more than it needs.
    block_size: usize,
}

impl Encoder {
    /// Encodes a game, and returns its id and its request.
    pub(crate) fn encode(&mut self, game: Game) -> (String, Result<Request, Error>) {
        let tree = game.tree.0.map_err(|rejection| *rejection);
        let request = tree.and_then(|tree| self.join(tree, &game.request));
        (game.request.id, request.map_err(Error::from))
    }

    fn join(
        &mut self,
        tree: Arc<EncodedTree>,
        fields: &v1::SolveRequest,
    ) -> Result<Request, Rejection> {
        let length = tree.len() + fields.encoded_len();
        if u32::try_from(length).is_err() {
            let message = format!("the game takes {length} bytes, more than gRPC can carry");
            return Err(Rejection::of_tree(Reason::TooLarge, message));
        }
        if length > MAX_COPIED {
            return Ok(Request { start: fields.encode_to_vec().into(), tree: Some(tree) });
        }
        if self.block.capacity() < length {
            self.block_size = (4 * self.block_size).clamp(length, MAX_BLOCK);
            self.block = BytesMut::with_capacity(self.block_size);
        }
        fields.encode_raw(&mut self.block);
        self.block.extend_from_slice(&tree);
        Ok(Request { start: self.block.split().freeze(), tree: None })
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
            let closed = v1::LevelOrder { values: [&values[..], &[-1]].concat() };
            for (tree, form) in [
                (Tree::text(format!("{values:?}")), Form::Text(format!("{values:?}"))),
                (Tree::edges(edges), Form::Edges(v1::Edges { sources: values.clone(), targets })),
                (Tree::level_order(&values), Form::LevelOrder(closed)),
            ] {
                let (id, bytes) = Encoder::default().encode(Game::new(tree, 0).id("a"));
                let tree = Some(v1::Tree { form: Some(form) });
                let expected = v1::SolveRequest { id, tree, x: Some(0), ..Default::default() };
                assert_eq!(
                    v1::SolveRequest::decode(&*bytes.unwrap().parts().concat()).unwrap(),
                    expected
                );
            }
        }
    }
}
