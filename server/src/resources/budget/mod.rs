//! The memory that large requests and their replies share, `--memory-budget`.
//!
//! This module is the budget as a request sees it: a permit that grows and shrinks. The [`ledger`] decides
//! who gets what, and when. [`crate::large`] follows one request through its stages.

mod claim;
mod ledger;
#[cfg(test)]
mod tests;
mod waiters;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use prometheus_client::metrics::histogram::Histogram;
use tokio::{sync::oneshot, time::timeout};

pub(crate) use self::claim::Need;
use self::ledger::{AccountId, Ledger};
use super::holder::Holder;
use crate::{
    Config,
    status::{self, Refusal},
};

#[derive(Clone, Debug)]
pub(crate) struct Budget {
    ledger: Arc<Mutex<Ledger>>,
    capacity: usize,
    longest_wait: Duration,
    wait_seconds: Histogram,
}

/// What one request holds of the budget: first its message, then its working memory as well, and
/// at last only its reply. Dropping it gives everything back.
#[derive(Debug)]
pub(crate) struct BudgetPermit {
    budget: Budget,
    account: AccountId,
}

impl Budget {
    pub(super) fn new(config: &Config, wait_seconds: Histogram) -> Self {
        Self {
            ledger: Arc::new(Mutex::new(Ledger::new(config.memory_budget))),
            capacity: config.memory_budget,
            longest_wait: config.stall_timeout,
            wait_seconds,
        }
    }

    /// The most that one request can ever get. It leaves an eighth for other requests' messages.
    pub(crate) fn largest_permit(&self) -> usize {
        self.capacity - self.capacity / 8
    }

    pub(crate) fn in_use(&self) -> usize {
        self.ledger.lock().in_use()
    }

    pub(crate) fn has_waiters(&self) -> bool {
        self.ledger.lock().has_waiters()
    }

    /// Waits for room for a message of up to `length` bytes.
    pub(crate) async fn admit_upload(
        &self,
        holder: Holder,
        length: usize,
    ) -> Result<BudgetPermit, Refusal> {
        let (grant, granted) = oneshot::channel();
        let account = self.ledger.lock().open(holder, length, grant);
        let permit = BudgetPermit { budget: self.clone(), account };
        self.wait(granted).await?;
        Ok(permit)
    }

    async fn wait(&self, granted: oneshot::Receiver<()>) -> Result<(), Refusal> {
        let start = Instant::now();
        let outcome = timeout(self.longest_wait, granted).await;
        self.wait_seconds.observe(start.elapsed().as_secs_f64());
        match outcome {
            Ok(Ok(())) => Ok(()),
            Ok(Err(_grant_dropped)) => Err(status::budget_too_small_for_all(self.capacity)),
            Err(_elapsed) => Err(status::waited_for_budget(self.longest_wait, self.capacity)),
        }
    }
}

impl BudgetPermit {
    /// Gives back the room that a message did not need after all.
    pub(crate) fn shrink_message(&mut self, length: usize) {
        self.budget.ledger.lock().shrink_message(self.account, length);
    }

    /// Takes what a solve needs, if that takes no waiting. Returns whether it did.
    pub(crate) fn try_to_grow(&mut self, need: Need) -> bool {
        self.budget.ledger.lock().try_to_grow(self.account, need)
    }

    /// Waits for what a solve needs. Meanwhile the permit holds only the message.
    pub(crate) async fn grow(&mut self, need: Need) -> Result<(), Refusal> {
        let (grant, granted) = oneshot::channel();
        self.budget.ledger.lock().grow(self.account, need, grant);
        self.budget.wait(granted).await
    }

    pub(crate) fn shrink_to_reply(&mut self, length: usize) {
        self.budget.ledger.lock().shrink_to_reply(self.account, length);
    }
}

impl Drop for BudgetPermit {
    fn drop(&mut self) {
        self.budget.ledger.lock().close(self.account);
    }
}
