//! An HTTP service that takes games as JSON, by number or with string keys, and answers with JSON:
//! `cargo run --features serde --example http_service [ADDRESS [LISTEN]]`, beside `treecolor serve`.
//!
//! ```sh
//! curl localhost:8080/solve --json '{"root": [1, 2, 3], "n": 3, "x": 1}'
//! curl localhost:8080/solve --json '{"edges": [["ann", "bob"], ["bob", "cy"]], "x": "ann"}'
//! ```

use axum::{
    Json, Router,
    body::Bytes,
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::post,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tokio::net::TcpListener;
use treecolor_client::{Client, ErrorKind, Game, KeyedGame, Reason, Rejection, Solvable};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let argument = |index, default: &str| std::env::args().nth(index).unwrap_or(default.to_owned());
    let client = Client::connect(argument(1, "localhost:50051")).await?;
    let listener = TcpListener::bind(argument(2, "127.0.0.1:8080")).await?;
    println!("listening on {}", listener.local_addr()?);
    Ok(axum::serve(listener, routes(client)).await?)
}

/// Every request gets a clone of the one client, and so shares its connections.
pub(crate) fn routes(client: Client) -> Router {
    Router::new().route("/solve", post(route)).with_state(client)
}

async fn route(State(client): State<Client>, body: Bytes) -> Response {
    // A `Value` keeps only the last of two equal keys, so the game itself is read from the bytes.
    let preview: Value = serde_json::from_slice(&body).unwrap_or_default();
    if preview["edges"][0][0].is_string() {
        solve::<KeyedGame<String>>(&client, &body).await
    } else {
        solve::<Game>(&client, &body).await
    }
}

async fn solve<G>(client: &Client, body: &[u8]) -> Response
where
    G: Solvable<Node: Serialize> + DeserializeOwned,
{
    let result = match serde_json::from_slice::<G>(body) {
        Ok(game) => client.solve(game).await,
        Err(cause) => Err(Rejection::new(Reason::Malformed, "", cause.to_string()).into()),
    };
    match result {
        Ok(solution) => Json(solution).into_response(),
        Err(error) if error.kind() == ErrorKind::Rejected => {
            (StatusCode::UNPROCESSABLE_ENTITY, Json(error)).into_response()
        }
        Err(error) => (StatusCode::SERVICE_UNAVAILABLE, Json(error)).into_response(),
    }
}
