//! Any bytes as the body of a plain POST to a whole server.
//!
//! They must get a solution, or a Connect error that blames the request. The answer must be the same
//! whether the body has a declared length or comes in chunks.
#![no_main]

use std::sync::LazyLock;

use serde_json::Value;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, duplex},
    runtime::{Builder, Runtime},
};
use treecolor_server::{Config, Server};

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_all().build().unwrap());
static SERVER: LazyLock<Server> = LazyLock::new(|| Server::new(Config::default()).unwrap());

/// The headers of each kind of body, and what stands before and after the fuzzer's bytes in it.
const KINDS: [(&str, &str, &str); 6] = [
    ("content-type: application/proto", "", ""),
    ("content-type: application/json", "", ""),
    ("content-type: application/json", r#"{"x":1,"topMoves":9,"root":[1"#, "]}"),
    ("content-type: application/json", r#"{"x":1,"tree":{"text":"[1"#, r#"]"}}"#),
    ("content-type: application/json\r\ncontent-encoding: gzip", "", ""),
    ("content-type: application/proto\r\ncontent-encoding: zstd", "", ""),
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&kind, bytes)) = input.split_first() else { return };
    let (headers, before, after) = KINDS[usize::from(kind) % KINDS.len()];
    let body = [before.as_bytes(), bytes, after.as_bytes()].concat();
    let chunks = chunked(&body, usize::from(kind) + 1);

    let declared = post(&format!("{headers}\r\ncontent-length: {}", body.len()), &body);
    let in_chunks = post(&format!("{headers}\r\ntransfer-encoding: chunked"), &chunks);
    assert_eq!(declared, in_chunks);
    let (status, answer) = declared;
    let json = || serde_json::from_slice::<Value>(&answer).unwrap();
    match &*status {
        "200" => assert!(headers.contains("proto") || json()["score"].is_object()),
        "400" => assert_eq!(json()["code"], "invalid_argument"),
        "429" => assert_eq!(json()["code"], "resource_exhausted"),
        _ => panic!("{status}: {}", json()),
    }
});

/// The body in HTTP's chunked encoding, in which an empty chunk marks the end.
fn chunked(body: &[u8], chunk_length: usize) -> Vec<u8> {
    let mut encoded = Vec::new();
    for chunk in body.chunks(chunk_length).chain([&[][..]]) {
        encoded.extend_from_slice(format!("{:x}\r\n", chunk.len()).as_bytes());
        encoded.extend_from_slice(chunk);
        encoded.extend_from_slice(b"\r\n");
    }
    encoded
}

/// Returns the response's status and body.
fn post(headers: &str, body: &[u8]) -> (String, Vec<u8>) {
    let head = format!(
        "POST /treecolor.v1.SolverService/SolveOne HTTP/1.1\r\nconnection: close\r\n{headers}\r\n\r\n"
    );
    let (mut ours, theirs) = duplex(1 << 20);
    let mut response = Vec::new();
    RUNTIME.block_on(async {
        let asking = async {
            ours.write_all(&[head.as_bytes(), body].concat()).await.unwrap();
            ours.read_to_end(&mut response).await.unwrap();
            drop(ours);
        };
        tokio::join!(SERVER.clone().serve_connection(theirs), asking);
    });
    let status = String::from_utf8_lossy(&response["HTTP/1.1 ".len()..][..3]).into_owned();
    let end_of_head = memchr::memmem::find(&response, b"\r\n\r\n").unwrap() + 4;
    (status, response.split_off(end_of_head))
}
