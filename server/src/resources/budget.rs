//! The memory that large requests share. The [`ledger`](super::ledger) decides who gets it when.

use std::{collections::HashSet, sync::Arc, time::Instant};

use parking_lot::Mutex;
use prometheus_client::metrics::histogram::Histogram;
use tokio::sync::oneshot;

use super::{
    holder::Holder,
    ledger::{AccountId, Ledger, Purpose},
};

#[derive(Clone, Debug)]
pub(crate) struct Budget {
    ledger: Arc<Mutex<Ledger>>,
    wait_seconds: Histogram,
}

/// What one request holds of the budget: first its message, then its working memory as well, and
/// at last only its reply. Dropping it gives everything back.
#[derive(Debug)]
pub(crate) struct BudgetPermit {
    budget: Budget,
    account: AccountId,
    granted: usize,
}

impl Budget {
    pub(crate) fn new(bytes: usize, wait_seconds: Histogram) -> Self {
        Self { ledger: Arc::new(Mutex::new(Ledger::new(bytes))), wait_seconds }
    }

    /// The most that one request can ever get.
    pub(crate) fn largest_permit(&self) -> usize {
        self.ledger.lock().largest_permit()
    }

    pub(crate) fn in_use(&self) -> usize {
        self.ledger.lock().in_use()
    }

    /// The first waiter that would have its memory but for the uploads and replies of these holders.
    pub(super) fn kept_waiting_by(&self, holders: &HashSet<Holder>) -> Option<Holder> {
        self.ledger.lock().kept_waiting_by(holders)
    }

    /// Waits for room for a message of `length` bytes, whose solve can take `worst_case` in all.
    pub(crate) async fn admit_upload(
        &self,
        holder: Holder,
        length: usize,
        worst_case: usize,
    ) -> BudgetPermit {
        let account = self.ledger.lock().open(holder, length, worst_case);
        let mut permit = BudgetPermit { budget: self.clone(), account, granted: 0 };
        permit.wait_for(Purpose::Upload, length).await;
        permit
    }
}

impl BudgetPermit {
    /// Grows to `bytes` in all, for a solve, if that takes no waiting. Returns whether it did.
    pub(crate) fn try_to_grow(&mut self, bytes: usize) -> bool {
        if bytes > self.granted && self.budget.ledger.lock().try_to_grow(self.account, bytes) {
            self.granted = bytes;
        }
        bytes <= self.granted
    }

    /// Waits until it holds `bytes` in all, for a solve. Meanwhile it holds only its message.
    pub(crate) async fn grow(&mut self, bytes: usize) {
        self.wait_for(Purpose::Solve, bytes).await;
    }

    pub(crate) fn shrink_to_reply(&mut self, bytes: usize) {
        self.budget.ledger.lock().shrink_to_reply(self.account, bytes);
    }

    async fn wait_for(&mut self, purpose: Purpose, bytes: usize) {
        let (start, (grant, granted)) = (Instant::now(), oneshot::channel());
        self.budget.ledger.lock().ask(self.account, purpose, bytes, grant);
        _ = granted.await;
        self.granted = bytes;
        self.budget.wait_seconds.observe(start.elapsed().as_secs_f64());
    }
}

impl Drop for BudgetPermit {
    fn drop(&mut self) {
        self.budget.ledger.lock().close(self.account);
    }
}
