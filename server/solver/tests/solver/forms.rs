//! One tree gets one answer, however it is written and whichever path solves it.

use fastrand::Rng;
use treecolor_solver::{LevelOrder, Question, Side, Solution, Tree, text};

use crate::shapes::{self, Binary};

/// What every form must agree on.
fn shared(mut solution: Solution) -> Solution {
    solution.regions.iter_mut().for_each(|region| region.side = None);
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
    (question.top_moves, question.include_line) = (top_moves, true);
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
        let (x, count) = (values[rng.usize(..values.len())], rng.usize(..14));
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
