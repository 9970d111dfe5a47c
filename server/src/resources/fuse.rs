//! The last resort against memory that no count of ours can see: what h2 holds for callers who do not
//! read, and for tiny frames.
//!
//! Only the fuse reads the resident size of the process, and only the fuse closes a connection that has
//! calls for lack of memory. It never makes anything wait, so it cannot stall the server.

use std::{
    cmp::Reverse,
    collections::HashMap,
    io,
    sync::{Arc, Weak},
    thread,
    time::{Duration, Instant},
};

use super::{Resources, connection::Connection, holder::CallerId};
use crate::{limits::fuse_line, observe::Log, status};

/// The fastest that memory is taken to grow, in bytes a second. The less room the process has, the
/// sooner its size is read again.
const FASTEST_GROWTH: f64 = 4e9;
const SHORTEST_INTERVAL: Duration = Duration::from_millis(4);
const LONGEST_INTERVAL: Duration = Duration::from_millis(100);
/// In this time, the peak that a connection is blamed for falls by half.
const PEAK_HALF_LIFE: Duration = Duration::from_secs(1);

/// Checks the fuse for as long as the resources live, if they have a memory limit. It gets a thread of
/// its own, because a task would wait behind the very connections that are taking the memory.
pub(crate) fn start(resources: &Arc<Resources>) -> io::Result<()> {
    if let Some(limit) = resources.config.max_memory {
        let resources = Arc::downgrade(resources);
        thread::Builder::new().name("fuse".to_owned()).spawn(move || watch(&resources, limit))?;
    }
    Ok(())
}

fn watch(resources: &Weak<Resources>, limit: usize) {
    let mut last_halved = Instant::now();
    while let Some(resources) = resources.upgrade() {
        if last_halved.elapsed() >= PEAK_HALF_LIFE {
            last_halved = Instant::now();
            for connection in resources.open_connections.all() {
                connection.footprint.halve_peak();
            }
        }
        let pause = check(&resources, limit);
        drop(resources);
        thread::sleep(pause);
    }
}

/// Returns the time until the next check.
fn check(resources: &Resources, limit: usize) -> Duration {
    let pressure = &resources.pressure;
    pressure.set_resident(resident_size());
    pressure.release_if_high();

    let resident = resident_size();
    if resident <= fuse_line(limit) {
        let until_short = Duration::from_secs_f64(pressure.room() as f64 / FASTEST_GROWTH);
        return until_short.clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
    }
    let suspects = resources.open_connections.all().into_iter().map(Suspect::of).collect();
    let Some(connections) = choose(suspects, resident, limit) else {
        Log::of_connection(resources.callers.get("anonymous"), None).short_of_memory(resident);
        return LONGEST_INTERVAL;
    };
    close(&connections, resources);
    SHORTEST_INTERVAL
}

fn resident_size() -> usize {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem)
}

fn close(connections: &[Arc<Connection>], resources: &Resources) {
    let status = status::out_of_memory().status;
    for connection in connections {
        resources.metrics.count_closed_connection("max_memory");
        connection.log().closed("max_memory", status.message());
        connection.close.cancel();
    }
    // This frees the calls' replies and stops their games now, before their connection's task has run.
    for call in resources.calls.all() {
        if call.connection.close.is_cancelled() && !call.has_ended() {
            call.end(status.clone());
        }
    }
}

/// A connection that may be closed. It is generic so that the tests need no real one.
struct Suspect<T> {
    connection: T,
    caller: CallerId,
    /// An estimate of the most that it has held lately.
    bytes: usize,
    is_closing: bool,
}

impl Suspect<Arc<Connection>> {
    fn of(connection: Arc<Connection>) -> Self {
        Self {
            caller: connection.latest_caller(),
            bytes: connection.footprint.recent_peak(),
            is_closing: connection.close.is_cancelled(),
            connection,
        }
    }
}

/// Chooses the connections to close: those of the largest caller first, and of those the largest first.
/// Returns `None` if all together have held too little to be the cause.
fn choose<T>(mut suspects: Vec<Suspect<T>>, resident: usize, limit: usize) -> Option<Vec<T>> {
    let mut by_caller = HashMap::<CallerId, usize>::new();
    for suspect in &suspects {
        *by_caller.entry(suspect.caller).or_default() += suspect.bytes;
    }
    let total: usize = by_caller.values().sum();
    let largest_caller = *by_caller.values().max()?;
    if total < limit / 64 {
        return None;
    }

    // On a busy server a connection frees its memory long after it has stopped reading, and meanwhile
    // the caller's other connections grow as fast as we can read. Then nearly all of them must stop.
    let is_outrun = resident > limit / 5 * 4;
    let mut enough = total / 4;
    if is_outrun {
        enough = enough.max(largest_caller - largest_caller / 32);
    }

    let already_closing = suspects.iter().filter(|suspect| suspect.is_closing);
    let mut closing: usize = already_closing.map(|suspect| suspect.bytes).sum();
    suspects.retain(|suspect| !suspect.is_closing);
    suspects.sort_by_cached_key(|suspect| Reverse((by_caller[&suspect.caller], suspect.bytes)));
    let mut chosen = Vec::new();
    for suspect in suspects {
        if closing >= enough {
            break;
        }
        closing += suspect.bytes;
        chosen.push(suspect.connection);
    }
    Some(chosen)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each connection is its caller and its estimate, which is negative if it is closing already.
    fn chosen(resident: usize, connections: &[(&str, isize)]) -> Option<Vec<usize>> {
        let suspect = |(connection, &(caller, bytes)): (usize, &(&str, isize))| Suspect {
            connection,
            caller: CallerId::named(caller),
            bytes: bytes.unsigned_abs(),
            is_closing: bytes < 0,
        };
        choose(connections.iter().enumerate().map(suspect).collect(), resident, 640)
    }

    #[test]
    fn the_largest_callers_largest_connections_go_until_a_quarter_is_gone() {
        let connections = [("few", 40), ("many", 15), ("many", 20), ("many", 12), ("many", 13)];
        assert_eq!(chosen(500, &connections), Some(vec![2, 1]));
    }

    #[test]
    fn if_memory_grows_on_all_but_the_lightest_of_the_largest_caller_go() {
        let connections = [("few", 40), ("many", -30), ("many", 20), ("many", 1), ("many", 15)];
        assert_eq!(chosen(520, &connections), Some(vec![2, 4]));
    }

    #[test]
    fn connections_that_are_closing_count_as_gone() {
        assert_eq!(chosen(500, &[("a", -30), ("a", 30), ("b", 40)]), Some(vec![]));
        assert_eq!(chosen(500, &[("a", -20), ("a", 40), ("b", 40)]), Some(vec![1]));
    }

    #[test]
    fn connections_that_have_held_little_are_not_to_blame() {
        assert_eq!(chosen(500, &[("a", 5), ("b", 4)]), None);
    }
}
