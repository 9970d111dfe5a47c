//! The benchmark, which prints the tables of `docs/performance.md`.
//!
//! Run it with `cargo bench -p treecolor --bench speed`, and add `-- --help` for its options.
//!
//! Every server is a process of its own on loopback, and every answer is checked. This program is
//! the client. It runs itself again to be a baseline server, or a further client.
#![allow(clippy::panic, clippy::unwrap_used, reason = "a benchmark that goes wrong should stop")]

mod baselines;
mod cpu_clock;
mod games;
mod kinds;
mod parts;
mod plain;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/cli/support/process.rs"]
mod process;
mod report;
mod sdk_load;
mod server;
#[path = "../../tests/cli/support/trees.rs"]
mod trees;

use std::{env, path::PathBuf, process::Command};

use clap::{Parser, Subcommand, ValueEnum};
use treecolor_test_support::relay;

use crate::{baselines::Baseline, parts::Part};

#[derive(Parser)]
struct Options {
    /// The parts to run. The default is all
    parts: Vec<Part>,
    /// Measure this treecolor, and not the one that was just built
    #[arg(long, value_name = "PATH", default_value = env!("CARGO_BIN_EXE_treecolor"))]
    binary: PathBuf,
    /// In `requests` and `huge`: compare with this treecolor, and not with the plain server
    #[arg(long, value_name = "PATH")]
    against: Option<PathBuf>,
    /// In `requests` and `huge`: the numbers of nodes
    #[arg(long, value_delimiter = ',')]
    sizes: Vec<usize>,
    /// In `requests`: only the rows whose names contain one of these
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// In `requests`: not the rows whose names contain one of these
    #[arg(long, value_delimiter = ',')]
    skip: Vec<String>,
    /// In `requests`: print each measurement too
    #[arg(long)]
    details: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
    #[command(subcommand)]
    role: Option<Role>,
}

/// What the benchmark runs itself again for.
#[derive(Subcommand)]
enum Role {
    #[command(hide = true)]
    Baseline { baseline: Baseline },
    #[command(hide = true)]
    Flood { address: String, load: usize },
    #[command(hide = true)]
    SdkLoad(sdk_load::Args),
}

#[tokio::main]
async fn main() {
    let mut options = Options::parse();
    match options.role.take() {
        Some(Role::Baseline { baseline }) => baseline.serve().await,
        Some(Role::Flood { address, load }) => parts::flood(&address, load).await,
        Some(Role::SdkLoad(args)) => sdk_load::run(args).await,
        None => {
            for part in Part::value_variants() {
                if options.parts.is_empty() || options.parts.contains(part) {
                    part.run(&options).await;
                }
            }
        }
    }
}

/// The command that runs this program again, in a [`Role`].
fn in_role(role: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.arg(role);
    command
}

/// How a value is spelled on this program's command line.
fn argument(value: impl ValueEnum) -> String {
    value.to_possible_value().unwrap().get_name().to_owned()
}
