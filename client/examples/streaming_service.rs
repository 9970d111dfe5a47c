//! A service that streams its trees to treecolor as they turn up:
//! `cargo run --example streaming_service [ADDRESS]`, beside `treecolor serve`.

use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use treecolor_client::{Client, Error, Game, Tree};

#[tokio::main]
async fn main() -> Result<(), Error> {
    let address = std::env::args().nth(1).unwrap_or_else(|| "localhost:50051".to_owned());
    let client = Client::connect(address).await?;

    // The rest of the service puts games in, and waits whenever the solver is behind.
    let (submit, games) = mpsc::channel(16);
    tokio::spawn(async move {
        for nodes in 1..=9 {
            let game = Game::new(Tree::level_order(1..=nodes), 2).id(format!("{nodes} nodes"));
            if submit.send(game).await.is_err() {
                break;
            }
        }
    });

    let mut answers = client.solve_stream(ReceiverStream::new(games));
    while let Some(answer) = answers.next().await {
        match answer.result {
            Ok(solution) => println!("{}: {:?}", answer.id, solution.outcome()),
            Err(error) if error.rejection().is_some() => println!("{}: {error}", answer.id),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
