//! Tokens and TLS. Retries are endless here, so a refusal that was retried would hang its test.

use std::{
    fs, io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use treecolor_client::{Builder, Client, ErrorKind, Tls};
use treecolor_server::Tokens;

use crate::{
    fixtures::{Credentials, assert_numbered, complete, numbered},
    tcp_server::TcpServer,
};

async fn assert_refused(builder: Builder, words: &str) {
    let builder = builder.retry_for(Duration::MAX);
    let mut errors = vec![builder.clone().connect().await.unwrap_err()];
    let mut answers = builder.connect_lazy().unwrap().solve_all([complete(3), complete(5)]);
    while let Some(answer) = answers.next().await {
        errors.push(answer.result.unwrap_err());
    }
    assert_eq!(errors.len(), 3);
    for error in errors {
        assert_eq!(error.kind(), ErrorKind::Refused, "{error}");
        assert!(error.is_outage(), "{error}");
        assert!(error.to_string().contains(words), "{error}");
    }
}

async fn assert_served(builder: Builder) {
    assert_eq!(
        builder.connect().await.unwrap().solve(complete(3)).await.unwrap().score().second,
        2
    );
}

#[tokio::test]
async fn any_token_of_the_file_is_served_and_no_other() {
    let tokens = Tokens::load(&Credentials::new().write("tokens", "old\r\n\n new \n")).unwrap();
    let server = TcpServer::started(|config| config.tokens = Some(tokens));
    assert_served(server.builder().token("old")).await;
    assert_served(server.builder().token("new\n")).await;
    assert_refused(server.builder(), "token").await;
    for wrong in ["ol", "oldd", "OLD"] {
        assert_refused(server.builder().token(wrong), "token").await;
    }

    let open = TcpServer::started(|_| {});
    assert_served(Client::builder(format!("{},{}", server.address(), open.address()))).await;
}

#[tokio::test]
async fn mutual_tls_needs_trust_on_both_sides() {
    let files = Credentials::new();
    let certificate = files.path("server.pem");
    let key = files.path("server.key");
    let ca = files.path("ca.pem");
    let tls = treecolor_server::Tls::load(&certificate, &key, Some(&ca)).unwrap();
    let server = TcpServer::started(|config| config.tls = Some(tls));
    let read = |name: &str| fs::read(files.path(name)).unwrap();
    let trusting = || Tls::new().roots(read("ca.pem"));
    let known = || trusting().identity(read("client.pem"), read("client.key"));

    assert_served(server.builder().tls(known())).await;
    assert_served(server.builder().tls(known().server_name("solver.test"))).await;
    for (tls, words) in [
        (trusting(), "CertificateRequired"),
        (trusting().identity(read("foreign.pem"), read("foreign.key")), "UnknownCA"),
        (known().roots(read("foreign-ca.pem")), "UnknownIssuer"),
        (known().server_name("other.test"), "other.test"),
    ] {
        assert_refused(server.builder().tls(tls), words).await;
    }
    assert_refused(TcpServer::started(|_| {}).builder().tls(known()), "TLS").await;
    assert_refused(server.builder(), "expects TLS").await;
}

#[test]
fn unusable_settings_fail_before_any_connection_and_secrets_never_show() {
    let builder = || Client::builder("localhost:1");
    for unusable in
        [builder().token(""), builder().token("a b"), builder().tls(Tls::new().roots("junk"))]
    {
        assert_eq!(unusable.connect_lazy().unwrap_err().kind(), ErrorKind::InvalidSetting);
    }
    let secretive = builder().token("hunter2");
    assert!(!format!("{secretive:?} {:?}", secretive.clone().connect_lazy()).contains("hunter2"));
}

/// A client whose token source gives these tokens in turn, and the last for ever. Also returns how
/// often it has been asked.
fn with_tokens(server: &TcpServer, tokens: &'static [&str]) -> (Builder, Arc<AtomicUsize>) {
    let asked = Arc::new(AtomicUsize::new(0));
    let count = asked.clone();
    let builder = server.builder().token_source(move || {
        let token = tokens[count.fetch_add(1, Relaxed).min(tokens.len() - 1)];
        async move {
            assert_ne!(token, "panic");
            if token == "error" { Err(io::Error::other("no vault")) } else { Ok(token.to_owned()) }
        }
    });
    (builder, asked)
}

fn server_with_token(token: &str) -> TcpServer {
    let tokens = Tokens::load(&Credentials::new().write("tokens", token)).unwrap();
    TcpServer::started(|config| config.tokens = Some(tokens))
}

#[tokio::test]
async fn a_token_source_is_asked_for_each_call_and_again_after_a_refusal() {
    let server = server_with_token("good");
    // The first token is the probe's, and the second is for the call that carries the games.
    for (tokens, times) in
        [(&["good"][..], 2), (&["old", "good"], 3), (&["good", "old", "good"], 5)]
    {
        let (builder, asked) = with_tokens(&server, tokens);
        let client = builder.retry_for(Duration::ZERO).connect().await.unwrap();
        let mut answers = client.solve_all((0..1000).map(numbered));
        for index in 0..1000 {
            assert_numbered(answers.next().await, index);
        }
        assert_eq!(asked.load(Relaxed), times, "{tokens:?}");
    }
}

#[tokio::test]
async fn a_token_source_that_gives_nothing_better_is_refused() {
    let server = server_with_token("good");
    assert_refused(with_tokens(&server, &["old"]).0, "token").await;
    assert_refused(with_tokens(&server, &["a", "b", "c", "d", "e"]).0, "token").await;
    let error = with_tokens(&server, &["two words"]).0.connect().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidSetting);
}

#[tokio::test]
async fn a_token_source_that_fails_is_tried_again() {
    let server = server_with_token("good");
    let error = with_tokens(&server, &["error"]).0.connect().await.unwrap_err();
    assert!(error.to_string().contains("the token source failed: no vault"), "{error}");
    let (builder, _) = with_tokens(&server, &["error", "panic", "good", "panic", "good"]);
    builder.connect_lazy().unwrap().solve(complete(3)).await.unwrap();
}
