//! Games from JSON.
//!
//! Only the shape is checked here. Whether it is a tree and the moves are legal is for the server
//! to say. Other keys are ignored, so that a game may carry notes, as those of `treecolor generate`
//! do. But a misspelt key is an error, since ignoring it would answer another question.

use std::{collections::HashMap, fmt::Display, hash::Hash};

use serde::{
    Deserialize, Deserializer,
    de::{Error, IgnoredAny},
};

use super::{
    number::WholeNumber,
    read_tree::{Form, LevelOrderList, SchemaTree},
};
use crate::{Game, KeyedGame};

/// The keys of a game whose nodes are of the type `N`. A key that is `null` counts as absent.
#[derive(Deserialize)]
#[serde(expecting = r#"a game, such as {"root": [1, 2, 3], "x": 1}"#)]
struct GameFields<N> {
    id: Option<Id>,
    root: Option<LevelOrderList>,
    edges: Option<Vec<(N, N)>>,
    tree: Option<SchemaTree<N>>,
    n: Option<WholeNumber>,
    x: Option<N>,
    y: Option<N>,
    moves: Option<Vec<N>>,
    #[serde(alias = "findOpening")]
    find_opening: Option<bool>,
    #[serde(alias = "topMoves")]
    top_moves: Option<TopMoves>,
    #[serde(alias = "includeLine")]
    include_line: Option<bool>,
    #[serde(alias = "includePlayed")]
    include_played: Option<bool>,
    #[serde(alias = "includeBoard")]
    include_board: Option<bool>,
    #[serde(alias = "onlyWinning")]
    only_winning: Option<bool>,
    #[serde(flatten, deserialize_with = "check_other_keys")]
    _others: (),
}

impl<N> GameFields<N> {
    fn take_tree(&mut self) -> Result<Form<N>, &'static str> {
        let beside =
            [self.root.take().map(|it| Form::List(it.0)), self.edges.take().map(Form::Pairs)];
        let within = self.tree.take().into_iter().flat_map(SchemaTree::into_forms);
        let mut forms = beside.into_iter().flatten().chain(within);
        match (forms.next(), forms.next()) {
            (Some(form), None) => Ok(form),
            (None, _) => Err("there is no tree; give `root`, `edges` or `tree`"),
            (Some(_), Some(_)) => Err("give the tree in one form, not both"),
        }
    }

    /// Gives `game` all the fields that name no node.
    fn set_options(self, mut game: Game) -> Game {
        let request = &mut game.request;
        request.id = self.id.map(|id| id.to_string()).unwrap_or_default();
        request.n = self.n.map(|n| n.0);
        request.top_moves = match self.top_moves {
            Some(TopMoves::Exactly(count)) => count.0,
            Some(TopMoves::All(_)) => i32::MAX,
            None => 0,
        };
        request.include_played = self.include_played.unwrap_or(false);
        request.include_board = self.include_board.unwrap_or(false);
        request.find_opening = self.find_opening.unwrap_or(false);
        request.include_line = self.include_line.unwrap_or(false);
        request.only_winning = self.only_winning.unwrap_or(false);
        game
    }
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
        let mut fields = GameFields::<WholeNumber>::deserialize(deserializer)?;
        let tree = fields.take_tree().map_err(Error::custom)?.into_tree();
        let moves = fields.moves.iter().flatten().map(|node| node.0);
        let mut game = Game::new(tree, fields.x.map(|x| x.0)).moves(moves);
        game.request.y = fields.y.map(|y| y.0);
        Ok(fields.set_options(game))
    }
}

/// Reads `{"edges": [["a", "b"], ["b", "c"]], "x": "a"}`, with the same other keys as a [`Game`].
/// A tree of one node is `{"tree": {"root": {"val": "a"}}}`.
impl<'de, K: Deserialize<'de> + Hash + Eq + Display> Deserialize<'de> for KeyedGame<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut fields = GameFields::<K>::deserialize(deserializer)?;
        let tree = fields.take_tree().and_then(Form::into_keyed_tree).map_err(Error::custom)?;
        let mut keyed = Self::opening(tree);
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
    let names = [
        "n",
        "x",
        "y",
        "moves",
        "findopening",
        "topmoves",
        "onlywinning",
        "includeline",
        "includeplayed",
        "includeboard",
    ];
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

/// Any count above the largest `i32` means all, as that one does.
#[derive(Deserialize)]
#[serde(untagged, expecting = "`top_moves` must be a whole number")]
enum TopMoves {
    Exactly(WholeNumber),
    All(#[expect(dead_code, reason = "only its type matters")] u64),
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
