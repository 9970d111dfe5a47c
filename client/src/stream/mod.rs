//! One logical stream, spread over replicas and merged back in order.
//!
//! The [`window`] holds each game from when it is taken in until its answer is taken out. The
//! [`dispatch`]er deals the unsent ones to [`lane`]s, one for each replica, and takes back those of
//! a [`call`] that breaks. All this runs when the caller polls; only the calls are tasks.

mod call;
mod discovery;
mod dispatch;
mod fault;
mod lane;
mod window;

use std::{
    fmt,
    future::poll_fn,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, ready},
};

use tokio::{
    task::coop,
    time::{Instant, Sleep, sleep_until},
};
use tokio_stream::Stream;

pub(crate) use self::call::reach_any;
use self::{dispatch::Dispatcher, window::Window};
use crate::{Answer, Game, fleet::Fleet};

/// The answers to a stream of games: exactly one for each game, in order.
///
/// Games are taken in only as fast as answers are taken out. Those that a server leaves unanswered
/// are sent again. After [`retry_for`](crate::Builder::retry_for) without an answer, each game gets
/// an error at once, until a server is back; so an error that is no rejection names a game that
/// went unanswered. Dropping this cancels all that is in flight.
#[must_use = "nothing is sent until answers are asked for"]
pub struct Answers<S> {
    /// `None` once it has ended.
    games: Option<Pin<Box<S>>>,
    window: Window,
    dispatcher: Dispatcher,
    alarm: Option<Pin<Box<Sleep>>>,
}

impl<S: Stream<Item = Game>> Answers<S> {
    pub(crate) fn new(fleet: Arc<Fleet>, games: S) -> Self {
        let window = Window::new(&fleet.settings);
        Self {
            games: Some(Box::pin(games)),
            window,
            dispatcher: Dispatcher::new(fleet),
            alarm: None,
        }
    }

    /// The next answer, or `None` when every game has had its own. It is safe to cancel.
    pub async fn next(&mut self) -> Option<Answer> {
        poll_fn(|cx| Pin::new(&mut *self).poll_next(cx)).await
    }

    /// Takes in a batch of games. Returns whether more may be ready.
    fn take_games(&mut self, cx: &mut Context<'_>) -> bool {
        /// Few enough that the wire is soon at work, many enough to share a write.
        const BATCH: usize = 256;
        for _ in 0..BATCH {
            let Some(games) = self.games.as_mut().filter(|_| self.window.has_room()) else {
                return false;
            };
            match games.as_mut().poll_next(cx) {
                Poll::Ready(Some(game)) => self.window.push(game),
                Poll::Ready(None) => self.games = None,
                Poll::Pending => return false,
            }
        }
        true
    }

    /// Returns whether that time has come already.
    fn wake_at(&mut self, time: Instant, cx: &mut Context<'_>) -> bool {
        let alarm = self.alarm.get_or_insert_with(|| Box::pin(sleep_until(time)));
        if alarm.deadline() != time {
            alarm.as_mut().reset(time);
        }
        alarm.as_mut().poll(cx).is_ready()
    }
}

impl<S: Stream<Item = Game>> Stream for Answers<S> {
    type Item = Answer;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Answer>> {
        let this = self.get_mut();
        if !this.window.is_due_a_refill()
            && let Some(answer) = this.window.pop()
        {
            return Poll::Ready(Some(answer));
        }
        loop {
            // Answers may be ready without end, and the calls need their turn on this thread.
            ready!(coop::poll_proceed(cx)).made_progress();
            let has_more = this.take_games(cx);
            let due = this.dispatcher.advance(&mut this.window, cx);
            if let Some(answer) = this.window.pop() {
                return Poll::Ready(Some(answer));
            }
            if this.games.is_none() && this.window.is_empty() {
                this.dispatcher.hang_up();
                return Poll::Ready(None);
            }
            if !has_more && !due.is_some_and(|time| this.wake_at(time, cx)) {
                return Poll::Pending;
            }
        }
    }
}

impl<S> fmt::Debug for Answers<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Answers").finish_non_exhaustive()
    }
}
