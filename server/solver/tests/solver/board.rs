//! The board in a solution shows the tree that was given, and agrees with the solution's other lists.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use treecolor_solver::{BoardNode, Branch, LevelOrder, Question, Solution, Tree};

use crate::shapes::{self, Binary};

fn ask_for_everything(played: &[i32]) -> Question {
    let mut played = played.iter().copied();
    let mut question = played.next().map_or_else(Question::opening, Question::after);
    question.y = played.next();
    question.moves = played.collect();
    question.top_moves = usize::MAX;
    question.include_line = true;
    question.include_played = true;
    question.include_board = true;
    question
}

fn assert_board_agrees_with_lists(solution: &Solution) {
    let colors: HashMap<_, _> = solution.played.iter().map(|it| (it.node, it.player)).collect();
    let mut owners = colors.clone();
    owners.extend(solution.line.iter().map(|it| (it.node, it.player)));
    let legal_moves: HashSet<_> = solution.top_moves.iter().map(|it| it.node).collect();

    assert_eq!(solution.board.len(), owners.len());
    for listed in &solution.board {
        assert_eq!(listed.color, colors.get(&listed.node).copied());
        assert_eq!(listed.owner, owners[&listed.node]);
        assert_eq!(listed.is_legal_move, legal_moves.contains(&listed.node));
    }
}

/// The board's edges, each with its smaller end first. Every parent must precede its children.
fn edges_of(board: &[BoardNode]) -> HashSet<[i32; 2]> {
    assert_eq!(board[0].parent, None);
    let mut seen = HashSet::from([board[0].node]);
    let mut edges = HashSet::new();
    for listed in &board[1..] {
        let parent = listed.parent.unwrap();
        assert!(seen.contains(&parent) && seen.insert(listed.node));
        edges.insert([parent.min(listed.node), parent.max(listed.node)]);
    }
    edges
}

/// The level-order list that a board with sides spells.
fn slots_of(board: &[BoardNode]) -> Vec<i32> {
    let child = |parent, branch| {
        let is_child = |it: &&BoardNode| it.parent == Some(parent) && it.branch == Some(branch);
        board.iter().find(is_child).map_or(-1, |it| it.node)
    };
    let mut slots = vec![board[0].node];
    let mut next = 0;
    while let Some(&parent) = slots.get(next) {
        if parent != -1 {
            slots.extend([child(parent, Branch::Left), child(parent, Branch::Right)]);
        }
        next += 1;
    }
    slots
}

/// Plays a random game, checks its board at every move, and returns the first board.
fn play_at_random(tree: &Tree, rng: &mut Rng) -> Vec<BoardNode> {
    let structure = |board: &[BoardNode]| -> Vec<_> {
        board.iter().map(|it| (it.node, it.parent, it.branch)).collect()
    };
    let first_board = tree.solve(&ask_for_everything(&[])).unwrap().board;
    let mut played = Vec::new();
    loop {
        let solution = tree.solve(&ask_for_everything(&played)).unwrap();
        assert_board_agrees_with_lists(&solution);
        assert_eq!(structure(&solution.board), structure(&first_board));
        match rng.choice(&solution.top_moves) {
            Some(rated) => played.push(rated.node),
            None => return first_board,
        }
    }
}

#[test]
fn the_board_is_right_in_every_form_at_every_move() {
    let mut rng = Rng::with_seed(12);
    for _ in 0..60 {
        let values = shapes::values(rng.usize(1..40), &mut rng);
        let shape = Binary::random(values.len(), 1 << rng.u32(0..6), &mut rng);
        let slots = shape.slots(&values);
        let from_list = LevelOrder::new(&slots).unwrap().to_tree();
        let from_text = shape.text(&values).parse().unwrap();

        let mut edges = HashSet::new();
        for tree in [from_list, from_text, shape.nested(&values)] {
            let board = play_at_random(&tree, &mut rng);
            assert_eq!(slots_of(&board), slots);
            edges = edges_of(&board);
        }

        let from_edges = shapes::from_edges(&shape.edges(), &values, &mut rng);
        let board = play_at_random(&from_edges, &mut rng);
        assert_eq!(edges_of(&board), edges);
        assert!(board.iter().all(|listed| listed.branch.is_none()));
    }
}
