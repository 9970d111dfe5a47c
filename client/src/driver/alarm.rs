//! The timer that wakes a driver for the engine's next step.

use std::{
    pin::Pin,
    task::{Context, Poll, ready},
    time::Duration,
};

use tokio::time::{Instant, Sleep, sleep};

pub(super) struct Alarm {
    timer: Pin<Box<Sleep>>,
    is_set: bool,
}

impl Alarm {
    pub(super) fn new() -> Self {
        Self { timer: Box::pin(sleep(Duration::ZERO)), is_set: false }
    }

    /// Makes the alarm ring at `time` or sooner. Ringing early costs only an empty step, so a timer
    /// that is set is never moved later.
    pub(super) fn ring_by(&mut self, time: Instant) {
        if !self.is_set || time < self.timer.deadline() {
            self.timer.as_mut().reset(time);
            self.is_set = true;
        }
    }

    /// Is ready once each time that the alarm rings.
    pub(super) fn poll(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        if !self.is_set {
            return Poll::Pending;
        }
        ready!(self.timer.as_mut().poll(cx));
        self.is_set = false;
        Poll::Ready(())
    }
}
