//! Shortening the long paths of a graph.
//!
//! Removing leaves from a chain is slow, because each step waits for a cache miss before it knows
//! where the next one is. So many walkers set out from edges all along the chain, and their misses
//! overlap. Each stops where the path branches, or where another walker has been. The stretch that
//! it walked is then replaced by one edge:
//!
//! ```text
//! before   a - b - c - d - e - f - g - h     one walker took b to e, and another h to f
//! after    a - b --------- e - f ----- h     c, d and g are skipped
//! ```
//!
//! The graph that is left is a tree exactly if the first one was. At ten million nodes, shortcuts make
//! a chain more than twice as fast.

use std::{collections::HashMap, ops::Range};

use prefetch_index::prefetch_index;

use super::{graph::Graph, links::Links};

/// This many walk at a time, which is about as many misses as a processor can wait for.
const WALKERS: usize = 32;
/// Walks start from one edge in this many.
const SPACING: usize = 512;
/// The degree that marks a vertex as walked.
const WALKED: u32 = 0;

/// The edges that stand for longer paths.
pub(super) struct Shortcuts {
    /// The vertices that were walked. Each walker fills a part of its own.
    trail: Vec<u32>,
    /// For the first and the last vertex of a stretch, the vertices between them in the trail.
    skipped: HashMap<[u32; 2], Range<usize>>,
}

/// A move along an edge.
#[derive(Clone, Copy)]
pub(super) struct Step {
    from: u32,
    to: u32,
}

struct Walker {
    next: Step,
    /// The part of the trail that it has walked since it last set out.
    stretch: Range<usize>,
}

/// The steps from which walkers set out: both ways along a sample of the edges.
pub(super) fn starts(graph: &Graph) -> Vec<Step> {
    let sample = (SPACING..graph.edge_count()).step_by(SPACING).map(|index| graph.edge(index));
    sample.flat_map(|[a, b]| [Step { from: a, to: b }, Step { from: b, to: a }]).collect()
}

impl Shortcuts {
    /// Shortens the paths on which the `starts` lie. The graph has so many `vertices` left, and a
    /// vertex that has been removed from it has the degree 1.
    pub(super) fn make(links: &mut [Links], starts: &[Step], vertices: usize) -> Self {
        let (trail, stretches) = walk(links, starts, vertices / WALKERS);
        let mut skipped = HashMap::new();
        for stretch in stretches {
            let path = &trail[stretch.clone()];
            let first = path[0];
            let last = path[path.len() - 1];
            links[first as usize].degree = 2;
            links[last as usize].degree = 2;
            if let [_, second, ..] = *path
                && let [.., next_to_last, _] = *path
            {
                links[first as usize].neighbours ^= second ^ last;
                links[last as usize].neighbours ^= next_to_last ^ first;
                skipped.insert([first, last], stretch.start + 1..stretch.end - 1);
            }
        }
        Self { trail, skipped }
    }

    /// The number of vertices that are no longer in the graph.
    pub(super) fn skipped_count(&self) -> usize {
        self.skipped.values().map(Range::len).sum()
    }

    /// The vertices that an edge skips, in order from its end `a`. An ordinary edge skips none.
    pub(super) fn between(&self, a: u32, b: u32) -> impl Iterator<Item = u32> {
        let skipped = |ends| &self.trail[self.skipped.get(&ends).cloned().unwrap_or_default()];
        skipped([a, b]).iter().chain(skipped([b, a]).iter().rev()).copied()
    }
}

/// Lets the walkers take turns for so many `rounds`. Returns their trail, and its stretches.
fn walk(links: &mut [Links], starts: &[Step], rounds: usize) -> (Vec<u32>, Vec<Range<usize>>) {
    let mut starts = starts.iter().copied();
    let mut trail = vec![0; WALKERS * rounds];
    let mut stretches = Vec::new();
    let mut walkers = Vec::new();
    for part in 0..WALKERS {
        let stretch = part * rounds..part * rounds;
        walkers.extend(next_start(&mut starts, links).map(|next| Walker { next, stretch }));
    }
    for _ in 0..rounds {
        walkers.retain_mut(|walker| {
            if !walker.next.is_open(links) {
                stretches.extend(walker.end_stretch());
                let Some(start) = next_start(&mut starts, links) else { return false };
                walker.next = start;
            }
            walker.take_step(links, &mut trail);
            true
        });
    }
    stretches.extend(walkers.iter_mut().filter_map(Walker::end_stretch));
    (trail, stretches)
}

/// Takes the next start whose edge is still in the graph, and leads to where nobody has walked.
fn next_start(starts: &mut impl Iterator<Item = Step>, links: &[Links]) -> Option<Step> {
    starts.find(|step| links[step.from as usize].degree != 1 && step.is_open(links))
}

impl Step {
    /// Whether it leads to a vertex in the middle of a path, and nobody has walked there.
    fn is_open(self, links: &[Links]) -> bool {
        links[self.to as usize].degree == 2
    }
}

impl Walker {
    fn take_step(&mut self, links: &mut [Links], trail: &mut [u32]) {
        let Step { from, to } = self.next;
        trail[self.stretch.end] = to;
        self.stretch.end += 1;
        links[to as usize].degree = WALKED;
        self.next = Step { from: to, to: links[to as usize].neighbours ^ from };
        // This arrives in the cache while the other walkers have their turns.
        prefetch_index(&*links, self.next.to as usize);
    }

    /// Begins a new stretch, and returns the old one unless it is empty.
    fn end_stretch(&mut self) -> Option<Range<usize>> {
        let ended = self.stretch.clone();
        self.stretch.start = ended.end;
        (!ended.is_empty()).then_some(ended)
    }
}
