//! `treecolor serve`, and `solve` as its client.

use std::{
    io::Write,
    net::{TcpListener, TcpStream},
    process::Command,
};

use futures_util::{StreamExt, future::join_all};
use serde_json::Value;
use tonic::{Code, transport::Channel};
use treecolor_proto::v1::{self, SolveRequest, solver_service_client::SolverServiceClient};

use crate::{
    fixtures::Credentials,
    support::{EXAMPLE, Run, process::Process, run, stock_client, treecolor},
};

fn ask(server: &Process, flags: &[&str]) -> Run {
    run(&[&["solve", EXAMPLE, "-x", "3", "--server", &server.address], flags].concat(), "")
}

#[test]
fn what_cannot_start_says_why_in_one_line() {
    let files = Credentials::new();
    let busy = TcpListener::bind("127.0.0.1:0").unwrap();
    let busy = busy.local_addr().unwrap().to_string();
    files.write("empty", "\n");
    files.write("spaced", "fine\nBearer secret\n");
    for (flags, status, words) in [
        ("--listen BUSY", 1, "in use"),
        ("--listen 127.0.0.1:0 --metrics-listen BUSY", 1, "in use"),
        ("--listen 50051", 2, "host and a port"),
        ("--listen 0.0.0.0:0", 2, "--allow-anonymous"),
        ("--listen [::]:0 --tls-cert server.pem --tls-key server.key", 2, "--allow-anonymous"),
        ("--listen 0.0.0.0:0 --token-file empty", 2, "--tls-key, or pass --allow-plaintext"),
        ("--memory-budget lots", 2, "such as 512MiB"),
        ("--max-memory 10MiB", 1, "at least 64"),
        ("--stall-timeout 0s", 2, "above 0"),
        ("--max-streams 0", 2, "--max-streams"),
        ("--log-level warning", 2, "off, error, warn, info, debug"),
        ("--tls-cert server.pem", 2, "--tls-key"),
        ("--tls-cert nothing --tls-key server.key", 1, "No such file"),
        ("--tls-cert empty --tls-key server.key", 1, "PEM"),
        ("--tls-cert server.pem --tls-key client.key", 1, "does not work with the key"),
        ("--tls-cert server.pem --tls-key server.key --tls-client-ca empty", 1, "client CA"),
        ("--token-file empty", 1, "no token"),
        ("--token-file spaced", 1, "line 2"),
    ] {
        let flags = flags.replace("BUSY", &busy);
        let mut command = treecolor(&["serve"]);
        let run = Run::of(command.args(flags.split(' ')).current_dir(files.path("")), "");
        assert_eq!((run.status, run.stderr.lines().count()), (status, 1), "{flags}: {run:?}");
        assert!(run.stderr.contains(words) && !run.stderr.contains("secret"), "{flags}: {run:?}");
    }
}

#[tokio::test]
async fn without_the_right_token_neither_call_answers_and_no_token_is_logged() {
    let files = Credentials::new();
    let tokens = files.write("tokens", "hunter2\nhunter3\n");
    let wrong = files.write("wrong", "hunter4");
    let mut server =
        Process::serve(&["--token-file", tokens.to_str().unwrap(), "--log-level", "debug"]);
    assert_eq!(ask(&server, &["--token-file", tokens.to_str().unwrap()]).status, 0);
    for flags in [&[][..], &["--token-file", wrong.to_str().unwrap()]] {
        let run = ask(&server, flags);
        assert!(
            run.status == 3 && run.stdout.is_empty() && run.stderr.contains("token"),
            "{run:?}"
        );
    }
    let status = stock_client(&server).await.solve_one(SolveRequest::default()).await.unwrap_err();
    assert_eq!(status.code(), Code::Unauthenticated);

    server.signal("TERM");
    let (_, log) = server.wait();
    assert!(log.contains("Unauthenticated") && !log.contains("hunter"), "{log}");
}

#[test]
fn the_command_line_speaks_mutual_tls() {
    let files = Credentials::new();
    let path = |name: &str| files.path(name).to_str().unwrap().to_owned();
    let ca = path("ca.pem");
    let certificate = path("server.pem");
    let key = path("server.key");
    let server =
        Process::serve(&["--tls-cert", &certificate, "--tls-key", &key, "--tls-client-ca", &ca]);
    for (holder, status) in [("client", 0), ("foreign", 3)] {
        let certificate = path(&format!("{holder}.pem"));
        let key = path(&format!("{holder}.key"));
        let flags = [
            "--tls-ca",
            &ca,
            "--tls-cert",
            &certificate,
            "--tls-key",
            &key,
            "--compression",
            "zstd",
        ];
        assert_eq!(ask(&server, &flags).status, status);
    }
    assert_eq!(ask(&server, &["--tls-ca", &ca]).status, 3);
    assert_eq!(ask(&server, &[]).status, 3);
}

#[test]
fn the_command_line_trusts_the_systems_roots_and_checks_the_name_given() {
    let files = Credentials::new();
    let path = |name: &str| files.path(name).to_str().unwrap().to_owned();
    let server =
        Process::serve(&["--tls-cert", &path("server.pem"), "--tls-key", &path("server.key")]);
    for (roots, name, status) in
        [("ca", "solver.test", 0), ("ca", "other.test", 3), ("foreign-ca", "solver.test", 3)]
    {
        let mut command = treecolor(&["solve", EXAMPLE, "-x", "3", "--server", &server.address]);
        command.args(["--tls", "--tls-server-name", name]);
        let run = Run::of(command.env("SSL_CERT_FILE", path(&format!("{roots}.pem"))), "");
        assert_eq!(run.status, status, "{run:?}");
    }
}

#[test]
fn the_metrics_keep_their_names() {
    let server = Process::serve(&["--metrics-listen", "127.0.0.1:0", "--memory-budget", "1MiB"]);
    assert_eq!(ask(&server, &[]).status, 0);
    let page = server.scrape();
    for sample in [
        r#"games_total{result="second_wins"} 1"#,
        "nodes_total 11",
        "solve_seconds_count 1",
        "open_streams ",
        "budget_used_bytes 0",
        "budget_bytes 1048576",
        r#"caller_games_total{caller="anonymous",result="second_wins"} 1"#,
        "max_memory_bytes ",
        "connections ",
        "budget_wait_seconds_count 0",
        r#"reload_failures_total{files="tls"} 0"#,
        concat!(r#"build_info{version=""#, env!("CARGO_PKG_VERSION"), r#""} 1"#),
    ] {
        assert!(page.contains(&format!("\ntreecolor_{sample}")), "no {sample} in {page}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_signal_ends_streams_with_unavailable_and_the_process_with_0() {
    for signal in ["TERM", "INT"] {
        let mut server = Process::serve(&["--log-format", "json", "--drain-timeout", "2s"]);
        let _silent = TcpStream::connect(&server.address).unwrap();
        assert_eq!(ask(&server, &[]).status, 0);
        let mut responses =
            stock_client(&server).await.solve(tokio_stream::pending()).await.unwrap().into_inner();

        server.signal(signal);
        assert_eq!(responses.message().await.unwrap_err().code(), Code::Unavailable);
        let (status, log) = server.wait();
        let message = |line| {
            serde_json::from_str::<Value>(line).unwrap()["message"].as_str().unwrap().to_owned()
        };
        assert_eq!(log.lines().map(message).collect::<Vec<_>>(), ["draining", "stopped"]);
        assert_eq!(status, Some(0));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_thousand_streams_at_once_all_get_right_answers() {
    let server = Process::serve(&["--metrics-listen", "127.0.0.1:0"]);
    let endpoint = Channel::from_shared(format!("http://{}", server.address)).unwrap();
    let channels = join_all((0..10).map(|_| endpoint.connect())).await;
    // A complete tree opened at its last leaf leaves all the rest to the second player.
    let game = |nodes: i32| {
        let form = v1::tree::Form::LevelOrder(v1::LevelOrder { values: (1..=nodes).collect() });
        SolveRequest {
            tree: Some(v1::Tree { form: Some(form) }),
            x: Some(nodes),
            ..Default::default()
        }
    };
    let streams = channels.iter().cycle().take(1000).map(|channel| async move {
        let games = tokio_stream::iter((1..=20).map(game)).chain(tokio_stream::pending());
        let mut client = SolverServiceClient::new(channel.as_ref().unwrap().clone());
        let mut answers = client.solve(games).await.unwrap().into_inner();
        for second in 0..20 {
            let result = answers.message().await.unwrap().unwrap().result;
            let Some(v1::solve_response::Result::Solution(solution)) = result else { panic!() };
            assert_eq!(solution.score.unwrap().second(), second);
        }
        answers
    });
    let _still_open = join_all(streams).await;
    assert!(server.scrape().contains("treecolor_open_streams 1000"), "{}", server.scrape());
}

#[test]
fn with_few_descriptors_a_newcomer_is_served_beside_150_idle_connections() {
    for (limit, is_lowered) in [("-Sn", false), ("-n", true)] {
        let script = format!(
            r#"ulimit {limit} 128; exec "$0" serve --listen 127.0.0.1:0 --max-connections 200"#
        );
        let binary = env!("CARGO_BIN_EXE_treecolor");
        let server = Process::start(Command::new("sh").args(["-c", &script, binary]));
        assert_eq!(server.banner.contains("--max-connections is lowered"), is_lowered);
        let connect = |_| {
            let mut socket = TcpStream::connect(&server.address).unwrap();
            socket.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0").unwrap();
            socket
        };
        let _idle: Vec<_> = (0..150).map(connect).collect();
        assert_eq!(ask(&server, &["--connect-timeout", "30s"]).status, 0);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_file_descriptors_neither_spins_nor_ends_the_server() {
    let mut server = Process::serve(&[]);
    rlimit::prlimit(server.id().cast_signed(), rlimit::Resource::NOFILE, Some((24, 24)), None)
        .unwrap();
    let crowd: Vec<_> = (0..40).map(|_| TcpStream::connect(&server.address).unwrap()).collect();
    server.await_log("cannot accept");

    // The server's CPU time is measured while one more client waits in vain to be accepted.
    let before = server.cpu_ticks();
    let waiting = run(&["health", "--server", &server.address, "--connect-timeout", "500ms"], "");
    assert!(waiting.status == 3 && waiting.stderr.contains("no answer within"), "{waiting:?}");
    assert!(server.cpu_ticks() - before < 10, "a spinning loop would take about 50");

    drop(crowd);
    assert_eq!(ask(&server, &["--connect-timeout", "1m"]).status, 0);
}

#[test]
fn a_game_past_its_timeout_is_named_and_the_status_is_3() {
    let run = run(&["solve", EXAMPLE, "-x", "3", "--timeout", "0s"], "");
    assert!(
        run.status == 3
            && run.stderr.contains("game 1: the game got no answer within its deadline"),
        "{run:?}"
    );
}

#[test]
fn a_unix_socket_replaces_only_the_one_that_a_killed_server_left() {
    let files = Credentials::new();
    let [socket, other] =
        ["socket", "ca.pem"].map(|it| format!("unix:{}", files.path(it).display()));
    drop(Process::serve(&["--listen", &socket]));
    let mut server = Process::serve(&["--listen", &socket]);
    for taken in [&socket, &other] {
        let run = run(&["serve", "--listen", taken], "");
        assert!(run.status == 1 && run.stderr.contains("in use"), "{run:?}");
    }
    assert_eq!(ask(&server, &[]).status, 0);
    server.signal("TERM");
    assert_eq!(server.wait().0, Some(0));
    assert!(!files.path("socket").exists() && files.path("ca.pem").exists());
}
