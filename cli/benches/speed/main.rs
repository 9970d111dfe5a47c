//! The benchmark: `cargo bench -p treecolor --bench speed -- [PART]...`, as `docs/performance.md` describes.
//!
//! Every server is a process of its own on loopback, and every answer is checked. This program is
//! the client, and runs itself again to be a baseline server. It uses the system's allocator.
#![allow(clippy::panic, clippy::unwrap_used, reason = "a benchmark that goes wrong should stop")]

mod baselines;
mod batch;
mod cores;
mod cpu;
mod kinds;
mod latency;
mod load;
mod plain;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/cli/support/process.rs"]
mod process;
mod readers;
#[path = "../../../client/tests/sdk/relay.rs"]
mod relay;
mod sdk;
mod sdk_load;
mod sdk_trees;
mod table;
mod throughput;
#[path = "../../tests/cli/support/trees.rs"]
mod trees;

#[tokio::main]
async fn main() {
    let args: Vec<_> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let args: Vec<_> = args.iter().map(String::as_str).collect();
    let is_wanted = |part| args.is_empty() || args.contains(&part);
    match args[..] {
        ["baseline", name] => return baselines::serve(name).await,
        ["flood", address, load] => return latency::flood(address, load).await,
        ["sdk-load", ref args @ ..] => return sdk_load::run(args).await,
        _ => {}
    }
    if is_wanted("table") {
        table::run(&args.iter().flat_map(|size| size.parse()).collect::<Vec<_>>()).await;
    }
    if is_wanted("throughput") {
        throughput::run().await;
    }
    if is_wanted("cpu") {
        cpu::run().await;
    }
    if is_wanted("cores") {
        cores::run().await;
    }
    if is_wanted("latency") {
        latency::run().await;
    }
    if is_wanted("sdk") {
        sdk::run();
    }
    if is_wanted("batch") {
        batch::run();
        readers::run();
    }
}

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}
