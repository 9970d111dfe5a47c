//! Compiles the schema with protox, so that building needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

use protox::prost_reflect::{DescriptorPool, Kind};
use tonic_prost_build::Builder;

/// The messages that the server writes as JSON. The messages and enums within them follow.
const REPLIES: [&str; 2] = ["treecolor.v1.Solution", "treecolor.v1.Rejection"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto/treecolor");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let mut schema = protox::Compiler::new(["proto"])?;
    schema
        .include_imports(true)
        .include_source_info(true)
        .open_file("treecolor/v1/solver.proto")?;
    fs::write(out.join("descriptors.bin"), schema.encode_file_descriptor_set())?;

    let stubs = tonic_prost_build::configure()
        .build_transport(false)
        .build_client(cfg!(feature = "client"))
        .build_server(cfg!(feature = "server"));

    // The module `v1` has the messages, and stubs that use them.
    let mut v1 = stubs.clone();
    if cfg!(feature = "json") {
        v1 = derive_serialize(v1, &schema.descriptor_pool());
    }
    v1.compile_fds(schema.file_descriptor_set())?;

    // The module `raw` has stubs that pass bytes.
    fs::create_dir_all(out.join("raw"))?;
    let mut raw = stubs.out_dir(out.join("raw")).codec_path("crate::raw::Codec");
    for message in ["SolveRequest", "SolveResponse", "Solution"] {
        raw = raw.extern_path(format!(".treecolor.v1.{message}"), "::bytes::Bytes");
    }
    raw.extern_path(".treecolor.v1", "crate::v1").compile_fds(schema.file_descriptor_set())?;
    Ok(())
}

/// Adds the serde attributes with which the [`REPLIES`] are written in protobuf's JSON.
fn derive_serialize(mut code: Builder, schema: &DescriptorPool) -> Builder {
    const DERIVE: &str = "#[derive(serde::Serialize)]";
    const SKIP_DEFAULT: &str =
        r#"#[serde(skip_serializing_if = "crate::json::reply::is_default")]"#;
    let path = |name: &str| format!(".{name}");
    let rename = |name: &str| format!(r#"#[serde(rename = "{name}")]"#);

    let mut messages: Vec<_> =
        REPLIES.iter().filter_map(|name| schema.get_message_by_name(name)).collect();
    let mut done = 0;
    while let Some(message) = messages.get(done).cloned() {
        done += 1;
        code = code.message_attribute(path(message.full_name()), DERIVE);
        for field in message.fields() {
            let field_path = path(field.full_name());
            code = code.field_attribute(&field_path, rename(field.json_name()));
            code = code.field_attribute(&field_path, SKIP_DEFAULT);
            match field.kind() {
                Kind::Message(inner) if !messages.contains(&inner) => messages.push(inner),
                Kind::Enum(inner) => {
                    let writer = format!("crate::json::reply::enum_name::<{}, _>", inner.name());
                    let attribute = format!(r#"#[serde(serialize_with = "{writer}")]"#);
                    code = code.field_attribute(&field_path, attribute);
                }
                _ => {}
            }
        }
    }

    for enumeration in schema.all_enums().filter(|it| it.package_name() == "treecolor.v1") {
        let enum_path = path(enumeration.full_name());
        code = code.enum_attribute(&enum_path, DERIVE);
        for value in enumeration.values() {
            code =
                code.field_attribute(format!("{enum_path}.{}", value.name()), rename(value.name()));
        }
    }
    code
}
