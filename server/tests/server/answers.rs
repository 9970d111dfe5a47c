//! What each request gets.

use prost::{Message, encoding::encode_varint};
use tonic::Code;
use tonic_types::StatusExt;
use treecolor_proto::v1::{
    self, Reason, SolveRequest, solver_service_client::SolverServiceClient, tree::Form,
};

use crate::support::{SOLVE_ONE, TestServer, complete, frame, game, text};

fn edges(sources: &[i32], targets: &[i32]) -> Form {
    Form::Edges(v1::Edges { sources: sources.to_vec(), targets: targets.to_vec() })
}

#[tokio::test]
async fn a_generated_client_gets_the_whole_solution_from_both_calls() {
    let server = TestServer::start(|_| {}).await;
    let mut client = SolverServiceClient::new(server.channel().await);
    let request = SolveRequest {
        id: "a".into(),
        top_moves: 1,
        include_line: true,
        include_played: true,
        include_board: true,
        ..text("[1,0]", 1)
    };
    let score = Some(v1::Score { first: Some(1), second: Some(1) });
    let draw = v1::Outcome::Draw.into();
    let second = v1::Player::Second.into();
    let expected = v1::Solution {
        second_player_wins: Some(false),
        outcome: draw,
        score,
        to_move: second,
        best_move: Some(0),
        regions: vec![v1::Region { node: Some(0), size: 1, side: v1::Side::Left.into() }],
        top_moves: vec![v1::RatedMove { node: Some(0), outcome: draw, score }],
        line: vec![v1::Move { player: second, node: Some(0) }],
        played: vec![v1::Move { player: v1::Player::First.into(), node: Some(1) }],
        board: vec![
            v1::BoardNode {
                node: Some(1),
                color: v1::Player::First.into(),
                owner: v1::Player::First.into(),
                ..Default::default()
            },
            v1::BoardNode {
                node: Some(0),
                parent: Some(1),
                side: v1::Side::Left.into(),
                color: v1::Player::Unspecified.into(),
                owner: second,
                is_legal_move: true,
            },
        ],
    };
    assert_eq!(client.solve_one(request.clone()).await.unwrap().into_inner(), expected);

    let mut responses = client.solve(tokio_stream::iter([request])).await.unwrap().into_inner();
    let result = Some(v1::solve_response::Result::Solution(expected));
    assert_eq!(
        responses.message().await.unwrap(),
        Some(v1::SolveResponse { id: "a".into(), result })
    );
    assert_eq!(responses.message().await.unwrap(), None);
}

#[tokio::test]
async fn every_kind_of_bad_request_is_rejected_and_the_stream_goes_on() {
    let server =
        TestServer::start(|config| (config.max_nodes, config.max_listed_moves) = (9, 3)).await;
    let good = || text("[1,2,3,4,5]", 1);
    let list =
        |values: &[i32]| game(Form::LevelOrder(v1::LevelOrder { values: values.to_vec() }), 1);
    let cases = [
        (SolveRequest { tree: None, ..good() }, Reason::EmptyTree, "tree", "no tree"),
        (text("[]", 1), Reason::EmptyTree, "tree.text", "no nodes"),
        (game(edges(&[], &[]), 1), Reason::EmptyTree, "tree.edges", "no edges"),
        (text("[1,2.5]", 1), Reason::Malformed, "tree.text", "column 4"),
        (text("[1,2,3], x = 1", 1), Reason::Malformed, "tree.text", "in the field x"),
        (list(&[1, -2]), Reason::Malformed, "tree.level_order", "-2"),
        (game(Form::Root(v1::TreeNode::default()), 1), Reason::Malformed, "tree.root", "no val"),
        (game(edges(&[1], &[]), 1), Reason::Malformed, "tree.edges", "targets has 0"),
        (
            SolveRequest { find_opening: true, ..good() },
            Reason::Malformed,
            "find_opening",
            "choose",
        ),
        (SolveRequest { top_moves: -1, ..good() }, Reason::Malformed, "top_moves", "-1"),
        (list(&[1, -1, -1, 4]), Reason::NotATree, "tree.level_order", "no parent"),
        (game(edges(&[1, 2, 3], &[2, 3, 1]), 1), Reason::NotATree, "tree.edges", "cycle"),
        (
            SolveRequest { n: Some(9), ..text("[1,7,7]", 99) },
            Reason::DuplicateNode,
            "tree.text",
            "7",
        ),
        (SolveRequest { n: Some(9), ..text("[1,2,3]", 1) }, Reason::CountMismatch, "n", "n is 9"),
        (SolveRequest { x: None, ..good() }, Reason::MissingMove, "x", "find_opening"),
        (SolveRequest { moves: vec![2], ..good() }, Reason::MissingMove, "y", "without y"),
        (text("[1,2,3]", 99), Reason::UnknownNode, "x", "99"),
        (
            SolveRequest { y: Some(2), moves: vec![4], ..good() },
            Reason::IllegalMove,
            "moves[0]",
            "first player's turn",
        ),
        (
            SolveRequest { y: Some(2), moves: vec![3, 4, 5, 5, 5, 5, 5], ..good() },
            Reason::IllegalMove,
            "moves[3]",
            "over",
        ),
        (complete(10), Reason::TooLarge, "tree.level_order", "limit of 9 (--max-nodes)"),
        (
            SolveRequest { top_moves: 4, ..good() },
            Reason::TooLarge,
            "top_moves",
            "(--max-listed-moves)",
        ),
        (
            SolveRequest { include_line: true, ..good() },
            Reason::TooLarge,
            "include_line",
            "(--max-listed-moves)",
        ),
        (
            SolveRequest { include_board: true, ..good() },
            Reason::TooLarge,
            "include_board",
            "5 nodes, past the limit of 3 (--max-listed-moves)",
        ),
    ];
    let mut call = server.solve().await;
    let mut client = SolverServiceClient::new(server.channel().await);
    for (request, reason, field, words) in cases {
        call.send(&SolveRequest { id: words.into(), ..request.clone() });
        call.send(&good());
        let (rejection, id) = call.rejection().await;
        assert_eq!(
            (rejection.reason(), &*rejection.field, &*id),
            (reason, field, words),
            "{rejection:?}"
        );
        assert!(rejection.message.contains(words), "{rejection:?}");
        assert_eq!(call.score().await, 3);

        let status = client.solve_one(request).await.unwrap_err();
        let code = if reason == Reason::TooLarge {
            Code::ResourceExhausted
        } else {
            Code::InvalidArgument
        };
        assert_eq!((status.code(), status.message()), (code, &*rejection.message));
        let info = status.get_details_error_info().unwrap();
        assert_eq!(
            (&*info.domain, &*format!("REASON_{}", info.reason)),
            ("treecolor", reason.as_str_name())
        );
        assert_eq!(status.get_details_bad_request().unwrap().field_violations[0].field, field);
        let details = tonic_types::Status::decode(status.details()).unwrap().details;
        assert_eq!(details[2..], [rejection.to_detail()]);
    }
}

#[tokio::test]
async fn undecodable_bytes_are_rejected_with_the_id_if_that_can_be_read() {
    let server = TestServer::start(|_| {}).await;
    let long_id = SolveRequest { id: "a".repeat(1025), ..complete(3) }.encode_to_vec();
    let mut call = server.solve().await;
    for (message, expected_id) in [
        (&b"\xff\xff"[..], ""),
        (b"\x0a\x01a\x12\x05\x01", "a"),
        (b"\x0a\x01a\x12\x05\x12\x03\x0a\x01\x01", "a"),
        (b"\x0a\x01a\x12\x06\x1a\x04\x12\x01\x08\x01", "a"),
        (b"\x0a\x01a\x22\x00", "a"),
        (b"\x0a\x01\xff", ""),
        (&long_id, ""),
        (&[0x7b; 100_000], ""),
    ] {
        call.send_bytes(frame(0, message));
        call.send(&complete(3));
        let (rejection, id) = call.rejection().await;
        assert_eq!((rejection.reason(), &*id), (Reason::Malformed, expected_id), "{rejection:?}");
        assert_eq!(call.score().await, 2);
    }
}

#[tokio::test]
async fn small_large_and_empty_messages_keep_their_order_however_they_are_framed() {
    let server = TestServer::start(|_| {}).await;
    let mut rng = fastrand::Rng::with_seed(1);
    let sizes: Vec<_> =
        (0..200).map(|_| rng.choice([0, 0, 2, 99, 16_000, 16_500, 70_000]).unwrap()).collect();
    let request = |nodes: i32| SolveRequest { include_line: nodes % 1000 == 0, ..complete(nodes) };
    let message = |&nodes: &i32| {
        frame(0, &if nodes == 0 { Vec::new() } else { request(nodes).encode_to_vec() })
    };
    let mut bytes = bytes::Bytes::from(sizes.iter().flat_map(message).collect::<Vec<_>>());
    let mut call = server.solve().await;
    while !bytes.is_empty() {
        let longest = rng.choice([3, 3, 3, 100_000]).unwrap();
        call.send_bytes(bytes.split_to(rng.usize(1..=longest).min(bytes.len())));
    }
    call.finish();
    for nodes in sizes {
        if nodes == 0 {
            assert_eq!(call.rejection().await.0.reason(), Reason::EmptyTree);
        } else {
            let solution = call.solution().await;
            assert_eq!(solution.score.unwrap().second(), nodes - 1);
            assert_eq!(
                solution.line.len() as i32,
                if request(nodes).include_line { nodes - 1 } else { 0 }
            );
        }
    }
    call.ends(Code::Ok, None).await;
}

#[tokio::test]
async fn a_chain_a_million_deep_is_solved_in_every_form() {
    const NODES: i32 = 1_000_000;
    // prost would recurse, so the nested form is written here, from the innermost node outward.
    let mut nested = Vec::new();
    let wrap = |reversed: &mut Vec<u8>, key: u8, number: u64| {
        let mut head = vec![key];
        encode_varint(number, &mut head);
        reversed.extend(head.into_iter().rev());
    };
    for value in (0..NODES as u64).rev() {
        wrap(&mut nested, 0x08, value);
        let length = nested.len() as u64;
        wrap(&mut nested, 0x1a, length);
    }
    let length = nested.len() as u64;
    wrap(&mut nested, 0x12, length);
    wrap(&mut nested, 0x20, 10);
    nested.reverse();

    let values: Vec<_> = (0..NODES).flat_map(|value| [value, -1]).collect();
    let others = [
        Form::Text(format!("{values:?}")),
        Form::LevelOrder(v1::LevelOrder { values }),
        Form::Edges(v1::Edges { sources: (1..NODES).collect(), targets: (0..NODES - 1).collect() }),
    ];
    let server = TestServer::start(|_| {}).await;
    let counted = |form| SolveRequest { n: Some(NODES), ..game(form, 10) }.encode_to_vec();
    for message in others.map(counted).into_iter().chain([nested]) {
        let mut call = server.connect().await.open(SOLVE_ONE, &[]).await;
        call.send_bytes(frame(0, &message));
        call.finish();
        let solution = v1::Solution::decode(call.message().await.unwrap()).unwrap();
        assert_eq!((solution.score.unwrap().first(), solution.best_move), (11, Some(11)));
        call.ends(Code::Ok, None).await;
    }
}

#[tokio::test]
async fn metrics_count_games_nodes_and_streams() {
    let server = TestServer::start(|_| {}).await;
    let mut call = server.solve().await;
    for request in
        [text("[1,2,3]", 1), text("[1,2,3]", 2), text("[1,2,3]", 3), text("[1,2]", 1), text("[", 1)]
    {
        call.send(&request);
        call.response().await;
    }
    for (metric, value) in [
        (r#"games_total{result="first_wins"}"#, 1.0),
        (r#"games_total{result="second_wins"}"#, 2.0),
        (r#"games_total{result="draw"}"#, 1.0),
        (r#"games_total{result="rejected"}"#, 1.0),
        ("nodes_total", 11.0),
        ("solve_seconds_count", 5.0),
        ("open_streams", 1.0),
    ] {
        assert_eq!(server.metric(metric).await, value, "{metric}");
    }
}

#[tokio::test]
async fn a_rejection_gives_its_nodes_and_its_place() {
    let server = TestServer::start(|config| config.max_nodes = 9).await;
    let mut call = server.solve().await;
    let list = |values: &[i32]| game(Form::LevelOrder(v1::LevelOrder { values: values.into() }), 1);
    let node = |val, left| v1::TreeNode { val: Some(val), left, right: None };
    let twins = node(7, Some(Box::new(node(7, None))));
    let reply = |y| SolveRequest { y: Some(y), ..text("[1,2,3]", 1) };
    for (request, reason, nodes, index, offset) in [
        (text("[]", 1), Reason::EmptyTree, &[][..], None, None),
        (text("［1,2.5]", 1), Reason::Malformed, &[], None, Some(5)),
        (list(&[1, -1, -2]), Reason::Malformed, &[], Some(2), None),
        (list(&[1, 2, 0]), Reason::Malformed, &[], Some(2), None),
        (game(edges(&[1, 2], &[2, -1]), 1), Reason::Malformed, &[], Some(1), None),
        (text("[1,null,null,4]", 1), Reason::NotATree, &[4], Some(3), None),
        (game(edges(&[1, 2, 3], &[2, 3, 1]), 1), Reason::NotATree, &[3, 1], Some(2), None),
        (game(edges(&[1, 3], &[2, 4]), 1), Reason::NotATree, &[1, 3], None, None),
        (list(&[7, -1, 7]), Reason::DuplicateNode, &[7], Some(2), None),
        (game(Form::Root(twins), 7), Reason::DuplicateNode, &[7], None, None),
        (SolveRequest { n: Some(9), ..reply(2) }, Reason::CountMismatch, &[], None, None),
        (SolveRequest { x: None, ..reply(2) }, Reason::MissingMove, &[], None, None),
        (reply(-4), Reason::UnknownNode, &[-4], None, None),
        (SolveRequest { moves: vec![2], ..reply(2) }, Reason::IllegalMove, &[2], None, None),
        (complete(10), Reason::TooLarge, &[], None, None),
    ] {
        call.send(&request);
        let (it, _) = call.rejection().await;
        assert_eq!((it.reason(), &*it.nodes, it.index, it.offset), (reason, nodes, index, offset));
        let mut message = it.message_format.clone();
        for (placeholder, node) in ["{0}", "{1}"].into_iter().zip(nodes) {
            assert!(message.contains(placeholder), "{it:?}");
            message = message.replace(placeholder, &node.to_string());
        }
        assert_eq!(message, if nodes.is_empty() { "" } else { &it.message });
    }
}
