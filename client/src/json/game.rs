//! Games from JSON.
//!
//! Only the shape is checked here. Whether it is a tree and the moves are legal is for the server
//! to say. Other keys are ignored, so that a game may carry notes, as those of `treecolor generate`
//! do. But a misspelt key is an error, since ignoring it would answer another question.

use std::{
    collections::HashMap,
    fmt::{self, Display},
    hash::Hash,
};

use serde::{
    Deserialize, Deserializer,
    de::{Error, IgnoredAny, SeqAccess, Unexpected, Visitor},
};

use crate::{Game, KeyedGame, KeyedTree, Tree};

/// The keys of a game whose nodes are of the type `N`. A key that is `null` counts as absent.
#[derive(Deserialize)]
#[serde(expecting = r#"a game, such as {"root": [1, 2, 3], "x": 1}"#)]
struct GameFields<N> {
    id: Option<Id>,
    root: Option<LevelOrderField>,
    edges: Option<Vec<(N, N)>>,
    n: Option<WholeNumber>,
    x: Option<N>,
    y: Option<N>,
    moves: Option<Vec<N>>,
    #[serde(alias = "findOpening")]
    find_opening: Option<bool>,
    #[serde(alias = "topMoves")]
    top_moves: Option<usize>,
    #[serde(alias = "includeLine")]
    include_line: Option<bool>,
    #[serde(alias = "onlyWinning")]
    only_winning: Option<bool>,
    #[serde(flatten, deserialize_with = "check_other_keys")]
    _others: (),
}

impl<N> GameFields<N> {
    /// Gives `game` all the fields that name no node.
    fn set_options(self, game: Game) -> Game {
        let mut game = game.top_moves(self.top_moves.unwrap_or(0));
        let request = &mut game.request;
        request.id = self.id.map(|id| id.to_string()).unwrap_or_default();
        request.n = self.n.map(|n| n.0);
        request.find_opening = self.find_opening.unwrap_or(false);
        request.include_line = self.include_line.unwrap_or(false);
        request.only_winning = self.only_winning.unwrap_or(false);
        game
    }
}

/// Reads `{"root": [1, 2, null, 3], "n": 3, "x": 1}`. `root` may be a string that holds the list,
/// and `edges`, a list of pairs, may stand in its place. The other keys are `id`, `y`, `moves`,
/// `find_opening`, `top_moves`, `only_winning` and `include_line`.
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
        let mut fields = GameFields::<WholeNumber>::deserialize(deserializer)?;
        let tree = match (fields.root.take(), fields.edges.take()) {
            (Some(LevelOrderField(tree)), None) => tree,
            (None, Some(edges)) => Tree::edges(edges.into_iter().map(|(a, b)| (a.0, b.0))),
            (None, None) => return Err(Error::custom("there is no tree; give `root` or `edges`")),
            (Some(_), Some(_)) => return Err(Error::custom("give `root` or `edges`, not both")),
        };
        let moves = fields.moves.iter().flatten().map(|node| node.0);
        let mut game = Game::new(tree, fields.x.map(|x| x.0)).moves(moves);
        game.request.y = fields.y.map(|y| y.0);
        Ok(fields.set_options(game))
    }
}

/// Reads `{"edges": [["a", "b"], ["b", "c"]], "x": "a"}`, with the same other keys as a [`Game`].
impl<'de, K: Deserialize<'de> + Hash + Eq + Display> Deserialize<'de> for KeyedGame<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut fields = GameFields::<K>::deserialize(deserializer)?;
        let (None, Some(edges)) = (&fields.root, fields.edges.take()) else {
            return Err(Error::custom("a tree with keys is given as `edges`, without `root`"));
        };
        let mut keyed = Self::opening(KeyedTree::edges(edges));
        if let Some(x) = fields.x.take() {
            keyed = keyed.play(x);
        }
        if let Some(y) = fields.y.take() {
            keyed = keyed.y(y);
        }
        keyed = keyed.moves(fields.moves.take().unwrap_or_default());
        keyed.game = fields.set_options(keyed.game);
        Ok(keyed)
    }
}

fn check_other_keys<'de, D: Deserializer<'de>>(others: D) -> Result<(), D::Error> {
    let names = ["n", "x", "y", "moves", "findopening", "topmoves", "onlywinning", "includeline"];
    for key in HashMap::<String, IgnoredAny>::deserialize(others)?.keys() {
        let plain = key.to_lowercase().replace('_', "");
        let is_near =
            |name: &&str| strsim::osa_distance(name, &plain) <= usize::from(name.len() > 1);
        if names.iter().any(is_near) {
            return Err(Error::custom(format!("`{key}` is not read; check its spelling")));
        }
    }
    Ok(())
}

/// An `i32` that may be written as `5.0` or `1e5`, as tools do that have only floating point.
#[derive(Clone, Copy)]
struct WholeNumber(i32);

impl<'de> Deserialize<'de> for WholeNumber {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (number, expected) =
            (f64::deserialize(deserializer)?, "a whole number of at most 2147483647");
        let whole = Some(Self(number as i32)).filter(|whole| f64::from(whole.0) == number);
        whole.ok_or_else(|| Error::invalid_value(Unexpected::Float(number), &expected))
    }
}

#[derive(Deserialize, strum::Display)]
#[serde(untagged, expecting = "`id` must be a string or a whole number")]
enum Id {
    #[strum(to_string = "{0}")]
    Text(String),
    #[strum(to_string = "{0}")]
    Unsigned(u64),
    #[strum(to_string = "{0}")]
    Signed(i64),
}

/// A level-order list, or a string that holds one.
struct LevelOrderField(Tree);

impl<'de> Deserialize<'de> for LevelOrderField {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LevelOrderVisitor).map(Self)
    }
}

struct LevelOrderVisitor;

impl<'de> Visitor<'de> for LevelOrderVisitor {
    type Value = Tree;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a level-order list, such as [1, null, 2]")
    }

    fn visit_str<E: Error>(self, list: &str) -> Result<Tree, E> {
        Ok(Tree::text(list))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Tree, A::Error> {
        let mut slots = Vec::new();
        while let Some(slot) = list.next_element::<Option<WholeNumber>>()? {
            slots.push(slot.map(|node| node.0));
        }
        Ok(Tree::level_order(slots))
    }
}
