//! Which nodes of a large tree are worth drawing: its landmarks, and the nodes near them.

use super::board::{Board, edges};

/// How many steps from a landmark a folded tree is still drawn. A tree without landmarks is drawn
/// as far from its root as fits.
const RADIUS: u8 = 4;
/// How many children of one node a folded tree shows, not counting landmarks. Those with the
/// smallest values are shown.
const SIBLINGS: usize = 8;
/// How many nodes a folded tree shows in addition to its landmarks.
const NEARBY: usize = 28;

/// The distance of a node that no search has reached.
const FAR: u8 = u8::MAX;

#[derive(Debug)]
pub(super) struct Selection {
    /// The nodes that every picture shows: the root, the landmarks, and the nodes at which the paths
    /// to the landmarks branch.
    pub(super) needed: Vec<usize>,
    /// The nodes that are shown if they fit. The nearest come first, so each is next to a node that
    /// is needed or comes earlier.
    pub(super) nearby: Vec<usize>,
}

impl Selection {
    pub(super) fn of(board: &Board<'_>) -> Self {
        let radius = if board.landmarks.is_empty() { NEARBY as u8 } else { RADIUS };
        let mut distances = distances_upward(board);
        spread_downward(board, &mut distances, radius);

        let mut nodes: Vec<_> =
            (0..distances.len()).filter(|&node| distances[node] <= radius).collect();
        nodes.sort_by_key(|&node| (distances[node], board.values[node]));
        let (needed, nearby) = nodes.split_at(nodes.partition_point(|&node| distances[node] == 0));
        Self { needed: needed.to_vec(), nearby: nearby.iter().copied().take(NEARBY).collect() }
    }
}

/// Gives each needed node the distance 0, and each node above one its distance from it.
fn distances_upward(board: &Board<'_>) -> Vec<u8> {
    let mut distances = vec![FAR; board.values.len()];
    distances[0] = 0;
    for &landmark in &board.landmarks {
        distances[landmark] = 0;
    }

    let mut is_above_landmark = vec![false; distances.len()];
    for (child, parent) in edges(&board.parents).rev() {
        let leads_to_landmark = distances[child] == 0 || is_above_landmark[child];
        if !leads_to_landmark {
            continue;
        }
        if is_above_landmark[parent] {
            // Another child leads to a landmark too, so the paths branch here.
            distances[parent] = 0;
        } else {
            distances[parent] = distances[parent].min(distances[child].saturating_add(1));
            is_above_landmark[parent] = true;
        }
    }
    distances
}

/// Passes the distances down to children, until `radius` is reached or enough nodes are near. It
/// goes one step at a time, so that only the children of nearby nodes are sorted.
fn spread_downward(board: &Board<'_>, distances: &mut [u8], radius: u8) {
    for reached in 0..radius {
        let nearby = distances.iter().filter(|distance| (1..=reached).contains(distance)).count();
        if nearby >= NEARBY {
            break;
        }
        let mut children: Vec<_> = edges(&board.parents)
            .filter(|&(_, parent)| distances[parent] == reached)
            .map(|(child, parent)| Child {
                parent: parent as u32,
                value: board.values[child],
                node: child as u32,
            })
            .collect();
        children.sort_unstable();
        for siblings in children.chunk_by(|a, b| a.parent == b.parent) {
            for child in siblings.iter().take(SIBLINGS) {
                let distance = &mut distances[child.node as usize];
                *distance = (*distance).min(reached + 1);
            }
        }
    }
}

/// Children are ordered by their parent, and then by their value.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Child {
    parent: u32,
    value: i32,
    node: u32,
}
