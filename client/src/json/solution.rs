//! Solutions as JSON. What is unset or empty is left out.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _};

use crate::{BoardNode, Move, Outcome, Player, RatedMove, Region, Score, Solution};

#[derive(Serialize)]
struct WrittenSolution<'a, K> {
    second_player_wins: bool,
    outcome: Outcome,
    score: Score,
    #[serde(skip_serializing_if = "Option::is_none")]
    to_move: Option<Player>,
    #[serde(skip_serializing_if = "Option::is_none")]
    best_move: Option<&'a K>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    regions: &'a [Region<K>],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    top_moves: &'a [RatedMove<K>],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    played: &'a [Move<K>],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    line: &'a [Move<K>],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    board: &'a [BoardNode<K>],
}

impl<K: Serialize> Serialize for Solution<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let written = WrittenSolution {
            second_player_wins: self.second_player_wins(),
            outcome: self.outcome(),
            score: self.score,
            to_move: self.to_move(),
            best_move: self.best.as_ref().map(|best| &best.node),
            regions: &self.regions,
            top_moves: &self.top_moves,
            played: &self.played,
            line: &self.line,
            board: &self.board,
        };
        written.serialize(serializer)
    }
}

/// A solution as it was read, before its parts are checked against each other.
#[derive(Deserialize)]
pub(super) struct ReadSolution<K> {
    second_player_wins: Option<bool>,
    outcome: Option<Outcome>,
    score: Option<Score>,
    to_move: Option<Player>,
    best_move: Option<K>,
    #[serde(default = "Vec::new")]
    regions: Vec<Region<K>>,
    #[serde(default = "Vec::new")]
    top_moves: Vec<RatedMove<K>>,
    #[serde(default = "Vec::new")]
    played: Vec<Move<K>>,
    #[serde(default = "Vec::new")]
    line: Vec<Move<K>>,
    #[serde(default = "Vec::new")]
    board: Vec<BoardNode<K>>,
}

impl<K> ReadSolution<K> {
    pub(super) fn has_score(&self) -> bool {
        self.score.is_some()
    }

    pub(super) fn check(self) -> Result<Solution<K>, &'static str> {
        let Self { second_player_wins, outcome, regions, top_moves, played, line, board, .. } =
            self;
        let score = self.score.ok_or("a solution needs a `score`")?;
        check_outcome(outcome, score)?;
        let wins_by_score = score.outcome() == Outcome::SecondWins;
        if second_player_wins.is_some_and(|wins| wins != wins_by_score) {
            return Err("`second_player_wins` contradicts `score`");
        }
        let best = match (self.to_move, self.best_move) {
            (Some(player), Some(node)) => Some(Move { player, node }),
            (None, None) => None,
            _ => return Err("a solution has both `to_move` and `best_move`, or neither"),
        };
        Ok(Solution { score, best, regions, top_moves, played, line, board })
    }
}

impl<'de, K: Deserialize<'de>> Deserialize<'de> for Solution<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ReadSolution::deserialize(deserializer)?.check().map_err(D::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
struct RatedMoveFields<K> {
    node: K,
    outcome: Option<Outcome>,
    score: Score,
}

impl<K: Serialize> Serialize for RatedMove<K> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { ref node, score } = *self;
        RatedMoveFields { node, outcome: Some(score.outcome()), score }.serialize(serializer)
    }
}

impl<'de, K: Deserialize<'de>> Deserialize<'de> for RatedMove<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let RatedMoveFields { node, outcome, score } = Deserialize::deserialize(deserializer)?;
        check_outcome(outcome, score).map_err(D::Error::custom)?;
        Ok(Self { node, score })
    }
}

fn check_outcome(outcome: Option<Outcome>, score: Score) -> Result<(), &'static str> {
    match outcome {
        Some(outcome) if outcome != score.outcome() => Err("`outcome` contradicts `score`"),
        _ => Ok(()),
    }
}
