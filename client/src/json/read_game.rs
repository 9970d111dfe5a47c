//! Games from JSON.
//!
//! The proto crate reads the request, as it does for the server's POST, and checks only its shape.
//! Other keys are ignored, so that a game may carry notes, as those of `treecolor generate` do.

use std::{fmt::Display, hash::Hash};

use serde::{Deserialize, Deserializer, de::Error};
use treecolor_proto::{
    json::{self, FromJson, Key, Node, Request, Slots, UnknownKeys},
    v1,
};

use crate::{Game, KeyedGame, KeyedTree, Tree};

const NO_TREE: &str = "there is no tree; give root, edges or tree";

fn read<'de, N: FromJson<'de>, D: Deserializer<'de>>(json: D) -> Result<Request<N>, D::Error> {
    json::read(json, UnknownKeys::Ignore).map_err(|error| error.source)
}

/// Reads `{"root": [1, 2, null, 3], "n": 3, "x": 1}`. `root` may be a string that holds the list,
/// and `edges`, a list of pairs, may stand in its place. Any request in protobuf's JSON is read too,
/// such as `{"tree": {"text": "[1,2,3]"}, "x": 1, "topMoves": 2}`.
///
/// ```
/// # use treecolor_client::Game;
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let client = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doc/client.rs"));
/// let game: Game = serde_json::from_str(r#"{"root": [1, null, 2, 3], "n": 3, "x": 1}"#)?;
/// let solution = serde_json::to_value(client.solve(game).await?)?;
/// assert_eq!(solution["outcome"], "second_wins");
/// assert_eq!(solution["best_move"], 2);
/// # Ok(()) }
/// ```
impl<'de> Deserialize<'de> for Game {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Request { tree, x, y, moves, options } = read(deserializer)?;
        let tree = tree.ok_or_else(|| D::Error::custom(NO_TREE))?;
        let mut game = Game::opening(numbered_tree(tree));
        game.request = v1::SolveRequest { x, y, moves, ..options };
        Ok(game)
    }
}

fn numbered_tree(tree: json::Tree<i32>) -> Tree {
    match tree {
        json::Tree::List(slots) => tree_of_list(slots),
        json::Tree::ListText(text) | json::Tree::Text(text) => Tree::text(text),
        json::Tree::Pairs(pairs) => Tree::from_pairs(&pairs),
        json::Tree::Nested(root) => Tree::linked(Some(&root), |node| {
            (node.val, node.left.as_deref(), node.right.as_deref())
        }),
        // These two are sent as they were written, so that the server's rule for a node 0 applies.
        json::Tree::LevelOrder(values) => Tree::from_packed(values.into_iter()),
        json::Tree::Edges { sources, targets } => {
            Tree::from_columns(sources.into_iter(), targets.into_iter())
        }
    }
}

fn tree_of_list(Slots { packed, first_negative }: Slots) -> Tree {
    let Some(negative) = first_negative else { return Tree::level_order(packed) };
    // The negative number stays a node even if it is -1, so that the game is rejected for it.
    let slot = |(index, value)| (value != -1 || index == negative).then_some(value);
    Tree::level_order(packed.into_iter().enumerate().map(slot))
}

/// Reads `{"edges": [["a", "b"], ["b", "c"]], "x": "a"}`, with the same other keys as a [`Game`].
/// A tree of one node is `{"tree": {"root": {"val": "a"}}}`.
impl<'de, K: Deserialize<'de> + Hash + Eq + Display> Deserialize<'de> for KeyedGame<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Request { tree, x, y, moves, options } = read::<Key<K>, D>(deserializer)?;
        let mut keyed = Self::opening(keyed_tree(tree).map_err(D::Error::custom)?);
        if let Some(Key(x)) = x {
            keyed = keyed.play(x);
        }
        if let Some(Key(y)) = y {
            keyed = keyed.y(y);
        }
        keyed = keyed.moves(moves.into_iter().map(|Key(node)| node));

        let v1::SolveRequest { x, y, moves, .. } = keyed.game.request;
        keyed.game.request = v1::SolveRequest { x, y, moves, ..options };
        Ok(keyed)
    }
}

fn keyed_tree<K: Hash + Eq>(
    tree: Option<json::Tree<Key<K>>>,
) -> Result<KeyedTree<K>, &'static str> {
    match tree.ok_or(NO_TREE)? {
        json::Tree::Pairs(pairs) => {
            Ok(KeyedTree::edges(pairs.into_iter().map(|(Key(a), Key(b))| (a, b))))
        }
        json::Tree::Nested(Node { val: Key(key), left: None, right: None }) => {
            Ok(KeyedTree::single(key))
        }
        _ => Err("a tree with keys is a list of pairs; put it in the top-level edges"),
    }
}
