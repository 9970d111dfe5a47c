//! The parts of the benchmark. Each prints its tables in Markdown.

mod batch;
mod calls;
mod cores;
mod latency;
mod post;
mod readers;
mod requests;
mod sdk;
mod sdk_trees;
mod throughput;

use clap::ValueEnum;
pub use latency::flood;

use crate::Options;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Part {
    /// The server's CPU time for every form and question
    Requests,
    /// The same for trees of a million and ten million nodes
    Huge,
    /// The CPU time of a call: bare, as deployed, and compressed
    Calls,
    /// Games a second from generated clients
    Throughput,
    /// How many cores one stream keeps busy
    Cores,
    /// A small game's round trip beside heavy loads
    Latency,
    /// A POST of JSON beside gRPC
    Post,
    /// The SDK
    Sdk,
    /// The command line
    Cli,
}

impl Part {
    pub async fn run(self, options: &Options) {
        let binary = &options.binary;
        match self {
            Self::Requests => requests::every_kind(options).await,
            Self::Huge => requests::huge_trees(options).await,
            Self::Calls => calls::run(binary).await,
            Self::Throughput => throughput::run(binary).await,
            Self::Cores => cores::run(binary).await,
            Self::Latency => latency::run(binary).await,
            Self::Post => post::run(binary).await,
            Self::Sdk => {
                sdk::run(binary);
                sdk_trees::run();
            }
            Self::Cli => {
                batch::run(binary);
                readers::run(binary);
            }
        }
    }
}
