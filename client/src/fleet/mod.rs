//! The servers that a client knows of. All its streams share them.

mod link;
mod replica;
mod target;
mod watched;

use std::{
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use futures_util::future::join_all;
use tokio::time::Instant;

pub(crate) use self::{
    link::{Connection, Pipe},
    replica::Replica,
    target::Target,
};
use crate::{Error, builder::Settings};
use link::Link;

/// Names are not resolved more often than this, however many streams ask.
pub(crate) const MIN_LOOKUP_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(crate) struct Fleet {
    pub(crate) settings: Settings,
    targets: Vec<Target>,
    known: Mutex<Known>,
    /// Held for the length of a lookup.
    looking: tokio::sync::Mutex<()>,
    turn: AtomicUsize,
}

#[derive(Debug, Default)]
struct Known {
    /// Those of each target.
    replicas: Vec<Vec<Arc<Replica>>>,
    found_at: Option<Instant>,
}

impl Fleet {
    pub(crate) fn new(targets: Vec<Target>, settings: Settings) -> Self {
        Self {
            known: Mutex::new(Known { replicas: vec![Vec::new(); targets.len()], found_at: None }),
            looking: tokio::sync::Mutex::default(),
            turn: AtomicUsize::new(fastrand::usize(..)),
            settings,
            targets,
        }
    }

    pub(crate) fn piped(pipe: Pipe, settings: Settings) -> Self {
        let fleet = Self::new(Vec::new(), settings);
        lock(&fleet.known).replicas.push(vec![Arc::new(Replica::new(Link::Pipe(pipe)))]);
        fleet
    }

    /// The replicas, starting with another one each time, so that short streams take turns.
    pub(crate) fn replicas(&self) -> Vec<Arc<Replica>> {
        let mut replicas = lock(&self.known).replicas.concat();
        let turn = self.turn.fetch_add(1, Ordering::Relaxed).checked_rem(replicas.len());
        replicas.rotate_left(turn.unwrap_or(0));
        replicas
    }

    /// When a lookup last left the fleet with any replica.
    pub(crate) fn found_at(&self) -> Option<Instant> {
        lock(&self.known).found_at
    }

    /// Resolves the names again. One that fails keeps its old replicas, and only having none at all
    /// is an error.
    pub(crate) async fn look_up(&self) -> Result<(), Error> {
        let _looking = self.looking.lock().await;
        if self.found_at().is_some_and(|at| at.elapsed() < MIN_LOOKUP_INTERVAL) {
            return Ok(());
        }
        let timeout = self.settings.connect_timeout;
        let found = join_all(self.targets.iter().map(|target| target.resolve(timeout))).await;
        self.update(found)
    }

    fn update(&self, found: Vec<Result<Vec<Link>, Error>>) -> Result<(), Error> {
        let mut known = lock(&self.known);
        let mut failure = None;
        for (replicas, links) in known.replicas.iter_mut().zip(found) {
            let keep_or_add = |link: Link| {
                let old = replicas.iter().find(|old| old.link.address() == link.address());
                old.cloned().unwrap_or_else(|| Arc::new(Replica::new(link)))
            };
            match links {
                Ok(links) => *replicas = links.into_iter().map(keep_or_add).collect(),
                Err(error) => failure = Some(error),
            }
        }
        if let Some(error) = failure.filter(|_| known.replicas.iter().all(Vec::is_empty)) {
            return Err(error);
        }
        known.found_at = Some(Instant::now());
        Ok(())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Client, ErrorKind};

    #[test]
    fn replicas_follow_what_a_name_resolves_to() {
        let fleet = Client::builder("solvers.test:1").connect_lazy().unwrap().fleet;
        let found = |hosts: &[u8]| {
            let link = |&host| fleet.targets[0].link(([127, 0, 0, host], 1).into());
            vec![Ok(hosts.iter().map(link).collect())]
        };
        let failed = || vec![Err(Error::new(ErrorKind::Unavailable, "no such name"))];
        let sorted = || {
            let mut replicas = fleet.replicas();
            replicas.sort_by_key(|replica| replica.link.address());
            replicas
        };
        assert!(fleet.update(failed()).is_err());

        fleet.update(found(&[1, 2])).unwrap();
        let before = sorted();
        fleet.update(found(&[3, 2])).unwrap();
        fleet.update(failed()).unwrap();
        let after = sorted();
        assert_eq!(after.len(), 2);
        assert!(Arc::ptr_eq(&before[1], &after[0]), "a replica that stays keeps its connection");
        assert_eq!(after[1].link.to_string(), "solvers.test:1 (127.0.0.3:1)");
    }
}
