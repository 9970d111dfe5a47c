//! The solver against the rules-only search.

use std::{cmp::Reverse, collections::HashSet};

use fastrand::Rng;
use treecolor_solver::{BoardNode, LevelOrder, Player, Question, RatedMove, Reason, Tree};

use crate::{
    minimax::{Minimax, State},
    shapes::{self, Binary, Edges},
};

struct Referee {
    tree: Tree,
    values: Vec<i32>,
    minimax: Minimax,
}

impl Referee {
    fn new(edges: &Edges, rng: &mut Rng) -> Self {
        let values = shapes::values(edges.len() + 1, rng);
        let minimax = Minimax::new(values.len(), edges.iter().copied());
        Self { tree: shapes::from_edges(edges, &values, rng), values, minimax }
    }

    fn question(&self, played: &[usize]) -> Question {
        let mut played = played.iter().map(|&node| self.values[node]);
        let mut question = played.next().map_or_else(Question::opening, Question::after);
        question.y = played.next();
        question.moves = played.collect();
        question
    }

    /// Checks all that the solver says of `state`, which `played` leads to.
    fn check(&mut self, state: State, played: &[usize]) {
        let mut question = self.question(played);
        let plain = self.tree.solve(&question).unwrap();
        question.top_moves = 2;
        let two = self.tree.solve(&question).unwrap().top_moves;
        question.top_moves = usize::MAX;
        question.include_line = true;
        question.include_played = true;
        question.include_board = true;
        let full = self.tree.solve(&question).unwrap();
        question.only_winning = true;
        let winning = self.tree.solve(&question).unwrap();
        let context = format!("{question:?} on {:?}", self.tree);

        let turn = self.minimax.turn(state);
        let ranked = self.ranked(state);
        for solution in [&plain, &full] {
            assert_eq!(solution.score, self.minimax.score(state), "{context}");
            assert_eq!(solution.to_move, turn.as_ref().map(|turn| turn.0), "{context}");
            assert_eq!(solution.best_move, ranked.first().map(|best| best.0), "{context}");
        }
        let rated: Vec<_> = full.top_moves.iter().map(|rated| (rated.node, rated.score)).collect();
        assert_eq!(rated, ranked, "{context}");
        let wins = |rated: &&RatedMove| {
            full.to_move.is_some_and(|mover| 2 * rated.score.of(mover) as usize > self.values.len())
        };
        assert!(winning.top_moves.iter().eq(full.top_moves.iter().filter(wins)), "{context}");
        assert_eq!((winning.best_move, &winning.line), (full.best_move, &full.line), "{context}");
        assert_eq!(two, full.top_moves[..ranked.len().min(2)], "{context}");
        assert!(plain.top_moves.is_empty() && plain.line.is_empty(), "{context}");

        assert_eq!(full.line.first().map(|first| first.node), full.best_move, "{context}");
        assert_eq!(full.played.len(), played.len(), "{context}");
        for (step, &node) in full.played.iter().zip(played) {
            assert_eq!((step.node, Some(step.player)), (self.values[node], state.owner(node)));
        }
        assert!(plain.played.is_empty() && plain.board.is_empty(), "{context}");
        let mut end = state;
        for step in &full.line {
            let node = self.values.iter().position(|&value| value == step.node).unwrap();
            let (player, moves) = self.minimax.turn(end).unwrap();
            assert!(player == step.player && moves.contains(&node), "{context}");
            end = end.after(player, node);
            assert_eq!(self.minimax.score(end), full.score, "{context}");
        }
        assert_eq!(self.minimax.turn(end), None, "{context}");

        let legal = turn.map(|turn| turn.1).unwrap_or_default();
        self.check_board(&question, state, end, &legal);
        self.check_listed_board(&full.board, state, end, &legal);
        for node in (0..self.values.len()).filter(|node| !legal.contains(node)) {
            let rejection =
                self.tree.solve(&self.question(&[played, &[node]].concat())).unwrap_err();
            assert_eq!(rejection.reason, Reason::IllegalMove, "{node} after {context}");
        }
    }

    /// Checks the board of `state`, from which the solver's line leads to `end`.
    fn check_board(&self, question: &Question, state: State, end: State, legal: &[usize]) {
        let board = self.tree.board(question).unwrap();
        for (index, node) in self.tree.nodes().enumerate() {
            let node = self.values.iter().position(|&value| value == node.value).unwrap();
            assert_eq!(board.colors[index], state.owner(node));
            assert_eq!(Some(board.owners[index]), end.owner(node));
        }
        let mut legal: Vec<_> = legal.iter().map(|&node| self.values[node]).collect();
        legal.sort_unstable();
        assert_eq!(board.legal_moves, legal);
        let touches = |node| {
            state.owner(node) == Some(Player::Second)
                && self.minimax.distance(node, state.held[0]) == 1
        };
        assert_eq!(board.have_colors_met, (0..self.values.len()).any(touches));
    }

    /// Checks the board in the solution of `state`, from which the solver's line leads to `end`.
    fn check_listed_board(&self, board: &[BoardNode], state: State, end: State, legal: &[usize]) {
        assert_eq!(board.len(), self.values.len());
        for listed in board {
            let node = self.values.iter().position(|&value| value == listed.node).unwrap();
            assert_eq!(listed.color, state.owner(node));
            assert_eq!(Some(listed.owner), end.owner(node));
            assert_eq!(listed.is_legal_move, legal.contains(&node));
        }
    }

    /// The legal moves by score, then the step toward the opponent, then by value.
    fn ranked(&mut self, state: State) -> Vec<(i32, treecolor_solver::Score)> {
        let Some((player, moves)) = self.minimax.turn(state) else { return Vec::new() };
        let [own, other] = [player, player.opponent()].map(|player| state.held[player as usize]);
        let mut ranked = Vec::new();
        for node in moves {
            let is_step = own != 0 && {
                let held = (0..self.values.len()).filter(|node| own & (1 << node) != 0);
                let nearest = held.map(|held| self.minimax.distance(held, other)).min().unwrap();
                self.minimax.distance(node, other) < nearest
            };
            ranked.push((
                self.minimax.score(state.after(player, node)),
                is_step,
                self.values[node],
            ));
        }
        ranked.sort_by_key(|&(score, is_step, value)| (Reverse(score.of(player)), !is_step, value));
        ranked.into_iter().map(|(score, _, value)| (value, score)).collect()
    }
}

#[test]
fn the_classic_answer_is_right_on_every_binary_shape_of_up_to_7_nodes() {
    let mut rng = Rng::with_seed(1);
    let mut games = 0;
    for (nodes, shape) in (1..=7).flat_map(|n| Binary::all(n).into_iter().map(move |s| (n, s))) {
        let values = shapes::values(nodes, &mut rng);
        let slots = shape.slots(&values);
        let list = LevelOrder::new(&slots).unwrap();
        let mut minimax = Minimax::new(nodes, shape.edges().into_iter());
        for (node, &x) in values.iter().enumerate() {
            let expected = minimax.score(State::EMPTY.after(Player::First, node));
            assert_eq!(list.solve(&Question::after(x)).unwrap().score, expected, "{slots:?}, {x}");
            assert_eq!(list.to_tree().solve(&Question::after(x)).unwrap().score, expected);
            games += 1;
        }
    }
    // The sum of n times the nth Catalan number.
    assert_eq!(games, 4081);
}

#[test]
fn every_reachable_position_of_every_tree_of_up_to_8_nodes_is_solved() {
    let mut rng = Rng::with_seed(2);
    let trees: Vec<_> = (1..=8).flat_map(shapes::all_trees).collect();
    assert_eq!(trees.len(), 1 + 1 + 1 + 2 + 3 + 6 + 11 + 23);
    for edges in trees {
        let mut referee = Referee::new(&edges, &mut rng);
        let mut seen = HashSet::new();
        let mut pending = vec![(State::EMPTY, Vec::new())];
        while let Some((state, played)) = pending.pop() {
            referee.check(state, &played);
            let Some((player, moves)) = referee.minimax.turn(state) else { continue };
            for node in moves.into_iter().filter(|&node| seen.insert(state.after(player, node))) {
                pending.push((state.after(player, node), [&played[..], &[node]].concat()));
            }
        }
    }
}

#[test]
fn random_games_on_larger_trees_are_solved_at_every_move() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..60 {
        let nodes = rng.usize(9..=21);
        let reach = rng.usize(2..=4);
        // The search is exponential in the number of leaves, so only small trees may be bushy.
        let reach = if nodes <= 13 { nodes } else { reach };
        let edges =
            (1..nodes).map(|node| (node, rng.usize(node.saturating_sub(reach)..node))).collect();
        let mut referee = Referee::new(&edges, &mut rng);
        let mut state = State::EMPTY;
        let mut played = Vec::new();
        referee.check(state, &played);
        while let Some((player, moves)) = referee.minimax.turn(state) {
            let node = rng.choice(moves).unwrap();
            state = state.after(player, node);
            played.push(node);
            referee.check(state, &played);
        }
    }
}
