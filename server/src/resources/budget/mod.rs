//! The memory that large requests and their replies share. The [`ledger`] decides who gets it when.

mod ledger;
#[cfg(test)]
mod tests;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use prometheus_client::metrics::histogram::Histogram;
use tokio::{sync::oneshot, time::timeout};

pub(crate) use self::ledger::Need;
use self::ledger::{AccountId, Claim, Ledger};
use super::holder::Holder;
use crate::{
    Config,
    status::{self, Refusal},
};

#[derive(Clone, Debug)]
pub(crate) struct Budget {
    ledger: Arc<Mutex<Ledger>>,
    bytes: usize,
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
        let (bytes, longest_wait) = (config.memory_budget, config.stall_timeout);
        Self { ledger: Arc::new(Mutex::new(Ledger::new(bytes))), bytes, longest_wait, wait_seconds }
    }

    /// The most that one request can ever get. It leaves an eighth for other requests' messages.
    pub(crate) fn largest_permit(&self) -> usize {
        self.bytes - self.bytes / 8
    }

    pub(crate) fn in_use(&self) -> usize {
        self.ledger.lock().in_use()
    }

    /// Waits for room for a message of `length` bytes.
    pub(crate) async fn admit_upload(
        &self,
        holder: Holder,
        length: usize,
    ) -> Result<BudgetPermit, Refusal> {
        let account = self.ledger.lock().open(holder, length);
        let mut permit = BudgetPermit { budget: self.clone(), account };
        permit.wait_for(Claim::Upload(length)).await?;
        Ok(permit)
    }
}

impl BudgetPermit {
    /// Takes what a solve needs, if that takes no waiting. Returns whether it did.
    pub(crate) fn try_to_grow(&mut self, need: Need) -> bool {
        self.budget.ledger.lock().try_to_grow(self.account, need)
    }

    /// Waits for what a solve needs. Meanwhile it holds only its message.
    pub(crate) async fn grow(&mut self, need: Need) -> Result<(), Refusal> {
        self.wait_for(Claim::Solve(need)).await
    }

    pub(crate) fn shrink_to_reply(&mut self, bytes: usize) {
        self.budget.ledger.lock().shrink_to_reply(self.account, bytes);
    }

    async fn wait_for(&mut self, claim: Claim) -> Result<(), Refusal> {
        let Budget { ledger, bytes, longest_wait, wait_seconds } = &self.budget;
        let (start, (grant, granted)) = (Instant::now(), oneshot::channel());
        ledger.lock().ask(self.account, claim, grant);
        let outcome = timeout(*longest_wait, granted).await;
        wait_seconds.observe(start.elapsed().as_secs_f64());
        match outcome {
            Ok(granted) => granted.map_err(|_| status::budget_too_small_for_all(*bytes)),
            Err(_) => Err(status::waited_for_budget(*longest_wait, *bytes)),
        }
    }
}

impl Drop for BudgetPermit {
    fn drop(&mut self) {
        self.budget.ledger.lock().close(self.account);
    }
}
