//! Deciding when games should wait no longer.

use std::time::Duration;

use super::{Engine, connection::ConnectionState, game::Size, outage::Outage};

impl Engine {
    /// Fails the games that no replica is going to answer.
    pub(super) fn give_up_if_due(&mut self) {
        if self.retry_for.is_zero() {
            return self.fail_games_that_had_their_try();
        }
        if self.games.has_unanswered() && self.replicas.are_all_refusing(self.now) {
            self.games.fail(&self.replicas.error(""), |game| game.copies == 0);
        }
        self.advance_outage();
        if let Outage::GaveUp(error) = &self.outage {
            if self.games.has_unanswered() {
                self.games.fail(error, |_| true);
            }
            // Giving up normally ends when a probe succeeds. A replica that is ready gets no
            // further probe, so in that case it ends here.
            if self.replicas.has_ready() {
                self.outage = Outage::None;
            }
        }
    }

    /// Without retries, an unsent game fails once every replica has failed a probe that began after
    /// the game was submitted.
    fn fail_games_that_had_their_try(&mut self) {
        if self.games.has_unanswered()
            && let Some(since) = self.replicas.all_failed_a_probe_since()
        {
            let error = self.replicas.error("");
            self.games.fail(&error, |game| game.copies == 0 && game.first_attempt <= since);
        }
    }

    /// Moves the outage on to its next stage, if that is due.
    fn advance_outage(&mut self) {
        if self.outage.has_given_up() {
            return;
        }
        let Some(failed_since) = self.replicas.all_failed_since() else {
            self.outage = Outage::None;
            return;
        };
        let (now, retry_for) = (self.now, self.retry_for);
        let mut calls = self.connections.iter().flat_map(ConnectionState::calls);
        let has_games = self.games.has_unanswered();
        // A large game may take long to upload, so that time does not count toward an outage.
        let is_waiting = has_games && !calls.any(|call| call.carries(Size::Large));
        self.outage = match self.outage {
            Outage::None if is_waiting => Outage::Retrying { until: now + retry_for },
            Outage::Retrying { until } if !is_waiting => {
                Outage::Paused { left: until.saturating_duration_since(now), last_game_at: now }
            }
            Outage::Retrying { until } if now >= until => {
                Outage::LastTries { from: self.replicas.skip_backoffs() }
            }
            // After so long without games, the earlier failures say nothing about the present.
            Outage::Paused { last_game_at, .. } if has_games && now > last_game_at + retry_for => {
                Outage::Retrying { until: now + retry_for }
            }
            Outage::Paused { left: Duration::ZERO, .. } if is_waiting => {
                Outage::LastTries { from: self.replicas.skip_backoffs() }
            }
            Outage::Paused { left, .. } if is_waiting => Outage::Retrying { until: now + left },
            Outage::Paused { left, .. } if has_games => Outage::Paused { left, last_game_at: now },
            Outage::LastTries { .. } if !has_games => {
                Outage::Paused { left: Duration::ZERO, last_game_at: now }
            }
            Outage::LastTries { from } if is_waiting && failed_since >= from => {
                let error = self.replicas.error(&format!("no server answered for {retry_for:?}: "));
                tracing::warn!(%error, "giving up until a server is back");
                Outage::GaveUp(error)
            }
            _ => return,
        };
    }
}
