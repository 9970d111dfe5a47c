//! What `treecolor serve` logs.

use std::time::Duration;

use futures_util::StreamExt;
use serde_json::Value;
use tonic::Code;
use treecolor_proto::v1::{self, SolveRequest};

use crate::{
    fixtures::Credentials,
    support::{EXAMPLE, process::Process, run, stock_client},
};

#[tokio::test(flavor = "multi_thread")]
async fn a_log_that_nobody_reads_holds_up_neither_games_nor_the_exit() {
    let files = Credentials::new();
    let tokens: String = (0..900).map(|caller| format!("token{caller} caller{caller}\n")).collect();
    let tokens = files.write("tokens", &tokens);
    let flags = ["--token-file", tokens.to_str().unwrap(), "--metrics-listen", "127.0.0.1:0"];
    let mut server = Process::serve(&flags);
    let mut client = stock_client(&server).await;
    // Each caller is logged once for each reason, and all the lines are more than the log can queue.
    for caller in 0..900 {
        for list in ["[]", "[1,1]", "[1,a]", "[1,null,null,2]", "[1]", "[2]"] {
            let tree = Some(v1::Tree { form: Some(v1::tree::Form::Text(list.to_owned())) });
            let x = (list == "[2]").then_some(1);
            let mut request = tonic::Request::new(SolveRequest { tree, x, ..Default::default() });
            let token = format!("Bearer token{caller}").parse().unwrap();
            request.metadata_mut().insert("authorization", token);
            assert_eq!(client.solve_one(request).await.unwrap_err().code(), Code::InvalidArgument);
        }
    }
    assert_eq!(run(&["health", "--server", &server.address], "").status, 0);
    let page = server.scrape();
    let dropped = page.lines().find_map(|it| it.strip_prefix("treecolor_log_lines_dropped_total "));
    assert_ne!(dropped.unwrap(), "0");
    server.signal("TERM");
    assert_eq!(server.wait_without_reading(), Some(0));
}

const TRACE_ID: &str = "4c1f0a9be27d45c3a80b6e5d3f19c772";

/// Sends games on one stream, with a token and a trace. Each is its id, its list and its `top_moves`.
async fn send_traced(server: &Process, games: Vec<(String, String, i32)>) {
    let request = |(id, list, top_moves)| {
        let tree = Some(v1::Tree { form: Some(v1::tree::Form::Text(list)) });
        SolveRequest { id, tree, top_moves, x: Some(1), ..Default::default() }
    };
    let count = games.len();
    let mut call = tonic::Request::new(tokio_stream::iter(games).map(request));
    for (name, value) in [
        ("authorization", "Bearer sesame".to_owned()),
        ("traceparent", format!("00-{TRACE_ID}-1122334455667788-01")),
        ("x-request-id", format!("r\"1{}", "x".repeat(500))),
    ] {
        call.metadata_mut().insert(name, value.parse().unwrap());
    }
    let mut client = stock_client(server).await;
    assert_eq!(client.solve(call).await.unwrap().into_inner().count().await, count);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_slow_game_and_every_rejection_are_found_by_id_caller_and_trace() {
    let files = Credentials::new();
    let tokens = files.write("tokens", "sesame judge");
    let flags =
        ["--log-level", "debug", "--log-format", "json", "--log-slow", "0s", "--token-file"];
    let mut server = Process::serve(&[&flags[..], &[tokens.to_str().unwrap()]].concat());
    let mut games: Vec<_> =
        (1..=5).map(|it| (format!("bad-{it}"), "[1,1]".to_owned(), 0)).collect();
    games.push(("cheap".to_owned(), EXAMPLE.to_owned(), 0));
    games.push(("slow".to_owned(), format!("{:?}", Vec::from_iter(1..=50_000)), 1));
    send_traced(&server, games).await;

    server.signal("TERM");
    let lines: Vec<Value> =
        server.wait().1.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    let traced: Vec<_> = lines.iter().filter(|it| it["trace_id"] == TRACE_ID).collect();
    let [rejections @ .., slow, end] = &traced[..] else { panic!("{lines:?}") };
    let ids: Vec<_> = rejections.iter().map(|it| it["id"].as_str().unwrap()).collect();
    assert_eq!(ids, ["bad-1", "bad-2", "bad-3", "bad-4", "bad-5"]);
    assert!(slow["id"] == "slow" && slow["nodes"] == 50_000 && slow["level"] == "WARN", "{slow}");
    for time in
        [&slow["arriving_ms"], &slow["waiting_ms"], &slow["solving_ms"], &end["duration_ms"]]
    {
        assert!(time.as_f64().unwrap() > 0.0, "{slow} {end}");
    }
    assert_eq!(end["code"], "Ok");
    for line in traced {
        assert_eq!(line["caller"], "judge");
        assert_eq!(line["request_id"], format!("r\"1{}", "x".repeat(125)));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_that_passes_its_deadline_is_a_warning() {
    let mut server = Process::serve(&[]);
    let mut call = tonic::Request::new(tokio_stream::pending());
    call.set_timeout(Duration::from_millis(500));
    let mut client = stock_client(&server).await;
    let mut responses = client.solve(call).await.unwrap().into_inner();
    assert_eq!(responses.message().await.unwrap_err().code(), Code::DeadlineExceeded);
    assert!(server.await_log("WARN").contains("a call passed its deadline"));
}

#[test]
fn the_limits_follow_from_the_memory_and_are_logged() {
    let server = Process::serve(&["--max-memory", "256MiB"]);
    let limits = r#"limits max_memory="256.0 MiB" memory_budget="128.0 MiB" max_connections=655 max_streams=2048 streams_per_connection=128 stream_window="256.0 KiB""#;
    assert!(server.banner.contains(limits) && !server.banner.contains("WARN"), "{}", server.banner);

    let asked = ["--max-connections", "300", "--memory-budget", "1GiB"];
    let server = Process::serve(&[&["--max-memory", "100MiB"][..], &asked].concat());
    for lowered in ["--max-connections is lowered to 256", "--memory-budget is lowered to 41.0 MiB"]
    {
        assert!(server.banner.contains(lowered), "{}", server.banner);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_waits_in_silence() {
    let mut server = Process::serve(&["--max-streams", "2", "--stall-timeout", "200ms"]);
    let tree = Some(v1::Tree { form: Some(v1::tree::Form::Text(EXAMPLE.to_owned())) });
    let game = SolveRequest { id: "i".repeat(1000), tree, x: Some(3), ..Default::default() };
    let mut client = stock_client(&server).await;
    let _unread = client.solve(tokio_stream::iter(vec![game; 10_000])).await.unwrap();
    let line = server.await_log("WARN");
    assert!(
        line.contains("held back until its caller reads") && line.contains("caller="),
        "{line}"
    );

    let _idle = client.solve(tokio_stream::pending()).await.unwrap();
    assert!(server.await_log("WARN").contains("streams_per_connection=2"));

    let refusal = stock_client(&server).await.solve(tokio_stream::pending()).await.unwrap_err();
    assert_eq!(refusal.code(), Code::Unavailable);
    let line = server.await_log("WARN");
    assert!(line.contains(r#"caller="anonymous""#) && line.contains("--max-streams"), "{line}");
}
