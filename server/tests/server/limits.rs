//! The limits on messages and streams.

use prost::Message;
use tonic::Code;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};
use treecolor_proto::v1::{LevelOrder, Reason, SolveRequest, tree::Form};

use crate::support::{SOLVE, TestServer, complete, compressed, frame, game};

#[tokio::test]
async fn a_message_past_the_limit_ends_the_call_at_its_prefix_after_the_earlier_answers() {
    for (limit, earlier) in [(100, 3), (1 << 20, 200_000)] {
        let server = TestServer::start(|config| config.max_message_size = limit).await;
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
    let server = TestServer::start(|config| {
        config.max_message_size = 1 << 20;
        config.max_nodes = 200_000;
    })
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
async fn a_message_past_the_budget_before_or_after_inflating_is_rejected_with_its_id() {
    let server = TestServer::start(|config| config.memory_budget = 4 << 20).await;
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
async fn missing_children_count_toward_neither_the_node_limit_nor_the_budget() {
    let chain = |nodes| {
        let values = (1..=nodes).flat_map(|node| [node, -1]).collect();
        game(Form::LevelOrder(LevelOrder { values }), 1)
    };
    let few_nodes = TestServer::start(|config| config.max_nodes = 100).await;
    let little_memory = TestServer::start(|config| config.memory_budget = 8 << 20).await;
    for (server, fits, too_many) in [(few_nodes, 100, 101), (little_memory, 400_000, 450_000)] {
        let mut call = server.solve().await;
        call.send(&chain(fits));
        call.send(&chain(too_many));
        assert_eq!(call.score().await, fits - 1);
        assert_eq!(call.rejection().await.0.reason(), Reason::TooLarge);
    }
}

#[tokio::test]
async fn health_takes_only_small_messages() {
    let server = TestServer::start(|_| {}).await;
    let mut call = server.connect().await.open("/grpc.health.v1.Health/Check", &[]).await;
    call.send_bytes(&[0, 0, 1, 0, 1][..]);
    let status = call.ends(Code::ResourceExhausted, Some("MESSAGE_TOO_LARGE")).await;
    assert!(status.message().ends_with("64.0 KiB (fixed for health messages)"), "{status}");

    let largest = HealthCheckRequest { service: "x".repeat((64 << 10) - 4) };
    let status = HealthClient::new(server.channel().await).check(largest).await.unwrap_err();
    assert_eq!(status.code(), Code::NotFound);
}
