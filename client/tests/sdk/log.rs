//! Capturing what the SDK reports through `tracing`, so that a test can read it or wait for it.

use std::{io, sync::Once, time::Duration};

use tokio::{sync::watch, time::timeout};

/// A test that waits this long for the log fails, instead of hanging.
const PATIENCE: Duration = Duration::from_secs(60);

thread_local! {
    /// A client runs on its test's own thread, so this holds no other test's events.
    static TEXT: watch::Sender<String> = watch::Sender::default();
}

/// The events of the current thread.
pub struct Log(watch::Sender<String>);

impl Log {
    /// Starts with an empty log.
    pub fn capture() -> Self {
        static SUBSCRIBER: Once = Once::new();
        SUBSCRIBER.call_once(|| tracing_subscriber::fmt().with_writer(|| LogWriter).init());
        let log = Self(TEXT.with(Clone::clone));
        log.take();
        log
    }

    /// Empties the log, and returns what it held.
    pub fn take(&self) -> String {
        self.0.send_replace(String::new())
    }

    /// Waits until the log holds these words.
    pub async fn until(&self, words: &str) {
        let mut text = self.0.subscribe();
        let is_there = timeout(PATIENCE, text.wait_for(|text| text.contains(words))).await.is_ok();
        assert!(is_there, "the log never said {words:?}:\n{}", self.take());
    }
}

struct LogWriter;

impl io::Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let line = String::from_utf8_lossy(bytes);
        _ = TEXT.try_with(|text| text.send_modify(|text| text.push_str(&line)));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
