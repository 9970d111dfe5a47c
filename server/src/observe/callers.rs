//! Callers by name, each with its own counters and its own share of the log.

use std::{collections::HashMap, mem, sync::Arc, time::Duration};

use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use tokio::time::Instant;

use super::Metrics;

/// Names come from certificates too, so their number and length are bounded. Callers beyond the
/// limit share the name `other`.
const MAX_CALLERS: usize = 1000;
const MAX_NAME_BYTES: usize = 256;

/// The log warns of a caller at most once in this time for each reason.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub(crate) struct Callers {
    by_name: Mutex<HashMap<String, Arc<Caller>>>,
    metrics: Arc<Metrics>,
}

#[derive(Debug)]
pub(crate) struct Caller {
    pub(crate) name: String,
    /// The number of its games, for each result.
    pub(super) games: [Counter; 4],
    warnings: Mutex<HashMap<&'static str, Warnings>>,
}

/// One caller's warnings for one reason.
#[derive(Debug)]
struct Warnings {
    last_logged: Instant,
    unlogged: u64,
}

impl Callers {
    pub(crate) fn new(metrics: Arc<Metrics>) -> Self {
        Self { by_name: Mutex::default(), metrics }
    }

    /// The caller of this name. It is made on first use.
    pub(crate) fn get(&self, name: &str) -> Arc<Caller> {
        let mut callers = self.by_name.lock();
        let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
        if let Some(caller) = callers.get(name) {
            return caller.clone();
        }
        let name = if callers.len() < MAX_CALLERS { name } else { "other" };
        let new = || {
            let games = self.metrics.games_of(name);
            Arc::new(Caller { name: name.to_owned(), games, warnings: Mutex::default() })
        };
        callers.entry(name.to_owned()).or_insert_with(new).clone()
    }

    /// Logs how many warnings were skipped, wherever their interval is over.
    pub(crate) fn log_skipped_when_due(&self) {
        self.log_skipped_for(LOG_INTERVAL);
    }

    pub(crate) fn log_skipped_now(&self) {
        self.log_skipped_for(Duration::ZERO);
    }

    fn log_skipped_for(&self, interval: Duration) {
        for caller in self.by_name.lock().values() {
            for (reason, warnings) in caller.warnings.lock().iter_mut() {
                if warnings.unlogged > 0 && warnings.last_logged.elapsed() >= interval {
                    let caller = caller.name.as_str();
                    let unlogged = warnings.restart();
                    tracing::warn!(caller, reason, unlogged, "more such cases were not logged");
                }
            }
        }
    }
}

impl Caller {
    /// Returns `None` if this reason was logged recently. Otherwise returns how many cases were
    /// skipped since it was last logged.
    pub(super) fn may_warn(&self, reason: &'static str) -> Option<u64> {
        let mut warnings = self.warnings.lock();
        let Some(earlier) = warnings.get_mut(reason) else {
            warnings.insert(reason, Warnings { last_logged: Instant::now(), unlogged: 0 });
            return Some(0);
        };
        if earlier.last_logged.elapsed() >= LOG_INTERVAL {
            return Some(earlier.restart());
        }
        // At the debug level the case gets its line after all.
        if !tracing::enabled!(tracing::Level::DEBUG) {
            earlier.unlogged += 1;
        }
        None
    }
}

impl Warnings {
    /// Begins a new interval, and returns how many cases the last one skipped.
    fn restart(&mut self) -> u64 {
        self.last_logged = Instant::now();
        mem::take(&mut self.unlogged)
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    #[test]
    fn names_are_bounded_in_number_and_length() {
        let callers = Callers::new(Arc::new(Metrics::new()));
        assert_eq!(callers.get(&"€".repeat(100)).name, "€".repeat(85));
        for number in 1..MAX_CALLERS {
            assert_eq!(callers.get(&number.to_string()).name, number.to_string());
        }
        assert_eq!([&callers.get("late").name, &callers.get("7").name], ["other", "7"]);
    }

    #[tokio::test(start_paused = true)]
    async fn each_reason_is_logged_at_once_and_then_once_an_interval() {
        let caller = Callers::new(Arc::new(Metrics::new())).get("judge");
        assert_eq!(["a", "a", "b"].map(|it| caller.may_warn(it)), [Some(0), None, Some(0)]);
        advance(LOG_INTERVAL - Duration::from_millis(1)).await;
        assert_eq!(caller.may_warn("a"), None);
        advance(Duration::from_millis(1)).await;
        assert_eq!(caller.may_warn("a"), Some(2));
    }
}
