//! What it costs to make a tree in the SDK, and to read and write a game with `serde`.

use std::{hint::black_box, time::Instant};

use fastrand::Rng;
use serde_json::{from_str, to_string};
use treecolor_client::{Game, KeyedGame, KeyedTree, Tree};

use crate::{
    median,
    trees::{self, Shape, Values},
};

const SIZES: [usize; 3] = [99, 10_001, 1_000_001];
const ROUNDS: usize = 5;
const NODES_A_ROUND: usize = 1_000_000;

/// One tree, in each way that a user may hold it.
struct Sample {
    slots: Vec<i32>,
    options: Vec<Option<i32>>,
    /// The nodes in level order, each with the places of its children.
    nodes: Vec<(i32, [Option<usize>; 2])>,
    edges: Vec<(i32, i32)>,
    names: Vec<(String, String)>,
    game: Game,
    keyed: KeyedGame<String>,
    list_json: String,
    game_json: String,
    keyed_json: String,
}

impl Sample {
    fn new(size: usize) -> Self {
        let tree = trees::Tree::new(size, Shape::Bushy, Values::Sparse, &mut Rng::with_seed(1));
        let slots = tree.level_order();
        let options = Vec::from_iter(slots.iter().map(|&slot| (slot >= 0).then_some(slot)));
        let (mut nodes, mut edges) = (vec![(slots[0], [None; 2])], Vec::new());
        for (place, &value) in slots[1..].iter().enumerate().filter(|(_, value)| **value >= 0) {
            nodes[place / 2].1[place % 2] = Some(nodes.len());
            edges.push((nodes[place / 2].0, value));
            nodes.push((value, [None; 2]));
        }
        let name = |value| format!("user-{value}");
        let names = Vec::from_iter(edges.iter().map(|&(a, b)| (name(a), name(b))));
        let game = Game::opening(Tree::level_order(&slots));
        let keyed = KeyedGame::opening(KeyedTree::edges(&names));
        let [list_json, game_json, keyed_json] =
            [to_string(&options), to_string(&game), to_string(&keyed)].map(Result::unwrap);
        Self { slots, options, nodes, edges, names, game, keyed, list_json, game_json, keyed_json }
    }

    fn linked(&self) -> Tree {
        Tree::linked(Some(0), |at| (self.nodes[at].0, self.nodes[at].1[0], self.nodes[at].1[1]))
    }
}

fn keep<T>(made: T) {
    black_box(made);
}

type Work = fn(&Sample);

/// The rows that begin with "beside" are what `serde_json` alone takes for the row above.
const ROWS: [(&str, Work); 13] = [
    ("`Tree::level_order` of `i32`", |it| keep(Tree::level_order(&it.slots))),
    ("`Tree::level_order` of `Option`", |it| keep(Tree::level_order(&it.options))),
    ("`Tree::text`", |it| keep(Tree::text(&it.list_json))),
    ("`Tree::edges`", |it| keep(Tree::edges(&it.edges))),
    ("`Tree::linked`", |it| keep(it.linked())),
    ("`KeyedTree` of numbers", |it| keep(KeyedTree::edges(&it.edges))),
    ("`KeyedTree` of `&str`", |it| {
        keep(KeyedTree::edges(it.names.iter().map(|(a, b)| (a.as_str(), b.as_str()))));
    }),
    ("reading a `Game`", |it| keep(from_str::<Game>(&it.game_json).unwrap())),
    ("beside a `Vec`", |it| keep(from_str::<Vec<Option<i32>>>(&it.list_json).unwrap())),
    ("writing a `Game`", |it| keep(to_string(&it.game).unwrap())),
    ("beside a `Vec`", |it| keep(to_string(&it.options).unwrap())),
    ("reading a `KeyedGame`", |it| keep(from_str::<KeyedGame<String>>(&it.keyed_json).unwrap())),
    ("writing a `KeyedGame`", |it| keep(to_string(&it.keyed).unwrap())),
];

pub fn run() {
    let samples = SIZES.map(Sample::new);
    println!("\n| ns a node | 99 nodes | 10,001 | 1,000,001 |\n|---|---|---|---|");
    for (name, work) in ROWS {
        let cells = samples.each_ref().map(|sample| {
            let times = NODES_A_ROUND.div_ceil(sample.nodes.len() + 1);
            let round = |_| {
                let started = Instant::now();
                (0..times).for_each(|_| work(black_box(sample)));
                started.elapsed().as_secs_f64() * 1e9 / (times * sample.nodes.len()) as f64
            };
            format!("{:.1}", median((0..ROUNDS).map(round).collect()))
        });
        println!("| {name} | {} |", cells.join(" | "));
    }
}
