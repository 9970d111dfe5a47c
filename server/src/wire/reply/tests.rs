//! Replies are the bytes that prost would write.

use fastrand::Rng;
use treecolor_solver::{
    BoardNode, LevelOrder, Move, Question, RatedMove, Region, Score, Solution, Tree,
};

use super::{
    solution::{outcome, player, side, side_of_child},
    *,
};
use crate::wire::checked::CheckedTree;

fn message(solution: Solution) -> v1::Solution {
    let score = |Score { first, second }| {
        Some(v1::Score { first: Some(first as i32), second: Some(second as i32) })
    };
    let region = |region: &Region| v1::Region {
        node: Some(region.node),
        size: region.size as i32,
        side: region.side.map_or(0, |it| side(it).into()),
    };
    let rated = |rated: &RatedMove| v1::RatedMove {
        node: Some(rated.node),
        outcome: outcome(rated.score).into(),
        score: score(rated.score),
    };
    let step = |step: &Move| v1::Move { player: player(step.player).into(), node: Some(step.node) };
    let board_node = |node: &BoardNode| v1::BoardNode {
        node: Some(node.node),
        parent: node.parent,
        side: node.branch.map_or(0, |it| side_of_child(it).into()),
        color: node.color.map_or(0, |it| player(it).into()),
        owner: player(node.owner).into(),
        is_legal_move: node.is_legal_move,
    };
    v1::Solution {
        second_player_wins: Some(solution.score.second > solution.score.first),
        outcome: outcome(solution.score).into(),
        score: score(solution.score),
        to_move: solution.to_move.map_or(0, |it| player(it).into()),
        best_move: solution.best_move,
        regions: solution.regions.iter().map(region).collect(),
        top_moves: solution.top_moves.iter().map(rated).collect(),
        line: solution.line.iter().map(step).collect(),
        played: solution.played.iter().map(step).collect(),
        board: solution.board.iter().map(board_node).collect(),
    }
}

fn bytes(reply: &Reply<'_>) -> Vec<u8> {
    let mut bytes = BytesMut::new();
    reply.encode(&mut bytes);
    assert!((bytes.len()..bytes.len() + 400).contains(&reply.max_len()));
    bytes.into()
}

fn assert_encoded_as_by_prost(solved: &Solved, expected: Solution, id: String) {
    let expected = message(expected);
    assert_eq!(bytes(&Reply::solution(solved)), expected.encode_to_vec());
    let written = bytes(&Reply::response(&id, Ok(solved)));
    let result = Some(v1::solve_response::Result::Solution(expected));
    assert_eq!(written, v1::SolveResponse { id, result }.encode_to_vec());
}

#[test]
fn solutions_are_encoded_as_prost_encodes_them() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let nodes = 1 + (rng.i32(0..400) >> rng.u8(..8));
        let first = rng.i32(0..i32::MAX - 400) >> rng.u8(..32);
        let values: Vec<_> = (first..first + nodes).collect();
        let x = rng.i32(first..first + nodes);
        let mut question = if rng.u8(..4) == 0 { Question::opening() } else { Question::after(x) };
        if rng.bool() {
            question.y = question.x.and(Some(first)).filter(|&y| y != x);
            question.top_moves = rng.usize(..20);
            question.include_line = rng.bool();
            question.include_played = rng.bool();
            question.include_board = rng.bool();
        }
        let list = LevelOrder::new(&values).unwrap();
        let star = Tree::from_edges(&vec![first; values.len() - 1], &values[1..]).ok();
        let star = star.as_ref().map(|tree| (CheckedTree::Built(tree), tree.solve(&question)));
        let list = (CheckedTree::Slots(&list), list.to_tree().solve(&question));
        for (tree, expected) in star.into_iter().chain([list]) {
            let id = "é".repeat(rng.usize(..512) >> rng.u8(..12));
            assert_encoded_as_by_prost(&tree.solve(&question).unwrap(), expected.unwrap(), id);
        }
    }
}

#[test]
fn the_longest_numbers_fit() {
    let mut question = Question::after(2);
    question.top_moves = 1;
    let mut solution = "[1,2,3,4,5]".parse::<Tree>().unwrap().solve(&question).unwrap();
    let most = i32::MAX as u32;
    solution.score = Score { first: most, second: most };
    solution.best_move = Some(i32::MAX);
    for region in &mut solution.regions {
        region.node = i32::MAX;
        region.size = most;
    }
    solution.top_moves[0].score = solution.score;
    assert_encoded_as_by_prost(&Solved::from(solution.clone()), solution, String::new());
}
