//! Dealing games to replicas, taking them back, and knowing when to give up.

use std::{
    sync::Arc,
    task::{Context, Poll},
};

use tokio::time::Instant;

use super::{
    discovery::Discovery,
    fault::Fault,
    lane::{Break, Lane},
    window::Window,
};
use crate::{Error, ErrorKind, fleet::Fleet};

#[derive(Debug)]
pub(super) struct Dispatcher {
    fleet: Arc<Fleet>,
    lanes: Vec<Lane>,
    discovery: Discovery,
    outage: Option<Outage>,
}

/// The time since a failure first held up a game, in which no answer has come.
#[derive(Debug)]
struct Outage {
    since: Instant,
    /// Set by the latest try that failed after the time for retries was up.
    verdict: Option<Error>,
}

impl Dispatcher {
    pub(super) fn new(fleet: Arc<Fleet>) -> Self {
        // In this order, a lookup that ends in between is repeated rather than missed.
        let discovery = Discovery::new(&fleet);
        let lanes = fleet.replicas().into_iter().map(Lane::new).collect();
        Self { fleet, lanes, discovery, outage: None }
    }

    /// Does all that can be done now. Returns when to be called again, if nothing wakes it sooner.
    pub(super) fn advance(&mut self, window: &mut Window, cx: &mut Context<'_>) -> Option<Instant> {
        let now = Instant::now();
        loop {
            // Answers come before clocks: a caller who was away has not made the server late.
            self.collect(window, now, cx);
            let expiry = window.expire(now);
            for lane in &mut self.lanes {
                if lane.is_stuck(window) {
                    window.take_back(lane.hang_up());
                }
            }
            if !window.has_open() && self.outage.is_none() {
                return None;
            }
            self.discover(window, now, cx);
            // A new call must be polled once, so that it can wake us.
            if !self.deal(window, now) {
                let retries = self.lanes.iter().filter(|lane| lane.needs_probe());
                let retry = retries.map(|lane| lane.replica.retry_at()).min();
                let retry = retry.filter(|_| !self.lanes.iter().any(Lane::is_usable));
                return [expiry, retry, self.discovery.due()].into_iter().flatten().min();
            }
        }
    }

    /// Ends the calls of a stream that has ended.
    pub(super) fn hang_up(&mut self) {
        self.lanes.clear();
        self.outage = None;
    }

    fn collect(&mut self, window: &mut Window, now: Instant, cx: &mut Context<'_>) {
        for at in 0..self.lanes.len() {
            let news = self.lanes[at].poll(window, cx);
            if (news.answered || (news.accepted && !window.has_open()))
                && self.outage.take().is_some()
            {
                self.lanes.iter_mut().for_each(|lane| lane.is_spent = false);
            }
            if let Some(broken) = news.broke {
                self.recover(at, broken, window, now);
            }
        }
        self.lanes.retain(|lane| !(lane.is_retired && lane.is_idle()));
    }

    fn recover(&mut self, at: usize, broken: Break, window: &mut Window, now: Instant) {
        let Break { fault, started, unanswered } = broken;
        match fault {
            Fault::Lasting(error) => self.lanes[at].barred = Some(error),
            Fault::TooLarge { limit, error } => {
                let is_over =
                    |&index: &_| window.request(index).is_some_and(|game| game.len() > limit);
                let over: Vec<_> = unanswered.iter().copied().filter(is_over).collect();
                // With none over, it was compression that grew the first one past the limit.
                let culprits =
                    if over.is_empty() { unanswered.get(..1).unwrap_or_default() } else { &over };
                culprits.iter().for_each(|&index| window.fail(index, &error));
            }
            Fault::Passing(cause) => {
                self.discovery.hurry(now);
                let is_stranded = window.has_open() && !self.lanes.iter().any(Lane::is_usable);
                if (is_stranded || !unanswered.is_empty())
                    && let Some(verdict) = self.note_failure(&cause, started, now)
                {
                    self.lanes[at].is_spent = true;
                    unanswered.iter().for_each(|&index| window.fail(index, &verdict));
                }
            }
        }
        window.take_back(unanswered);
    }

    /// Returns the error to give up with, if this was a last try. Only a try that began after the
    /// time was up is: none are made while the caller is away, and that must cost them nothing.
    fn note_failure(&mut self, cause: &Error, started: Instant, now: Instant) -> Option<Error> {
        let retry_for = self.fleet.settings.retry_for;
        let outage = self.outage.get_or_insert(Outage { since: now, verdict: None });
        let verdict = if retry_for.is_zero() {
            cause.clone()
        } else if started >= outage.since + retry_for {
            Error::new(
                ErrorKind::Unavailable,
                format!("no server answered for {retry_for:?}: {cause}"),
            )
        } else {
            return None;
        };
        Some(outage.verdict.insert(verdict).clone())
    }

    fn discover(&mut self, window: &Window, now: Instant, cx: &mut Context<'_>) {
        match self.discovery.poll(&self.fleet, now, cx) {
            Poll::Pending => {}
            Poll::Ready((Err(cause), started)) => {
                if window.has_open() {
                    self.note_failure(&cause, started, now);
                }
            }
            Poll::Ready((Ok(()), _)) => {
                let mut found = self.fleet.replicas();
                for lane in &mut self.lanes {
                    let at = found.iter().position(|replica| Arc::ptr_eq(replica, &lane.replica));
                    lane.is_retired = at.map(|at| found.remove(at)).is_none();
                }
                self.lanes.extend(found.into_iter().map(Lane::new));
            }
        }
    }

    /// Gives each unsent game to the usable lane with the least to do, and probes the others.
    /// Returns whether it started a call.
    fn deal(&mut self, window: &mut Window, now: Instant) -> bool {
        let mut usable: Vec<_> = self.lanes.iter_mut().filter(|lane| lane.is_usable()).collect();
        while let Some(lane) = usable.iter_mut().min_by_key(|lane| lane.load)
            && let Some((index, request)) = window.next_unsent()
        {
            lane.add(index, request);
        }
        let is_stranded = usable.is_empty();
        if is_stranded && let Some(error) = self.hopeless() {
            while let Some((index, _)) = window.next_unsent() {
                window.fail(index, error);
            }
        }

        let mut started = false;
        for lane in &mut self.lanes {
            started |= lane.flush(&self.fleet);
            let replica = &lane.replica;
            if lane.needs_probe()
                && (replica.claim_probe(now) || (is_stranded && replica.retry_at() <= now))
            {
                lane.start_call(&self.fleet);
                started = true;
            }
        }
        started
    }

    /// Why games should not wait any longer, once every replica has had its last try.
    fn hopeless(&self) -> Option<&Error> {
        let lanes = || self.lanes.iter().filter(|lane| !lane.is_retired);
        let verdict = self.outage.as_ref().and_then(|outage| outage.verdict.as_ref());
        let refusal = lanes().find_map(|lane| lane.barred.as_ref());
        refusal.or(verdict).filter(|_| lanes().all(|lane| lane.barred.is_some() || lane.is_spent))
    }
}
