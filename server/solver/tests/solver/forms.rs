//! One tree gets one answer, however it is written and whichever path solves it.

use std::collections::HashSet;

use fastrand::Rng;
use treecolor_solver::{LevelOrder, Question, Reason, Rejection, Side, Solution, Tree, text};

use crate::shapes::{self, Binary};

/// What every form must agree on.
fn shared(mut solution: Solution) -> Solution {
    for region in &mut solution.regions {
        region.side = None;
    }
    solution.line.truncate(1);
    solution
}

fn check_forms(shape: &Binary, values: &[i32], questions: &[Question], rng: &mut Rng) {
    let slots = shape.slots(values);
    let bytes: Vec<_> = slots.iter().map(|slot| slot.to_le_bytes()).collect();
    let list = LevelOrder::new(&bytes).unwrap();
    let spelled = shape.text(values);
    assert_eq!(text::count_nodes(&spelled), values.len());
    let sided = [spelled.parse::<Tree>().unwrap(), shape.nested(values)];
    let edges = shapes::from_edges(&shape.edges(), values, rng);
    for question in questions {
        let expected = list.solve(question).unwrap();
        for tree in &sided {
            let solution = tree.solve(question).unwrap();
            assert_eq!(solution.regions, expected.regions);
            assert_eq!(shared(solution), shared(expected.clone()));
        }
        assert_eq!(shared(edges.solve(question).unwrap()), shared(expected));
    }
}

fn with_lists(mut question: Question, top_moves: usize) -> Question {
    question.top_moves = top_moves;
    question.include_line = true;
    question
}

#[test]
fn all_forms_of_a_random_tree_give_one_answer() {
    let mut rng = Rng::with_seed(4);
    for round in 0..400 {
        let nodes = rng.usize(2..if round % 8 == 0 { 3000 } else { 120 });
        let shape = Binary::random(nodes, 1 << rng.u32(0..12), &mut rng);
        let values = shapes::values(nodes, &mut rng);
        let mut placed = Question::after(values[0]);
        placed.y = Some(values[rng.usize(1..nodes)]);
        let mut questions: Vec<_> =
            (0..8).map(|_| Question::after(values[rng.usize(..nodes)])).collect();
        for question in [Question::opening(), questions[0].clone(), placed] {
            questions.push(with_lists(question, rng.usize(..2 * nodes)));
        }
        check_forms(&shape, &values, &questions, &mut rng);
    }
}

#[test]
fn a_chain_a_million_deep_works_in_every_form() {
    let mut rng = Rng::with_seed(5);
    let values: Vec<_> = (0..1_000_000).collect();
    let chain = Binary::random(values.len(), 1, &mut rng);
    assert_eq!(chain.nested(&values).solve(&Question::after(10)).unwrap().score.first, 11);
    check_forms(
        &chain,
        &values,
        &[Question::after(10), with_lists(Question::after(7), 3)],
        &mut rng,
    );
}

#[test]
fn a_short_ranking_is_the_start_of_the_full_one_and_a_line_replays() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..8 {
        let values = shapes::values(5000, &mut rng);
        let tree = Binary::random(values.len(), 50, &mut rng).nested(&values);
        let all = tree.solve(&with_lists(Question::after(values[9]), usize::MAX)).unwrap();
        for count in (1..15).chain([30, 2400]) {
            let few = tree.solve(&with_lists(Question::after(values[9]), count)).unwrap();
            assert_eq!(few.top_moves, all.top_moves[..count]);
        }

        let mut replay = Question::after(values[9]);
        replay.y = all.best_move;
        replay.moves = all.line[1..].iter().map(|step| step.node).collect();
        let end = tree.solve(&replay).unwrap();
        assert_eq!((end.score, end.to_move, end.best_move), (all.score, None, None));
    }
}

#[test]
fn the_best_few_and_the_winning_replies_are_those_of_the_full_ranking() {
    let mut rng = Rng::with_seed(11);
    for _ in 0..3000 {
        let values = shapes::values(rng.usize(2..80), &mut rng);
        let tree = Binary::random(values.len(), rng.usize(1..9), &mut rng).nested(&values);
        let x = values[rng.usize(..values.len())];
        let count = rng.usize(..14);
        let rank = |count| tree.solve(&with_lists(Question::after(x), count)).unwrap().top_moves;
        let mut all = rank(usize::MAX);
        assert_eq!(rank(count), all[..count.min(all.len())]);

        all.retain(|reply| reply.score.second > reply.score.first);
        let winning = tree.winning_replies(x, count).unwrap();
        assert_eq!((winning.count, &*winning.best), (all.len(), &all[..count.min(all.len())]));
    }
}

#[test]
fn regions_are_the_three_largest_by_size_and_then_value() {
    let regions = |tree: Tree, x| -> Vec<_> {
        let regions = tree.solve(&Question::after(x)).unwrap().regions;
        regions.iter().map(|region| (region.node, region.size, region.side)).collect()
    };
    assert_eq!(
        regions("[1,2,3,4,5,7,6,8,9,10,11]".parse().unwrap(), 3),
        [(1, 8, Some(Side::Parent)), (6, 1, Some(Side::Right)), (7, 1, Some(Side::Left))]
    );
    let star = Tree::from_edges(&[0, 0, 0, 0, 0, 9], &[7, 5, 9, 6, 8, 1]).unwrap();
    assert_eq!(regions(star, 0), [(9, 2, None), (5, 1, None), (6, 1, None)]);
}

/// The edges of a tree that is mostly long paths: a spine with a few `branches`, and on some of its
/// nodes a tooth.
fn long_paths(nodes: usize, branches: usize, rng: &mut Rng) -> Vec<(i32, i32)> {
    let has_teeth = rng.bool();
    let mut edges = Vec::new();
    let mut tip = 0;
    for node in 1..nodes as i32 {
        if rng.usize(..nodes) < branches {
            tip = rng.i32(0..node);
        }
        edges.push(if rng.bool() { (tip, node) } else { (node, tip) });
        if !has_teeth || rng.u8(..4) > 0 {
            tip = node;
        }
    }
    if rng.bool() {
        rng.shuffle(&mut edges);
    }
    edges
}

fn tree_of(edges: &[(i32, i32)]) -> Result<Tree, Rejection> {
    let (sources, targets): (Vec<_>, Vec<_>) = edges.iter().copied().unzip();
    Tree::from_edges(&sources, &targets)
}

#[test]
fn a_large_tree_of_long_paths_has_just_the_edges_that_it_was_given() {
    let mut rng = Rng::with_seed(12);
    for branches in [0, 1, 5, 12, 40].repeat(4) {
        let edges = long_paths(rng.usize(45_000..60_000), branches, &mut rng);
        let nodes: Vec<_> = tree_of(&edges).unwrap().nodes().collect();
        let mut unseen: HashSet<_> = edges.iter().map(|&(a, b)| (a.min(b), a.max(b))).collect();
        for (index, node) in nodes.iter().enumerate().skip(1) {
            let parent = nodes[..index][node.parent.unwrap()].value;
            assert!(unseen.remove(&(parent.min(node.value), parent.max(node.value))));
        }
        assert!(unseen.is_empty());
    }
}

#[test]
fn long_paths_with_one_edge_moved_to_close_a_cycle_are_no_tree() {
    let mut rng = Rng::with_seed(13);
    for round in 0..24 {
        let nodes = rng.i32(45_000..60_000);
        let mut edges: Vec<_> = (1..nodes).map(|node| (node - 1, node)).collect();
        // The chain falls in two, and one part gets a cycle, of any length or as long as itself.
        let cut = rng.i32(1..nodes - 1);
        let start = if round % 2 == 0 { cut } else { rng.i32(cut..nodes) };
        let end = [start, (start + 1).min(nodes - 1), nodes - 1][round % 3];
        edges[cut as usize - 1] = (start, end);
        rng.shuffle(&mut edges);
        assert_eq!(tree_of(&edges).unwrap_err().reason, Reason::NotATree);
    }
}
