//! The server's log. A thread of its own writes it, so a reader who has stopped holds up no call.

use std::{io, time::Duration};

use tokio::{task::spawn_blocking, time::timeout};
use tracing::level_filters::LevelFilter;
use tracing_appender::non_blocking::{ErrorCounter, NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::{
    Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt,
};

/// With so many lines waiting to be written, further ones are dropped.
const QUEUED_LINES: usize = 4096;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(super) enum LogFormat {
    Text,
    Json,
}

#[derive(Debug)]
pub(super) struct Log {
    writer_thread: WorkerGuard,
    dropped: ErrorCounter,
}

impl Log {
    /// Only treecolor's own crates may write to the log, since a library's traces could hold a token.
    /// The exception is tonic's line on why a connection failed.
    pub(super) fn start(format: LogFormat, level: LevelFilter) -> Self {
        let queue = NonBlockingBuilder::default().lossy(true).buffered_lines_limit(QUEUED_LINES);
        let (writer, writer_thread) = queue.finish(io::stderr());
        let dropped = writer.error_counter();
        let layer = fmt::layer().with_writer(writer).with_target(false).log_internal_errors(false);
        let layer = match format {
            LogFormat::Text => layer.boxed(),
            LogFormat::Json => layer.json().flatten_event(true).boxed(),
        };
        let ours = Targets::new().with_targets([
            ("treecolor", level),
            ("tonic::transport::server", level.min(LevelFilter::DEBUG)),
        ]);
        tracing_subscriber::registry().with(layer).with(ours).init();
        Self { writer_thread, dropped }
    }

    pub(super) fn dropped_lines(&self) -> impl Fn() -> u64 + use<> {
        let dropped = self.dropped.clone();
        move || dropped.dropped_lines() as u64
    }

    /// Writes the lines that still wait, for at most `time`.
    pub(super) async fn flush(self, time: Duration) {
        // If the queue is full, the guard says so on standard output, which may be blocked too.
        _ = timeout(time, spawn_blocking(|| drop(self.writer_thread))).await;
    }
}
