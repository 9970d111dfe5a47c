//! A small game is read, solved and answered without allocating.

use bytes::BytesMut;
use prost::Message;
use treecolor_proto::v1;
use treecolor_solver::Rejection;

use super::{Reply, Request};

/// How many allocations it takes to answer the classic question on a chain of so many nodes.
fn allocations(nodes: i32) -> u64 {
    let values = (1..=nodes).flat_map(|value| [value, -1]).collect();
    let tree = v1::Tree { form: Some(v1::tree::Form::LevelOrder(v1::LevelOrder { values })) };
    let request =
        v1::SolveRequest { id: "a".to_owned(), tree: Some(tree), x: Some(1), ..Default::default() };
    let message = request.encode_to_vec();
    let mut reply = BytesMut::with_capacity(400);
    let counted = allocation_counter::measure(|| {
        let mut request = Request::undecoded(&message);
        request.decode().unwrap();
        request.read_moves().unwrap();
        let Request { id, tree, question, .. } = request;
        let solved = tree.solve(&question, || Ok::<_, Rejection>(())).unwrap();
        assert_eq!(solved.score().second, nodes as u32 - 1);
        Reply::response(id, Ok(&solved)).encode(&mut reply);
    });
    counted.count_total
}

#[test]
fn a_list_of_up_to_255_slots_needs_no_allocation() {
    assert_eq!([1, 11, 99, 128].map(allocations), [0; 4]);
    assert!(allocations(129) > 0);
}
