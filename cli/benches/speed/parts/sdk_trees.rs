//! What it costs to make a tree in the SDK, and to read and write a game with `serde`.

use std::{hint::black_box, time::Instant};

use fastrand::Rng;
use serde_json::{from_str, to_string};
use treecolor_client::{Game, KeyedGame, KeyedTree, Tree};

use crate::{
    report,
    trees::{self, Shape, Values},
};

const SIZES: [usize; 3] = [99, 10_001, 1_000_001];
const ROUNDS: usize = 3;
const NODES_A_ROUND: usize = 1_000_000;

/// One tree, in each way that a user may hold sample.
struct Sample {
    slots: Vec<i32>,
    options: Vec<Option<i32>>,
    /// The nodes in level order, each with the indices of its children.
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
        let mut nodes = vec![(slots[0], [None; 2])];
        let mut edges = Vec::new();
        for (index, &value) in slots[1..].iter().enumerate().filter(|(_, value)| **value >= 0) {
            nodes[index / 2].1[index % 2] = Some(nodes.len());
            edges.push((nodes[index / 2].0, value));
            nodes.push((value, [None; 2]));
        }
        let name = |value| format!("user-{value}");
        let names = Vec::from_iter(edges.iter().map(|&(a, b)| (name(a), name(b))));
        let game = Game::opening(Tree::level_order(&slots));
        let keyed = KeyedGame::opening(KeyedTree::edges(&names));
        let list_json = to_string(&options).unwrap();
        let game_json = to_string(&game).unwrap();
        let keyed_json = to_string(&keyed).unwrap();
        Self { slots, options, nodes, edges, names, game, keyed, list_json, game_json, keyed_json }
    }

    fn linked(&self) -> Tree {
        Tree::linked(Some(0), |index| {
            let (value, [left, right]) = self.nodes[index];
            (value, left, right)
        })
    }
}

fn keep<T>(made: T) {
    black_box(made);
}

type Work = fn(&Sample);

const ROWS: [(&str, Work); 13] = [
    ("`Tree::level_order` of `i32`", |sample| keep(Tree::level_order(&sample.slots))),
    ("`Tree::level_order` of `Option`", |sample| keep(Tree::level_order(&sample.options))),
    ("`Tree::text`", |sample| keep(Tree::text(&sample.list_json))),
    ("`Tree::edges`", |sample| keep(Tree::edges(&sample.edges))),
    ("`Tree::linked`", |sample| keep(sample.linked())),
    ("`KeyedTree` of numbers", |sample| keep(KeyedTree::edges(&sample.edges))),
    ("`KeyedTree` of `&str`", |sample| {
        keep(KeyedTree::edges(sample.names.iter().map(|(a, b)| (a.as_str(), b.as_str()))));
    }),
    ("reading a `Game`", |sample| keep(from_str::<Game>(&sample.game_json).unwrap())),
    ("reading a `Vec`, to compare", |sample| {
        keep(from_str::<Vec<Option<i32>>>(&sample.list_json).unwrap())
    }),
    ("writing a `Game`", |sample| keep(to_string(&sample.game).unwrap())),
    ("writing a `Vec`, to compare", |sample| keep(to_string(&sample.options).unwrap())),
    ("reading a `KeyedGame`", |sample| {
        keep(from_str::<KeyedGame<String>>(&sample.keyed_json).unwrap())
    }),
    ("writing a `KeyedGame`", |sample| keep(to_string(&sample.keyed).unwrap())),
];

pub fn run() {
    let samples = SIZES.map(Sample::new);
    report::head("ns a node", SIZES.map(|nodes| format!("{} nodes", report::count(nodes))));
    for (name, work) in ROWS {
        let cells = samples.each_ref().map(|sample| {
            let times = NODES_A_ROUND.div_ceil(sample.nodes.len() + 1);
            let round = |_| {
                let started = Instant::now();
                for _ in 0..times {
                    work(black_box(sample));
                }
                started.elapsed().as_secs_f64() * 1e9 / (times * sample.nodes.len()) as f64
            };
            report::figure(report::median((0..ROUNDS).map(round).collect()))
        });
        report::row(name, cells);
    }
}
