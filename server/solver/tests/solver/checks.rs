//! The fast checks of a level-order list, against plain ones.

use std::collections::BTreeSet;

use fastrand::Rng;
use treecolor_solver::{LevelOrder, Question, Reason, count_nodes};

use crate::shapes::Binary;

/// The number of nodes, or the first fault and the value at fault.
fn check_plainly(slots: &[i32]) -> Result<usize, (Reason, Option<i32>)> {
    if let Some(&value) = slots.iter().find(|&&value| value < -1) {
        return Err((Reason::Malformed, Some(value)));
    }
    let mut seen = BTreeSet::new();
    let mut repeated = BTreeSet::new();
    let nodes = slots.iter().enumerate().filter(|&(_, &value)| value >= 0);
    for (earlier_nodes, (slot, &value)) in nodes.enumerate() {
        if slot > 2 * earlier_nodes {
            return Err((Reason::NotATree, Some(value)));
        }
        if !seen.insert(value) {
            repeated.insert(value);
        }
    }
    match (repeated.first(), seen.len()) {
        (Some(&value), _) => Err((Reason::DuplicateNode, Some(value))),
        (None, 0) => Err((Reason::EmptyTree, None)),
        (None, nodes) => Ok(nodes),
    }
}

#[test]
fn a_list_is_checked_and_counted_as_a_plain_loop_does_it() {
    let mut rng = Rng::with_seed(7);
    let mut outcomes = BTreeSet::new();
    for _ in 0..6000 {
        // The sizes and the spread of the values cover both sides of every block and table size.
        let nodes = 1 + (rng.usize(..3000) >> rng.u8(..10));
        let first = rng.i32(0..1 << 30) >> rng.u8(..32);
        let step = 1 << rng.u8(..8);
        let mut values: Vec<_> = (0..nodes as i32).map(|rank| first + rank * step).collect();
        rng.shuffle(&mut values);
        let mut slots = Binary::random(nodes, 1 << rng.u8(..10), &mut rng).slots(&values);
        for _ in 0..rng.u8(..3) {
            let slot = rng.usize(..slots.len());
            let repeat = values[rng.usize(..nodes)];
            slots[slot] =
                rng.choice([-1, -1, -2, i32::MIN, i32::MAX, 0, 255, repeat, repeat]).unwrap();
        }

        let bytes: Vec<_> = slots.iter().map(|slot| slot.to_le_bytes()).collect();
        let expected = check_plainly(&slots);
        outcomes.insert(format!("{:?}", expected.map(drop).map_err(|fault| fault.0)));
        match (LevelOrder::new(&bytes), expected) {
            (Ok(list), Ok(nodes)) => {
                assert_eq!((list.node_count(), count_nodes(&bytes)), (nodes, nodes));
                let question = Question::after(slots[rng.usize(..slots.len())]);
                assert_eq!(list.solve(&question), list.to_tree().solve(&question), "{slots:?}");
            }
            (Err(rejection), Err((reason, value))) => {
                assert_eq!(rejection.reason, reason, "{slots:?}");
                let mut words = rejection.message.split([' ', ',']);
                assert!(
                    value.is_none_or(|it| words.any(|word| word == it.to_string())),
                    "{rejection}"
                );
            }
            (ours, expected) => panic!("{ours:?} for {slots:?}, but expected {expected:?}"),
        }
    }
    assert_eq!(outcomes.len(), 5, "{outcomes:?}");
}

#[test]
fn a_list_that_fills_the_table_for_short_lists_is_still_checked() {
    for (first, nodes) in [0, 1].into_iter().flat_map(|first| (254..258).map(move |n| (first, n))) {
        let mut slots: Vec<i32> = (first..).take(nodes).collect();
        assert_eq!(LevelOrder::new(&slots).unwrap().node_count(), nodes);
        slots[nodes - 1] = first;
        assert_eq!(LevelOrder::new(&slots).unwrap_err().reason, Reason::DuplicateNode);
    }
}
