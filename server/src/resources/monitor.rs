//! The one task that looks at all calls as time passes, so that no call needs a task or a timer for
//! its limits. It ends those that are past their deadline or stalled, and applies the rule to memory.

use std::{collections::HashSet, convert::Infallible, sync::Arc, time::Duration};

use tokio::time::{Instant, sleep};

use super::{
    Resources,
    call::{Call, State},
    memory::{Level, Reading},
    rule::{Holding, MIN_IDLE, giving_way},
};
use crate::status;

const INTERVAL: Duration = Duration::from_millis(100);
/// In bytes a second. A call that holds budget and is slower counts as not moving.
const MIN_RATE: f64 = 4096.0;

/// In bytes a second: the fastest that memory is taken to grow between two readings.
const FASTEST_GROWTH: f64 = 2e9;
const SHORTEST_INTERVAL: Duration = Duration::from_millis(5);
/// How long ended calls get to free their memory before more give way.
const FREEING_TIME: Duration = Duration::from_millis(250);
/// Roughly what a call takes outside the budget: always, and while it is held back. These only rank
/// the callers.
const CALL_BYTES: usize = 64 << 10;
const HELD_BACK_BYTES: usize = 2 << 20;

impl Resources {
    /// Every future that serves connections polls this, and one of them at a time does the work.
    pub(crate) async fn monitor(&self) -> Infallible {
        let _only_one = self.monitor.lock().await;
        tokio::select! {
            never = self.watch_calls() => never,
            never = self.watch_memory() => never,
        }
    }

    async fn watch_calls(&self) -> Infallible {
        let timeout = self.config.stall_timeout;
        let enough = (timeout.as_secs_f64() * MIN_RATE) as usize;
        loop {
            sleep(INTERVAL).await;
            let (now, mut holding_budget) = (Instant::now(), Vec::new());
            for call in self.calls.all().into_iter() {
                // Each clock is read every time, since that is how it learns of a change.
                let (_, stuck, stalled) =
                    (call.idle(now), call.stuck(now), call.stalled(enough, now));
                if call.has_ended() {
                    continue;
                } else if call.terms.deadline.is_some_and(|deadline| now >= deadline) {
                    call.end(status::deadline_exceeded());
                } else if stalled >= timeout {
                    call.end(call.stopped_with().unwrap_or_else(|| status::stalled(timeout)));
                } else if let amount @ 1.. = call.amount(State::HoldingBudget) {
                    holding_budget.push(Holding {
                        holder: call.holder,
                        amount,
                        idle: stuck,
                        item: call,
                    });
                }
            }
            self.free_budget(holding_budget);
            self.callers.log_skipped_when_due();
        }
    }

    /// Ends a call that sits on budget, if that is what keeps a smaller holder waiting.
    fn free_budget(&self, holdings: Vec<Holding<Arc<Call>>>) {
        let stuck = holdings.iter().filter(|it| it.idle >= MIN_IDLE).map(|it| it.holder);
        if let Some(claimant) = self.budget.kept_waiting_by(&HashSet::from_iter(stuck))
            && let Some(loser) = giving_way(holdings, Some(claimant)).first()
        {
            give_up_memory(&loser.item, "--memory-budget");
        }
    }

    async fn watch_memory(&self) -> Infallible {
        let Some(limit) = self.config.max_memory else { return std::future::pending().await };
        let read = || Reading::take(limit, self.budget.in_use());
        let (mut last_release, mut next_freeing) = (Instant::now(), None);
        loop {
            let mut reading = read();
            self.shortage.set(reading.level());
            if reading.level() != Level::Plenty && last_release.elapsed() >= INTERVAL / 2 {
                self.config.release_memory.inspect(|release| release());
                (last_release, reading) = (Instant::now(), read());
            }
            let now = Instant::now();
            next_freeing = match next_freeing {
                _ if reading.level() == Level::Plenty => None,
                // By then, the calls that caused the shortage have been paused for long enough to give way.
                None => Some(now + MIN_IDLE + 2 * INTERVAL),
                Some(due) if now < due => Some(due),
                Some(_) => {
                    self.free_memory(now);
                    Some(now + FREEING_TIME)
                }
            };
            let until_short = Duration::from_secs_f64(reading.room() as f64 / FASTEST_GROWTH);
            sleep(until_short.clamp(SHORTEST_INTERVAL, INTERVAL)).await;
        }
    }

    /// Frees up to a third of what the calls hold, all of it from one caller.
    fn free_memory(&self, now: Instant) {
        let calls = self.calls.all();
        let is_any_held_back = calls.iter().any(|call| call.is(State::HeldBack));
        let mut idle = self.connections.holders();
        idle.retain(|connection| connection.idle() >= Some(MIN_IDLE));
        if !is_any_held_back && !idle.is_empty() {
            // A connection keeps its largest buffers until it closes.
            let status = status::gave_up_memory("--max-memory");
            return idle.iter().for_each(|connection| connection.displace("memory", &status));
        }
        let holding = |call: Arc<Call>| {
            let outside = if call.is(State::HeldBack) { HELD_BACK_BYTES } else { CALL_BYTES };
            let idle = if is_any_held_back { call.stuck(now) } else { call.idle(now) };
            let amount = outside + call.amount(State::HoldingBudget);
            Holding { holder: call.holder, amount, idle, item: call }
        };
        let holdings: Vec<_> = calls.into_iter().map(holding).collect();
        let mut to_free = holdings.iter().map(|it| it.amount).sum::<usize>() / 3;
        let losers = giving_way(holdings, None);
        for loser in losers.iter().filter(|it| it.holder.caller == losers[0].holder.caller) {
            let connection = &loser.item.connection;
            if loser.item.has_ended() {
                // Ending the call has freed too little.
                connection.close.cancel();
            } else {
                give_up_memory(&loser.item, "--max-memory");
                connection.go_away.cancel();
            }
            let Some(rest) = to_free.checked_sub(loser.amount) else { break };
            to_free = rest;
        }
    }
}

fn give_up_memory(call: &Call, flag: &str) {
    let status = status::gave_up_memory(flag);
    call.record.gave_way("memory", &status);
    call.end(status);
}
