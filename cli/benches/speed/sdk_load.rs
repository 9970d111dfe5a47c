//! A program that loads a server through the SDK, checks every answer, and prints one figure.

use std::{fs, sync::Arc, time::Instant};

use treecolor_client::{Client, Game, Solution, Tree};

const TASKS: usize = 1000;

/// Each is x, the second player's score, and the tree's slots.
type Samples = Arc<[Vec<i32>]>;

/// The arguments are the addresses, a file of samples, the way to send them, and how many to send.
pub async fn run(args: &[&str]) {
    let [addresses, file, way, count] = args[..] else { panic!("{args:?}") };
    let (samples, count) = (read(file), count.parse().unwrap());
    let (client, way) = (Client::connect(addresses).await.unwrap(), way.to_owned());
    let measuring = async move {
        let started = Instant::now();
        match way.as_str() {
            "stream" => stream(&client, &samples, count).await,
            "tasks" => tasks(&client, &samples, count).await,
            _ => return lone(&client, &samples, count).await,
        }
        count as f64 / started.elapsed().as_secs_f64()
    };
    println!("{}", tokio::spawn(measuring).await.unwrap());
}

/// The file holds little-endian numbers: each sample's length, and then the sample.
fn read(file: &str) -> Samples {
    let bytes = fs::read(file).unwrap();
    let mut numbers = bytes.as_chunks().0.iter().map(|&bytes| i32::from_le_bytes(bytes));
    std::iter::from_fn(|| {
        numbers.next().map(|length| numbers.by_ref().take(length as usize).collect())
    })
    .collect()
}

fn game(samples: &Samples, index: usize) -> Game {
    let sample = &samples[index % samples.len()];
    Game::new(Tree::level_order(&sample[2..]), sample[0])
}

fn check(samples: &Samples, index: usize, solution: Solution) {
    assert_eq!(solution.score().second.cast_signed(), samples[index % samples.len()][1]);
}

async fn stream(client: &Client, samples: &Samples, count: usize) {
    let mut answers = client.solve_all((0..count).map(|index| game(samples, index)));
    for index in 0..count {
        check(samples, index, answers.next().await.unwrap().result.unwrap());
    }
}

async fn tasks(client: &Client, samples: &Samples, count: usize) {
    let task = |first| {
        let (client, samples) = (client.clone(), samples.clone());
        tokio::spawn(async move {
            for index in (first..count).step_by(TASKS) {
                check(&samples, index, client.solve(game(&samples, index)).await.unwrap());
            }
        })
    };
    for task in (0..TASKS).map(task).collect::<Vec<_>>() {
        task.await.unwrap();
    }
}

/// The median round trip, in microseconds.
async fn lone(client: &Client, samples: &Samples, count: usize) -> f64 {
    let mut times = Vec::new();
    for index in 0..count {
        let started = Instant::now();
        check(samples, index, client.solve(game(samples, index)).await.unwrap());
        times.push(started.elapsed());
    }
    times.sort();
    times[count / 2].as_secs_f64() * 1e6
}
