//! Reads tokens and certificates again when their files change.
//!
//! The files' contents are compared at intervals. Unlike events from the file system, that works
//! for every way of replacing a file, such as the swap of links by which Kubernetes updates a secret.

use std::time::Duration;

use tokio::{
    sync::watch,
    task::spawn_blocking,
    time::{Instant, timeout},
};

use super::file::File;
use crate::{Error, observe::Metrics};

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Files must stay the same for this long before they are used, since they may be half written.
const SETTLING_TIME: Duration = Duration::from_secs(1);
/// A file is empty for a moment whenever it is rewritten in place, and loading it then would end
/// every call. So an empty file gets longer to settle, even when a reload was asked for.
const SETTLING_TIME_IF_EMPTY: Duration = Duration::from_secs(3);

/// Something that is made from files.
pub(crate) trait Reload: Sized {
    /// Its name in the log and the metrics.
    const NAME: &str;

    fn files(&self) -> Vec<File>;
    fn from_files(files: Vec<File>) -> Result<Self, Error>;
    fn log_warnings(&self);

    fn admits_nobody(&self) -> bool {
        false
    }
}

/// Replaces `current` whenever its files change, or a reload is requested. It runs for ever.
pub(crate) async fn keep_up_to_date<T: Reload>(
    current: &watch::Sender<T>,
    mut requests: watch::Receiver<()>,
    metrics: &Metrics,
) {
    current.borrow().log_warnings();
    let mut last_read = Ok(current.borrow().files());
    // This is set while a change waits to settle.
    let mut changed_at = None;
    loop {
        let is_requested = timeout(POLL_INTERVAL, requests.changed()).await.is_ok();
        let files = current.borrow().files();
        let read = read_again(files).await;
        if read != last_read {
            last_read = read;
            changed_at = Some(Instant::now());
        }
        if changed_at.is_none() && !is_requested {
            continue;
        }

        let loaded = match last_read.clone() {
            Ok(files) => T::from_files(files).map_err(|error| error.to_string()),
            Err(cause) => Err(cause),
        };
        let settling_time = match &loaded {
            Ok(loaded) if loaded.admits_nobody() => SETTLING_TIME_IF_EMPTY,
            _ if is_requested => Duration::ZERO,
            _ => SETTLING_TIME,
        };
        let has_settled = changed_at.is_none_or(|changed_at| changed_at.elapsed() >= settling_time);
        if has_settled {
            changed_at = None;
            put_in_force(loaded, current, metrics);
        }
    }
}

fn put_in_force<T: Reload>(
    loaded: Result<T, String>,
    current: &watch::Sender<T>,
    metrics: &Metrics,
) {
    match loaded {
        Ok(loaded) => {
            current.send_replace(loaded);
            tracing::info!(files = T::NAME, "reloaded");
            current.borrow().log_warnings();
        }
        Err(cause) => {
            metrics.count_reload_failure(T::NAME);
            tracing::error!(files = T::NAME, cause, "cannot reload; the old ones stay in force");
        }
    }
}

/// A failure is kept as text, so that the same one is not reported at every poll.
async fn read_again(files: Vec<File>) -> Result<Vec<File>, String> {
    let read = move || files.iter().map(File::read_again).collect::<Result<_, _>>();
    let read = spawn_blocking(read).await.map_err(|cause| cause.to_string())?;
    read.map_err(|cause| cause.to_string())
}

#[cfg(test)]
mod tests {
    use std::{fs, sync::Arc};

    use tokio::time::sleep;

    use super::*;
    use crate::Tokens;

    /// The virtual clock stands still while a file is being read.
    #[tokio::test(start_paused = true)]
    async fn a_change_is_used_once_it_has_settled_and_an_empty_file_takes_longer() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "old").unwrap();
        let tokens = Arc::new(watch::Sender::new(Tokens::load(file.path()).unwrap()));
        let (requests, requested) = watch::channel(());
        let watched = tokens.clone();
        tokio::spawn(async move { keep_up_to_date(&watched, requested, &Metrics::new()).await });

        // What is written, whether a reload is asked for, the milliseconds waited, the first token.
        for (text, is_requested, waited, expected) in [
            ("half", false, 990, "old"),
            ("whole", false, 990, "old"),
            ("whole", false, 300, "whole"),
            ("asked", true, 1, "asked"),
            ("a b c", false, 5000, "asked"),
            ("", true, 2990, "asked"),
            ("", false, 300, ""),
            ("back", false, 1300, "back"),
        ] {
            fs::write(&file, text).unwrap();
            if is_requested {
                requests.send_replace(());
            }
            sleep(Duration::from_millis(waited)).await;
            assert_eq!(tokens.borrow().first(), expected, "{waited} ms after {text:?}");
        }
    }
}
