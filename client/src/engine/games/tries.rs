//! What has gone wrong with the calls that carried a game.

use std::time::Instant;

use crate::failure::FailureKind;

#[derive(Debug, Default)]
pub(crate) struct FailedTries {
    /// How many calls failed in a way that the game may have caused.
    suspicious: u8,
    /// How many connections broke while they carried no other game.
    pub(crate) breaks_alone: u8,
    /// How many calls stalled.
    pub(crate) stalls: u8,
    /// How many calls a replica turned away unread.
    pub(crate) left_unread: u8,
    /// When a call first failed other than by a break.
    pub(crate) first_failed_at: Option<Instant>,
}

impl FailedTries {
    /// Records a failed call. `was_alone` says that its connection carried no other game.
    pub(crate) fn count(&mut self, kind: FailureKind, was_alone: bool, now: Instant) {
        if kind.may_be_caused_by_a_game() {
            self.suspicious = self.suspicious.saturating_add(1);
        }
        if kind.leaves_games_unread() {
            self.left_unread = self.left_unread.saturating_add(1);
        }
        if kind == FailureKind::TimedOut {
            self.stalls = self.stalls.saturating_add(1);
        }
        if kind != FailureKind::Broken {
            self.first_failed_at.get_or_insert(now);
        } else if was_alone {
            self.breaks_alone = self.breaks_alone.saturating_add(1);
        }
    }

    /// Whether the game may be the cause of its calls failing. A single failure is most likely a
    /// server's restart, which is no reason to isolate the game.
    pub(crate) fn is_suspect(&self) -> bool {
        self.suspicious >= 2
    }
}
