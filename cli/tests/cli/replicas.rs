//! One stream over server processes that come and go, and over bad links.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Child, Command},
    time::{Duration, Instant},
};

use treecolor_client::Client;

use crate::{
    fixtures::{Port, assert_numbered, numbered},
    metrics::{self, scrape},
    relay::{Link, Relay},
    support::{process::Process, run, treecolor},
};

const GAMES: u64 = 300_000;

fn replica(port: &Port) -> Process {
    Process::serve(&["--listen", &port.address().to_string()])
}

/// Checks the answer to each game, with `between` called before each.
async fn stream(client: Client, mut between: impl AsyncFnMut(u64)) {
    let mut answers = client.solve_all((0..GAMES).map(numbered));
    for index in 0..GAMES {
        between(index).await;
        assert_numbered(answers.next().await, index);
    }
    assert!(answers.next().await.is_none());
}

#[tokio::test(flavor = "multi_thread")]
async fn each_replica_is_killed_in_turn_and_every_game_is_answered_once_in_order() {
    let ports = [Port::reserve(), Port::reserve(), Port::reserve()];
    let mut replicas = [Some(replica(&ports[0])), Some(replica(&ports[1]))];
    let addresses = ports.each_ref().map(|port| port.address().to_string()).join(",");
    stream(Client::connect(addresses).await.unwrap(), async |index| match index {
        50_000 => replicas[0] = None,
        100_000 => replicas[0] = Some(replica(&ports[0])),
        150_000 => replicas[1] = None,
        200_000 => replicas[1] = Some(replica(&ports[1])),
        _ => {}
    })
    .await;
}

/// A running HAProxy, which is killed when this is dropped.
struct Proxy(Child);

impl Drop for Proxy {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs haproxy"]
async fn a_rolling_restart_behind_haproxy_loses_nothing() {
    let front = Port::reserve();
    let first = Port::reserve();
    let second = Port::reserve();
    let config = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/deploy/haproxy.cfg");
    assert!(fs::exists(config).unwrap());
    let mut replicas = [replica(&first), replica(&second)];
    let mut haproxy = Command::new("haproxy");
    for (name, port) in [("FRONT", &front), ("REPLICA_1", &first), ("REPLICA_2", &second)] {
        haproxy.env(name, port.address().to_string());
    }
    let _proxy = Proxy(haproxy.args(["-q", "-db", "-f", config]).spawn().unwrap());

    let client = Client::builder(front.address().to_string()).connect_lazy().unwrap();
    stream(client, async |index| {
        if index % 50_000 == 0 && index > 0 {
            let turn = (index / 50_000 % 2) as usize;
            replicas[turn].signal(if index < 200_000 { "TERM" } else { "KILL" });
            replicas[turn].wait();
            replicas[turn] = replica([&first, &second][turn]);
        }
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs haproxy"]
async fn behind_haproxy_in_h2_mode_a_replica_added_during_a_long_stream_gets_games() {
    let front = Port::reserve();
    let first = Port::reserve();
    let second = Port::reserve();
    let metrics = Port::reserve();
    // Each new call goes to the second replica, once that is up.
    let settings = format!(
        "listen solver
           mode http
           bind {} proto h2
           balance first
           default-server check inter 100ms rise 1 fall 1
           server second {} proto h2
           server first {} proto h2\n",
        front.address(),
        second.address(),
        first.address(),
    );
    let config = tempfile::NamedTempFile::new().unwrap();
    fs::write(&config, settings).unwrap();
    let _first = replica(&first);
    let mut haproxy = Command::new("haproxy");
    let _proxy = Proxy(haproxy.args(["-q", "-db", "-f"]).arg(config.path()).spawn().unwrap());

    let client = Client::builder(front.address().to_string()).connect_lazy().unwrap();
    let mut answers = client.solve_all((0..).map(numbered));
    assert_numbered(answers.next().await, 0);
    let _second = Process::serve(&[
        "--listen",
        &second.address().to_string(),
        "--metrics-listen",
        &metrics.address().to_string(),
    ]);
    // The stream's call is renewed after 30 seconds, and HAProxy then chooses a replica again.
    let started = Instant::now();
    for index in 1.. {
        assert_numbered(answers.next().await, index);
        if index % 1000 == 0 {
            if scrape(metrics.address(), "solve_seconds_count") > 0.0 {
                break;
            }
            assert!(
                started.elapsed() < Duration::from_secs(100),
                "the new replica has got no game"
            );
            // The stream is slow, so that it needs no second call and leaves the machine alone.
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }
}

#[test]
fn the_command_line_keeps_its_answers_and_exits_3_when_the_servers_are_gone() {
    let dead = Port::reserve();
    let server = Process::serve(&[]);
    let addresses = format!("{},{}", dead.address(), server.address);
    let mut child = treecolor(&["solve", "--json", "--server", &addresses, "--retry-for", "100ms"])
        .spawn()
        .unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    writeln!(stdin, r#"{{"root": [1,2,3], "x": 2}}"#).unwrap();
    assert!(answers.next().unwrap().unwrap().contains("second_wins"));

    drop(server);
    writeln!(stdin, r#"{{"root": [1,2,3], "x": 2}}"#).unwrap();
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(stderr.contains("<stdin>:2: game 2 and all after it are unanswered"), "{stderr}");
}

#[test]
fn the_command_lines_calls_end_as_ok() {
    let metrics = Port::reserve();
    let server = Process::serve(&["--metrics-listen", &metrics.address().to_string()]);
    for command in ["solve", "play"].repeat(5) {
        let run = run(&[command, "[1,2,3]", "-x", "2", "--server", &server.address], "1\n");
        assert_eq!(run.status, 0, "{run:?}");
    }
    let page = metrics::page(metrics.address());
    let is_ok =
        |line: &&str| line.starts_with("grpc_server_handled_total") && line.contains("\"OK\"");
    let counts = page.lines().filter(is_ok).map(|line| line.rsplit(' ').next().unwrap());
    // Each run makes a probe, and a call for its games.
    assert_eq!(counts.map(|count| count.parse::<u32>().unwrap()).sum::<u32>(), 20, "{page}");
}

#[test]
fn games_on_a_slow_link_do_not_spend_their_timeout_in_the_clients_queue() {
    let server = Process::serve(&[]);
    let relay = Relay::start(&server.address, Link { rate: Some(1e6), ..Link::default() });
    let games = run(&["generate", "--count", "100", "--nodes", "10001", "--seed", "1"], "").stdout;
    let solved = run(&["solve", "--json", "--server", &relay.address, "--timeout", "2s"], games);
    assert_eq!((solved.status, solved.json().len()), (0, 100), "{}", solved.stderr);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_proxys_401_page_gives_exit_status_3_without_retries() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    tokio::spawn(async move {
        let mut connection =
            h2::server::handshake(listener.accept().await.unwrap().0).await.unwrap();
        while let Some(Ok((_, mut respond))) = connection.accept().await {
            let page = tonic::codegen::http::Response::builder().status(401).body(()).unwrap();
            _ = respond.send_response(page, true);
        }
    });
    let refused = run(&["solve", "[1]", "-x", "1", "--server", &address, "--retry-for", "1h"], "");
    assert_eq!(refused.status, 3);
    assert!(refused.stderr.contains("HTTP 401 Unauthorized"), "{}", refused.stderr);
}

#[test]
fn a_server_takes_a_zero_in_a_list_for_a_node() {
    let server = Process::serve(&[]);
    let game = r#"{"root": [3, 1, 5, 0, 2, 4, 6], "x": 0}"#;
    for (args, input) in [(&["[3,1,5,0,2,4,6]", "-x", "0"][..], ""), (&[], game)] {
        let solved =
            run(&[&["solve", "--json", "--server", &server.address], args].concat(), input);
        assert!(solved.stdout.contains(r#""score":{"first":1,"second":6}"#), "{solved:?}");
    }
}
