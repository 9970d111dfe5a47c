//! A worker that streams its jobs to treecolor, leaves in time, and loses no job when it does:
//! `cargo run --example streaming_service [ADDRESS]`, beside `treecolor serve`.

use std::{error::Error, pin::pin, process::ExitCode, time::Duration};

use tokio::{
    signal::unix::{SignalKind, signal},
    sync::mpsc,
    time::{Instant, timeout_at},
};
use tokio_stream::{StreamExt, wrappers::ReceiverStream};
use treecolor_client::{Answer, Client, Game, Tree};

#[tokio::main]
async fn main() -> Result<ExitCode, Box<dyn Error>> {
    let address = std::env::args().nth(1).unwrap_or_else(|| "localhost:50051".to_owned());
    let client = Client::connect(address).await?;
    let mut sigterm = signal(SignalKind::terminate())?;

    // The rest of the service puts jobs in, and waits whenever the solver is behind.
    let (jobs, queue) = mpsc::channel(16);
    tokio::spawn(async move {
        for nodes in 1..=9 {
            let game = Game::new(Tree::level_order(1..=nodes), 2);
            if jobs.send((format!("{nodes} nodes"), game)).await.is_err() {
                break;
            }
        }
    });

    let unanswered = work(&client, queue, sigterm.recv()).await;
    client.close().await;
    for job in &unanswered {
        println!("{job}: left for the next run");
    }
    Ok(if unanswered.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Answers jobs until the queue ends, `shutdown` comes or no server is left. Returns the jobs that
/// got no answer.
pub async fn work(
    client: &Client,
    queue: mpsc::Receiver<(String, Game)>,
    shutdown: impl Future,
) -> Vec<String> {
    let mut answers = client.solve_tagged(ReceiverStream::new(queue));
    let mut shutdown = pin!(shutdown);
    let mut unanswered = Vec::new();
    loop {
        let next = tokio::select! {
            next = answers.next() => next,
            _ = &mut shutdown => break,
        };
        let Some((job, answer)) = next else { break };
        let is_outage = answer.result.as_ref().is_err_and(|error| error.is_outage());
        record(job, answer, &mut unanswered);
        if is_outage {
            break;
        }
    }

    // The games in flight get five seconds.
    let unread = answers.stop();
    let deadline = Instant::now() + Duration::from_secs(5);
    while let Ok(Some((job, answer))) = timeout_at(deadline, answers.next()).await {
        record(job, answer, &mut unanswered);
    }

    // Those that are left now come back at once.
    answers.cancel();
    while let Some((job, answer)) = answers.next().await {
        record(job, answer, &mut unanswered);
    }

    if let Some(mut unread) = unread {
        unread.close();
        while let Some((job, _game)) = unread.next().await {
            unanswered.push(job);
        }
    }
    unanswered
}

fn record(job: String, answer: Answer, unanswered: &mut Vec<String>) {
    match answer.result {
        Ok(solution) => println!("{job}: {:?}", solution.outcome()),
        // A rejection is an answer: the game would be rejected again.
        Err(error) if error.rejection().is_some() => println!("{job}: {error}"),
        Err(error) => {
            eprintln!("{job}: {error}");
            unanswered.push(job);
        }
    }
}
