//! The limits that follow from the memory limit. docs/operations.md has them as a table.

use crate::{Config, status::readable};

/// What the process takes before it has a connection.
const PROCESS_BYTES: usize = 16 << 20;
/// What a connection takes while it has no call.
const IDLE_CONNECTION_BYTES: usize = 72 << 10;
/// The memory limit is divided by this to give the number of connections.
const MEMORY_PER_CONNECTION: usize = 400 << 10;
/// The memory limit is divided by this to give the number of streams.
const MEMORY_PER_STREAM: usize = 128 << 10;

const SMALLEST_WINDOW: usize = 64 << 10;
pub(crate) const LARGEST_WINDOW: usize = 1 << 20;
/// The buffer of an HTTP/1 connection. It stands for the window, and it limits a request's headers.
pub(crate) const HTTP1_BUFFER: usize = 32 << 10;
/// What a waiting call over HTTP/2 takes beside its window: its task, its buffers, and a frame that is half read.
pub(crate) const WAITING_STREAM_OVERHEAD: usize = 56 << 10;
/// What a stream takes for its replies, beside its window of requests.
const REPLY_BYTES: usize = 256 << 10;
/// Clients open up to this many streams before they have seen the server's settings.
const FEWEST_STREAMS_PER_CONNECTION: usize = 100;
/// The windows of so many streams fit in the largest that a connection can have, so that streams which
/// wait cannot starve the others.
pub(crate) const MOST_STREAMS_PER_CONNECTION: usize = i32::MAX as usize / LARGEST_WINDOW - 1;

/// One caller's share of what the other callers leave. It rounds up, so that a limit of 1 admits one.
pub(crate) fn share_of(left: usize) -> usize {
    left - left / 4
}

/// The resident size past which the fuse acts. The last quarter is for growth meanwhile.
pub(crate) fn fuse_line(max_memory: usize) -> usize {
    max_memory / 4 * 3
}

impl Config {
    /// The settings of `treecolor serve --max-memory BYTES`.
    ///
    /// The budget, the connections and the streams follow from that limit.
    ///
    /// ```
    /// let config = treecolor_server::Config::for_memory(256 << 20);
    /// assert_eq!(config.max_connections, 655);
    /// assert_eq!(config.max_streams, 2048);
    /// ```
    pub fn for_memory(bytes: usize) -> Self {
        let default = Self::default();
        Self {
            max_memory: Some(bytes),
            memory_budget: default.memory_budget.min(bytes / 2),
            max_connections: (bytes / MEMORY_PER_CONNECTION).max(1),
            max_streams: default.max_streams.min(bytes / MEMORY_PER_STREAM),
            ..default
        }
    }

    /// The connection limit that a server with these settings has: at most one for each 400 KiB of
    /// [`Self::max_memory`].
    pub fn connections_within_limit(&self) -> usize {
        let Some(limit) = self.max_memory else { return self.max_connections };
        (limit / MEMORY_PER_CONNECTION).min(self.max_connections)
    }

    /// The budget that a server with these settings has. When it is full, and all connections are open
    /// and idle, the process still takes under three quarters of [`Self::max_memory`].
    pub fn budget_within_limit(&self) -> usize {
        let Some(limit) = self.max_memory else { return self.memory_budget };
        let idle = PROCESS_BYTES + self.connections_within_limit() * IDLE_CONNECTION_BYTES;
        fuse_line(limit).saturating_sub(idle).min(self.memory_budget)
    }

    /// How far a caller may send ahead on a stream.
    pub(crate) fn stream_window(&self) -> usize {
        (self.memory_for_waiting() / 256).clamp(SMALLEST_WINDOW, LARGEST_WINDOW)
    }

    /// Clients queue their calls beyond this. So many calls are within a lone caller's share of each limit,
    /// even if they all wait, so a single channel is never refused.
    pub(crate) fn streams_per_connection(&self) -> usize {
        let window = self.stream_window();
        let fit_with_replies = self.memory_for_waiting() / (window + REPLY_BYTES);
        let fit_while_waiting =
            share_of(self.memory_for_waiting()) / (window + WAITING_STREAM_OVERHEAD);
        fit_with_replies
            .min(fit_while_waiting)
            .clamp(FEWEST_STREAMS_PER_CONNECTION, MOST_STREAMS_PER_CONNECTION)
            .min(share_of(self.max_streams).max(1))
    }

    /// With so many bytes of replies queued, a stream reads no further request.
    pub(crate) fn reply_queue_bytes(&self) -> usize {
        (self.stream_window() / 2).max(REPLY_BYTES)
    }

    /// The memory that callers share for their waiting calls.
    pub(crate) fn memory_for_waiting(&self) -> usize {
        self.max_memory.map_or(usize::MAX, |limit| limit / 4)
    }

    pub(crate) fn log_limits(&self) {
        let size = |bytes| readable(bytes).to_string();
        tracing::info!(
            max_memory = self.max_memory.map(size),
            memory_budget = size(self.memory_budget),
            max_connections = self.max_connections,
            max_streams = self.max_streams,
            streams_per_connection = self.streams_per_connection(),
            stream_window = size(self.stream_window()),
            "limits"
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limits_are_those_of_the_manual() {
        for (config, expected) in [
            (Config::for_memory(64 << 20), [20, 163, 512, 64, 100]),
            (Config::for_memory(256 << 20), [128, 655, 2048, 256, 128]),
            (Config::for_memory(896 << 20), [448, 2293, 7168, 896, 180]),
            (Config::for_memory(20 << 30), [2048, 52_428, 8192, 1024, 2046]),
            (Config::default(), [2048, 2048, 8192, 1024, 2046]),
        ] {
            let limits = [
                config.budget_within_limit() >> 20,
                config.connections_within_limit(),
                config.max_streams,
                config.stream_window() >> 10,
                config.streams_per_connection(),
            ];
            assert_eq!(limits, expected);
        }
    }

    #[test]
    fn all_the_streams_of_one_connection_can_wait_within_a_lone_callers_share() {
        for mebibytes in 64..5000 {
            let config = Config::for_memory(mebibytes << 20);
            let one_call = config.stream_window() + WAITING_STREAM_OVERHEAD;
            let share = share_of(config.memory_for_waiting());
            assert!(config.streams_per_connection() * one_call <= share, "{mebibytes} MiB");
        }
    }

    #[test]
    fn one_connection_has_no_more_streams_than_a_lone_caller() {
        let streams = |max_streams| Config { max_streams, ..Config::default() };
        assert_eq!([1, 2, 64].map(|it| streams(it).streams_per_connection()), [1, 2, 48]);
    }
}
