//! The limit on copies of overdue games.

/// The cost that may still be spent on copies. It grows by a tenth of the cost that is sent, so
/// that copies cannot overload slow servers.
#[derive(Debug)]
pub(super) struct HedgeBudget(isize);

impl Default for HedgeBudget {
    fn default() -> Self {
        Self(1 << 20)
    }
}

impl HedgeBudget {
    const MAX: isize = 16 << 20;

    pub(super) fn earn(&mut self, cost: usize) {
        self.0 = Self::MAX.min(self.0.saturating_add_unsigned(cost / 10));
    }

    /// Pays for a copy if any budget is left. The budget may go negative, so that a game of any
    /// size can be copied.
    pub(super) fn try_spend(&mut self, cost: usize) -> bool {
        let is_allowed = self.0 > 0;
        if is_allowed {
            self.0 = self.0.saturating_sub_unsigned(cost);
        }
        is_allowed
    }
}
