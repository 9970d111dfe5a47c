//! Summing up the edges at each vertex.

use super::graph::Graph;
use crate::tree::value::Value;

/// The edges at a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Links {
    pub(super) degree: u32,
    /// The XOR of their far ends. When one edge is left, this is its far end.
    pub(super) neighbours: u32,
}

impl Links {
    #[inline]
    fn add(&mut self, neighbour: u32) {
        self.degree += 1;
        self.neighbours ^= neighbour;
    }
}

/// The links of each vertex. Each `scratch` list has a place for every edge, and may be overwritten.
pub(super) fn of(graph: &Graph<'_, impl Value>, scratch: [&mut [u32]; 2]) -> Vec<Links> {
    /// Up to here the links fit in a processor's last cache, and grouping them does not pay.
    const FEW_VERTICES: usize = 1 << 21;
    /// The links of 2^16 vertices take 512 KiB, which fits in the cache of one core.
    const GROUP_BITS: u32 = 16;
    if graph.vertices <= FEW_VERTICES {
        in_edge_order(graph)
    } else {
        by_groups(graph, GROUP_BITS, scratch)
    }
}

fn in_edge_order(graph: &Graph<'_, impl Value>) -> Vec<Links> {
    let mut links = vec![Links::default(); graph.vertices];
    for [a, b] in graph.edges() {
        links[a as usize].add(b);
        links[b as usize].add(a);
    }
    links
}

/// Sorts the edges into groups of 2^`bits` vertices first, by each of their ends in turn. The links
/// of one group then stay in the cache while its edges are added.
fn by_groups(
    graph: &Graph<'_, impl Value>,
    bits: u32,
    [near_ends, far_ends]: [&mut [u32]; 2],
) -> Vec<Links> {
    let mut links = vec![Links::default(); graph.vertices];
    for (near, far) in [(graph.sources, graph.targets), (graph.targets, graph.sources)] {
        // Where the next edge of each group goes.
        let mut next = vec![0; (graph.vertices >> bits) + 2];
        near.iter().for_each(|end| next[(end.get() as usize >> bits) + 1] += 1);
        (1..next.len()).for_each(|group| next[group] += next[group - 1]);
        for (near, far) in near.iter().zip(far) {
            let place = &mut next[near.get() as usize >> bits];
            (near_ends[*place], far_ends[*place]) = (near.get() as u32, far.get() as u32);
            *place += 1;
        }
        for (&near, &far) in near_ends[..near.len()].iter().zip(&*far_ends) {
            links[near as usize].add(far);
        }
    }
    links
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grouping_the_edges_changes_no_link() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (edges, vertices) = (rng.usize(1..300), rng.usize(1..300));
            let [sources, targets]: [Vec<_>; 2] =
                [(); 2].map(|()| (0..edges).map(|_| rng.i32(0..vertices as i32)).collect());
            let graph = Graph { sources: &sources, targets: &targets, vertices };
            let scratch = [&mut [7; 300][..], &mut [7; 300]];
            assert_eq!(by_groups(&graph, rng.u32(..10), scratch), in_edge_order(&graph));
        }
    }
}
