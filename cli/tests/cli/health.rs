//! `treecolor health`.

use tonic::transport::{Server, server::TcpIncoming};
use tonic_health::ServingStatus;

use crate::{
    fixtures::{Credentials, Port},
    support::{process::Process, run},
};

#[test]
fn it_exits_0_only_if_each_server_is_serving() {
    let server = Process::serve(&[]);
    let dead = Port::reserve();
    let by_name = server.address.replace("127.0.0.1", "localhost");
    let serving = run(&["health", "--server", &by_name], "");
    assert_eq!((serving.status, &*serving.stdout, &*serving.stderr), (0, "serving\n", ""));

    let mixed = run(&["health", "--server", &format!("{by_name},{}", dead.address())], "");
    assert_eq!((mixed.status, &*mixed.stdout), (3, ""));
    assert!(mixed.stderr.contains(&format!("{}: Connection refused", dead.address())), "{mixed:?}");
}

#[test]
fn it_takes_the_tls_flags_and_needs_no_token() {
    let files = Credentials::new();
    files.write("tokens", "s3cret");
    let path = |name: &str| files.path(name).display().to_string();
    let ca = path("ca.pem");
    let tls = [
        "--tls-cert",
        &path("server.pem"),
        "--tls-key",
        &path("server.key"),
        "--tls-client-ca",
        &ca,
    ];
    let server = Process::serve(&[&tls[..], &["--token-file", &path("tokens")]].concat());
    let health =
        |flags: &[&str]| run(&[&["health", "--server", &server.address], flags].concat(), "");

    let as_client =
        ["--tls-ca", &ca, "--tls-cert", &path("client.pem"), "--tls-key", &path("client.key")];
    assert_eq!(health(&as_client).status, 0);
    for (flags, advice) in
        [(&[][..], "expects TLS"), (&["--tls-ca", &ca], "--tls-cert and --tls-key")]
    {
        let refused = health(flags);
        assert!(refused.status == 3 && refused.stderr.contains(advice), "{refused:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_is_not_serving_or_says_nothing_gives_3() {
    let (reporter, service) = tonic_health::server::health_reporter();
    reporter.set_service_status("", ServingStatus::NotServing).await;
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let mute = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let cases = [
        (incoming.local_addr().unwrap(), "1m", "reports NOT_SERVING"),
        (mute.local_addr().unwrap(), "50ms", "no answer within 50ms"),
    ];
    tokio::spawn(Server::builder().add_service(service).serve_with_incoming(incoming));
    for (address, timeout, cause) in cases {
        let failed =
            run(&["health", "--server", &address.to_string(), "--connect-timeout", timeout], "");
        assert!(failed.status == 3 && failed.stderr.contains(cause), "{failed:?}");
    }
}
