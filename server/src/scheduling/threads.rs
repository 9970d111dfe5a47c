//! The threads that solve costly games, away from the async workers.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use tokio::{
    sync::oneshot,
    task::{JoinError, spawn_blocking},
};

use super::fair_queue::{FairQueue, QueuePlace};
use crate::{connection_info::ConnectionId, lock::lock};

/// Runs one job for each core. A connection that has no job running may start one beyond that, up
/// to twice as many in all, so that it need not wait for the end of another caller's huge tree.
#[derive(Clone, Debug)]
pub(crate) struct Threads(Arc<Mutex<Schedule>>);

#[derive(Debug)]
struct Schedule {
    cores: usize,
    running: HashMap<ConnectionId, usize>,
    waiting: FairQueue<oneshot::Sender<()>>,
}

/// A job's place in the queue, and then its thread. Dropping it gives up whichever it has.
#[derive(Debug)]
struct ThreadPermit {
    threads: Threads,
    connection: ConnectionId,
    place: QueuePlace,
}

impl Threads {
    pub(crate) fn new(cores: usize) -> Self {
        let schedule = Schedule { cores, running: HashMap::new(), waiting: FairQueue::new() };
        Self(Arc::new(Mutex::new(schedule)))
    }

    /// Runs `job` when it is the connection's turn. Dropping the future cancels a job that has not
    /// started.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        connection: ConnectionId,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, JoinError> {
        let turn = self.turn(connection).await;
        let span = tracing::Span::current();
        spawn_blocking(move || {
            let _turn = turn;
            span.in_scope(job)
        })
        .await
    }

    async fn turn(&self, connection: ConnectionId) -> ThreadPermit {
        let (start, started) = oneshot::channel();
        let turn = {
            let mut schedule = lock(&self.0);
            let place = schedule.waiting.push(connection, start);
            schedule.start_jobs();
            ThreadPermit { threads: self.clone(), connection, place }
        };
        _ = started.await;
        turn
    }
}

impl Schedule {
    fn start_jobs(&mut self) {
        while let Some((place, connection)) = self.next_job() {
            *self.running.entry(connection).or_default() += 1;
            _ = self.waiting.serve(place).map(|start| start.send(()));
        }
    }

    fn next_job(&self) -> Option<(QueuePlace, ConnectionId)> {
        let running: usize = self.running.values().sum();
        let mut waiting = self.waiting.iter().map(|(place, connection, _)| (place, connection));
        let has_no_thread = |connection| !self.running.contains_key(&connection);
        match running / self.cores {
            0 => waiting.next(),
            // One busy connection can have thousands of waiters, so they are not searched in vain.
            1 if self.waiting.connections().any(has_no_thread) => {
                waiting.find(|&(_, connection)| has_no_thread(connection))
            }
            _ => None,
        }
    }
}

impl Drop for ThreadPermit {
    fn drop(&mut self) {
        let mut schedule = lock(&self.threads.0);
        if schedule.waiting.cancel(self.place).is_none() {
            schedule.running.entry(self.connection).and_modify(|jobs| *jobs -= 1);
            schedule.running.retain(|_, jobs| *jobs > 0);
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
        let [busy, second, third, fourth] = [(); 4].map(|()| ConnectionId::unique());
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
}
