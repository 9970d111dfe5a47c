//! The request's `root`, and the nulls that `level_order` and `edges` cannot hold.

use prost_types::{ListValue, Value, value::Kind};
use treecolor_proto::v1::{self, Reason, tree::Form};

use crate::support::{TestServer, game, text};

const NULL: Kind = Kind::NullValue(0);

fn node(value: impl Into<f64>) -> Kind {
    Kind::NumberValue(value.into())
}

fn root(items: impl IntoIterator<Item = Kind>, x: i32) -> v1::SolveRequest {
    let values = items.into_iter().map(|kind| Value { kind: Some(kind) }).collect();
    let id = "mine".to_owned();
    v1::SolveRequest { id, root: Some(ListValue { values }), x: Some(x), ..Default::default() }
}

#[tokio::test]
async fn root_gets_the_answer_of_the_same_list_as_text() {
    let server = TestServer::start(|_| {}).await;
    let mut call = server.solve().await;
    let items = [node(0), NULL, node(i32::MAX), node(3), node(4), NULL, NULL];
    for mut request in [root(items, 3), text("[0,null,2147483647,3,4]", 3)] {
        request.n = Some(4);
        request.top_moves = 9;
        request.include_line = true;
        call.send(&request);
    }
    assert_eq!(call.solution().await, call.solution().await);
}

#[tokio::test]
async fn an_item_that_is_no_node_and_no_null_is_named() {
    let server = TestServer::start(|_| {}).await;
    let mut call = server.solve().await;
    for (item, found) in [
        (node(2.5), "2.5"),
        (node(-1), "-1"),
        (node(2_147_483_648_u32), "2147483648"),
        (node(4_294_967_301.0), "4294967301"),
        (node(1e300), "1e300"),
        (node(f64::NAN), "NaN"),
        (Kind::StringValue("2".to_owned()), "a string"),
        (Kind::BoolValue(true), "true or false"),
        (Kind::ListValue(Default::default()), "a list"),
        (Kind::StructValue(Default::default()), "an object"),
    ] {
        call.send(&root([node(1), item], 1));
        let (rejection, id) = call.rejection().await;
        assert_eq!(
            (rejection.reason(), &*rejection.field, &*id),
            (Reason::Malformed, "root", "mine")
        );
        let start = format!("item 2 of the list is {found};");
        assert!(rejection.message.starts_with(&start), "{rejection:?}");
        assert_eq!(rejection.index, Some(1));
    }
}

#[tokio::test]
async fn root_is_checked_as_the_other_forms_are() {
    let server = TestServer::start(|config| config.max_nodes = 3).await;
    let mut call = server.solve().await;
    for (request, reason) in [
        (root([], 1), Reason::EmptyTree),
        (root([node(1), node(1)], 1), Reason::DuplicateNode),
        (root([node(1), NULL, NULL, node(2)], 1), Reason::NotATree),
        (root((1..=4).map(node), 1), Reason::TooLarge),
        (v1::SolveRequest { tree: text("[1]", 1).tree, ..root([node(1)], 1) }, Reason::Malformed),
    ] {
        call.send(&request);
        let (rejection, id) = call.rejection().await;
        assert_eq!((rejection.reason(), &*rejection.field, &*id), (reason, "root", "mine"));
    }
    call.send(&root([node(1), NULL, node(2), NULL, node(3)], 1));
    assert_eq!(call.score().await, 2);
}

#[tokio::test]
async fn root_is_held_to_the_memory_budget() {
    let server = TestServer::start(|config| config.memory_budget = 16 << 20).await;
    let mut call = server.solve().await;
    call.send(&root((1..=100_000).map(node), 100_000));
    assert_eq!(call.score().await, 99_999);
    // The message fits in the budget, but not with the memory that it takes to solve it.
    call.send(&v1::SolveRequest { y: Some(2), ..root((1..=700_000).map(node), 1) });
    let (rejection, _) = call.rejection().await;
    assert!(rejection.message.contains("--memory-budget"), "{rejection:?}");
}

fn packed(values: &[i32], x: i32) -> v1::SolveRequest {
    game(Form::LevelOrder(v1::LevelOrder { values: values.into() }), x)
}

fn edges(sources: &[i32], targets: &[i32], x: i32) -> v1::SolveRequest {
    game(Form::Edges(v1::Edges { sources: sources.into(), targets: targets.into() }), x)
}

#[tokio::test]
async fn a_list_with_a_0_is_solved_only_if_it_ends_with_minus_1() {
    let server = TestServer::start(|_| {}).await;
    let mut call = server.solve().await;
    let large: Vec<_> = (1..100_000).chain([0]).collect();
    for values in [&[0, 1, 2][..], &[1, 0, 2, 3], &[1, -1, 2, 0], &large] {
        let zero = values.iter().position(|&value| value == 0).unwrap() as i32;
        let nodes = values.iter().filter(|&&value| value >= 0).count() as i32;
        for n in [None, Some(nodes)] {
            call.send(&v1::SolveRequest { n, ..packed(values, 0) });
            let (rejection, _) = call.rejection().await;
            assert_eq!(
                (rejection.reason(), &*rejection.field, rejection.index),
                (Reason::Malformed, "tree.level_order", Some(zero))
            );
            let advice = "if it was a null, write -1 for it, or send the list as tree.text; if 0 \
                          is a node, end the list with -1";
            assert!(rejection.message.ends_with(advice), "{rejection:?}");
        }
        call.send(&packed(&[values, &[-1]].concat(), 0));
        let score = call.solution().await.score.unwrap();
        assert_eq!(score.first() + score.second(), nodes);
    }
}

#[tokio::test]
async fn edges_with_a_0_are_solved_only_with_n() {
    let server = TestServer::start(|_| {}).await;
    let mut call = server.solve().await;
    for (request, row, ends, score) in [
        (edges(&[1, 0, 2], &[2, 1, 3], 1), 1, [0, 1], 2),
        (edges(&[2, 1, 3], &[1, 0, 2], 1), 1, [1, 0], 2),
        (edges(&[0, 0, 2], &[1, 2, 3], 1), 0, [0, 1], 3),
        (edges(&[2, 2, 0], &[1, 0, 3], 1), 1, [2, 0], 3),
    ] {
        call.send(&request);
        let (rejection, _) = call.rejection().await;
        assert_eq!((rejection.reason(), &*rejection.field), (Reason::Malformed, "tree.edges"));
        assert_eq!((&rejection.nodes[..], rejection.index), (&ends[..], Some(row)));
        let advice = "if it was a null, leave out the root's row; if 0 is a node, give n";
        assert!(rejection.message.ends_with(advice), "{rejection:?}");

        call.send(&v1::SolveRequest { n: Some(4), ..request });
        assert_eq!(call.score().await, score);
    }
}

#[tokio::test]
async fn a_wrong_count_names_the_null_only_where_it_may_be_the_cause() {
    let server = TestServer::start(|_| {}).await;
    let mut call = server.solve().await;
    for (request, n, names_it) in [
        (edges(&[0, 1, 2], &[1, 2, 3], 1), 3, true),
        (edges(&[0, 1, 2], &[1, 2, 3], 1), 5, false),
        (edges(&[4, 1, 2], &[1, 2, 3], 1), 3, false),
        (text("[1,2,0,3]", 1), 3, false),
    ] {
        call.send(&v1::SolveRequest { n: Some(n), ..request });
        let (rejection, _) = call.rejection().await;
        assert_eq!(rejection.reason(), Reason::CountMismatch);
        assert_eq!(rejection.message.contains("null parent"), names_it, "{rejection:?}");
    }
}
