//! The limits on messages, streams and connections.

use std::{io::Write, time::Duration};

use prost::Message;
use tokio::{io::AsyncReadExt, net::TcpStream};
use tonic::Code;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use treecolor_proto::v1::{Reason, SolveRequest};

use crate::support::{Running, SOLVE, complete, frame};

fn compressed(encoding: &str, message: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let message = match encoding {
        "gzip" => gzip.write_all(message).and_then(|()| gzip.finish()),
        _ => zstd::encode_all(message, 1),
    };
    frame(1, &message.unwrap())
}

#[tokio::test]
async fn a_message_past_the_limit_ends_the_call_at_its_prefix_after_the_earlier_answers() {
    for (limit, earlier) in [(100, 3), (1 << 20, 200_000)] {
        let server = Running::start(|config| config.max_message_size = limit).await;
        let mut call = server.solve().await;
        call.send(&complete(earlier));
        call.send_bytes(frame(0, &vec![0; limit + 1])[..106].to_vec());
        assert_eq!(call.score().await, earlier - 1);
        let status = call.ends(Code::ResourceExhausted, Some("MESSAGE_TOO_LARGE")).await;
        assert!(status.message().contains("--max-message-size"), "{status}");
    }
}

#[tokio::test]
async fn compressed_messages_are_solved_and_held_to_the_same_limits() {
    let server =
        Running::start(|config| (config.max_message_size, config.max_nodes) = (1 << 20, 200_000))
            .await;
    for encoding in ["gzip", "zstd"] {
        let mut call = server.connect().await.open(SOLVE, &[("grpc-encoding", encoding)]).await;
        for nodes in [3, 17_000, 200_000] {
            call.send_bytes(compressed(encoding, &complete(nodes).encode_to_vec()));
            call.send(&complete(nodes));
            assert_eq!((call.score().await, call.score().await), (nodes - 1, nodes - 1));
        }
        call.send_bytes(compressed(encoding, &complete(200_001).encode_to_vec()));
        assert_eq!(call.rejection().await.0.reason(), Reason::TooLarge);
        for length in [10, 100_000] {
            call.send_bytes(frame(1, &vec![7; length]));
            assert!(call.rejection().await.0.message.contains("cannot be decompressed"));
        }
        call.send_bytes(compressed(encoding, &vec![0; 20 << 20]));
        call.ends(Code::ResourceExhausted, Some("MESSAGE_TOO_LARGE")).await;
    }
}

#[tokio::test]
async fn a_compressed_request_is_charged_for_its_own_size() {
    let server = Running::start(|config| config.stall_timeout = Duration::MAX).await;
    let mut slow = server.connect().await.open(SOLVE, &[("grpc-encoding", "gzip")]).await;
    slow.send_bytes(&[1, 0, 16, 0, 0][..]);
    let mut plain = server.solve().await;
    plain.send_bytes(&[0, 0, 64, 0, 0][..]);
    server.until("budget_used_bytes", |used| used > 1e8).await;

    let mut call = server.connect().await.open(SOLVE, &[("grpc-encoding", "gzip")]).await;
    for nodes in [20_000, 300_000] {
        call.send_bytes(compressed("gzip", &complete(nodes).encode_to_vec()));
        assert_eq!(call.score().await, nodes - 1);
    }
}

#[tokio::test]
async fn a_message_past_the_budget_before_or_after_inflating_is_rejected_with_its_id() {
    let server = Running::start(|config| config.memory_budget = 4 << 20).await;
    let id = SolveRequest { id: "huge".to_owned(), ..Default::default() }.encode_to_vec();
    // Seven random bits a byte do compress, but only a little.
    let mut rng = fastrand::Rng::with_seed(1);
    let noise: Vec<u8> = (0..5 << 20).map(|_| rng.u8(..128)).collect();
    let zeros = vec![0; 20 << 20];
    for encoding in ["gzip", "zstd"] {
        let mut call = server.connect().await.open(SOLVE, &[("grpc-encoding", encoding)]).await;
        for rest in [&zeros[..], &noise[..]] {
            call.send_bytes(compressed(encoding, &[&id, rest].concat()));
            call.send(&complete(3));
            let (rejection, echoed) = call.rejection().await;
            assert!(rejection.message.contains("--memory-budget"), "{rejection:?}");
            assert_eq!((&*echoed, call.score().await), ("huge", 2));
        }
    }
}

#[tokio::test]
async fn broken_framing_ends_the_call_after_the_earlier_answers() {
    let server = Running::start(|_| {}).await;
    for bytes in [&[0, 0, 0][..], &[0, 0, 0, 0, 9, 1], &[1, 0, 0, 0, 0], &[2, 0, 0, 0, 0]] {
        let mut call = server.solve().await;
        call.send(&complete(3));
        call.send_bytes(bytes);
        call.finish();
        assert_eq!(call.score().await, 2);
        call.ends(Code::Internal, None).await;
    }
}

#[tokio::test]
async fn what_is_not_on_offer_is_unimplemented() {
    let server = Running::start(|_| {}).await;
    let peer = server.connect().await;
    for path in ["/", "/other.Service/Solve", "/treecolor.v1.SolverService/Other"] {
        peer.open(path, &[]).await.ends(Code::Unimplemented, None).await;
    }
    peer.open(SOLVE, &[("grpc-encoding", "snappy")]).await.ends(Code::Unimplemented, None).await;
}

#[tokio::test]
async fn health_takes_only_small_messages() {
    let server = Running::start(|_| {}).await;
    let mut call = server.connect().await.open("/grpc.health.v1.Health/Check", &[]).await;
    call.send_bytes(&[0, 0, 16, 0, 0][..]);
    call.ends(Code::ResourceExhausted, Some("MESSAGE_TOO_LARGE")).await;
}

#[tokio::test]
async fn calls_past_the_limit_are_refused_but_health_is_not() {
    let server = Running::start(|config| config.max_streams = 1).await;
    let mut first = server.solve().await;
    server.until("open_streams", |open| open == 1.0).await;
    let status = server.solve().await.ends(Code::Unavailable, Some("OVERLOADED")).await;
    assert!(status.message().contains("--max-streams"));
    HealthClient::new(server.channel().await).check(HealthCheckRequest::default()).await.unwrap();

    first.finish();
    server.until("open_streams", |open| open == 0.0).await;
    let mut next = server.solve().await;
    next.send(&complete(3));
    assert_eq!(next.score().await, 2);
}

#[tokio::test]
async fn connections_past_the_limit_wait() {
    let server = Running::start(|config| config.max_connections = 1).await;
    let mut first = server.solve().await;
    let mut second = server.solve().await;
    second.send(&complete(5));
    for _ in 0..50 {
        first.send(&complete(3));
        assert_eq!(first.score().await, 2);
    }
    assert_eq!(server.metric("open_streams").await, 1.0);
    drop(first);
    assert_eq!(second.score().await, 4);
}

#[tokio::test(start_paused = true)]
async fn a_peer_that_never_speaks_or_stops_answering_pings_is_dropped() {
    const PREFACE_AND_SETTINGS: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";
    let server = Running::start(|_| {}).await;
    for (said, seconds) in [(&[][..], 10), (PREFACE_AND_SETTINGS, 180)] {
        let mut socket = std::net::TcpStream::connect(server.address).unwrap();
        socket.write_all(said).and_then(|()| socket.set_nonblocking(true)).unwrap();
        let (mut socket, start) =
            (TcpStream::from_std(socket).unwrap(), tokio::time::Instant::now());
        socket.read_to_end(&mut Vec::new()).await.unwrap();
        assert!(start.elapsed() >= Duration::from_secs(seconds));
    }
}
