//! Joining a game's tree, which is already encoded, to its other fields.
//!
//! Protobuf takes fields in any order, so the two are simply put end to end.

use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use prost::Message;
use treecolor_proto::v1;

use crate::{Error, Game, Reason, Rejection, game::EncodedTree};

/// The largest request that is copied into a shared block. A larger one uses its tree's memory.
const MAX_COPIED: usize = 4 << 10;
/// The largest block of memory that small requests share.
const MAX_BLOCK: usize = 32 << 10;

/// An encoded request. Cloning it copies no bytes.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// The whole request, or all of it but the tree.
    start: Bytes,
    /// A large tree that other games share is sent from where it is.
    tree: Option<Arc<EncodedTree>>,
}

impl Request {
    pub(crate) fn len(&self) -> usize {
        self.start.len() + self.tree.as_ref().map_or(0, |tree| tree.len())
    }

    /// The request's bytes, in two parts of which the second may be empty.
    pub(crate) fn into_parts(self) -> [Bytes; 2] {
        [self.start, self.tree.map(SharedTree).map(Bytes::from_owner).unwrap_or_default()]
    }

    pub(crate) fn into_bytes(self) -> Bytes {
        match self.tree {
            Some(tree) => [&self.start[..], &tree].concat().into(),
            None => self.start,
        }
    }
}

struct SharedTree(Arc<EncodedTree>);

impl AsRef<[u8]> for SharedTree {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl From<Bytes> for Request {
    fn from(start: Bytes) -> Self {
        Self { start, tree: None }
    }
}

/// Encodes the games of one submitter. Small requests share blocks of memory: thousands are in
/// flight at once, and an allocation for each would defeat the allocator's caches.
#[derive(Debug, Default)]
pub(crate) struct Encoder {
    block: BytesMut,
    /// Blocks grow, so that a submitter with a single game allocates no more than it needs.
    block_size: usize,
}

impl Encoder {
    /// Encodes a game, and returns its id and its request.
    pub(crate) fn encode(&mut self, mut game: Game) -> (String, Result<Request, Error>) {
        game.request.n = game.request.n.or(game.tree.n);
        let tree = game.tree.encoded.map_err(|rejection| *rejection);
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
            return Ok(match Arc::try_unwrap(tree) {
                Ok(mut tree) => {
                    fields.encode_raw(&mut tree);
                    Bytes::from(tree).into()
                }
                Err(shared) => Request { start: fields.encode_to_vec().into(), tree: Some(shared) },
            });
        }
        if self.block.capacity() < length {
            self.block_size = (4 * self.block_size).clamp(length, MAX_BLOCK);
            self.block = BytesMut::with_capacity(self.block_size);
        }
        fields.encode_raw(&mut self.block);
        self.block.extend_from_slice(&tree);
        Ok(self.block.split().freeze().into())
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
                let expected = v1::SolveRequest {
                    id: "a".to_owned(),
                    n: matches!(form, Form::Edges(_)).then_some(length + 1),
                    tree: Some(v1::Tree { form: Some(form) }),
                    x: Some(0),
                    ..Default::default()
                };
                // The first game shares its tree, and the second has it alone.
                for tree in [tree.clone(), tree] {
                    let (_, request) = Encoder::default().encode(Game::new(tree, 0).id("a"));
                    assert_eq!(
                        v1::SolveRequest::decode(request.unwrap().into_bytes()).unwrap(),
                        expected
                    );
                }
            }
        }
    }
}
