//! Bad trees and bad questions.

use fastrand::Rng;
use treecolor_solver::{Branch, LevelOrder, Nested, Question, Reason, Rejection, Tree};

#[track_caller]
fn assert_rejected<T>(result: Result<T, Rejection>, reason: Reason, field: &str, words: &str) {
    let rejection = result.err().expect("a rejection");
    assert_eq!((rejection.reason, rejection.field.as_str()), (reason, field), "{rejection}");
    assert!(rejection.message.contains(words), "{rejection}");
}

#[test]
fn a_bad_list_is_rejected_with_its_cause() {
    for (slots, reason, words) in [
        (&[][..], Reason::EmptyTree, "no nodes"),
        (&[-1, -1], Reason::EmptyTree, "no nodes"),
        (&[1, -2, 3], Reason::Malformed, "item 2 of the list is -2"),
        (&[1, i32::MIN], Reason::Malformed, "-2147483648"),
        (&[-1, 4], Reason::NotATree, "4, item 2"),
        (&[1, -1, -1, 27], Reason::NotATree, "a null too many"),
        (&[1, -1, 2, -1, -1, -1, 3], Reason::NotATree, "heap"),
        (&[1, 7, 7], Reason::DuplicateNode, "7 appears twice"),
        (&[i32::MAX, 0, i32::MAX], Reason::DuplicateNode, "2147483647"),
    ] {
        assert_rejected(LevelOrder::new(slots), reason, "tree", words);
    }
}

#[test]
fn one_duplicate_is_found_among_many_dense_or_sparse_values() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..100 {
        let mut values = crate::shapes::values(rng.usize(2..3000), &mut rng);
        let twin = rng.usize(1..values.len());
        values[twin] = values[rng.usize(..twin)];
        let words = format!("value {} appears", values[twin]);
        assert_rejected(LevelOrder::new(&values), Reason::DuplicateNode, "tree", &words);
    }
}

#[test]
fn bad_edges_are_rejected_with_their_cause() {
    const FAR: i32 = i32::MAX;
    for (sources, targets, reason, words) in [
        (&[][..], &[][..], Reason::EmptyTree, "no edges"),
        (&[1, 2], &[2], Reason::Malformed, "sources has 2 values and targets has 1"),
        (&[1, 2], &[2, -1], Reason::Malformed, "edge 2 is -1"),
        (&[1, 2], &[2, 2], Reason::NotATree, "edge 2, from 2 to 2, is a self-loop"),
        (&[1, FAR], &[FAR, 1], Reason::NotATree, "repeats edge 1"),
        (&[1, 2, 3], &[2, 3, 1], Reason::NotATree, "edge 3, from 3 to 1, closes a cycle"),
        (&[1, 3], &[2, FAR], Reason::NotATree, "nodes 1 and 3 are not connected"),
        // As many edges as a tree of these nodes has.
        (&[8, 1, 2, 3], &[9, 2, 3, 1], Reason::NotATree, "cycle"),
    ] {
        assert_rejected(Tree::from_edges(sources, targets), reason, "tree", words);
    }
}

#[test]
fn random_edges_are_accepted_exactly_when_they_form_a_tree() {
    let mut rng = Rng::with_seed(8);
    for _ in 0..20_000 {
        let edges: Vec<_> = (0..rng.usize(1..6)).map(|_| (rng.i32(0..6), rng.i32(0..6))).collect();
        let named = edges.iter().fold(0_u32, |set, (a, b)| set | 1 << a | 1 << b);
        let mut reached = 1 << edges[0].0;
        for (a, b) in edges.iter().cycle().take(36) {
            let ends = 1 << a | 1 << b;
            reached |= if reached & ends != 0 { ends } else { 0 };
        }
        let is_tree = reached == named && named.count_ones() as usize == edges.len() + 1;
        let scale = if rng.bool() { 1 } else { 400_000_000 };
        let (sources, targets): (Vec<_>, Vec<_>) =
            edges.iter().map(|(a, b)| (a * scale, b * scale)).unzip();
        assert_eq!(Tree::from_edges(&sources, &targets).is_ok(), is_tree, "{edges:?}");
    }
}

#[test]
fn a_nested_node_needs_a_value_of_its_own() {
    for (value, reason, words) in [
        (None, Reason::Malformed, "the right child of node 5 has no val"),
        (Some(-1), Reason::Malformed, "the right child of node 5 is -1"),
        (Some(5), Reason::DuplicateNode, "5 appears twice"),
    ] {
        let mut nested = Nested::with_capacity(2);
        nested.set_value(Nested::ROOT, 5);
        let child = nested.child(Nested::ROOT, Branch::Right);
        if let Some(value) = value {
            nested.set_value(child, value);
        }
        assert_rejected(nested.finish(), reason, "tree", words);
    }
}

#[test]
fn the_first_fault_of_a_question_is_reported() {
    use Reason::*;
    let list = LevelOrder::new(&[1, 2, 3, -1, 4, 5]).unwrap();
    for (n, x, y, moves, reason, field, words) in [
        (Some(9), Some(1), None, &[][..], CountMismatch, "n", "n is 9, but the tree has 5 nodes"),
        (Some(-5), Some(99), Some(99), &[], CountMismatch, "n", "-5"),
        (None, None, None, &[], MissingMove, "x", "opening"),
        (None, None, Some(2), &[], MissingMove, "x", "without x"),
        (None, Some(1), None, &[2], MissingMove, "y", "without y"),
        (None, Some(99), None, &[], UnknownNode, "x", "99"),
        (None, Some(-1), None, &[], UnknownNode, "x", "-1"),
        (None, Some(99), None, &[2], UnknownNode, "x", "99"),
        (None, Some(1), Some(99), &[1], UnknownNode, "y", "99"),
        (None, Some(1), Some(1), &[], IllegalMove, "y", "already colored"),
        (None, Some(1), Some(2), &[3, 99], UnknownNode, "moves[1]", "99"),
        (None, Some(1), Some(2), &[-7; 40], UnknownNode, "moves[0]", "-7"),
        (
            None,
            Some(1),
            Some(2),
            &[4, 99],
            IllegalMove,
            "moves[0]",
            "first player's turn, but that node is not next",
        ),
        (
            None,
            Some(1),
            Some(2),
            &[3, 3],
            IllegalMove,
            "moves[1]",
            "second player's turn, but the first player has",
        ),
        (None, Some(1), Some(2), &[3, 4, 5, 5], IllegalMove, "moves[3]", "game is over"),
    ] {
        let mut question = Question::default();
        question.n = n;
        question.x = x;
        question.y = y;
        question.moves = moves.to_vec();
        assert_rejected(list.solve(&question), reason, field, words);
    }
    let mut late = Question::after(1);
    late.y = Some(1);
    assert_rejected(LevelOrder::new(&[1]).unwrap().solve(&late), IllegalMove, "y", "game is over");
    let mut both = Question::after(1);
    both.find_opening = true;
    assert_rejected(list.solve(&both), Malformed, "find_opening", "choose one");
}

#[test]
fn only_a_list_that_would_really_pass_the_limit_is_too_large() {
    let tree: Tree = "[1,2,3,4,5]".parse().unwrap();
    let ask = |top_moves, include_line, limit| {
        let mut question = Question::after(1);
        question.top_moves = top_moves;
        question.include_line = include_line;
        question.max_listed_moves = Some(limit);
        tree.solve(&question)
    };
    assert_eq!(ask(1000, true, 4).unwrap().top_moves.len(), 4);
    assert_eq!(ask(3, false, 3).unwrap().top_moves.len(), 3);
    assert_rejected(ask(1000, false, 3), Reason::TooLarge, "top_moves", "4 moves");
    assert_rejected(ask(0, true, 3), Reason::TooLarge, "include_line", "limit of 3");

    let mut question = Question::after(1);
    question.y = Some(2);
    question.include_played = true;
    question.max_listed_moves = Some(2);
    assert_eq!(tree.solve(&question).unwrap().played.len(), 2);
    question.moves.push(3);
    assert_rejected(tree.solve(&question), Reason::TooLarge, "include_played", "3 moves");

    let mut question = Question::after(1);
    question.include_board = true;
    question.max_listed_moves = Some(5);
    assert_eq!(tree.solve(&question).unwrap().board.len(), 5);
    question.max_listed_moves = Some(4);
    assert_rejected(tree.solve(&question), Reason::TooLarge, "include_board", "5 nodes");
}
