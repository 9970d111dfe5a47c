//! The memory that the binary takes, and gives back.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    mem, thread,
    time::Duration,
};

use futures_util::{StreamExt, future::join_all, stream};
use prost::{Message, bytes::Bytes};
use tonic::transport::Channel;
use treecolor_proto::{raw::solver_service_client::SolverServiceClient, v1};

use super::{
    MIB, complete,
    flood::{self, Flood},
    poll_until, rated,
};
use crate::support::{
    EXAMPLE,
    process::{Process, memory},
    treecolor,
    trees::{Form, Shape, Tree, Values},
};

/// Whether every thread of the process is asleep. A thread that waits for a processor is not.
fn is_idle(process: u32) -> bool {
    fs::read_dir(format!("/proc/{process}/task")).unwrap().all(|thread| {
        let status = fs::read_to_string(thread.unwrap().path().join("status"));
        status.is_ok_and(|status| status.contains("State:\tS"))
    })
}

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

        let waited = poll_until(|| memory(server.id(), "VmRSS") < 192 * MIB);
        let [peak, idle] = ["VmHWM", "VmRSS"].map(|figure| memory(server.id(), figure) / MIB);
        println!(
            "{form:?}, top_moves {top_moves}: peak {peak} MiB, then {idle} MiB after {waited:.1?}"
        );
        assert!(peak < 512 + 128 && idle < 192);
        assert!(waited <= Duration::from_secs(10), "the memory went back only after {waited:?}");
    }
}

/// The server has done all that it can once its own metrics stand still and no thread is running.
fn wait_until_it_rests(server: &Process) -> String {
    let mut page = String::new();
    poll_until(|| {
        let was_idle = is_idle(server.id());
        let ours = server.scrape().lines().filter(|it| it.starts_with("treecolor_")).collect();
        mem::replace(&mut page, ours) == page && was_idle
    });
    page
}

#[test]
#[ignore = "heavy"]
fn a_stream_that_is_sent_far_ahead_and_never_read_takes_what_the_manual_says() {
    // A complete tree of 16,000 nodes is about the largest that takes no budget.
    let with_line = |nodes| v1::SolveRequest { include_line: true, ..rated(nodes) };
    for (name, flood, most) in [
        ("3 nodes", Flood::of(200, &complete(3)), 3),
        ("99 nodes", Flood::of(200, &with_line(99)), 3),
        ("16,000 nodes", Flood::of(200, &with_line(16_000)), 3),
        ("a frame each", Flood::of(20, &complete(1)).with_a_frame_for_each_message(), 24),
    ] {
        let server = Process::serve(&["--metrics-listen", "127.0.0.1:0", "--max-memory", "4GiB"]);
        let before = memory(server.id(), "VmRSS");
        let streams = flood.streams;
        let mut socket = flood::connect(&server.address, None, b"h2");
        flood.send(&mut socket).unwrap();
        let page = wait_until_it_rests(&server);
        assert!(page.contains(&format!("treecolor_open_streams {streams}")), "{page}");
        assert!(page.contains("treecolor_budget_used_bytes 0"), "{page}");
        let each = (memory(server.id(), "VmHWM") - before) / streams as usize;
        println!("{name}: {} KiB a stream", each >> 10);
        assert!(each < most * MIB);
    }
}

/// The peak memory of one run of `solve --json`, after 100,000 games and after a million.
fn peaks_of_a_batch(environment: &[(&str, &str)]) -> [usize; 2] {
    let mut child =
        treecolor(&["solve", "--json"]).envs(environment.iter().copied()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    // The writer hands the pipe back open, so that the process is still there to be measured.
    let writer = thread::spawn(move || {
        let thousand = format!("{{\"root\":{EXAMPLE},\"x\":3}}\n").repeat(1000);
        for _ in 0..1000 {
            stdin.write_all(thousand.as_bytes()).unwrap();
        }
        stdin
    });
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let peaks = [100_000, 900_000].map(|games| {
        let right = answers.by_ref().take(games).filter(|line| line.contains(r#""second":8"#));
        assert_eq!(right.count(), games);
        memory(child.id(), "VmHWM")
    });
    drop(writer.join());
    assert!(child.wait().unwrap().success());
    peaks
}

#[test]
#[ignore = "heavy"]
fn ten_times_the_games_take_the_same_memory() {
    // By default mimalloc keeps freed pages for a second, and takes new ones 2 MiB at a time. That
    // adds tens of MiB, by an amount that depends on timing, and would hide a small leak.
    let no_spare_pages = [("MIMALLOC_PURGE_DELAY", "0"), ("MIMALLOC_ALLOW_THP", "0")];
    let [few, many] = peaks_of_a_batch(&no_spare_pages);
    println!("peak {} KiB after 100,000 games, {} KiB after a million", few >> 10, many >> 10);
    assert!(many < few + 6 * MIB);
}

#[test]
#[ignore = "heavy"]
fn a_million_games_take_under_128_mib() {
    let [_, peak] = peaks_of_a_batch(&[]);
    println!("peak {} MiB", peak / MIB);
    assert!(peak < 128 * MIB);
}
