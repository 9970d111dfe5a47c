//! A process that loads a server through the SDK, checks every answer, and prints its games a second.

use std::{
    fs,
    io::Write,
    iter,
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use clap::ValueEnum;
use fastrand::Rng;
use tempfile::NamedTempFile;
use tokio::task::{JoinSet, spawn_blocking};
use treecolor_client::{Client, Compression, Game, Solution, Tree, blocking};

use crate::{
    argument, games, in_role,
    kinds::Opening,
    trees::{Shape, Values},
};

const TASKS: usize = 1000;

#[derive(clap::Args)]
pub struct Args {
    addresses: String,
    samples: PathBuf,
    way: Way,
    count: usize,
}

/// How the games are sent.
#[derive(Clone, Copy, ValueEnum)]
pub enum Way {
    Stream,
    BlockingStream,
    Gzip,
    Zstd,
    /// On a stream, and all share a tree that is made once.
    OneTree,
    /// By many tasks, each with one game at a time.
    Tasks,
    /// One game at a time.
    Lone,
    BlockingLone,
    /// Only their bytes, to a bare socket.
    Tcp,
}

/// Random games in a file, so that no process has to make them again.
///
/// It holds little-endian numbers. Each game is x, the second player's score, the number of slots,
/// and the slots.
pub struct SampleFile(NamedTempFile);

#[derive(Clone)]
struct Samples(Arc<[Sample]>);

struct Sample {
    x: i32,
    score: i32,
    slots: Vec<i32>,
}

/// Runs the process, and returns its games a second.
pub fn measure(addresses: &str, samples: &SampleFile, way: Way, count: usize) -> f64 {
    let mut command = in_role("sdk-load");
    command.arg(addresses).arg(samples.0.path()).arg(argument(way)).arg(count.to_string());
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().parse().unwrap()
}

pub async fn run(args: Args) {
    let count = args.count;
    let sending = match args.way {
        Way::BlockingStream | Way::BlockingLone => spawn_blocking(move || send_blocking(&args)),
        Way::Tcp => spawn_blocking(move || send_bare(&args)),
        _ => tokio::spawn(send(args)),
    };
    println!("{}", count as f64 / sending.await.unwrap());
}

/// Returns the seconds that it took.
async fn send(Args { addresses, samples, way, count }: Args) -> f64 {
    let samples = Samples::read(&samples);
    let builder = match way {
        Way::Gzip => Client::builder(addresses).compression(Compression::Gzip),
        Way::Zstd => Client::builder(addresses).compression(Compression::Zstd),
        _ => Client::builder(addresses),
    };
    let client = builder.connect().await.unwrap();
    let start = Instant::now();
    match way {
        Way::OneTree => {
            let mut answers = client.solve_all(iter::repeat_n(samples.game(0), count));
            for _ in 0..count {
                samples.check(0, &answers.next().await.unwrap().result.unwrap());
            }
        }
        Way::Tasks => from_tasks(&client, &samples, count, TASKS).await,
        Way::Lone => from_tasks(&client, &samples, count, 1).await,
        _ => {
            let mut answers = client.solve_all((0..count).map(|index| samples.game(index)));
            for index in 0..count {
                samples.check(index, &answers.next().await.unwrap().result.unwrap());
            }
        }
    }
    start.elapsed().as_secs_f64()
}

async fn from_tasks(client: &Client, samples: &Samples, count: usize, tasks: usize) {
    let mut running = JoinSet::new();
    for first in 0..tasks {
        let client = client.clone();
        let samples = samples.clone();
        running.spawn(async move {
            for index in (first..count).step_by(tasks) {
                samples.check(index, &client.solve(samples.game(index)).await.unwrap());
            }
        });
    }
    running.join_all().await;
}

fn send_blocking(args: &Args) -> f64 {
    let samples = Samples::read(&args.samples);
    let client = blocking::Client::connect(&args.addresses).unwrap();
    let start = Instant::now();
    if let Way::BlockingStream = args.way {
        let mut answers = client.solve_all((0..args.count).map(|index| samples.game(index)));
        for index in 0..args.count {
            samples.check(index, &answers.next().unwrap().result.unwrap());
        }
    } else {
        for index in 0..args.count {
            samples.check(index, &client.solve(samples.game(index)).unwrap());
        }
    }
    start.elapsed().as_secs_f64()
}

fn send_bare(args: &Args) -> f64 {
    let times = args.count / Samples::read(&args.samples).0.len();
    let bytes = fs::read(&args.samples).unwrap();
    let start = Instant::now();
    games::send_bare(&args.addresses, &bytes, times);
    start.elapsed().as_secs_f64()
}

impl SampleFile {
    pub fn new(nodes: usize, count: usize) -> Self {
        let mut rng = Rng::with_seed(nodes as u64);
        let mut file = NamedTempFile::new().unwrap();
        for index in 0..count {
            let opening = Opening::random(index, nodes, (Shape::Bushy, Values::Dense), &mut rng);
            let slots = opening.tree.level_order();
            let head = [opening.tree.values[opening.x], opening.score(), slots.len() as i32];
            let bytes: Vec<_> = head.into_iter().chain(slots).flat_map(i32::to_le_bytes).collect();
            file.write_all(&bytes).unwrap();
        }
        Self(file)
    }
}

impl Samples {
    fn read(file: &Path) -> Self {
        let bytes = fs::read(file).unwrap();
        let mut numbers = bytes.as_chunks().0.iter().copied().map(i32::from_le_bytes);
        let next_sample = || {
            let x = numbers.next()?;
            let score = numbers.next()?;
            let length = numbers.next()? as usize;
            Some(Sample { x, score, slots: numbers.by_ref().take(length).collect() })
        };
        Self(iter::from_fn(next_sample).collect())
    }

    fn game(&self, index: usize) -> Game {
        let sample = &self.0[index % self.0.len()];
        Game::new(Tree::level_order(&sample.slots), sample.x)
    }

    fn check(&self, index: usize, solution: &Solution) {
        assert_eq!(solution.score().second.cast_signed(), self.0[index % self.0.len()].score);
    }
}
