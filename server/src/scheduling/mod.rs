//! What calls compete for: memory and threads. Connections take turns for both.

mod budget;
mod fair_queue;
mod ledger;
mod threads;

pub(crate) use budget::{Budget, Share};
pub(crate) use threads::Threads;
