//! Any bytes as a request: no panic, and the same reading as prost's wherever prost has one. As JSON,
//! the same reading as prost-reflect's.
#![no_main]

// The decoder is private to the server, so it is compiled in here.
#[path = "../../src/wire/conformance.rs"]
mod conformance;
#[allow(dead_code, unused_imports)]
#[path = "../../src/wire/mod.rs"]
mod wire;

use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};
use treecolor_proto::{DESCRIPTORS, v1::SolveRequest};

static REQUEST: LazyLock<MessageDescriptor> = LazyLock::new(|| {
    let pool = DescriptorPool::decode(DESCRIPTORS).unwrap();
    pool.get_message_by_name("treecolor.v1.SolveRequest").unwrap()
});

libfuzzer_sys::fuzz_target!(|message: &[u8]| {
    conformance::agrees_with_prost(message);
    _ = check_json(message);
    // Few random bytes are JSON, so those that are protobuf are also written as JSON.
    if let Ok(request) = DynamicMessage::decode(REQUEST.clone(), message)
        && let Ok(json) = serde_json::to_vec(&request)
        && let Err(field) = check_json(&json)
    {
        assert!(field.starts_with("root["), "only an item of root may be refused, not {field}");
    }
});

/// Fails with the field at fault if the JSON is refused.
fn check_json(json: &[u8]) -> Result<(), String> {
    let ours = wire::json::read_request(json).map_err(|rejection| rejection.field)?;
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let mut reader = serde_json::Deserializer::from_slice(json);
    let theirs = DynamicMessage::deserialize(REQUEST.clone(), &mut reader).unwrap();
    // prost gives up on a deep tree.
    assert_eq!(SolveRequest::decode(&*ours).ok(), theirs.transcode_to().ok());
    Ok(())
}
