//! The limit on open calls.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{holder::CallerId, shares::Shares};
use crate::status::{self, Refusal};

#[derive(Clone, Debug)]
pub(crate) struct StreamPlaces(Arc<Mutex<Shares>>);

/// Dropping it frees the place.
#[derive(Debug)]
pub(crate) struct StreamPlace {
    places: StreamPlaces,
    caller: CallerId,
}

impl StreamPlaces {
    pub(super) fn new(limit: usize) -> Self {
        Self(Arc::new(Mutex::new(Shares::new(limit))))
    }

    pub(super) fn admit(&self, caller: CallerId) -> Result<StreamPlace, Refusal> {
        let mut shares = self.0.lock();
        if !shares.allows(caller, 1) {
            return Err(status::past_share_of_streams(shares.held_by(caller), shares.limit()));
        }
        shares.take(caller, 1);
        Ok(StreamPlace { places: self.clone(), caller })
    }
}

impl Drop for StreamPlace {
    fn drop(&mut self) {
        self.places.0.lock().give_back(self.caller, 1);
    }
}
