//! No request takes more memory than it is charged, whether it is solved or rejected.

use bytes::BytesMut;
use fastrand::Rng;
use prost::{Message, encoding::encode_varint};
use treecolor_proto::v1::{self, SolveRequest, tree::Form};
use treecolor_solver::Rejection;

use super::*;
use crate::wire::Reply;

/// This is just past a size at which tables double, and enough for a chain of edges to get shortcuts.
const NODES: usize = 41_000;

/// Answers `message`, checks its peak memory against its charge, and returns the answer.
#[track_caller]
fn answer(message: &[u8]) -> v1::solve_response::Result {
    let mut request = Request::undecoded(message);
    let mut reply = BytesMut::new();
    request.decode().unwrap();
    request.tree.count_exactly();
    let charge = memory(&request, &Config::default());
    let counted = allocation_counter::measure(|| {
        request.read_moves().unwrap();
        let solved = request.tree.solve(&request.question, || Ok::<_, Rejection>(()));
        let response = Reply::response("", solved.as_ref().map_err(Rejection::clone));
        reply.reserve(response.max_len());
        response.encode(&mut reply);
    });
    let peak = message.len() + counted.bytes_max as usize;
    assert!(peak <= charge, "{peak} bytes, charged {charge}");
    assert!(reply.len() <= reply_length(&request, &Config::default()));
    v1::SolveResponse::decode(reply).unwrap().result.unwrap()
}

fn field(form: Form) -> Vec<u8> {
    let tree = Some(v1::Tree { form: Some(form) });
    SolveRequest { tree, ..Default::default() }.encode_to_vec()
}

/// prost would recurse, so the chain is written here, backward from its innermost node.
fn nested_chain(values: &[i32]) -> Vec<u8> {
    let mut reversed = Vec::new();
    let wrap = |reversed: &mut Vec<u8>, key: u8, number: Option<i32>| {
        let mut head = vec![key];
        encode_varint(number.map_or(reversed.len() as u64, |it| it as u64), &mut head);
        reversed.extend(head.into_iter().rev());
    };
    for &value in values.iter().rev() {
        wrap(&mut reversed, 0x08, Some(value));
        wrap(&mut reversed, 0x1a, None);
    }
    wrap(&mut reversed, 0x12, None);
    reversed.into_iter().rev().collect()
}

/// A chain in each form, and a complete tree.
fn trees(values: &[i32]) -> [Vec<u8>; 5] {
    let slots: Vec<_> = values.iter().flat_map(|&value| [value, -1]).collect();
    let edges = v1::Edges { sources: values[1..].into(), targets: values[..NODES - 1].into() };
    [
        field(Form::Text(format!("{slots:?}").replace(' ', ""))),
        field(Form::LevelOrder(v1::LevelOrder { values: slots })),
        field(Form::LevelOrder(v1::LevelOrder { values: values.into() })),
        field(Form::Edges(edges)),
        nested_chain(values),
    ]
}

/// Values that are close together, as far apart as a table of all of them allows, and far apart.
fn spreads() -> [Vec<i32>; 3] {
    [1, 2, 50_000].map(|step| {
        let mut values: Vec<_> = (1..=NODES as i32).map(|rank| rank * step).collect();
        Rng::with_seed(1).shuffle(&mut values);
        values
    })
}

#[test]
fn every_form_and_question_is_solved_within_its_charge() {
    for values in spreads() {
        for tree in trees(&values) {
            let ask = |question: &SolveRequest| match answer(
                &[&tree[..], &question.encode_to_vec()].concat(),
            ) {
                v1::solve_response::Result::Solution(solution) => solution,
                rejection => panic!("{rejection:?}"),
            };
            let classic = SolveRequest { x: Some(values[0]), ..Default::default() };
            let line = SolveRequest { include_line: true, include_played: true, ..classic.clone() };
            let moves: Vec<_> = ask(&line).line.iter().map(v1::Move::node).collect();
            for question in [
                classic.clone(),
                SolveRequest { top_moves: 3, ..classic.clone() },
                SolveRequest { top_moves: 100, ..classic.clone() },
                SolveRequest { only_winning: true, ..classic.clone() },
                SolveRequest { top_moves: i32::MAX, ..line.clone() },
                SolveRequest { x: None, find_opening: true, top_moves: i32::MAX, ..line.clone() },
                SolveRequest { y: Some(moves[0]), moves: moves[1..].into(), ..line.clone() },
            ] {
                ask(&question);
                ask(&SolveRequest { include_board: true, ..question });
            }
        }
    }
}

#[test]
fn a_large_bad_request_is_rejected_within_its_charge() {
    for values in spreads() {
        let others: Vec<_> =
            values.iter().map(|value| value + values.len() as i32 * 2 + 1).collect();
        let classic = SolveRequest { x: Some(values[0]), ..Default::default() };
        let forest =
            field(Form::Edges(v1::Edges { sources: values.clone(), targets: others.clone() }));
        let twins = trees(&values[..NODES / 2].repeat(2)).into_iter().chain([forest]);
        let unknown_moves = SolveRequest { y: Some(values[1]), moves: others, ..classic.clone() };
        let requests = twins.map(|tree| (tree, &classic));
        for (tree, question) in requests.chain(trees(&values).map(|tree| (tree, &unknown_moves))) {
            let answer = answer(&[tree, question.encode_to_vec()].concat());
            assert!(matches!(answer, v1::solve_response::Result::Rejection(_)));
        }
    }
}

/// Each list is as dense as JSON allows, and just past a size at which a vector doubles.
#[test]
fn json_is_read_within_its_charge() {
    let list = |item: &str| format!("[{}]", vec![item; (1 << 14) + 1].join(","));
    let node = |child: String| format!(r#"{{"val":-1,"left":{child},"right":{child}}}"#);
    let nested = (0..13).fold(r#"{"val":-1}"#.to_owned(), |child, _| node(child));
    let escaped = format!(r"\n{}\n", "a".repeat(1 << 16));
    for json in [
        format!(r#"{{"root":{}}}"#, list("1")),
        format!(r#"{{"root":"{escaped}"}}"#),
        format!(r#"{{"edges":{}}}"#, list("[1,2]")),
        format!(r#"{{"moves":{}}}"#, list("-1")),
        format!(r#"{{"tree":{{"levelOrder":{{"values":{}}}}}}}"#, list("1")),
        format!(r#"{{"tree":{{"edges":{{"sources":{0},"targets":{0}}}}}}}"#, list("1")),
        format!(r#"{{"tree":{{"root":{nested}}}}}"#),
        format!(r#"{{"{escaped}":1}}"#),
        format!(r#"{{"x":[1,{}]}}"#, "[".repeat(1 << 16)),
    ] {
        let counted = allocation_counter::measure(|| {
            _ = crate::wire::json::read_request(json.as_bytes());
        });
        let charge = reading_json(json.as_bytes());
        assert!(counted.bytes_max as usize <= charge, "{counted:?}, charged {charge}: {json:.30}");
    }
}
