//! What the SDK's calls carry, how they end, and what it makes of a peer's statuses.

use std::{error::Error as _, future::poll_fn, time::Duration};

use tokio::{
    task::JoinSet,
    time::{Instant, sleep, timeout},
};
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};
use treecolor_client::{Builder, Client, Compression, Error, ErrorKind, Game, Tree};

use crate::{
    fixtures::complete,
    mock::{self, Call},
};

const NEVER: Duration = Duration::from_secs(1 << 20);
const RETRY_FOR: Duration = Duration::from_secs(5);

/// A client of a peer that treats every call with games alike.
fn peer<F>(on_call: impl Fn(Call) -> F + Send + 'static) -> Builder
where
    F: Future<Output: Send> + Send + 'static,
{
    let (builder, mut calls) = mock::start(NEVER);
    tokio::spawn(async move {
        while let Some(call) = calls.recv().await {
            tokio::spawn(on_call(call));
        }
    });
    builder.retry_for(RETRY_FOR)
}

async fn failure(builder: Builder, nodes: i32) -> (Error, Duration) {
    let client = builder.connect().await.unwrap();
    let started = Instant::now();
    (client.solve(complete(nodes)).await.unwrap_err(), started.elapsed())
}

#[tokio::test(start_paused = true)]
async fn a_call_carries_the_users_headers_and_our_name() {
    let (builder, mut calls) = mock::start(NEVER);
    let builder = builder.header("X-Route", "blue").header("x-route", "green").token("s3cret");
    assert!(!format!("{builder:?}").contains("blue"));
    let client = builder.connect().await.unwrap();
    tokio::spawn(async move { client.solve(complete(3)).await });
    let headers = calls.recv().await.unwrap().headers;
    assert!(headers.get_all("x-route").iter().eq(["blue", "green"]));
    assert_eq!(headers["authorization"], "Bearer s3cret");
    let name = concat!("treecolor-client/", env!("CARGO_PKG_VERSION"), " ");
    assert!(headers["user-agent"].to_str().unwrap().starts_with(name), "{headers:?}");

    for (name, value) in
        [("a b", "c"), ("a", "b\nc"), ("a", "é"), ("grpc-timeout", "1S"), ("TE", "")]
    {
        let error = Client::builder("localhost:1").header(name, value).connect_lazy().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidSetting, "{name}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_status_is_retried_for_the_whole_time_and_the_error_quotes_it() {
    for (code, name) in [("14", "UNAVAILABLE"), ("9", "FAILED_PRECONDITION"), ("13", "INTERNAL")] {
        for (has_headers, nodes) in [(true, 3), (false, 3), (true, 100_000)] {
            let status = [("grpc-status", code.as_bytes()), ("grpc-message", b"not%20now")];
            let builder = peer(move |call| async move { call.end_with(&status, has_headers) });
            let (error, time) = failure(builder, nodes).await;
            assert!((RETRY_FOR..2 * RETRY_FOR).contains(&time), "{time:?}");
            assert_eq!(error.kind(), ErrorKind::Unavailable);
            let message = error.to_string();
            assert!(message.ends_with(&format!("not now ({name})")), "{message}");
            assert!(!message.contains("breaks") && error.source().is_some(), "{message}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_status_that_is_badly_encoded_keeps_its_code() {
    const STATUS: [(&str, &[u8]); 3] = [
        ("grpc-status", b"7"),
        ("grpc-message", b"caf%E9 \xff%1B 100%"),
        ("grpc-status-details-bin", b"not base64!"),
    ];
    for has_headers in [true, false] {
        let builder = peer(move |call| async move { call.end_with(&STATUS, has_headers) });
        let (error, _) = failure(builder, 3).await;
        assert_eq!(error.kind(), ErrorKind::Refused);
        assert!(
            error.to_string().ends_with("caf\u{fffd} \u{fffd} 100% (PERMISSION_DENIED)"),
            "{error}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn an_unsupported_compression_is_reported_as_that() {
    for (hint, kind) in [
        (("grpc-accept-encoding", "identity,gzip"), ErrorKind::InvalidSetting),
        (("grpc-message", "Decompressor is not installed"), ErrorKind::InvalidSetting),
        (("grpc-accept-encoding", "identity,zstd"), ErrorKind::Protocol),
    ] {
        let status = [("grpc-status", &b"12"[..]), (hint.0, hint.1.as_bytes())];
        let builder = peer(move |call| async move { call.end_with(&status, false) });
        let (error, _) = failure(builder.compression(Compression::Zstd), 3).await;
        assert_eq!(error.kind(), kind, "{error}");
        let is_named = error.to_string().contains("does not support this compression");
        assert_eq!(is_named, kind == ErrorKind::InvalidSetting, "{error}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_takes_back_a_call_in_the_middle_of_a_stream_costs_no_game() {
    for reason in ["OVERLOADED", "STALLED"] {
        let details = ErrorDetails::with_error_info(reason, "treecolor", []);
        let mut headers = http::HeaderMap::new();
        Status::with_error_details(Code::Unavailable, "", details)
            .add_header(&mut headers)
            .unwrap();
        let details = headers["grpc-status-details-bin"].clone();
        let builder = peer(move |call| {
            let details = details.clone();
            async move {
                let status =
                    [("grpc-status", &b"14"[..]), ("grpc-status-details-bin", details.as_bytes())];
                call.answer(10, &status).await
            }
        });
        let log = crate::log::Log::capture();
        let mut answers = builder.connect().await.unwrap().solve_all(vec![complete(3); 300]);
        for _ in 0..300 {
            answers.next().await.unwrap().result.unwrap();
        }
        // A connection that tries games apart would not be reported.
        assert_eq!(log.take().matches("connected").count(), 30, "{reason}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_status_in_the_middle_of_a_reply_is_the_servers_own() {
    let builder = peer(async |mut call| {
        let mut replies = call.send_headers();
        let mut trailers = http::HeaderMap::new();
        let details = ErrorDetails::with_error_info("STALLED", "treecolor", []);
        let status = Status::with_error_details(Code::Unavailable, "short of memory", details);
        status.add_header(&mut trailers).unwrap();
        replies.send_data(mock::REPLY[..7].into(), false).unwrap();
        replies.send_trailers(trailers).unwrap();
    });
    let (error, time) = failure(builder, 3).await;
    assert!(error.to_string().ends_with("short of memory (UNAVAILABLE)"), "{error}");
    assert!(time >= RETRY_FOR, "{time:?}");
}

#[tokio::test(start_paused = true)]
async fn behind_a_proxy_that_answers_only_probes_a_game_of_any_size_fails_within_two_minutes() {
    for nodes in [3, 20_000, 3_000_000] {
        let reading_nothing = peer(async |_call| sleep(NEVER).await);
        for builder in [reading_nothing, peer(Call::swallow)] {
            let (error, time) = failure(builder, nodes).await;
            assert!(error.to_string().contains("no answer for 4"), "{error}");
            assert!((90..120).contains(&time.as_secs()), "{nodes} nodes: {time:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_reply_that_trickles_in_is_progress() {
    let builder = peer(async |mut call| {
        let mut replies = call.send_headers();
        for &byte in mock::REPLY {
            sleep(Duration::from_secs(40)).await;
            replies.send_data(vec![byte].into(), false).unwrap();
        }
        call.swallow().await;
    });
    let client = builder.retry_for(Duration::ZERO).connect().await.unwrap();
    client.solve(complete(3)).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn an_upload_that_is_no_longer_wanted_is_reset_wherever_its_window_runs_out() {
    let mut rng = fastrand::Rng::with_seed(1);
    // Random values stay large when they are compressed.
    let game = Game::new(Tree::level_order((0..1_200_000).map(|_| rng.i32(0..))), 1);
    let windows = [65_535, 256 << 10, 896 << 10, 1 << 20, (1 << 20) - 1, 4 << 20];
    for (window, compression) in
        windows.iter().flat_map(|&window| [(window, None), (window, Some(Compression::Zstd))])
    {
        let (mut builder, mut calls) = mock::start_with_window(NEVER, window);
        if let Some(compression) = compression {
            builder = builder.compression(compression);
        }
        let client = builder.deadline(Duration::from_secs(1)).connect().await.unwrap();
        let reset = async {
            let mut call = calls.recv().await.unwrap();
            let mut replies = call.send_headers();
            poll_fn(|cx| replies.poll_reset(cx)).await.unwrap()
        };
        let (result, reset) =
            tokio::join!(client.solve(game.clone()), timeout(Duration::from_secs(2), reset));
        assert_eq!(result.unwrap_err().kind(), ErrorKind::DeadlineExceeded);
        assert_eq!(reset, Ok(h2::Reason::CANCEL), "{window} bytes, {compression:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn calls_are_renewed_without_a_pause_and_leave_a_connection_that_has_had_goaway() {
    let (builder, mut calls) = mock::start(Duration::from_secs(40));
    let serving = tokio::spawn(async move {
        let mut connections = Vec::new();
        let mut answering = JoinSet::new();
        while let Some(call) = calls.recv().await {
            connections.push(call.connection);
            answering.spawn(call.answer_all());
        }
        (connections, answering.join_all().await)
    });
    let client = builder.retry_for(Duration::ZERO).connect().await.unwrap();
    for _ in 0..100 {
        let started = Instant::now();
        client.solve(complete(3)).await.unwrap();
        assert_eq!(started.elapsed(), Duration::ZERO);
        sleep(Duration::from_secs(1)).await;
    }
    // The last call is idle, and the one after it is open when the client closes.
    sleep(Duration::from_secs(7)).await;
    client.solve(complete(3)).await.unwrap();
    client.close().await;

    let (connections, ends) = serving.await.unwrap();
    assert_eq!(connections, [0, 0, 1, 1, 2]);
    assert!(ends.iter().all(Result::is_ok), "a call was cancelled: {ends:?}");
}
