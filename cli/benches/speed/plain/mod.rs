//! What a good engineer would write in a day: prost's messages, flat arrays, FxHash for repeated values
//! and for edges, and serde_json for text.
//!
//! It takes every form and question, and checks its input as treecolor does, but says only that it is
//! bad. It shares no code with the solver.

mod messages;
mod position;
mod rooted;
mod tree;

use std::cmp::Reverse;

use treecolor_proto::v1::{self, Player, Side};

pub use self::messages::solution;
use self::{
    messages::{rank, step},
    position::Position,
    rooted::Rooted,
    tree::Tree,
};

/// The solution, or `None` for a bad request.
pub fn solve(mut request: v1::SolveRequest) -> Option<v1::Solution> {
    let tree = Tree::take_from(&mut request)?;
    if tree.values.is_empty() || request.n.is_some_and(|n| n as usize != tree.values.len()) {
        return None;
    }
    let sizes = tree.sizes();
    match request.x {
        Some(x) => after(&tree, tree.find(x)?, sizes, &request),
        None if request.find_opening => opening(&tree, sizes, &request),
        None => None,
    }
}

fn wants_ratings(request: &v1::SolveRequest) -> bool {
    request.top_moves > 0 || request.only_winning
}

fn opening(tree: &Tree, sizes: Vec<i32>, request: &v1::SolveRequest) -> Option<v1::Solution> {
    let nodes = sizes[0];
    let mut largest_regions: Vec<_> = sizes.iter().map(|size| nodes - size).collect();
    for (&parent, &size) in tree.parents.iter().zip(&sizes).skip(1) {
        largest_regions[parent as usize] = largest_regions[parent as usize].max(size);
    }
    let scores = largest_regions.iter().map(|region| nodes - region);
    let openings = scores.zip(tree.values.iter().copied());
    let (own, best) = openings.clone().min_by_key(|&(own, node)| (Reverse(own), node))?;
    let mut solution = solution(nodes, nodes - own, Some((Player::First, best)));
    if wants_ratings(request) {
        solution.top_moves = rank(openings.collect(), 0, Player::First, nodes, request);
    }
    let &v1::SolveRequest { include_line, include_board, .. } = request;
    if include_line || include_board {
        let lists = v1::SolveRequest { include_line, include_board, ..Default::default() };
        let later = after(tree, tree.find(best)?, sizes, &lists)?;
        if include_line {
            solution.line = [vec![step(Player::First, best)], later.line].concat();
        }
        let uncolored = |node| v1::BoardNode { color: 0, is_legal_move: true, ..node };
        solution.board = later.board.into_iter().map(uncolored).collect();
    }
    Some(solution)
}

fn after(
    tree: &Tree,
    x: usize,
    sizes: Vec<i32>,
    request: &v1::SolveRequest,
) -> Option<v1::Solution> {
    let regions = regions(tree, x, &sizes);
    let mut played = vec![step(Player::First, tree.values[x])];
    let solution = match request.y {
        Some(y) => {
            let rooted = Rooted::new(tree, sizes, x);
            let mut position = Position::new(&rooted, tree.find(y).filter(|&y| y != x)?);
            played.push(step(Player::Second, y));
            position.replay(&request.moves, request.include_played.then_some(&mut played))?;
            position.solve(tree, request)
        }
        None if request.moves.is_empty() => reply(tree, x, sizes, regions.first(), request)?,
        None => return None,
    };
    if !request.include_played {
        played.clear();
    }
    Some(v1::Solution { regions, played, ..solution })
}

/// The three largest regions around x.
fn regions(tree: &Tree, x: usize, sizes: &[i32]) -> Vec<v1::Region> {
    let region = |node: usize, size, side: Side| v1::Region {
        node: Some(tree.values[node]),
        size,
        side: side.into(),
    };
    let children = (x + 1..sizes.len()).filter(|&node| tree.parents[node] as usize == x);
    let mut regions: Vec<_> =
        children.map(|child| region(child, sizes[child], tree.sides[child])).collect();
    if x != 0 {
        regions.push(region(tree.parents[x] as usize, sizes[0] - sizes[x], tree.sides[0]));
    }
    regions.sort_unstable_by_key(|region| (Reverse(region.size), region.node));
    regions.truncate(3);
    regions
}

/// Solves the position in which only x is colored, given the `largest` region around it.
fn reply(
    tree: &Tree,
    x: usize,
    sizes: Vec<i32>,
    largest: Option<&v1::Region>,
    request: &v1::SolveRequest,
) -> Option<v1::Solution> {
    let nodes = sizes[0];
    let best = largest.map(v1::Region::node);
    let second = largest.map_or(0, |region| region.size);
    let mut solution = solution(nodes, second, best.map(|y| (Player::Second, y)));
    if !(wants_ratings(request) || request.include_line || request.include_board) {
        return Some(solution);
    }
    let rooted = Rooted::new(tree, sizes, x);
    if wants_ratings(request) {
        solution.top_moves = rank(rooted.replies(), 0, Player::Second, nodes, request);
    }
    if let Some(y) = best.filter(|_| request.include_line) {
        solution.line = Position::new(&rooted, tree.find(y)?).line(vec![step(Player::Second, y)]);
    }
    if request.include_board {
        let owners = rooted.owners(best.and_then(|y| tree.find(y)));
        let color = |node| if node == x { Player::First } else { Player::Unspecified };
        solution.board = messages::board(tree, &owners, color, |node| node != x);
    }
    Some(solution)
}
