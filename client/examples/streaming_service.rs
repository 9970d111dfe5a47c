//! A service that streams its trees to treecolor as they turn up, and loses none when it stops:
//! `cargo run --example streaming_service [ADDRESS]`, beside `treecolor serve`.

use std::{pin::pin, process::ExitCode};

use tokio::{signal::ctrl_c, sync::mpsc};
use tokio_stream::wrappers::ReceiverStream;
use treecolor_client::{Client, Error, Game, Tree};

#[tokio::main]
async fn main() -> Result<ExitCode, Error> {
    let address = std::env::args().nth(1).unwrap_or_else(|| "localhost:50051".to_owned());
    let client = Client::connect(address).await?;

    // The rest of the service puts jobs in, and waits whenever the solver is behind.
    let (submit, queue) = mpsc::channel(16);
    tokio::spawn(async move {
        for nodes in 1..=9 {
            let job = (format!("{nodes} nodes"), Game::new(Tree::level_order(1..=nodes), 2));
            if submit.send(job).await.is_err() {
                break;
            }
        }
    });

    let left = work(&client, queue, ctrl_c()).await;
    client.close().await;
    for name in &left {
        println!("{name}: left for the next run");
    }
    Ok(if left.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Answers jobs until the queue ends, `shutdown` comes or no server is left. Returns the names of
/// the jobs that got no answer.
pub(crate) async fn work(
    client: &Client,
    queue: mpsc::Receiver<(String, Game)>,
    shutdown: impl Future,
) -> Vec<String> {
    let mut answers = client.solve_tagged(ReceiverStream::new(queue));
    let (mut shutdown, mut is_stopping) = (pin!(shutdown), false);
    let (mut left, mut unread) = (Vec::new(), None);
    // Leaving this loop early would drop the jobs that the stream has read ahead.
    loop {
        tokio::select! {
            _ = &mut shutdown, if !is_stopping => is_stopping = true,
            next = answers.next() => match next.map(|(name, answer)| (name, answer.result)) {
                Some((name, Ok(solution))) => println!("{name}: {:?}", solution.outcome()),
                Some((name, Err(error))) if error.rejection().is_some() => println!("{name}: {error}"),
                Some((name, Err(error))) => {
                    eprintln!("{name}: {error}");
                    is_stopping |= error.is_outage();
                    left.push(name);
                }
                None => break,
            },
        }
        if is_stopping && unread.is_none() {
            unread = answers.stop();
        }
    }
    if let Some(mut queue) = unread.map(ReceiverStream::into_inner) {
        queue.close();
        while let Some((name, _)) = queue.recv().await {
            left.push(name);
        }
    }
    left
}
