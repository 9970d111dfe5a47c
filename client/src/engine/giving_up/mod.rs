//! Deciding when games should wait no longer.
//!
//! Apart from its own deadline and a cancel, only this module fails a game for want of an answer.
//!
//! | when | these games fail |
//! |---|---|
//! | every replica refuses the client | those that are not in flight |
//! | every replica has failed for `retry_for`, and one further try has failed too: an [`outage`] | all, until a server is back |
//! | a game has been turned away, or has timed out, for `retry_for`, and in one further try too | that game |
//! | a game has broken two connections by itself | that game |
//! | `retry_for` is zero | each one that has had its try |

mod outage;

use std::time::{Duration, Instant};

use self::outage::{Demand, Outage};
use super::{
    connections::{Call, ConnectionRole, ConnectionState, Connections, SentGame},
    games::{PendingGames, Size, UnansweredGame},
    replicas::Replicas,
};
use crate::{
    Error,
    failure::{Failure, FailureKind},
};

/// A game fails after breaking this many connections on its own. One break could be chance.
const MAX_BREAKS_ALONE: u8 = 2;

#[derive(Debug)]
pub(super) struct GivingUp {
    retry_for: Duration,
    outage: Outage,
}

impl GivingUp {
    pub(super) fn new(retry_for: Duration) -> Self {
        Self { retry_for, outage: Outage::new(retry_for) }
    }

    pub(super) fn allows_retries(&self) -> bool {
        !self.retry_for.is_zero()
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.outage.has_given_up()
    }

    pub(super) fn next_due(&self) -> Option<Instant> {
        self.outage.next_due()
    }

    /// Records that a replica has answered a game.
    pub(super) fn answered(&mut self) {
        self.outage.end();
    }

    /// Records that a replica has answered a probe.
    pub(super) fn found_a_server(&mut self) {
        if self.outage.has_given_up() {
            tracing::info!("a server is back");
            self.outage.end();
        }
    }

    /// Fails the games that no replica is going to answer.
    pub(super) fn give_up_if_due(
        &mut self,
        games: &mut PendingGames,
        replicas: &mut Replicas,
        connections: &Connections,
        now: Instant,
    ) {
        if !self.allows_retries() {
            fail_games_that_had_their_try(games, replicas);
            return;
        }
        if games.has_unanswered() && replicas.are_all_refusing(now) {
            games.fail(&replicas.error(), |game| game.copies == 0);
        }

        self.outage.advance(demand(games, connections), replicas, now);
        if games.has_unanswered()
            && let Some(error) = self.outage.error(now)
        {
            games.fail(&error, |_| true);
        }
        // Giving up normally ends when a probe succeeds. A replica that is ready gets no further
        // probe, so in that case it ends here.
        if self.outage.has_given_up() && replicas.has_ready() {
            self.outage.end();
        }
    }

    /// Counts a failed call against each of its games, and fails those that are to have no more
    /// tries.
    pub(super) fn count_failed_try(
        &mut self,
        call: &Call,
        connection: &ConnectionState,
        failure: &Failure,
        games: &mut PendingGames,
        now: Instant,
    ) {
        if failure.kind == FailureKind::TimedOut && connection.role == ConnectionRole::Shared {
            self.outage.try_stalled(connection.id.attempt, call.time_without_progress(now));
        }
        let was_alone =
            connection.role == ConnectionRole::Isolating && connection.games_sent() == 1;
        let error = failure.at(&connection.address);
        for sent in call.sent() {
            let Some(game) = games.unanswered_mut(sent.game) else { continue };
            game.tries.count(failure.kind, was_alone, now);
            if let Some(error) = self.last_error(game, sent, failure.kind, &error, now) {
                games.settle(sent.game, Err(error));
            }
        }
    }

    /// The error to give a game whose try has just failed with `error`, if that was its last try.
    fn last_error(
        &self,
        game: &UnansweredGame,
        sent: &SentGame,
        kind: FailureKind,
        error: &Error,
        now: Instant,
    ) -> Option<Error> {
        if game.tries.breaks_alone >= MAX_BREAKS_ALONE {
            let error = error.prefixed("the game breaks every connection that it is sent on: ");
            tracing::warn!(%error, "giving up on one game");
            return Some(error);
        }
        // The first time that a game is left unread does not count as a try.
        let was_tried = !kind.leaves_games_unread() || game.tries.left_unread > 1;
        if was_tried && !self.allows_retries() {
            return Some(error.clone());
        }
        if self.is_out_of_time(game, sent, kind, now) {
            let waited = now - game.submitted_at;
            return Some(
                error.prefixed(format_args!("no server took the game for {waited:.1?}: ")),
            );
        }
        None
    }

    /// Whether a try was under way after the game's own `retry_for` had passed.
    ///
    /// Each game has that limit, because it can be turned away for ever without an outage: other
    /// games may be answered meanwhile, and an outage is paused during an upload.
    fn is_out_of_time(
        &self,
        game: &UnansweredGame,
        sent: &SentGame,
        kind: FailureKind,
        now: Instant,
    ) -> bool {
        let tried_at = match kind {
            FailureKind::Broken => return false,
            FailureKind::TimedOut => now,
            _ => sent.at,
        };
        let Some(since) = game.tries.first_failed_at else { return false };
        tried_at > since && tried_at - since >= self.retry_for
    }
}

fn demand(games: &PendingGames, connections: &Connections) -> Demand {
    if !games.has_unanswered() {
        Demand::Idle
    } else if connections.calls().any(|call| call.carries(Size::Large)) {
        Demand::Uploading
    } else {
        Demand::Waiting
    }
}

/// Without retries, an unsent game fails once every replica has failed a probe that began after the
/// game was submitted.
fn fail_games_that_had_their_try(games: &mut PendingGames, replicas: &Replicas) {
    if games.has_unanswered()
        && let Some(since) = replicas.all_failed_a_probe_since()
    {
        games.fail(&replicas.error(), |game| game.copies == 0 && game.first_attempt <= since);
    }
}
