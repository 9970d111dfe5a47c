//! Solves one game: `cargo run --example one_game [ADDRESS]`, beside `treecolor serve`.

use treecolor_client::{Client, Error, Game, Tree};

#[tokio::main]
async fn main() -> Result<(), Error> {
    let address = std::env::args().nth(1).unwrap_or_else(|| "localhost:50051".to_owned());
    let client = Client::connect(address).await?;

    let game = Game::new(Tree::level_order(1..=11), 3);
    let solution = client.solve(game.clone()).await?;
    println!("second player wins: {}", solution.second_player_wins());
    println!("best reply: {:?}", solution.best_move());
    println!("winning replies: {:?}", client.winning_moves(game).await?);
    Ok(())
}
