//! What the documents of gRPC and Prometheus ask of a server.

use futures_util::StreamExt;
use prost::Message;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use tonic::Code;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, ServerReflectionResponse, server_reflection_request::MessageRequest,
    server_reflection_response::MessageResponse,
};
use treecolor_proto::v1::Reason;

use crate::support::{SOLVE, SOLVE_ONE, TestServer, complete, frame};

#[tokio::test]
async fn broken_framing_ends_the_call_after_the_earlier_answers() {
    let server = TestServer::start(|_| {}).await;
    for bytes in [&[0, 0, 0][..], &[0, 0, 0, 0, 9, 1], &[1, 0, 0, 0, 0], &[2, 0, 0, 0, 0]] {
        let mut call = server.solve().await;
        call.send(&complete(3));
        call.send_bytes(bytes);
        call.finish();
        assert_eq!(call.score().await, 2);
        call.ends(Code::Internal, None).await;
    }
}

#[tokio::test]
async fn what_is_not_on_offer_is_unimplemented() {
    let server = TestServer::start(|_| {}).await;
    let peer = server.connect().await;
    for path in ["/", "/other.Service/Solve", "/treecolor.v1.SolverService/Other"] {
        peer.open(path, &[]).await.ends(Code::Unimplemented, None).await;
    }
    let mut compressed = peer.open(SOLVE, &[("grpc-encoding", "snappy")]).await;
    let status = compressed.ends(Code::Unimplemented, None).await;
    assert_eq!(status.metadata().get("grpc-accept-encoding").unwrap(), "gzip,zstd,identity");
}

#[tokio::test]
async fn a_request_that_is_not_grpc_gets_an_http_error() {
    let server = TestServer::start(|_| {}).await;
    let peer = server.connect().await;
    for (method, content_type, expected) in [
        ("GET", None, 405),
        ("PUT", Some("application/grpc"), 405),
        ("POST", None, 415),
        ("POST", Some("text/plain"), 415),
        ("POST", Some("application/grpc-web+proto"), 415),
        ("POST", Some("application/grpc+json"), 415),
        ("POST", Some("application/grpc+proto"), 200),
        ("POST", Some("application/grpc; charset=utf-8"), 200),
    ] {
        let mut request =
            http::Request::builder().method(method).uri(format!("http://test{SOLVE_ONE}"));
        if let Some(content_type) = content_type {
            request = request.header("content-type", content_type);
        }
        let mut sender = peer.0.clone().ready().await.unwrap();
        let (response, _) = sender.send_request(request.body(()).unwrap(), true).unwrap();
        assert_eq!(response.await.unwrap().status(), expected, "{method} {content_type:?}");
    }
    assert_eq!(server.metric(r#"refusals_total{cause="not_grpc"}"#).await, 6.0);
}

#[tokio::test]
async fn http_1_gets_a_page_that_says_what_this_is_and_repeats_nothing() {
    let server = TestServer::start(|_| {}).await;
    for start in ["GET /echo HTTP/1.1", "GET /echo HTTP/1.0"] {
        let mut socket = TcpStream::connect(server.address).await.unwrap();
        let request = format!("{start}\r\nhost: echo\r\ncontent-type: application/grpc\r\n\r\n");
        socket.write_all(request.as_bytes()).await.unwrap();
        let mut page = String::new();
        socket.read_to_string(&mut page).await.unwrap();
        for words in [" 404 ", "content-type: text/plain", "a gRPC server", "grpcurl -plaintext"] {
            assert!(page.contains(words) && !page.contains("echo"), "{page}");
        }
    }
}

#[tokio::test]
async fn an_empty_request_is_rejected_in_its_place_among_large_ones() {
    let server = TestServer::start(|_| {}).await;
    let mut call = server.solve().await;
    let [empty, large] = [vec![], complete(20_000).encode_to_vec()].map(|it| frame(0, &it));
    call.send_bytes([&empty, &large, &empty, &empty, &large].map(Vec::as_slice).concat());
    for is_empty in [true, false, true, true, false] {
        match is_empty {
            true => assert_eq!(call.rejection().await.0.reason(), Reason::EmptyTree),
            false => assert_eq!(call.score().await, 19_999),
        }
    }
}

#[tokio::test]
async fn calls_are_counted_under_the_usual_names_and_unknown_methods_share_one() {
    let server = TestServer::start(|_| {}).await;
    let peer = server.connect().await;
    for path in ["/a/b", "/treecolor.v1.SolverService/Other"] {
        peer.open(path, &[]).await.ends(Code::Unimplemented, None).await;
    }
    let mut finished = peer.open(SOLVE_ONE, &[]).await;
    let mut cancelled = peer.open(SOLVE, &[]).await;
    cancelled.send(&complete(3));
    cancelled.score().await;
    drop(cancelled);
    finished.send(&complete(3));
    finished.finish();
    finished.message().await.unwrap();
    finished.ends(Code::Ok, None).await;
    server.until("open_streams", |open| open == 0.0).await;

    let page = server.get("/metrics", "*/*").await;
    let ours = r#"grpc_service="treecolor.v1.SolverService",grpc_method="#;
    let unknown = r#"grpc_type="unknown",grpc_service="unknown",grpc_method="unknown""#;
    for sample in [
        format!(r#"started_total{{grpc_type="unary",{ours}"SolveOne"}} 1"#),
        format!(r#"handled_total{{grpc_type="unary",{ours}"SolveOne",grpc_code="OK"}} 1"#),
        format!(r#"handled_total{{grpc_type="bidi_stream",{ours}"Solve",grpc_code="Canceled"}} 1"#),
        format!(r#"handling_seconds_count{{grpc_type="bidi_stream",{ours}"Solve"}} 1"#),
        format!(r#"handled_total{{{unknown},grpc_code="Unimplemented"}} 2"#),
    ] {
        assert!(page.contains(&format!("\ngrpc_server_{sample}\n")), "no {sample} in {page}");
    }
    assert_eq!(page.contains("\nprocess_resident_memory_bytes "), cfg!(target_os = "linux"));
}

#[tokio::test]
async fn solve_one_takes_exactly_one_request() {
    let server = TestServer::start(|_| {}).await;
    for sizes in [&[][..], &[3, 3], &[100_000, 3], &[3, 100_000]] {
        let mut call = server.connect().await.open(SOLVE_ONE, &[]).await;
        for &nodes in sizes {
            call.send(&complete(nodes));
        }
        call.finish();
        call.ends(Code::Internal, None).await;
    }
}

#[tokio::test]
async fn a_watch_on_an_unknown_service_says_so_and_stays_open() {
    let mut server = TestServer::start(|_| {}).await;
    let mut health = HealthClient::new(server.channel().await);
    let unknown = || HealthCheckRequest { service: "other.Service".into() };
    assert_eq!(health.check(unknown()).await.unwrap_err().code(), Code::NotFound);
    let watch = health.watch(unknown()).await.unwrap().into_inner();
    let mut statuses = watch.map(|it| it.map(|it| it.status()).map_err(|it| it.code()));
    assert_eq!(statuses.next().await, Some(Ok(ServingStatus::ServiceUnknown)));
    server.shut_down();
    assert_eq!(statuses.next().await, Some(Err(Code::Unavailable)));
}

#[tokio::test]
async fn reflection_answers_an_unknown_symbol_with_an_error_and_goes_on() {
    let server = TestServer::start(|_| {}).await;
    for version in ["v1", "v1alpha"] {
        let service = format!("grpc.reflection.{version}.ServerReflection");
        let mut call =
            server.connect().await.open(&format!("/{service}/ServerReflectionInfo"), &[]).await;
        for (symbol, error) in [("no.Such", Some(Code::NotFound as i32)), (&service, None)] {
            let message_request = Some(MessageRequest::FileContainingSymbol(symbol.to_owned()));
            let request = ServerReflectionRequest { message_request, host: String::new() };
            call.send_bytes(frame(0, &request.encode_to_vec()));
            let response = ServerReflectionResponse::decode(call.message().await.unwrap()).unwrap();
            assert_eq!(response.original_request, Some(request));
            match response.message_response.unwrap() {
                MessageResponse::ErrorResponse(it) => assert_eq!(Some(it.error_code), error),
                MessageResponse::FileDescriptorResponse(_) => assert_eq!(None, error),
                other => panic!("{other:?}"),
            }
        }
    }
}

#[tokio::test]
async fn the_metrics_come_in_the_format_that_is_asked_for() {
    let server = TestServer::start(|_| {}).await;
    for (accept, is_open_metrics) in [
        ("*/*", false),
        ("text/plain;version=0.0.4", false),
        ("application/openmetrics-text;version=1.0.0;q=0.75,text/plain;q=0.5,*/*;q=0.1", true),
        ("application/openmetrics-text; q=0.5, text/plain", false),
        ("application/openmetrics-text;q=0", false),
    ] {
        let page = server.get("/metrics", accept).await;
        let found = [page.contains("application/openmetrics-text"), page.ends_with("# EOF\n")];
        assert_eq!(found, [is_open_metrics; 2], "{accept}");
    }
}
