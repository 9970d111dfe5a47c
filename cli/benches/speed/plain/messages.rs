//! Filling prost's messages.

use std::cmp::{Ordering, Reverse};

use treecolor_proto::v1::{self, Outcome, Player};

use super::tree::Tree;

/// The verdict, when the second player ends with `second` of so many `nodes`.
pub fn solution(nodes: i32, second: i32, best: Option<(Player, i32)>) -> v1::Solution {
    let outcome = outcome(nodes, second);
    v1::Solution {
        second_player_wins: Some(outcome == Outcome::SecondWins),
        outcome: outcome.into(),
        score: Some(score(nodes, second)),
        to_move: best.map_or(0, |(player, _)| player.into()),
        best_move: best.map(|(_, node)| node),
        ..Default::default()
    }
}

/// Lists the best of `moves`, each of which is the mover's score and a value. The first `fixed` of them
/// stay in front.
pub fn rank(
    mut moves: Vec<(i32, i32)>,
    fixed: usize,
    mover: Player,
    nodes: i32,
    request: &v1::SolveRequest,
) -> Vec<v1::RatedMove> {
    moves.retain(|&(own, _)| !request.only_winning || own > nodes - own);
    let count = if request.top_moves > 0 { request.top_moves as usize } else { usize::MAX };
    let fixed = fixed.min(moves.len());
    let key = |&(own, node): &(i32, i32)| (Reverse(own), node);
    if count < moves.len() {
        moves[fixed..].select_nth_unstable_by_key(count - fixed, key);
        moves.truncate(count);
    }
    moves[fixed..].sort_unstable_by_key(key);
    let rate = |(own, node)| {
        let second = if mover == Player::Second { own } else { nodes - own };
        let outcome = outcome(nodes, second).into();
        v1::RatedMove { node: Some(node), outcome, score: Some(score(nodes, second)) }
    };
    moves.into_iter().map(rate).collect()
}

pub fn step(player: Player, node: i32) -> v1::Move {
    v1::Move { player: player.into(), node: Some(node) }
}

pub fn board(
    tree: &Tree,
    owners: &[Player],
    color: impl Fn(usize) -> Player,
    is_legal_move: impl Fn(usize) -> bool,
) -> Vec<v1::BoardNode> {
    let describe = |node: usize| v1::BoardNode {
        node: Some(tree.values[node]),
        parent: tree.values.get(tree.parents[node] as usize).copied(),
        side: if node == 0 { 0 } else { tree.sides[node].into() },
        color: color(node).into(),
        owner: owners[node].into(),
        is_legal_move: is_legal_move(node),
    };
    (0..owners.len()).map(describe).collect()
}

fn outcome(nodes: i32, second: i32) -> Outcome {
    match second.cmp(&(nodes - second)) {
        Ordering::Less => Outcome::FirstWins,
        Ordering::Equal => Outcome::Draw,
        Ordering::Greater => Outcome::SecondWins,
    }
}

fn score(nodes: i32, second: i32) -> v1::Score {
    v1::Score { first: Some(nodes - second), second: Some(second) }
}
