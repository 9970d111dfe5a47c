//! Time and memory for each form of tree, at one million nodes and at ten.

use std::time::Instant;

use fastrand::Rng;
use prost::{Message, bytes::Bytes};
use treecolor_proto::{raw::solver_service_client::SolverServiceClient, v1};

use crate::{
    load::channel,
    median,
    process::{Process, memory},
    trees::{Form, Shape, Tree, Values},
};

const ROUNDS: usize = 5;

pub async fn run() {
    println!(
        "\n| form | tree | values | ns a node at 1M | at 10M | ratio | peak bytes a node at 10M |"
    );
    println!("|---|---|---|---|---|---|---|");
    for shape in [Shape::Bushy, Shape::Deep] {
        for values in [Values::Dense, Values::Sparse] {
            let trees = [1_000_000, 10_000_000]
                .map(|nodes| Tree::new(nodes, shape, values, &mut Rng::with_seed(1)));
            for form in [Form::LevelOrder, Form::Text, Form::Nested, Form::Edges] {
                let (small, _) = measure(&trees[0], form).await;
                let (large, peak) = measure(&trees[1], form).await;
                let name = format!("{form:?} | {shape:?} | {values:?}")
                    .to_lowercase()
                    .replace("levelo", "level_o");
                println!("| {name} | {small:.1} | {large:.1} | {:.1} | {peak:.0} |", large / small);
            }
        }
    }
}

/// The round trip in nanoseconds a node, and a fresh server's peak memory over all the rounds in
/// bytes a node.
async fn measure(tree: &Tree, form: Form) -> (f64, f64) {
    let (server, nodes) = (Process::serve(&[]), tree.values.len() as f64);
    let mut client = SolverServiceClient::new(channel(&server.address).await);
    let (request, mut times) = (Bytes::from(tree.request(form, 1, 0)), Vec::new());
    for _ in 0..ROUNDS {
        let start = Instant::now();
        let reply = client.solve_one(request.clone()).await.unwrap().into_inner();
        times.push(start.elapsed().as_secs_f64() * 1e9 / nodes);
        assert_eq!(v1::Solution::decode(reply).unwrap().score.unwrap().second(), tree.score(1));
    }
    let peak =
        if cfg!(target_os = "linux") { memory(server.id(), "VmHWM") as f64 } else { f64::NAN };
    (median(times), peak / nodes)
}
