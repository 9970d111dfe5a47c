//! The server's limits and guards.

use std::time::Duration;

use crate::{Tls, Tokens, size::SizeLimit};

/// How a [`Server`](crate::Server) runs. Each limit is the `treecolor serve` flag of the same name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// A tree with more nodes is rejected.
    pub max_nodes: usize,
    /// A request whose rated moves or line would be longer is rejected.
    pub max_listed_moves: usize,
    /// A message of more bytes, before or after decompression, ends its call.
    pub max_message_size: usize,
    /// The bytes that large requests and their replies may take together.
    pub memory_budget: usize,
    /// How long a call may hold budget while it moves next to no bytes.
    pub stall_timeout: Duration,
    /// The most open connections. A new one replaces the longest idle one, or waits.
    pub max_connections: usize,
    /// The most calls open at once. Further calls are refused.
    pub max_streams: usize,
    /// How long a shutdown may take.
    pub drain_timeout: Duration,
    /// Serve TLS instead of plain text.
    pub tls: Option<Tls>,
    /// Require one of these tokens on every call but health.
    pub tokens: Option<Tokens>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            max_nodes: 20_000_000,
            max_listed_moves: 1_000_000,
            max_message_size: 256 << 20,
            memory_budget: 2 << 30,
            stall_timeout: Duration::from_secs(30),
            max_connections: 2048,
            max_streams: 4096,
            drain_timeout: Duration::from_secs(10),
            tls: None,
            tokens: None,
        }
    }
}

impl Config {
    pub(crate) fn size_limit(&self) -> SizeLimit {
        SizeLimit { bytes: self.max_message_size, set_by: "--max-message-size" }
    }
}
