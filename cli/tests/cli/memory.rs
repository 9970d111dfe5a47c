//! The memory that the binary takes. These move gigabytes, so only `.ci/run` runs them, optimized.

use std::{
    io::{BufRead, BufReader, Write},
    thread,
    time::Duration,
};

use futures_util::{StreamExt, future::join_all, stream};
use prost::{Message, bytes::Bytes};
use tonic::transport::Channel;
use treecolor_proto::{raw::solver_service_client::SolverServiceClient, v1};

use crate::support::{
    EXAMPLE,
    process::{Process, memory},
    treecolor,
    trees::{Form, Shape, Tree, Values},
};

const MIB: usize = 1 << 20;

#[tokio::test(flavor = "multi_thread")]
#[ignore = "heavy"]
async fn huge_trees_from_32_clients_stay_within_the_budget_and_the_memory_goes_back() {
    let tree = Tree::new(5_000_000, Shape::Bushy, Values::Dense, &mut fastrand::Rng::with_seed(1));
    for (form, top_moves) in [
        (Form::LevelOrder, 0),
        (Form::Text, 0),
        (Form::Nested, 0),
        (Form::Edges, 0),
        (Form::LevelOrder, 1_000_000),
    ] {
        let server = Process::serve(&["--memory-budget", "512MiB"]);
        let request = Bytes::from(tree.request(form, 1, top_moves));
        let clients = (0..32).map(|_| async {
            let channel =
                Channel::from_shared(format!("http://{}", server.address)).unwrap().connect().await;
            let mut client =
                SolverServiceClient::new(channel.unwrap()).max_decoding_message_size(usize::MAX);
            let requests = stream::iter([request.clone()]).chain(stream::pending());
            let mut responses = client.solve(requests).await.unwrap().into_inner();
            let response =
                v1::SolveResponse::decode(responses.message().await.unwrap().unwrap()).unwrap();
            let Some(v1::solve_response::Result::Solution(solution)) = response.result else {
                panic!("{response:?}");
            };
            assert_eq!(
                (solution.score.unwrap().second(), solution.top_moves.len() as i32),
                (tree.score(1), top_moves)
            );
            responses
        });
        let _still_open = join_all(clients).await;

        let mut waited = Duration::ZERO;
        while memory(server.id(), "VmRSS") >= 96 * MIB && waited < Duration::from_secs(10) {
            waited += Duration::from_millis(100);
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        let [peak, idle] = ["VmHWM", "VmRSS"].map(|figure| memory(server.id(), figure) / MIB);
        println!(
            "{form:?}, top_moves {top_moves}: peak {peak} MiB, then {idle} MiB after {waited:?}"
        );
        assert!(peak < 512 + 128 && idle < 192);
    }
}

#[test]
#[ignore = "heavy"]
fn ten_times_the_games_take_the_same_memory() {
    let [few, many] = [100_000, 1_000_000].map(|games| {
        let mut child = treecolor(&["solve", "--json"]).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let writer = thread::spawn(move || {
            let thousand = format!("{{\"root\":{EXAMPLE},\"x\":3}}\n").repeat(1000);
            (0..games / 1000).for_each(|_| stdin.write_all(thousand.as_bytes()).unwrap());
            stdin
        });
        let answers = BufReader::new(child.stdout.take().unwrap()).lines().take(games);
        assert_eq!(
            answers.filter(|line| line.as_ref().unwrap().contains(r#""second":8"#)).count(),
            games
        );
        let peak = memory(child.id(), "VmHWM");
        drop(writer.join());
        assert!(child.wait().unwrap().success());
        peak / MIB
    });
    println!("peak {few} MiB for 100,000 games, {many} MiB for 1,000,000");
    assert!(many <= few + 16);
}
