//! An HTTP service that takes games with string keys as JSON, and answers with JSON:
//! `cargo run --features serde --example http_service [ADDRESS [LISTEN]]`, beside `treecolor serve`.
//!
//! ```sh
//! curl localhost:8080/solve --json '{"edges": [["ann", "bob"], ["bob", "cy"]], "x": "ann"}'
//! ```

use axum::{Json, Router, extract::State, http::StatusCode, routing::post};
use tokio::net::TcpListener;
use treecolor_client::{Client, Error, ErrorKind, KeyedGame, Solution};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let argument = |place, default: &str| std::env::args().nth(place).unwrap_or(default.to_owned());
    let client = Client::connect(argument(1, "localhost:50051")).await?;
    let listener = TcpListener::bind(argument(2, "127.0.0.1:8080")).await?;
    Ok(axum::serve(listener, routes(client)).await?)
}

/// Every request gets a clone of the one client, and so shares its connections.
pub(crate) fn routes(client: Client) -> Router {
    Router::new().route("/solve", post(solve)).with_state(client)
}

async fn solve(
    State(client): State<Client>,
    Json(game): Json<KeyedGame<String>>,
) -> Result<Json<Solution<String>>, (StatusCode, Json<Error>)> {
    client.solve_keyed(game).await.map(Json).map_err(|error| match error.kind() {
        ErrorKind::Rejected => (StatusCode::UNPROCESSABLE_ENTITY, Json(error)),
        _ => (StatusCode::SERVICE_UNAVAILABLE, Json(error)),
    })
}
