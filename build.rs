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
    Ok(())
}
