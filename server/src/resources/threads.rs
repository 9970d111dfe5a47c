//! The threads that solve costly games, away from the async workers.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::{sync::oneshot, task::spawn_blocking};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::{
    call::Call,
    fair_queue::{FairQueue, QueuePlace},
    holder::Holder,
};
use crate::status;

/// Runs one job for each core. A connection that has no job running may start one beyond that, up
/// to twice as many in all, so that it need not wait for the end of another's huge tree. One caller
/// gets only one of those further threads.
#[derive(Clone, Debug)]
pub(crate) struct Threads(Arc<Mutex<Schedule>>);

#[derive(Debug)]
struct Schedule {
    cores: usize,
    running: Vec<Holder>,
    waiting: FairQueue<oneshot::Sender<()>>,
}

/// A job's place in the queue, and then its thread. Dropping it gives up whichever it has.
#[derive(Debug)]
struct ThreadPermit {
    threads: Threads,
    holder: Holder,
    place: QueuePlace,
}

impl Threads {
    pub(crate) fn new(cores: usize) -> Self {
        let schedule = Schedule { cores, running: Vec::new(), waiting: FairQueue::new() };
        Self(Arc::new(Mutex::new(schedule)))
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
        let job = move || {
            let _permit = permit;
            work(cancelled)
        };
        spawn_blocking(job).await.map_err(status::internal)
    }

    /// Waits for the holder's turn.
    async fn turn(&self, holder: Holder) -> ThreadPermit {
        let (start, started) = oneshot::channel();
        let permit = {
            let mut schedule = self.0.lock();
            let place = schedule.waiting.push(holder, start);
            schedule.start_jobs();
            ThreadPermit { threads: self.clone(), holder, place }
        };
        _ = started.await;
        permit
    }
}

impl Schedule {
    fn start_jobs(&mut self) {
        while let Some((place, holder)) = self.next_job() {
            self.running.push(holder);
            _ = self.waiting.serve(place).map(|start| start.send(()));
        }
    }

    fn next_job(&self) -> Option<(QueuePlace, Holder)> {
        let mut waiting = self.waiting.iter().map(|(place, holder, _)| (place, holder));
        let may_go_beyond = |holder: Holder| {
            let of_caller = self.running.iter().filter(|it| it.caller == holder.caller);
            !self.running.contains(&holder) && of_caller.count() <= self.cores
        };
        match self.running.len() / self.cores {
            0 => waiting.next(),
            // One busy connection can have thousands of waiters, so they are not searched in vain.
            1 if self.waiting.holders().any(may_go_beyond) => {
                waiting.find(|&(_, holder)| may_go_beyond(holder))
            }
            _ => None,
        }
    }
}

impl Drop for ThreadPermit {
    fn drop(&mut self) {
        let mut schedule = self.threads.0.lock();
        if schedule.waiting.cancel(self.place).is_none()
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

    #[test]
    fn one_connection_fills_the_cores_and_others_still_start_up_to_twice_as_many() {
        let threads = Threads::new(2);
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
        let (threads, greedy) = (Threads::new(2), Holder::unique());
        let start = |holder| threads.turn(holder).now_or_never();
        let running: Vec<_> = (0..9).filter_map(|_| start(greedy.reconnected())).collect();
        assert_eq!(running.len(), 3);
        assert!(start(Holder::unique()).is_some());
    }
}
