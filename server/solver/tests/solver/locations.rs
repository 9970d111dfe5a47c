//! A random tree is broken in one known place, and the rejection gives that place.

use fastrand::Rng;
use treecolor_solver::{LevelOrder, Question, Reason, Rejection, Tree};

use crate::shapes::{self, Binary};

/// Runs `test` on random trees of many sizes and shapes.
fn for_random_trees(mut test: impl FnMut(&Binary, &[i32], &mut Rng)) {
    let mut rng = Rng::with_seed(10);
    for _ in 0..500 {
        let nodes = 4 + (rng.usize(..2000) >> rng.u8(..10));
        let shape = Binary::random(nodes, 1 << rng.u8(..10), &mut rng);
        test(&shape, &shapes::values(nodes, &mut rng), &mut rng);
    }
}

#[track_caller]
fn assert_found(rejection: &Rejection, reason: Reason, nodes: &[i32], index: Option<usize>) {
    let found = rejection.index.map(|index| index as usize);
    assert_eq!((rejection.reason, &*rejection.nodes, found), (reason, nodes, index), "{rejection}");
}

#[test]
fn in_a_list() {
    for_random_trees(|shape, values, rng| {
        let slots = shape.slots(values);
        let broken = |at: usize, value| {
            let slots = [&slots[..at], &[value], slots.get(at + 1..).unwrap_or_default()].concat();
            LevelOrder::new(&slots).unwrap_err()
        };
        let nodes: Vec<_> = (0..slots.len()).filter(|&slot| slots[slot] >= 0).collect();
        let later = rng.usize(1..nodes.len());
        let twin = slots[nodes[rng.usize(..later)]];
        let later = nodes[later];
        assert_found(&broken(later, twin), Reason::DuplicateNode, &[twin], Some(later));
        assert_found(&broken(later, -2), Reason::Malformed, &[], Some(later));
        // The slots end with the last child slot of the last node.
        assert_found(&broken(slots.len(), 7), Reason::NotATree, &[7], Some(slots.len()));
    });
}

#[test]
fn in_a_text() {
    for_random_trees(|shape, values, rng| {
        let text = shape.text(values);
        let (space, _) = rng.choice(text.match_indices(' ').collect::<Vec<_>>()).unwrap();
        let broken = format!("{} ?{}", &text[..space], &text[space + 1..]);
        let rejection = broken.parse::<Tree>().unwrap_err();
        assert_found(&rejection, Reason::Malformed, &[], None);
        assert_eq!(rejection.offset, Some(space as u32 + 1));
    });
}

#[test]
fn among_edges() {
    for_random_trees(|shape, values, rng| {
        let reject = |edges: &[(i32, i32)]| {
            let (sources, targets): (Vec<_>, Vec<_>) = edges.iter().copied().unzip();
            Tree::from_edges(&sources, &targets).unwrap_err()
        };
        let mut edges: Vec<_> =
            shape.edges().iter().map(|&(a, b)| (values[a], values[b])).collect();
        rng.shuffle(&mut edges);
        let at = rng.usize(1..=edges.len());
        let (a, b) = edges[rng.usize(..at)];
        let any = values[rng.usize(..values.len())];
        for (at, extra) in [(at, (a, b)), (at, (b, a)), (at, (any, any)), (edges.len(), (a, any))] {
            let rejection = reject(&[&edges[..at], &[extra], &edges[at..]].concat());
            assert_found(&rejection, Reason::NotATree, &[extra.0, extra.1], Some(at));
        }

        let island: Vec<_> = (0..).filter(|value| !values.contains(value)).take(2).collect();
        edges.insert(at, (island[0], island[1]));
        assert_found(&reject(&edges), Reason::NotATree, &[edges[0].0, island[0]], None);
    });
}

#[test]
fn among_the_moves() {
    for_random_trees(|shape, values, rng| {
        let tree = shape.nested(values);
        let mut question = Question::after(values[rng.usize(..values.len())]);
        question.include_line = true;
        let line: Vec<_> = tree.solve(&question).unwrap().line.iter().map(|it| it.node).collect();
        let turn = rng.usize(..line.len() - 1);
        let taken = line[rng.usize(..=turn)];
        for (node, reason) in [(taken, Reason::IllegalMove), (-5, Reason::UnknownNode)] {
            question.y = Some(line[0]);
            question.moves = line[1..].to_vec();
            question.moves[turn] = node;
            let rejection = tree.solve(&question).unwrap_err();
            assert_found(&rejection, reason, &[node], None);
            assert_eq!(rejection.field, format!("moves[{turn}]"));
        }
    });
}
