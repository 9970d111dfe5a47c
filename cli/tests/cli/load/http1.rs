//! HTTP/1 keeps to the memory limit, with and without TLS.

use std::{
    io::{BufRead, BufReader, Read, Write},
    thread,
};

use serde_json::{Value, json};

use super::{
    MIB, SharedServer, assert_nobody_was_turned_away,
    flood::{self, Socket},
};
use crate::support::process::memory;

const START: &str = "POST /treecolor.v1.SolverService/SolveOne HTTP/1.1\r\nhost: test\r\n\
                     content-type: application/json\r\nauthorization: Bearer g\r\n";

fn connect(server: &SharedServer) -> BufReader<Box<dyn Socket>> {
    let authority = server.has_tls.then(|| server.files.path("ca.pem"));
    BufReader::new(flood::connect(&server.process.address, authority.as_deref(), b"http/1.1"))
}

/// A complete tree opened at its last leaf, so that the second player scores `nodes - 1`.
fn complete(nodes: i32, top_moves: i32) -> String {
    json!({"root": (1..=nodes).collect::<Vec<_>>(), "x": nodes, "topMoves": top_moves}).to_string()
}

/// Sends a request, and returns the second player's score.
fn solve(connection: &mut BufReader<Box<dyn Socket>>, request: &str) -> Value {
    connection.get_mut().write_all(request.as_bytes()).unwrap();
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        assert!(connection.read_line(&mut head).unwrap() > 0, "it closed after {head:?}");
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.unwrap().parse().unwrap()];
    connection.read_exact(&mut body).unwrap();
    let solution: Value = serde_json::from_slice(&body).unwrap();
    assert!(head.starts_with("HTTP/1.1 200"), "{solution}");
    solution["score"]["second"].clone()
}

fn peak_in_mib(server: &SharedServer, load: &str) -> usize {
    let peak = memory(server.process.id(), "VmHWM") / MIB;
    println!("{load}, TLS {}: peak {peak} MiB", server.has_tls);
    peak
}

#[tokio::test(flavor = "multi_thread")]
async fn strangers_with_unfinished_headers_take_little_memory() {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    // The shorter headers are kept until they time out, and the longer ones are refused.
    for (length, has_tls) in [(32_000, false), (32_000, true), (400_000, false), (400_000, true)] {
        let server = SharedServer::start(&["--max-memory", "256MiB"], has_tls);
        let unfinished = format!("GET / HTTP/1.1\r\ncookie: {}", "a".repeat(length));
        let mut strangers = Vec::new();
        for _ in 0..640 {
            let mut stranger = connect(&server);
            stranger.get_mut().write_all(unfinished.as_bytes()).unwrap();
            strangers.push(stranger);
        }
        server.ask(99).await;
        assert!(peak_in_mib(&server, &format!("{length} bytes of headers")) < 128);
    }
}

#[test]
fn large_posts_in_turn_leave_little_in_their_idle_connections() {
    let game = complete(80_000, 0);
    let request = format!("{START}content-length: {}\r\n\r\n{game}", game.len());
    for has_tls in [false, true] {
        let server = SharedServer::start(&["--max-memory", "64MiB"], has_tls);
        let mut idle = Vec::new();
        for _ in 0..120 {
            let mut connection = connect(&server);
            assert_eq!(solve(&mut connection, &request), 79_999);
            idle.push(connection);
        }
        assert!(peak_in_mib(&server, "120 POSTs in turn") < 64);
        assert_nobody_was_turned_away(&server.process);
    }
}

#[test]
fn chunked_posts_at_once_stay_within_the_budget() {
    let game = complete(4000, 4000);
    let request =
        format!("{START}transfer-encoding: chunked\r\n\r\n{:x}\r\n{game}\r\n0\r\n\r\n", game.len());
    for has_tls in [false, true] {
        let server = SharedServer::start(&["--memory-budget", "4MiB"], has_tls);
        let post_four = || {
            let mut connection = connect(&server);
            for _ in 0..4 {
                assert_eq!(solve(&mut connection, &request), 3999);
            }
        };
        thread::scope(|scope| {
            let callers: Vec<_> = (0..24).map(|_| scope.spawn(post_four)).collect();
            while !callers.iter().all(|caller| caller.is_finished()) {
                let page = server.process.scrape();
                let used =
                    page.lines().find_map(|it| it.strip_prefix("treecolor_budget_used_bytes "));
                assert!(used.unwrap().parse::<f64>().unwrap() <= (4 * MIB) as f64);
            }
        });
        assert_nobody_was_turned_away(&server.process);
    }
}
