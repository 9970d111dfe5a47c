//! Tokens and certificates on a running server, and what it says of its callers.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    os::unix::fs::symlink,
    process::Command,
    thread,
};

use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{
    Code, Request, Streaming,
    transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity},
};
use treecolor_proto::v1::{self, solver_service_client::SolverServiceClient};

use crate::{
    fixtures::Credentials,
    support::{EXAMPLE, Run, process::Process, run, treecolor},
};

/// The path of one of the files, as a flag takes it.
fn path(files: &Credentials, name: &str) -> String {
    files.path(name).to_str().unwrap().to_owned()
}

fn ask(server: &Process, tree: &str, flags: &[&str]) -> Run {
    run(&[&["solve", tree, "-x", "3", "--server", &server.address], flags].concat(), "")
}

/// One call of a stock client, which would not hide a lost connection by trying again.
struct StockCall {
    requests: mpsc::UnboundedSender<v1::SolveRequest>,
    responses: Streaming<v1::SolveResponse>,
    /// This keeps the connection open after the call.
    _client: SolverServiceClient<Channel>,
}

impl StockCall {
    async fn open(server: &Process, token: &str) -> Self {
        Self::at(Channel::from_shared(format!("http://{}", server.address)).unwrap(), token).await
    }

    async fn at(endpoint: Endpoint, token: &str) -> Self {
        let (requests, queue) = mpsc::unbounded_channel();
        let mut request = Request::new(UnboundedReceiverStream::new(queue));
        request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
        let mut client = SolverServiceClient::new(endpoint.connect().await.unwrap());
        let responses = client.solve(request).await.unwrap().into_inner();
        Self { requests, responses, _client: client }
    }

    fn send(&self, id: &str, tree: &str) {
        let tree = Some(v1::Tree { form: Some(v1::tree::Form::Text(tree.to_owned())) });
        let request =
            v1::SolveRequest { id: id.to_owned(), tree, x: Some(3), ..Default::default() };
        self.requests.send(request).unwrap();
    }

    async fn next_id(&mut self) -> Result<String, Code> {
        let response = self.responses.message().await.map_err(|status| status.code())?;
        Ok(response.unwrap().id)
    }
}

#[test]
fn a_running_stream_loses_nothing_when_its_token_and_the_certificate_are_swapped() {
    // The files are laid out as Kubernetes mounts a secret: each is reached through one link to a
    // folder.
    let old = Credentials::new();
    let new = Credentials::new();
    let mount = Credentials::new();
    old.write("tokens", "first judge");
    new.write("tokens", "# rotated\nsecond judge");
    symlink(old.path(""), mount.path("data")).unwrap();
    let [certificate, key, tokens] =
        ["server.pem", "server.key", "tokens"].map(|name| path(&mount, &format!("data/{name}")));
    let mut server =
        Process::serve(&["--tls-cert", &certificate, "--tls-key", &key, "--token-file", &tokens]);

    let authorities = [&old, &new].map(|it| fs::read_to_string(it.path("ca.pem")).unwrap());
    mount.write("both.pem", &authorities.concat());
    let flags = [
        "--server",
        &server.address,
        "--tls-ca",
        &path(&mount, "both.pem"),
        "--token-file",
        &tokens,
    ];
    let mut client = treecolor(&[&["solve", "--json"], &flags[..]].concat()).spawn().unwrap();
    let mut games = client.stdin.take().unwrap();
    let mut answers = BufReader::new(client.stdout.take().unwrap()).lines();
    let mut ids = 0..;
    let mut solve_some = || {
        let ids: Vec<_> = ids.by_ref().take(20).map(|id| format!(r#""id":"{id}""#)).collect();
        for id in &ids {
            writeln!(games, r#"{{{id},"root":{EXAMPLE},"x":3}}"#).unwrap();
        }
        for id in ids {
            let answer = answers.next().unwrap().unwrap();
            assert!(answer.contains(&id) && answer.contains("second_wins"), "{answer}");
        }
    };
    solve_some();
    symlink(new.path(""), mount.path("next")).unwrap();
    fs::rename(mount.path("next"), mount.path("data")).unwrap();
    thread::scope(|scope| {
        let reloading = scope.spawn(|| {
            // The tokens and the certificate are reloaded one after the other.
            server.await_log("reloaded");
            server.await_log("reloaded");
        });
        while !reloading.is_finished() {
            solve_some();
        }
    });
    solve_some();
    drop(games);
    assert!(client.wait().unwrap().success());

    for (roots, token, status) in [(&new, &new, 0), (&old, &new, 3), (&new, &old, 3)] {
        let flags = ["--tls-ca", &path(roots, "ca.pem"), "--token-file", &path(token, "tokens")];
        assert_eq!(ask(&server, EXAMPLE, &flags).status, status);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn removing_a_token_ends_its_calls_behind_their_answers_and_no_others() {
    let files = Credentials::new();
    files.write("tokens", "kept\nremoved\n");
    let mut server = Process::serve(&["--token-file", &path(&files, "tokens")]);
    let mut kept = StockCall::open(&server, "kept").await;
    let mut removed = StockCall::open(&server, "removed").await;
    removed.send("before", "[3,3]");
    server.await_log("rejected");

    files.write("tokens", "kept\n");
    server.signal("HUP");
    assert_eq!(removed.next_id().await, Ok("before".into()));
    assert_eq!(removed.next_id().await, Err(Code::Unauthenticated));
    kept.send("after", EXAMPLE);
    assert_eq!(kept.next_id().await, Ok("after".into()));
}

#[test]
fn sighup_reloads_and_a_bad_file_leaves_the_old_one_in_force() {
    let files = Credentials::new();
    files.write("old", "old-secret");
    files.write("new", "new-secret");
    let tokens = files.write("tokens", "old-secret");
    let mut server = Process::serve(&[
        "--token-file",
        &path(&files, "tokens"),
        "--metrics-listen",
        "127.0.0.1:0",
    ]);
    let statuses = |server: &Process| {
        ["old", "new"].map(|it| ask(server, EXAMPLE, &["--token-file", &path(&files, it)]).status)
    };
    for (text, logged, expected) in [
        ("Bearer new-secret", "line 1 starts with", [0, 3]),
        ("new-secret judge\n#old-secret", "reloaded", [3, 0]),
        ("# nobody", "every call is refused", [3, 3]),
    ] {
        fs::write(&tokens, text).unwrap();
        server.signal("HUP");
        assert!(!server.await_log(logged).contains("secret"));
        assert_eq!(statuses(&server), expected, "{text}");
    }
    assert!(server.scrape().contains(r#"treecolor_reload_failures_total{files="tokens"} 1"#));
}

#[test]
fn tokens_from_a_pipe_outlast_a_reload() {
    let script = r#"exec "$0" serve --listen 127.0.0.1:0 --token-file <(echo sesame)"#;
    let mut server =
        Process::start(Command::new("bash").args(["-c", script, env!("CARGO_BIN_EXE_treecolor")]));
    server.signal("HUP");
    server.await_log("reloaded");
    let files = Credentials::new();
    files.write("token", "sesame");
    assert_eq!(ask(&server, EXAMPLE, &["--token-file", &path(&files, "token")]).status, 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_named_callers_bad_games_are_in_the_metrics_and_once_in_the_log() {
    let files = Credentials::new();
    files.write("tokens", "hunter2 judge\u{202e}\nhunter3\n");
    let mut server = Process::serve(&[
        "--token-file",
        &path(&files, "tokens"),
        "--metrics-listen",
        "127.0.0.1:0",
    ]);
    for (token, trees) in [("hunter2", &["[3,3]"; 5][..]), ("hunter3", &[EXAMPLE])] {
        let mut stream = StockCall::open(&server, token).await;
        for tree in trees {
            stream.send("7\nWARN \u{1b}[2J", tree);
            stream.next_id().await.unwrap();
        }
    }
    assert_eq!(ask(&server, EXAMPLE, &[]).status, 3);

    let page = server.scrape().replace('\u{202e}', "");
    for sample in [
        r#"rejections_total{caller="judge",reason="duplicate_node"} 5"#,
        r#"caller_games_total{caller="judge",result="rejected"} 5"#,
        r#"caller_games_total{caller="unnamed",result="second_wins"} 1"#,
        r#"refusals_total{cause="unauthenticated"} "#,
    ] {
        assert!(page.contains(&format!("\ntreecolor_{sample}")), "no {sample} in {page}");
    }
    server.signal("TERM");
    let (_, log) = server.wait();
    let warnings: Vec<_> = log.lines().filter(|line| line.contains("WARN")).collect();
    let [rejected, refused, ..] = warnings[..] else { panic!("{log}") };
    let fields = r#"caller="judge\u{202e}" reason="duplicate_node" id="7\nWARN \u{1b}[2J""#;
    assert!(rejected.contains(fields), "{log}");
    assert!(refused.contains(r#"caller="anonymous" reason="unauthenticated""#), "{log}");
    assert!(log.contains(r#"reason="duplicate_node" unlogged=4"#), "{log}");
    assert_eq!(log.matches("a game was rejected").count(), 1);
    assert!(!log.contains("hunter") && !page.contains("hunter"));
}

#[test]
fn a_client_certificate_names_its_caller_and_a_refused_one_is_explained() {
    let files = Credentials::new();
    let [ca, certificate, key] = ["ca.pem", "server.pem", "server.key"].map(|it| path(&files, it));
    let mut server =
        Process::serve(&["--tls-cert", &certificate, "--tls-key", &key, "--tls-client-ca", &ca]);
    for (holder, logged) in [
        ("client", r#"caller="CN=rcgen self signed cert" reason="duplicate_node""#),
        ("foreign", "not issued by an authority in --tls-client-ca"),
    ] {
        let [certificate, key] = ["pem", "key"].map(|it| path(&files, &format!("{holder}.{it}")));
        ask(&server, "[3,3]", &["--tls-ca", &ca, "--tls-cert", &certificate, "--tls-key", &key]);
        assert!(server.await_log("WARN").contains(logged));
    }
}

/// A stream of a stock client, over mutual TLS with this holder's certificate.
async fn open_with_certificate(server: &Process, files: &Credentials, holder: &str) -> StockCall {
    let read = |name: &str| fs::read(files.path(name)).unwrap();
    let identity =
        Identity::from_pem(read(&format!("{holder}.pem")), read(&format!("{holder}.key")));
    let tls = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read("ca.pem")));
    let endpoint = Channel::from_shared(format!("https://{}", server.address)).unwrap();
    StockCall::at(endpoint.tls_config(tls.identity(identity)).unwrap(), "none").await
}

#[tokio::test(flavor = "multi_thread")]
async fn removing_an_authority_ends_its_calls_behind_their_answers_and_adding_one_ends_none() {
    let files = Credentials::new();
    let [ours, foreign] =
        ["ca.pem", "foreign-ca.pem"].map(|it| fs::read_to_string(files.path(it)).unwrap());
    files.write("trusted", &ours);
    let [trusted, certificate, key] =
        ["trusted", "server.pem", "server.key"].map(|it| path(&files, it));
    let mut server = Process::serve(&[
        "--tls-cert",
        &certificate,
        "--tls-key",
        &key,
        "--tls-client-ca",
        &trusted,
        "--metrics-listen",
        "127.0.0.1:0",
    ]);
    let mut removed = open_with_certificate(&server, &files, "client").await;

    files.write("trusted", &format!("{ours}{foreign}"));
    server.signal("HUP");
    server.await_log("reloaded");
    let mut kept = open_with_certificate(&server, &files, "foreign").await;
    removed.send("before", "[3,3]");
    server.await_log("rejected");

    files.write("trusted", &foreign);
    server.signal("HUP");
    assert_eq!(removed.next_id().await, Ok("before".into()));
    assert_eq!(removed.next_id().await, Err(Code::Unauthenticated));
    while !server.scrape().contains("treecolor_connections 1") {
        kept.send("after", EXAMPLE);
        assert_eq!(kept.next_id().await, Ok("after".into()));
    }
    kept.send("last", EXAMPLE);
    assert_eq!(kept.next_id().await, Ok("last".into()));
}

#[test]
fn the_log_warns_of_a_certificate_only_when_it_is_about_to_expire() {
    let files = Credentials::new();
    for (days, is_warned_of) in [(13, true), (15, false)] {
        let mut params = rcgen::CertificateParams::default();
        let expiry = std::time::SystemTime::now() + std::time::Duration::from_hours(24 * days);
        params.not_after = expiry.into();
        let key = rcgen::KeyPair::generate().unwrap();
        files.write("both", &(params.self_signed(&key).unwrap().pem() + &key.serialize_pem()));
        let both = path(&files, "both");
        let mut server = Process::serve(&[
            "--tls-cert",
            &both,
            "--tls-key",
            &both,
            "--metrics-listen",
            "127.0.0.1:0",
        ]);
        let seconds = params.not_after.unix_timestamp();
        let sample = format!("\ntreecolor_certificate_expiry_timestamp_seconds {seconds}\n");
        assert!(server.scrape().contains(&sample));
        server.signal("TERM");
        assert_eq!(server.wait().1.contains("about to expire"), is_warned_of);
    }
}

#[test]
fn token_files_of_every_release_open() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/tokens");
    let files = Credentials::new();
    // 6cc0bff read the first. bcdd2da and 9090cf5 read the second too.
    for version in ["version-1", "version-2"] {
        let stored = format!("{folder}/{version}");
        let server = Process::serve(&["--token-file", &stored]);
        assert_eq!(ask(&server, EXAMPLE, &["--token-file", &stored]).status, 0);
        for (token, status) in [("first-0a1b", 0), ("se#cond/2c=", 0), ("third", 0), ("judge", 3)] {
            files.write("token", token);
            let run = ask(&server, EXAMPLE, &["--token-file", &path(&files, "token")]);
            assert_eq!(run.status, status, "{version}, {token}");
        }
    }
}
