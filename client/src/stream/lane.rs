//! What one stream has going with one replica.

use std::{collections::VecDeque, mem, sync::Arc, task::Context};

use bytes::Bytes;
use tokio::time::Instant;

use super::{
    call::{Call, Event},
    fault::Fault,
    window::{Index, Window},
};
use crate::{
    Error,
    fleet::{Fleet, Replica},
};

#[derive(Debug)]
pub(super) struct Lane {
    pub(super) replica: Arc<Replica>,
    /// With the time at which it was started.
    call: Option<(Call, Instant)>,
    is_accepted: bool,
    /// The games on the call and their sizes, in the order that they will be answered.
    sent: VecDeque<(Index, usize)>,
    /// The sum of those sizes.
    pub(super) load: usize,
    /// The last of those games, not yet handed to the call.
    outbox: Vec<Bytes>,
    /// Why the replica will never serve this stream.
    pub(super) barred: Option<Error>,
    /// It has failed a try that began after the time for retries was up.
    pub(super) is_spent: bool,
    /// Its name no longer resolves to it. It finishes its games, and gets no more.
    pub(super) is_retired: bool,
}

/// What a lane has to tell after a poll.
#[derive(Debug, Default)]
pub(super) struct News {
    pub(super) accepted: bool,
    pub(super) answered: bool,
    pub(super) broke: Option<Break>,
}

#[derive(Debug)]
pub(super) struct Break {
    pub(super) fault: Fault,
    pub(super) started: Instant,
    pub(super) unanswered: Vec<Index>,
}

impl Lane {
    pub(super) fn new(replica: Arc<Replica>) -> Self {
        Self {
            replica,
            call: None,
            is_accepted: false,
            sent: VecDeque::new(),
            load: 0,
            outbox: Vec::new(),
            barred: None,
            is_spent: false,
            is_retired: false,
        }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.sent.is_empty()
    }

    /// Whether games may go here. To a replica that is up, they go right behind the call's headers.
    pub(super) fn is_usable(&self) -> bool {
        self.barred.is_none() && !self.is_retired && (self.is_accepted || self.replica.is_up())
    }

    /// Whether only a new call can show if the replica is back.
    pub(super) fn needs_probe(&self) -> bool {
        self.call.is_none() && self.barred.is_none() && !self.is_retired && !self.replica.is_up()
    }

    pub(super) fn start_call(&mut self, fleet: &Arc<Fleet>) -> &mut Call {
        let start = || (Call::start(fleet.clone(), self.replica.clone()), Instant::now());
        &mut self.call.get_or_insert_with(start).0
    }

    pub(super) fn add(&mut self, index: Index, request: Bytes) {
        self.sent.push_back((index, request.len()));
        self.load += request.len();
        self.outbox.push(request);
    }

    /// Sends the games that were added. Returns whether that started a call.
    pub(super) fn flush(&mut self, fleet: &Arc<Fleet>) -> bool {
        let (had_call, requests) = (self.call.is_some(), mem::take(&mut self.outbox));
        if !requests.is_empty() {
            self.start_call(fleet).send(requests);
        }
        had_call != self.call.is_some()
    }

    pub(super) fn poll(&mut self, window: &mut Window, cx: &mut Context<'_>) -> News {
        let (mut news, mut events) = (News::default(), Vec::new());
        let Some((call, started)) = &mut self.call else { return news };
        let started = *started;
        call.poll_events(cx, &mut events);
        for event in events {
            let fault = match event {
                Event::Accepted => {
                    (self.is_accepted, news.accepted) = (true, true);
                    continue;
                }
                Event::Response(response) => match self.sent.pop_front() {
                    Some((index, size)) => {
                        window.answer(index, response);
                        self.load -= size;
                        news.answered = true;
                        continue;
                    }
                    None => Fault::unasked(&self.replica),
                },
                Event::Ended(fault) => fault,
            };
            news.broke = Some(Break { fault, started, unanswered: self.hang_up() });
            break;
        }
        if news.answered {
            self.replica.answered();
        }
        news
    }

    /// Whether the call is busy with a game that nobody waits for any more.
    pub(super) fn is_stuck(&self, window: &Window) -> bool {
        self.sent.front().is_some_and(|&(index, _)| window.request(index).is_none())
    }

    /// Ends the call, and returns the games that were on it.
    pub(super) fn hang_up(&mut self) -> Vec<Index> {
        if let Some((call, _)) = self.call.take().filter(|_| !self.is_idle()) {
            call.cancel();
        }
        (self.is_accepted, self.load) = (false, 0);
        self.sent.drain(..).map(|(index, _)| index).collect()
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        self.hang_up();
    }
}
