//! The limit on open calls, `--max-streams`.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{
    holder::CallerId,
    shares::{SharePermit, Shares},
};
use crate::status::{self, Refusal};

#[derive(Debug)]
pub(crate) struct StreamLimit(Arc<Mutex<Shares>>);

impl StreamLimit {
    pub(super) fn new(limit: usize) -> Self {
        Self(Arc::new(Mutex::new(Shares::new(limit))))
    }

    pub(super) fn admit(&self, caller: CallerId) -> Result<SharePermit, Refusal> {
        let mut shares = self.0.lock();
        if !shares.allows(caller, 1) {
            return Err(status::past_share_of_streams(shares.held_by(caller), shares.limit()));
        }
        shares.take(caller, 1);
        Ok(SharePermit::for_taken(self.0.clone(), caller, 1))
    }
}
