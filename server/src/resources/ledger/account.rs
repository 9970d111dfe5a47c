//! What one request holds of the budget.

use crate::resources::holder::Holder;

/// What memory is held for. Only a solve ends at the server's pace; the others end at the caller's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::resources) enum Purpose {
    /// A message that is arriving, or that waits for its working memory.
    Upload,
    Solve,
    Reply,
}

#[derive(Debug)]
pub(super) struct Account {
    pub(super) holder: Holder,
    pub(super) message_length: usize,
    /// The most that the request can ever come to hold.
    worst_case: usize,
    pub(super) purpose: Purpose,
    pub(super) held: usize,
    /// How much of what it holds came from the reserve.
    pub(super) from_reserve: usize,
}

impl Account {
    pub(super) fn new(holder: Holder, message_length: usize, worst_case: usize) -> Self {
        let purpose = Purpose::Upload;
        Self { holder, message_length, worst_case, purpose, held: 0, from_reserve: 0 }
    }

    pub(super) fn most_working_memory(&self) -> usize {
        self.worst_case - self.message_length
    }

    pub(super) fn grow_to(&mut self, purpose: Purpose, bytes: usize, is_from_reserve: bool) {
        (self.purpose, self.held) = (purpose, self.held.max(bytes));
        if is_from_reserve {
            self.from_reserve = self.held;
        }
    }

    pub(super) fn shrink_to(&mut self, purpose: Purpose, bytes: usize) {
        (self.purpose, self.held) = (purpose, self.held.min(bytes));
        self.from_reserve = self.from_reserve.min(self.held);
    }

    pub(super) fn give_back_working_memory(&mut self) {
        self.shrink_to(Purpose::Upload, self.message_length);
    }
}
