//! What the documents of gRPC and Prometheus ask of a server.

use futures_util::StreamExt;
use prost::Message;
use tonic::Code;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};
use tonic_reflection::pb::v1::{
    ServerReflectionRequest, ServerReflectionResponse, server_reflection_request::MessageRequest,
    server_reflection_response::MessageResponse,
};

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
    peer.open(SOLVE, &[("grpc-encoding", "snappy")]).await.ends(Code::Unimplemented, None).await;
}

#[tokio::test]
async fn a_request_that_is_not_grpc_gets_an_http_error() {
    let server = TestServer::start(|_| {}).await;
    let peer = server.connect().await;
    for (method, content_type, expected) in [
        ("GET", None, 405),
        ("PUT", Some("application/grpc"), 405),
        ("POST", None, 415),
        ("POST", Some("application/json"), 415),
        ("POST", Some("application/grpc-web+proto"), 415),
        ("POST", Some("application/grpc+proto"), 200),
        ("POST", Some("application/grpc; charset=utf-8"), 200),
    ] {
        let mut request =
            http::Request::builder().method(method).uri(format!("http://test{SOLVE}"));
        if let Some(content_type) = content_type {
            request = request.header("content-type", content_type);
        }
        let mut sender = peer.0.clone().ready().await.unwrap();
        let (response, _) = sender.send_request(request.body(()).unwrap(), true).unwrap();
        assert_eq!(response.await.unwrap().status(), expected, "{method} {content_type:?}");
    }
    assert_eq!(server.metric(r#"refusals_total{cause="not_grpc"}"#).await, 5.0);
}

#[tokio::test]
async fn solve_one_takes_exactly_one_request() {
    let server = TestServer::start(|_| {}).await;
    for sizes in [&[][..], &[3, 3], &[100_000, 3], &[3, 100_000]] {
        let mut call = server.connect().await.open(SOLVE_ONE, &[]).await;
        sizes.iter().for_each(|&nodes| call.send(&complete(nodes)));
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
