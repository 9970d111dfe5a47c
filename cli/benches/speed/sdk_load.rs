//! A program that loads a server through the SDK, checks every answer, and prints one figure.

use std::{
    fs,
    io::{Read, Write},
    net::{Shutdown, TcpStream},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use treecolor_client::{Client, Game, Solution, Tree, blocking};

const TASKS: usize = 1000;

/// Each is x, the second player's score, and the tree's slots.
type Samples = Arc<[Vec<i32>]>;

/// The arguments are the addresses, a file of samples, the way to send them, and how many to send.
pub async fn run(args: &[&str]) {
    let [addresses, file, way, count] = args[..] else { panic!("{args:?}") };
    let (samples, count) = (read(file), count.parse().unwrap());
    if way == "tcp" {
        return println!(
            "{}",
            raw_tcp(addresses, file, count / samples.len()) * samples.len() as f64
        );
    }
    if let Some(way) = way.strip_prefix("blocking-") {
        // The blocking client must not run on this runtime's threads.
        let measuring = || without_a_runtime(addresses, &samples, way, count);
        return println!("{}", thread::scope(|scope| scope.spawn(measuring).join().unwrap()));
    }
    let (client, way) = (Client::connect(addresses).await.unwrap(), way.to_owned());
    let measuring = async move {
        let started = Instant::now();
        match way.as_str() {
            "stream" => stream(&client, &samples, count).await,
            "shared" => shared(&client, &samples, count).await,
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

/// A stream of games on one tree, which is made once.
async fn shared(client: &Client, samples: &Samples, count: usize) {
    let mut answers = client.solve_all(std::iter::repeat_n(game(samples, 0), count));
    for _ in 0..count {
        check(samples, 0, answers.next().await.unwrap().result.unwrap());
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
    median_microseconds(times)
}

/// The blocking client's games a second on a stream, or its median round trip.
fn without_a_runtime(addresses: &str, samples: &Samples, way: &str, count: usize) -> f64 {
    let (client, started) = (blocking::Client::connect(addresses).unwrap(), Instant::now());
    if way == "stream" {
        let answers = client.solve_all((0..count).map(|index| game(samples, index)));
        answers.enumerate().for_each(|(index, it)| check(samples, index, it.result.unwrap()));
        return count as f64 / started.elapsed().as_secs_f64();
    }
    let round_trip = |index| {
        let started = Instant::now();
        check(samples, index, client.solve(game(samples, index)).unwrap());
        started.elapsed()
    };
    median_microseconds((0..count).map(round_trip).collect())
}

/// How many times a second the file can be written to a bare socket.
fn raw_tcp(address: &str, file: &str, times: usize) -> f64 {
    let (bytes, mut socket) = (fs::read(file).unwrap(), TcpStream::connect(address).unwrap());
    let started = Instant::now();
    (0..times).for_each(|_| socket.write_all(&bytes).unwrap());
    socket.shutdown(Shutdown::Write).unwrap();
    assert_eq!(socket.read(&mut [0]).unwrap(), 0);
    times as f64 / started.elapsed().as_secs_f64()
}

fn median_microseconds(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e6
}
