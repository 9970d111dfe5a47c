//! Games as JSON, which reads back as the same game. What is unset is left out.

use std::ops::Not;

use prost::Message;
use serde::{Serialize, Serializer, ser::Error};
use treecolor_proto::v1::{self, tree::Form};

use crate::{Game, KeyedGame, Tree};

/// A game whose nodes are of the type `N`.
#[derive(Serialize)]
struct WrittenGame<'a, N> {
    #[serde(skip_serializing_if = "str::is_empty")]
    id: &'a str,
    #[serde(flatten)]
    tree: WrittenTree<N>,
    #[serde(skip_serializing_if = "Option::is_none")]
    n: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    x: Option<N>,
    #[serde(skip_serializing_if = "Option::is_none")]
    y: Option<N>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    moves: Vec<N>,
    #[serde(skip_serializing_if = "Not::not")]
    find_opening: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    top_moves: Option<i32>,
    #[serde(skip_serializing_if = "Not::not")]
    only_winning: bool,
    #[serde(skip_serializing_if = "Not::not")]
    include_line: bool,
    #[serde(skip_serializing_if = "Not::not")]
    include_played: bool,
    #[serde(skip_serializing_if = "Not::not")]
    include_board: bool,
}

/// The key that holds the tree, at the top of the game.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum WrittenTree<N> {
    Root(Vec<Option<i32>>),
    Edges(Vec<[N; 2]>),
    Tree(SchemaTree<N>),
}

/// The schema's `Tree`. Its nested form is written only for a keyed tree of one node.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum SchemaTree<N> {
    Text(String),
    LevelOrder { values: Vec<i32> },
    Root { val: N },
    Edges { sources: Vec<i32>, targets: Vec<i32> },
}

impl WrittenTree<i32> {
    /// A list that ends with -1 is written as `root`, which is read back with that -1. Any other list
    /// has not said that a 0 in it is a node, and must stay as it is.
    fn of_packed(values: Vec<i32>) -> Self {
        match &values[..] {
            [slots @ .., -1] => {
                Self::Root(slots.iter().map(|&slot| (slot != -1).then_some(slot)).collect())
            }
            _ => Self::Tree(SchemaTree::LevelOrder { values }),
        }
    }
}

impl<'a, N> WrittenGame<'a, N> {
    /// `node` turns a node's number into what is written for it.
    fn new(game: &'a Game, tree: WrittenTree<N>, node: impl Fn(i32) -> N) -> Self {
        let request = &game.request;
        Self {
            id: &request.id,
            tree,
            n: request.n.or(game.tree.n),
            x: request.x.map(&node),
            y: request.y.map(&node),
            moves: request.moves.iter().copied().map(&node).collect(),
            find_opening: request.find_opening,
            top_moves: Some(request.top_moves).filter(|&count| count != 0),
            only_winning: request.only_winning,
            include_line: request.include_line,
            include_played: request.include_played,
            include_board: request.include_board,
        }
    }
}

/// A tree is kept only as it is sent, so it is decoded to be written.
fn decode<E: Error>(tree: &Tree) -> Result<Form, E> {
    let encoded = tree.encoded.as_ref().map_err(E::custom)?;
    let request = v1::SolveRequest::decode(&encoded[..]).map_err(E::custom)?;
    request.tree.and_then(|tree| tree.form).ok_or_else(|| E::custom("the game has no tree"))
}

/// Writes the request in protobuf's JSON, which the command line and grpcurl read too. The game's
/// deadline is no part of it.
///
/// ```
/// # use treecolor_client::{Game, Tree};
/// let game = Game::new(Tree::level_order([1, -1, 2, 3]), 2).play(1);
/// assert_eq!(serde_json::to_string(&game)?, r#"{"root":[1,null,2,3],"x":2,"y":1}"#);
/// # Ok::<(), serde_json::Error>(())
/// ```
impl Serialize for Game {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let tree = match decode(&self.tree)? {
            Form::Text(text) => WrittenTree::Tree(SchemaTree::Text(text)),
            Form::LevelOrder(v1::LevelOrder { values }) => WrittenTree::of_packed(values),
            Form::Edges(v1::Edges { sources, targets }) => {
                WrittenTree::Tree(SchemaTree::Edges { sources, targets })
            }
            Form::Root(_) => return Err(Error::custom("the SDK sends no nested nodes")),
        };
        WrittenGame::new(self, tree, |node| node).serialize(serializer)
    }
}

/// Writes the edges as pairs of keys, in the order in which they were given.
impl<K: Serialize> Serialize for KeyedGame<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let key = |number| self.keys.key(number);
        let tree = match decode(&self.game.tree)? {
            Form::Edges(v1::Edges { sources, targets }) => {
                let edges = sources.into_iter().zip(targets);
                WrittenTree::Edges(edges.map(|(a, b)| [key(a), key(b)]).collect())
            }
            // Only a tree of one node has no edges.
            _ => WrittenTree::Tree(SchemaTree::Root { val: key(1) }),
        };
        WrittenGame::new(&self.game, tree, key).serialize(serializer)
    }
}
