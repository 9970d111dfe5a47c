//! Tokens and TLS. Retries are endless here, so a refusal that was retried would hang its test.

use std::{fs, time::Duration};

use treecolor_client::{Builder, Client, ErrorKind, Tls};
use treecolor_server::Tokens;

use crate::{
    fixtures::{Credentials, complete},
    replica::Replica,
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
    let server = Replica::started(|config| config.tokens = Some(tokens));
    assert_served(server.builder().token("old")).await;
    assert_served(server.builder().token("new\n")).await;
    assert_refused(server.builder(), "token").await;
    for wrong in ["ol", "oldd", "OLD"] {
        assert_refused(server.builder().token(wrong), "token").await;
    }

    let open = Replica::started(|_| {});
    assert_served(Client::builder(format!("{},{}", server.address(), open.address()))).await;
}

#[tokio::test]
async fn mutual_tls_needs_trust_on_both_sides() {
    let files = Credentials::new();
    let (certificate, key, ca) =
        (files.path("server.pem"), files.path("server.key"), files.path("ca.pem"));
    let tls = treecolor_server::Tls::load(&certificate, &key, Some(&ca)).unwrap();
    let server = Replica::started(|config| config.tls = Some(tls));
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
    assert_refused(Replica::started(|_| {}).builder().tls(known()), "TLS").await;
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
