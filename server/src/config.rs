//! The server's limits, and who may call.

use std::time::Duration;

use crate::{Tls, Tokens, status::SizeLimit, wire::Format};

/// How a [`Server`](crate::Server) runs.
///
/// Each limit is the `treecolor serve` flag of the same name. Start from [`Config::for_memory`], or from
/// [`Config::default`], which has no limit on memory. Then change the fields that you need.
///
/// ```
/// use treecolor_server::Config;
///
/// let mut config = Config::for_memory(256 << 20);
/// config.max_nodes = 1_000_000;
/// assert_eq!(config.memory_budget, 128 << 20);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// A tree with more nodes is rejected.
    pub max_nodes: usize,
    /// A request whose rated moves, line or board would be longer is rejected.
    pub max_listed_moves: usize,
    /// A message of more bytes, before or after decompression, ends its call.
    pub max_message_size: usize,
    /// The most bytes that the whole process may take, which must be at least [`Self::MIN_MEMORY`].
    ///
    /// Near this limit, callers who send more than their share are refused. Past three quarters of it,
    /// the connections that hold the most are closed. [`Self::for_memory`] sets the other limits to match.
    pub max_memory: Option<usize>,
    /// Makes the allocator return freed memory to the system.
    ///
    /// While the process is above five eighths of [`Self::max_memory`], several threads call this often,
    /// so that no connection is closed for memory that is already free. It is also called after a huge
    /// game, if other requests wait for the budget.
    pub release_memory: Option<fn()>,
    /// The bytes that large requests and their replies may take together. It is lowered to
    /// [`Self::budget_within_limit`].
    pub memory_budget: usize,
    /// How long a call may hold budget while it moves next to no bytes, and how long a request may wait
    /// for budget.
    pub stall_timeout: Duration,
    /// The most open connections. A new one evicts one that has no calls. It is lowered to
    /// [`Self::connections_within_limit`].
    pub max_connections: usize,
    /// A connection gets GOAWAY at up to this age, so that its client finds new replicas. The default is
    /// [`Duration::MAX`], since some clients lose their calls at a GOAWAY.
    pub max_connection_age: Duration,
    /// The most calls open at once. A caller may have three quarters of what the other callers leave.
    pub max_streams: usize,
    /// A game that takes longer, from its first byte until its reply is ready, is logged.
    pub log_slow: Duration,
    /// How long a shutdown may take.
    pub drain_timeout: Duration,
    /// With this, the server speaks TLS instead of plain text.
    pub tls: Option<Tls>,
    /// With this, every call but health needs one of these tokens.
    pub tokens: Option<Tokens>,
    /// The origins of the web pages that may call, such as `https://example.org`, or `*` for all.
    pub allowed_origins: Vec<String>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            max_nodes: 20_000_000,
            max_listed_moves: 1_000_000,
            max_message_size: 256 << 20,
            max_memory: None,
            release_memory: None,
            memory_budget: 2 << 30,
            stall_timeout: Duration::from_secs(30),
            max_connections: 2048,
            max_connection_age: Duration::MAX,
            max_streams: 8192,
            log_slow: Duration::from_secs(1),
            drain_timeout: Duration::from_secs(10),
            tls: None,
            tokens: None,
            allowed_origins: Vec::new(),
        }
    }
}

impl Config {
    /// The least that [`Self::max_memory`] can be.
    pub const MIN_MEMORY: usize = 64 << 20;

    /// The limit on a gRPC message, or on the body of a plain `post`.
    pub(crate) fn size_limit(&self, post: Option<Format>) -> SizeLimit {
        const MAX_BODY: usize = 1 << 20;
        if post.is_some() && self.max_message_size > MAX_BODY {
            return SizeLimit {
                bytes: MAX_BODY,
                set_by: "fixed for a plain POST; gRPC takes more",
            };
        }
        SizeLimit { bytes: self.max_message_size, set_by: "--max-message-size" }
    }
}
