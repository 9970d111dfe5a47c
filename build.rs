//! Compiles the schema with protox, so that building needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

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
        .build_client(env::var_os("CARGO_FEATURE_CLIENT").is_some())
        .build_server(env::var_os("CARGO_FEATURE_SERVER").is_some());
    stubs.clone().compile_fds(schema.file_descriptor_set())?;

    fs::create_dir_all(out.join("raw"))?;
    let mut raw = stubs.out_dir(out.join("raw")).codec_path("crate::raw::Codec");
    for message in ["SolveRequest", "SolveResponse", "Solution"] {
        raw = raw.extern_path(format!(".treecolor.v1.{message}"), "::bytes::Bytes");
    }
    raw.extern_path(".treecolor.v1", "crate::v1").compile_fds(schema.file_descriptor_set())?;

    #[cfg(feature = "json")]
    generate_json(&schema, &out.join("json"))?;
    Ok(())
}

/// Generates the messages of `proto/json.rs`.
#[cfg(feature = "json")]
fn generate_json(schema: &protox::Compiler, out: &std::path::Path) -> Result<(), Box<dyn Error>> {
    /// pbjson has no options for these, so its output is amended.
    const AMENDMENTS: [(&str, &str); 4] = [
        // Its reader of numbers builds an error for every good one, and names no cause for a bad one.
        ("::pbjson::private::NumberDeserialize<_>", "Int32"),
        // Protobuf takes null for any field that is left out, but pbjson only for an optional one.
        ("Some(map_.next_value()?)", "map_.next_value()?"),
        ("next_value::<Int32>()?.0", "next_value::<Option<Int32>>()?.map_or(0, |it| it.0)"),
        ("next_value::<Vec<Int32>>()?", "next_value::<Option<Vec<Int32>>>()?.unwrap_or_default()"),
    ];

    fs::create_dir_all(out)?;
    let messages = tonic_prost_build::configure().build_client(false).build_server(false);
    let messages = messages.extern_path(".google.protobuf.ListValue", "super::ListValue");
    messages.out_dir(out).compile_fds(schema.file_descriptor_set())?;
    pbjson_build::Builder::new()
        .register_descriptors(&schema.encode_file_descriptor_set())?
        .out_dir(out)
        .build(&[".treecolor"])?;

    let path = out.join("treecolor.v1.serde.rs");
    let mut code = fs::read_to_string(&path)?;
    for (old, new) in AMENDMENTS {
        if !code.contains(old) {
            return Err(format!("pbjson no longer writes {old}").into());
        }
        code = code.replace(old, new);
    }
    Ok(fs::write(path, code)?)
}
