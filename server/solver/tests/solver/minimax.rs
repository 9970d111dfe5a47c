//! The rules of the game and an exhaustive search. It knows nothing of regions or gaps.

use std::collections::HashMap;

use treecolor_solver::{Player, Score};

/// Who holds which nodes, as bit sets, and who moved last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub held: [u32; 2],
    last: Player,
}

impl State {
    pub const EMPTY: Self = Self { held: [0, 0], last: Player::Second };

    pub fn owner(self, node: usize) -> Option<Player> {
        [Player::First, Player::Second]
            .into_iter()
            .find(|&it| self.held[it as usize] >> node & 1 == 1)
    }

    pub fn after(mut self, player: Player, node: usize) -> Self {
        self.held[player as usize] |= 1 << node;
        Self { last: player, ..self }
    }
}

pub struct Minimax {
    neighbours: Vec<u32>,
    known: HashMap<State, Score>,
}

impl Minimax {
    pub fn new(nodes: usize, edges: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut neighbours = vec![0; nodes];
        for (a, b) in edges {
            neighbours[a] |= 1 << b;
            neighbours[b] |= 1 << a;
        }
        Self { neighbours, known: HashMap::new() }
    }

    /// Whose turn it is and what they may color, unless the game is over.
    pub fn turn(&self, state: State) -> Option<(Player, Vec<usize>)> {
        [state.last.opponent(), state.last].into_iter().find_map(|player| {
            let own = state.held[player as usize];
            let moves: Vec<_> = (0..self.neighbours.len())
                .filter(|node| (state.held[0] | state.held[1]) & (1 << node) == 0)
                .filter(|&node| own == 0 || self.neighbours[node] & own != 0)
                .collect();
            (!moves.is_empty()).then_some((player, moves))
        })
    }

    pub fn score(&mut self, state: State) -> Score {
        if let Some(&score) = self.known.get(&state) {
            return score;
        }
        let score = match self.turn(state) {
            None => Score { first: state.held[0].count_ones(), second: state.held[1].count_ones() },
            Some((player, moves)) => moves
                .into_iter()
                .map(|node| self.score(state.after(player, node)))
                .max_by_key(|score| score.of(player))
                .unwrap(),
        };
        self.known.insert(state, score);
        score
    }

    /// The number of steps from `node` to the nearest of `targets`.
    pub fn distance(&self, node: usize, targets: u32) -> usize {
        let grow = |&reached: &u32| {
            let inside = (0..self.neighbours.len()).filter(|node| reached & (1 << node) != 0);
            Some(inside.fold(reached, |all, node| all | self.neighbours[node]))
        };
        std::iter::successors(Some(1 << node), grow).position(|near| near & targets != 0).unwrap()
    }
}
