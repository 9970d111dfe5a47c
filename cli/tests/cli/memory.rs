//! The memory that the binary takes. These move gigabytes, so only `.ci/release` runs them.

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
use treecolor_client::Client;
use treecolor_proto::{raw::solver_service_client::SolverServiceClient, v1};

use crate::{
    fixtures::{self, Credentials},
    support::{
        EXAMPLE,
        process::{Process, memory},
        treecolor,
        trees::{Form, Shape, Tree, Values},
    },
};

const MIB: usize = 1 << 20;

/// Samples another process until `condition` holds, and returns how long that took. No event tells
/// when a process has freed its memory, or has stopped taking more.
#[track_caller]
fn poll_until(mut condition: impl FnMut() -> bool) -> Duration {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "the condition never held");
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

/// A caller who sends far ahead and reads nothing, through HTTP/2 frames that it writes itself.
#[derive(Clone, Copy, Debug)]
struct Flood {
    connections: usize,
    streams: u32,
    nodes: i32,
    lists_moves: bool,
    /// Whether each request has a frame of its own.
    is_unbatched: bool,
}

fn http2_frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    let length = (payload.len() as u32).to_be_bytes();
    [&length[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat()
}

fn complete(nodes: i32) -> v1::SolveRequest {
    let form = v1::tree::Form::LevelOrder(v1::LevelOrder { values: (1..=nodes).collect() });
    v1::SolveRequest {
        tree: Some(v1::Tree { form: Some(form) }),
        x: Some(nodes),
        ..Default::default()
    }
}

impl Flood {
    fn request(self) -> Vec<u8> {
        let top_moves = if self.lists_moves { i32::MAX } else { 0 };
        let request =
            v1::SolveRequest { top_moves, include_line: self.lists_moves, ..complete(self.nodes) };
        let message = request.encode_to_vec();
        [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat()
    }

    /// Fills each stream's window once, or until the server closes the connection. It grants no
    /// window beyond HTTP/2's first.
    fn fill_windows(self, address: &str) -> TcpStream {
        let (data, headers, settings, window_update, end_headers, ack) = (0, 1, 4, 8, 4, 1);
        let mut socket = TcpStream::connect(address).unwrap();
        socket.set_write_timeout(Some(Duration::from_secs(30))).unwrap();
        socket.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n").unwrap();
        socket.write_all(&http2_frame(settings, 0, 0, &[])).unwrap();
        // Only the server's first window update leaves room for all that follows.
        let mut header = [0; 9];
        while header[3] != window_update {
            socket.read_exact(&mut header).unwrap();
            socket.read_exact(&mut vec![0; header[2].into()]).unwrap();
        }
        socket.write_all(&http2_frame(settings, ack, 0, &[])).unwrap();

        let text = |text: &str| [&[text.len() as u8], text.as_bytes()].concat();
        let fields = [
            (":method", "POST"),
            (":scheme", "http"),
            (":path", "/treecolor.v1.SolverService/Solve"),
            ("content-type", "application/grpc"),
            ("authorization", "Bearer g"),
        ];
        let block =
            fields.map(|(name, value)| [vec![0], text(name), text(value)].concat()).concat();
        let request = self.request();
        let requests = request.repeat(MIB / request.len());
        let frame_size = if self.is_unbatched { request.len() } else { 16 << 10 };
        _ = (0..self.streams).map(|index| 2 * index + 1).try_for_each(|stream| {
            let mut bytes = http2_frame(headers, end_headers, stream, &block);
            requests
                .chunks(frame_size)
                .for_each(|it| bytes.extend(http2_frame(data, 0, stream, it)));
            socket.write_all(&bytes)
        });
        socket
    }

    /// Sends requests that are longer than a window, which takes a client that obeys flow control.
    async fn send_large(self, address: &str) -> impl Sized {
        let socket = tokio::net::TcpStream::connect(address).await.unwrap();
        let (mut client, connection) = h2::client::handshake(socket).await.unwrap();
        let (request, mut calls) = (Bytes::from(self.request()), Vec::new());
        let connection = AbortOnDrop(tokio::spawn(async { _ = connection.await }));
        for _ in 0..self.streams {
            let head = http::Request::post("http://test/treecolor.v1.SolverService/Solve")
                .header("content-type", "application/grpc")
                .header("authorization", "Bearer g");
            client = client.ready().await.unwrap();
            let (response, mut body) = client.send_request(head.body(()).unwrap(), false).unwrap();
            (0..4).for_each(|_| body.send_data(request.clone(), false).unwrap());
            calls.push((response, body));
        }
        (calls, connection)
    }
}

struct AbortOnDrop(tokio::task::JoinHandle<()>);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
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
    for (streams, nodes, is_unbatched, most) in
        [(200, 3, false, 3), (200, 99, false, 3), (200, 16_000, false, 3), (20, 1, true, 24)]
    {
        let server = Process::serve(&["--metrics-listen", "127.0.0.1:0"]);
        let before = memory(server.id(), "VmRSS");
        let flood = Flood { connections: 1, streams, nodes, lists_moves: nodes > 3, is_unbatched };
        let _open = flood.fill_windows(&server.address);
        let page = wait_until_it_rests(&server);
        assert!(page.contains(&format!("treecolor_open_streams {streams}")), "{page}");
        assert!(page.contains("treecolor_budget_used_bytes 0"), "{page}");
        let each = (memory(server.id(), "VmHWM") - before) / streams as usize;
        println!("{flood:?}: {} KiB a stream", each >> 10);
        assert!(each < most * MIB);
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "heavy"]
async fn beside_a_caller_who_reads_nothing_another_is_answered_within_the_memory_limit() {
    let files = Credentials::new();
    let tokens = files.write("tokens", "g greedy\nm modest");
    let flood =
        Flood { connections: 1, streams: 0, nodes: 0, lists_moves: true, is_unbatched: false };
    for flood in [
        Flood { streams: 400, nodes: 15_001, ..flood },
        Flood { streams: 300, nodes: 1, lists_moves: false, is_unbatched: true, ..flood },
        Flood { connections: 32, streams: 2, nodes: 1_000_000, ..flood },
        Flood { connections: 200, streams: 2, nodes: 15_001, ..flood },
    ] {
        let flags = ["--max-memory", "512MiB", "--token-file", tokens.to_str().unwrap()];
        let mut server = Process::serve(&flags);
        let (mut writers, mut clients) = (Vec::new(), Vec::new());
        for _ in 0..flood.connections {
            let address = server.address.clone();
            match flood.nodes {
                1_000_000 => clients.push(flood.send_large(&server.address).await),
                _ => writers.push(thread::spawn(move || flood.fill_windows(&address))),
            }
        }
        let modest = Client::builder(&server.address).token("m").connect().await.unwrap();
        let (start, mut longest) = (Instant::now(), Duration::ZERO);
        while start.elapsed() < Duration::from_secs(8) {
            let asked = Instant::now();
            let solution = modest.solve(fixtures::complete(1_000_000)).await.unwrap();
            assert_eq!(solution.score().second, 999_999);
            longest = longest.max(asked.elapsed());
        }
        drop((writers.into_iter().map(|it| it.join().unwrap()).collect::<Vec<_>>(), clients));

        let waited = poll_until(|| memory(server.id(), "VmRSS") < 128 * MIB);
        let peak = memory(server.id(), "VmHWM") / MIB;
        println!(
            "{flood:?}: peak {peak} MiB, under 128 after {waited:.1?}, longest game {longest:.1?}"
        );
        assert!(peak < 512 && waited <= Duration::from_secs(10));
        server.signal("TERM");
        let (_, log) = server.wait();
        assert!(!log.contains(r#"caller="modest" reason="memory""#), "{log}");
        assert!(
            flood.nodes == 1_000_000 || log.contains(r#"caller="greedy" reason="memory""#),
            "{log}"
        );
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
