//! The threads that solve costly games, away from the async workers.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::{sync::oneshot, task::spawn_blocking};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::{
    call::Call,
    fair_queue::{FairQueue, Ticket},
    holder::Holder,
    pressure::MemoryPressure,
};
use crate::status;

/// Runs one job for each core. A connection that has no job running may start one beyond that, up
/// to twice as many in all, so that it need not wait for the end of another's huge tree. One caller
/// gets only one of those further threads.
#[derive(Debug)]
pub(crate) struct Threads {
    schedule: Arc<Mutex<Schedule>>,
    pressure: Arc<MemoryPressure>,
}

#[derive(Debug)]
struct Schedule {
    cores: usize,
    running: Vec<Holder>,
    waiting: FairQueue<oneshot::Sender<()>>,
}

/// Stands for a job in the queue, and then for its thread. Dropping it gives up whichever it has.
#[derive(Debug)]
struct ThreadPermit {
    schedule: Arc<Mutex<Schedule>>,
    holder: Holder,
    ticket: Ticket,
}

impl Threads {
    pub(super) fn new(cores: usize, pressure: Arc<MemoryPressure>) -> Self {
        let schedule = Schedule { cores, running: Vec::new(), waiting: FairQueue::new() };
        Self { schedule: Arc::new(Mutex::new(schedule)), pressure }
    }

    /// Runs `work` when it is the call's turn. Its token is cancelled if this future is dropped.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        call: &Call,
        work: impl FnOnce(CancellationToken) -> T + Send + 'static,
    ) -> Result<T, Status> {
        let cancelled = CancellationToken::new();
        let _cancel_when_dropped = cancelled.clone().drop_guard();
        let _solving = call.stall.solving();
        let permit = self.turn(call.holder).await;
        let pressure = self.pressure.clone();
        let job = move || {
            let _permit = permit;
            let outcome = work(cancelled);
            pressure.release_if_high();
            outcome
        };
        spawn_blocking(job).await.map_err(status::internal)
    }

    /// Waits for the holder's turn.
    async fn turn(&self, holder: Holder) -> ThreadPermit {
        let (start, started) = oneshot::channel();
        let permit = {
            let mut schedule = self.schedule.lock();
            let ticket = schedule.waiting.push(holder, start);
            schedule.start_jobs();
            ThreadPermit { schedule: self.schedule.clone(), holder, ticket }
        };
        _ = started.await;
        permit
    }
}

impl Schedule {
    fn start_jobs(&mut self) {
        while let Some((ticket, holder)) = self.next_job() {
            self.running.push(holder);
            if let Some(start) = self.waiting.serve(ticket) {
                _ = start.send(());
            }
        }
    }

    fn next_job(&self) -> Option<(Ticket, Holder)> {
        let mut waiting = self.waiting.iter().map(|(ticket, holder, _)| (ticket, holder));
        if self.running.len() < self.cores {
            return waiting.next();
        }
        // One busy connection can have thousands of waiters, so they are not searched in vain.
        let has_further_thread = self.running.len() < 2 * self.cores;
        if has_further_thread && self.waiting.holders().any(|holder| self.may_go_beyond(holder)) {
            return waiting.find(|&(_, holder)| self.may_go_beyond(holder));
        }
        None
    }

    /// Whether the holder may start a job although every core has one.
    fn may_go_beyond(&self, holder: Holder) -> bool {
        let jobs_of_caller = self.running.iter().filter(|it| it.caller == holder.caller).count();
        !self.running.contains(&holder) && jobs_of_caller <= self.cores
    }
}

impl Drop for ThreadPermit {
    fn drop(&mut self) {
        let mut schedule = self.schedule.lock();
        if schedule.waiting.cancel(self.ticket).is_none()
            && let Some(index) = schedule.running.iter().position(|&it| it == self.holder)
        {
            schedule.running.swap_remove(index);
            schedule.start_jobs();
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;
    use crate::Config;

    fn two_cores() -> Threads {
        Threads::new(2, Arc::new(MemoryPressure::new(&Config::default())))
    }

    #[test]
    fn one_connection_fills_the_cores_and_others_still_start_up_to_twice_as_many() {
        let threads = two_cores();
        let [busy, second, third, fourth] = [(); 4].map(|()| Holder::unique());
        let start = |connection| threads.turn(connection).now_or_never();
        let mut running = Vec::from([busy, busy].map(|it| start(it).unwrap()));
        let mut queued = threads.turn(busy).boxed();
        assert!((&mut queued).now_or_never().is_none());

        running.extend([second, third].map(|it| start(it).unwrap()));
        let mut last = threads.turn(fourth).boxed();
        assert!((&mut last).now_or_never().is_none());

        running.remove(0);
        assert!((&mut queued).now_or_never().is_none(), "its connection already has a thread");
        let _last = last.now_or_never().unwrap();
        running.clear();
        assert!(queued.now_or_never().is_some());
    }

    #[test]
    fn one_caller_with_many_connections_leaves_a_thread_for_another() {
        let threads = two_cores();
        let greedy = Holder::unique();
        let start = |holder| threads.turn(holder).now_or_never();
        let running: Vec<_> = (0..9).filter_map(|_| start(greedy.reconnected())).collect();
        assert_eq!(running.len(), 3);
        assert!(start(Holder::unique()).is_some());
    }
}
