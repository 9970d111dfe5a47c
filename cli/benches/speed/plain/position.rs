//! A game in which both players have a node.

use rustc_hash::FxHashMap;
use treecolor_proto::v1::{self, Player};

use super::{
    messages::{board, rank, solution, step},
    rooted::Rooted,
    tree::Tree,
};

/// Each of the pairs has the first player's entry first.
pub struct Position<'a> {
    rooted: &'a Rooted<'a>,
    colors: Vec<Player>,
    counts: [i32; 2],
    /// The path from x to y, and the index in it of each player's furthest node.
    path: Vec<usize>,
    fronts: [usize; 2],
    mover: Option<Player>,
}

fn seat(player: Player) -> usize {
    usize::from(player == Player::Second)
}

fn opponent(player: Player) -> Player {
    if player == Player::First { Player::Second } else { Player::First }
}

impl<'a> Position<'a> {
    pub fn new(rooted: &'a Rooted<'a>, y: usize) -> Self {
        let x = rooted.order[0] as usize;
        let mut path = vec![y];
        while path[path.len() - 1] != x {
            path.push(rooted.parents[path[path.len() - 1]] as usize);
        }
        path.reverse();
        let mut colors = vec![Player::Unspecified; rooted.order.len()];
        colors[x] = Player::First;
        colors[y] = Player::Second;
        let fronts = [0, path.len() - 1];
        let mut position = Self { rooted, colors, counts: [1, 1], path, fronts, mover: None };
        position.pass_turn(Player::Second);
        position
    }

    fn gap(&self) -> usize {
        self.fronts[1] - self.fronts[0] - 1
    }

    fn step(&self, mover: Player) -> Option<usize> {
        let indices = [self.fronts[0] + 1, self.fronts[1] - 1];
        (self.gap() > 0).then(|| self.path[indices[seat(mover)]])
    }

    /// The node whose subtree the second player ends with.
    fn top_of_second(&self, mover: Player) -> usize {
        self.path[self.fronts[1] - (self.gap() + seat(mover)) / 2]
    }

    fn scores(&self, mover: Player) -> [i32; 2] {
        let second = self.rooted.sizes[self.top_of_second(mover)];
        [self.colors.len() as i32 - second, second]
    }

    fn is_legal(&self, mover: Player, node: usize) -> bool {
        self.colors[node] == Player::Unspecified
            && (self.colors[self.rooted.parents[node] as usize] == mover
                || self.step(mover) == Some(node))
    }

    fn play(&mut self, mover: Player, node: usize) {
        if self.step(mover) == Some(node) {
            self.fronts = [self.fronts[0] + 1 - seat(mover), self.fronts[1] - seat(mover)];
        }
        self.colors[node] = mover;
        self.counts[seat(mover)] += 1;
        self.pass_turn(mover);
    }

    fn pass_turn(&mut self, last: Player) {
        let can_move = |&player: &Player| {
            self.gap() > 0 || self.counts[seat(player)] < self.scores(player)[seat(player)]
        };
        self.mover = [opponent(last), last].into_iter().find(can_move);
    }

    pub fn replay(&mut self, moves: &[i32], mut played: Option<&mut Vec<v1::Move>>) -> Option<()> {
        if !moves.is_empty() {
            let nodes: FxHashMap<i32, u32> = self.rooted.values.iter().copied().zip(0..).collect();
            for value in moves {
                let node = *nodes.get(value)? as usize;
                let mover = self.mover.filter(|&mover| self.is_legal(mover, node))?;
                if let Some(played) = &mut played {
                    played.push(step(mover, *value));
                }
                self.play(mover, node);
            }
        }
        Some(())
    }

    fn legal_moves(&self, mover: Player) -> impl Iterator<Item = usize> {
        (0..self.colors.len()).filter(move |&node| self.is_legal(mover, node))
    }

    fn best(&self) -> Option<(Player, usize)> {
        let mover = self.mover?;
        let smallest = || self.legal_moves(mover).min_by_key(|&node| self.rooted.values[node]);
        Some((mover, self.step(mover).or_else(smallest)?))
    }

    pub fn solve(self, tree: &Tree, request: &v1::SolveRequest) -> v1::Solution {
        let nodes = self.colors.len() as i32;
        let values = self.rooted.values;
        let mover = self.mover.unwrap_or(Player::First);
        let best = self.best().map(|(mover, node)| (mover, values[node]));
        let mut solution = solution(nodes, self.scores(mover)[1], best);
        if request.top_moves > 0 || request.only_winning {
            let [stepping, waiting] =
                [mover, opponent(mover)].map(|next| self.scores(next)[seat(mover)]);
            let step = self.step(mover);
            let others = self.legal_moves(mover).filter(|&node| Some(node) != step);
            let moves = step.map(|node| (stepping, values[node])).into_iter();
            let moves = moves.chain(others.map(|node| (waiting, values[node]))).collect();
            solution.top_moves = rank(moves, usize::from(step.is_some()), mover, nodes, request);
        }
        if request.include_board {
            let owners = self.rooted.owners(Some(self.top_of_second(mover)));
            let is_legal = |node| self.is_legal(mover, node);
            solution.board = board(tree, &owners, |node| self.colors[node], is_legal);
        }
        if request.include_line {
            solution.line = self.line(Vec::new());
        }
        solution
    }

    pub fn line(mut self, mut line: Vec<v1::Move>) -> Vec<v1::Move> {
        let rooted = self.rooted;
        line.reserve(self.colors.len());
        while (line.is_empty() || self.gap() > 0)
            && let Some((mover, node)) = self.best()
        {
            line.push(step(mover, rooted.values[node]));
            self.play(mover, node);
        }
        let mut left = [Vec::new(), Vec::new()];
        for node in rooted.order.iter().map(|&node| node as usize) {
            if self.colors[node] == Player::Unspecified {
                self.colors[node] = self.colors[rooted.parents[node] as usize];
                left[seat(self.colors[node])].push(rooted.values[node]);
            }
        }
        let mover = self.mover.unwrap_or(Player::First);
        for turn in 0..left[0].len().max(left[1].len()) {
            for player in [mover, opponent(mover)] {
                line.extend(left[seat(player)].get(turn).map(|&node| step(player, node)));
            }
        }
        line
    }
}
