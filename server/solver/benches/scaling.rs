//! Shows that listing and replaying moves take linear time: `cargo bench -p treecolor-solver`.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use fastrand::Rng;
use treecolor_solver::{Question, Rejection, Tree};

const SIZES: [usize; 2] = [100_000, 1_000_000];
const ROUNDS: usize = 9;
const TASKS: [&str; 4] = ["rate all openings", "rate all replies", "the line", "replay the line"];

/// Gives the parent of a node.
type Shape = fn(usize, &mut Rng) -> usize;

const SHAPES: [(&str, Shape); 4] = [
    ("path", |node, _| node - 1),
    ("star", |_, _| 0),
    ("comb", |node, _| (node - 1) & !1),
    ("random", |node, rng| rng.usize(..node)),
];

fn main() -> Result<(), Rejection> {
    println!("| tree | task | 100,000 nodes | 1,000,000 nodes | ratio |\n|---|---|---|---|---|");
    for (name, shape) in SHAPES {
        let games = [game(shape, SIZES[0])?, game(shape, SIZES[1])?];
        for (index, task) in TASKS.iter().enumerate() {
            let mut times = [Vec::new(), Vec::new()];
            for _ in 0..ROUNDS {
                for ((tree, questions), times) in games.iter().zip(&mut times) {
                    let start = Instant::now();
                    black_box(tree.solve(&questions[index])?);
                    times.push(start.elapsed());
                }
            }
            let [small, large] = times.map(median);
            let ratio = large.div_duration_f64(small);
            println!("| {name} | {task} | {small:.1?} | {large:.1?} | {ratio:.1} |");
        }
    }
    Ok(())
}

/// A tree with shuffled values, and a question for each task.
fn game(shape: Shape, nodes: usize) -> Result<(Tree, [Question; 4]), Rejection> {
    let mut rng = Rng::with_seed(1);
    let mut values: Vec<i32> = (1..=nodes as i32).collect();
    rng.shuffle(&mut values);
    let parents: Vec<i32> = (1..nodes).map(|node| values[shape(node, &mut rng)]).collect();
    let tree = Tree::from_edges(&parents, &values[1..])?;

    let mut openings = Question::opening();
    let x = values[nodes / 3];
    let mut replies = Question::after(x);
    let mut line = Question::after(x);
    let mut replay = Question::after(x);
    openings.top_moves = usize::MAX;
    replies.top_moves = usize::MAX;
    line.include_line = true;
    let mut moves = tree.solve(&line)?.line.into_iter().map(|step| step.node);
    replay.y = moves.next();
    replay.moves = moves.collect();
    Ok((tree, [openings, replies, line, replay]))
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
