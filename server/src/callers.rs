//! Who is calling, and what the log says about them.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio::time::Instant;

use crate::lock::lock;

/// Names come from certificates too, so their number and length are bounded. Callers beyond the
/// limit share the name `other`.
const MAX_CALLERS: usize = 1000;
const MAX_NAME_BYTES: usize = 256;

/// The log names a caller at most once in this time for each reason.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Debug, Default)]
pub(crate) struct Callers(Mutex<HashMap<String, Arc<Caller>>>);

#[derive(Debug)]
pub(crate) struct Caller {
    pub(crate) name: String,
    /// For each reason, when it was logged last, and how often it has been left out since.
    logged: Mutex<HashMap<&'static str, (Instant, u64)>>,
}

impl Callers {
    pub(crate) fn get(&self, name: &str) -> Arc<Caller> {
        let mut callers = lock(&self.0);
        let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
        if let Some(caller) = callers.get(name) {
            return caller.clone();
        }
        let name = if callers.len() < MAX_CALLERS { name } else { "other" };
        let new = || Arc::new(Caller { name: name.to_owned(), logged: Mutex::default() });
        callers.entry(name.to_owned()).or_insert_with(new).clone()
    }
}

/// Text from callers is logged as string fields, which every log format quotes and escapes.
impl Caller {
    pub(crate) fn log_rejection(&self, reason: &'static str, id: &str, detail: &str) {
        if let Some(unlogged) = self.rate_limit_log(reason) {
            let caller = self.name.as_str();
            tracing::warn!(caller, reason, id, detail, unlogged, "a game was rejected");
        }
    }

    /// A drain is not the caller's fault, and has its own line in the log.
    pub(crate) fn log_refusal(&self, reason: &'static str, detail: &str) {
        if reason != "draining"
            && let Some(unlogged) = self.rate_limit_log(reason)
        {
            let caller = self.name.as_str();
            tracing::warn!(caller, reason, detail, unlogged, "a call was refused");
        }
    }

    /// Returns `None` if this reason was logged recently. Otherwise returns how many cases were
    /// skipped since it was last logged.
    fn rate_limit_log(&self, reason: &'static str) -> Option<u64> {
        let mut logged = lock(&self.logged);
        if let Some((last, unlogged)) = logged.get_mut(reason)
            && last.elapsed() < LOG_INTERVAL
        {
            *unlogged += 1;
            return None;
        }
        Some(logged.insert(reason, (Instant::now(), 0)).map_or(0, |(_, unlogged)| unlogged))
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    #[test]
    fn names_are_bounded_in_number_and_length() {
        let callers = Callers::default();
        assert_eq!(callers.get(&"€".repeat(100)).name, "€".repeat(85));
        for number in 1..MAX_CALLERS {
            assert_eq!(callers.get(&number.to_string()).name, number.to_string());
        }
        assert_eq!([&callers.get("late").name, &callers.get("7").name], ["other", "7"]);
    }

    #[tokio::test(start_paused = true)]
    async fn each_reason_is_logged_at_once_and_then_once_an_interval() {
        let caller = Callers::default().get("judge");
        assert_eq!(["a", "a", "b"].map(|it| caller.rate_limit_log(it)), [Some(0), None, Some(0)]);
        advance(LOG_INTERVAL - Duration::from_millis(1)).await;
        assert_eq!(caller.rate_limit_log("a"), None);
        advance(Duration::from_millis(1)).await;
        assert_eq!(caller.rate_limit_log("a"), Some(2));
    }
}
