//! The memory that the binary takes. These move gigabytes, so only `.ci/run` runs them, optimized.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    mem,
    net::TcpStream,
    thread,
    time::{Duration, Instant},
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

/// Samples another process until `condition` holds, and returns how long that took. No event tells
/// when a process has freed its memory, or has stopped taking more.
#[track_caller]
fn poll_until(mut condition: impl FnMut() -> bool) -> Duration {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "the condition never held");
        thread::sleep(Duration::from_millis(100));
    }
    start.elapsed()
}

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

/// Opens `streams` calls and fills each one's window with requests. The client grants the widest
/// windows and then reads nothing, so that only the socket holds the server back.
fn flood_without_reading(address: &str, message: &[u8], streams: u32) -> TcpStream {
    const WIDEST: u32 = i32::MAX as u32;
    let frame = |kind: u8, flags: u8, stream: u32, payload: &[u8]| {
        let length = (payload.len() as u32).to_be_bytes();
        [&length[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat()
    };
    let (data, headers, settings, window_update, end_headers, ack) = (0, 1, 4, 8, 4, 1);
    let mut socket = TcpStream::connect(address).unwrap();
    let opening = [
        b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".to_vec(),
        frame(settings, 0, 0, &[&[0, 4][..], &WIDEST.to_be_bytes()].concat()),
        frame(window_update, 0, 0, &(WIDEST - 65_535).to_be_bytes()),
    ];
    socket.write_all(&opening.concat()).unwrap();
    socket.read_exact(&mut [0]).unwrap();
    socket.write_all(&frame(settings, ack, 0, &[])).unwrap();

    let text = |text: &str| [&[text.len() as u8], text.as_bytes()].concat();
    let path = "/treecolor.v1.SolverService/Solve";
    let fields = [
        (":method", "POST"),
        (":scheme", "http"),
        (":path", path),
        ("content-type", "application/grpc"),
    ];
    let block = fields.map(|(name, value)| [vec![0], text(name), text(value)].concat()).concat();
    let request = [&[0][..], &(message.len() as u32).to_be_bytes(), message].concat();
    let requests = request.repeat(MIB / request.len());
    for stream in (0..streams).map(|index| 2 * index + 1) {
        socket.write_all(&frame(headers, end_headers, stream, &block)).unwrap();
        for piece in requests.chunks(16 << 10) {
            socket.write_all(&frame(data, 0, stream, piece)).unwrap();
        }
    }
    socket
}

#[test]
#[ignore = "heavy"]
fn a_stream_that_is_sent_far_ahead_and_never_read_takes_under_3_mib() {
    const STREAMS: u32 = 200;
    for (nodes, top_moves) in [(3, 0), (99, i32::MAX), (16_000, i32::MAX)] {
        let server = Process::serve(&["--metrics-listen", "127.0.0.1:0"]);
        let before = memory(server.id(), "VmRSS");
        // A complete tree of 16,000 nodes is about the largest that takes no budget.
        let form = v1::tree::Form::LevelOrder(v1::LevelOrder { values: (1..=nodes).collect() });
        let tree = Some(v1::Tree { form: Some(form) });
        let request = v1::SolveRequest { tree, x: Some(1), top_moves, ..Default::default() };
        let message = request.encode_to_vec();
        let _open = flood_without_reading(&server.address, &message, STREAMS);

        // The server has done all that it can once its metrics stand still and no thread is running.
        let mut page = String::new();
        poll_until(|| {
            let was_idle = is_idle(server.id());
            let metrics = server.scrape().split_once("\r\n\r\n").unwrap().1.to_owned();
            mem::replace(&mut page, metrics) == page && was_idle
        });
        assert!(page.contains(&format!("treecolor_open_streams {STREAMS}")), "{page}");
        assert!(page.contains("treecolor_budget_used_bytes 0"), "{page}");
        let each = (memory(server.id(), "VmHWM") - before) / STREAMS as usize;
        println!("{nodes} nodes, top_moves {top_moves}: {} KiB a stream", each >> 10);
        assert!(each < 3 * MIB);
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
        (0..1000).for_each(|_| stdin.write_all(thousand.as_bytes()).unwrap());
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
