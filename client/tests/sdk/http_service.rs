//! The example service, asked over HTTP.

#[allow(dead_code, reason = "the test gives it a listener in place of its `main`")]
#[path = "../../examples/http_service.rs"]
mod example;

use std::{net::SocketAddr, time::Duration};

use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use crate::tcp_server::TcpServer;

/// The status and the body of the response.
async fn post(address: SocketAddr, game: &Value) -> (u16, Value) {
    let body = game.to_string();
    let mut response = String::new();
    let request = format!(
        "POST /solve HTTP/1.0\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut socket = TcpStream::connect(address).await.unwrap();
    socket.write_all(request.as_bytes()).await.unwrap();
    socket.read_to_string(&mut response).await.unwrap();
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    (head.split(' ').nth(1).unwrap().parse().unwrap(), serde_json::from_str(body).unwrap())
}

#[tokio::test]
async fn the_service_answers_by_number_and_in_the_callers_keys() {
    let mut server = TcpServer::started(|_| {});
    let client = server.builder().retry_for(Duration::ZERO).connect().await.unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, example::routes(client)).into_future());
    let game = |x| json!({"edges": [["ann", "bob"], ["bob", "cy"]], "x": x});

    let (status, solution) = post(address, &game("ann")).await;
    assert_eq!(status, 200);
    assert_eq!(&solution["best_move"], &json!("bob"));
    assert_eq!(solution["second_player_wins"], true);

    let (status, body) = post(address, &game("zed")).await;
    let message = r#"x is "zed", but the tree has no such node"#;
    let format = "x is {0}, but the tree has no such node";
    let rejection = json!({"reason": "unknown_node", "message": message, "field": "x", "nodes": ["zed"], "message_format": format});
    assert_eq!(status, 422);
    assert_eq!(body, json!({"rejection": rejection}));

    let (status, solution) = post(address, &json!({"root": [1, 2, 3], "n": 3, "x": 1})).await;
    assert_eq!(status, 200);
    assert_eq!(&solution["second_player_wins"], &json!(false));
    let (status, body) = post(address, &json!({"x": 1})).await;
    assert_eq!(status, 422);
    assert_eq!(&body["rejection"]["reason"], &json!("malformed"));

    server.kill();
    let (status, body) = post(address, &game("ann")).await;
    assert_eq!(status, 503);
    assert_eq!(&body["error"]["kind"], &json!("unavailable"));
}
