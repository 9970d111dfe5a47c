//! The fuse for the memory that no count of ours can see: what h2 and the allocator hold.
//!
//! It alone reads the resident size of the process, and it alone closes a connection with calls for
//! lack of room. It never makes anything wait, so it cannot stall the server.

use std::{
    cmp::Reverse,
    collections::HashMap,
    io,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use super::{Resources, call::Call, connection::Connection, holder::CallerId};
use crate::{
    limits::{fuse_line, idle_bytes},
    observe::Log,
    status,
};

/// In bytes a second: the fastest that memory is taken to grow. The nearer the process is to the line,
/// the sooner it is read again.
const FASTEST_GROWTH: f64 = 4e9;
const SHORTEST_INTERVAL: Duration = Duration::from_millis(4);
const LONGEST_INTERVAL: Duration = Duration::from_millis(100);
/// How long a shortage lasts after connections were last found to blame.
const RECOVERY: Duration = Duration::from_millis(500);

/// Checks the fuse for as long as the resources live, if they have a memory limit. It gets a thread of
/// its own, because a task would wait behind the very connections that are taking the memory.
pub(crate) fn start(resources: &Arc<Resources>) -> io::Result<()> {
    let Some(limit) = resources.config.max_memory else { return Ok(()) };
    let resources = Arc::downgrade(resources);
    let watch = move || {
        let mut last_short = Instant::now();
        while let Some(pause) = resources.upgrade().map(|it| check(&it, limit, &mut last_short)) {
            thread::sleep(pause);
        }
    };
    thread::Builder::new().name("fuse".to_owned()).spawn(watch).map(drop)
}

/// Returns the time until the next check.
fn check(resources: &Resources, limit: usize, last_short: &mut Instant) -> Duration {
    if last_short.elapsed() > RECOVERY {
        resources.shortage.end();
    }
    let (line, mut taken) = (fuse_line(limit), memory_taken(resources, limit));
    if taken > line {
        resources.config.release_memory.inspect(|release| release());
        taken = memory_taken(resources, limit);
    }
    if let Some(room) = line.checked_sub(taken) {
        let until_the_line = Duration::from_secs_f64(room as f64 / FASTEST_GROWTH);
        return until_the_line.clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
    }
    let suspects = resources.open_connections.all().into_iter().map(Suspect::of).collect();
    let Some(connections) = choose(suspects, taken, limit) else {
        Log::of_connection(resources.callers.get("anonymous"), None).short_of_memory(taken);
        return LONGEST_INTERVAL;
    };
    *last_short = Instant::now();
    let status = status::out_of_memory().status;
    for connection in connections {
        resources.shortage.blame(connection.latest_caller());
        resources.metrics.count_closed_connection("max_memory");
        connection.log().closed("max_memory", status.message());
        connection.close.cancel();
    }
    // This frees the calls' replies and stops their games now, before their connection's task has run.
    let is_closing = |call: &Arc<Call>| call.connection.close.is_cancelled() && !call.has_ended();
    resources.calls.all().into_iter().filter(is_closing).for_each(|it| it.end(status.clone()));
    SHORTEST_INTERVAL
}

/// The resident size, or more if granted budget is still unfilled. Games fill it faster than connections
/// can close, so it counts already, but for what fits above the line.
fn memory_taken(resources: &Resources, limit: usize) -> usize {
    let resident = memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem);
    let granted = resources.budget.in_use().saturating_sub(limit - fuse_line(limit));
    if granted == 0 {
        return resident;
    }
    let connections = resources.open_connections.all();
    let in_calls: usize = connections.iter().map(|it| it.footprint.now()).sum();
    let outside_budget = resident.min(idle_bytes(connections.len()) + in_calls);
    resident.max(outside_budget + granted)
}

struct Suspect<T> {
    connection: T,
    caller: CallerId,
    /// An estimate of the most that it has held.
    bytes: usize,
    is_closing: bool,
}

impl Suspect<Arc<Connection>> {
    fn of(connection: Arc<Connection>) -> Self {
        let (caller, bytes) = (connection.latest_caller(), connection.footprint.peak());
        Self { caller, bytes, is_closing: connection.close.is_cancelled(), connection }
    }
}

/// The connections that have held the most, the largest caller's first, until a quarter of the estimate
/// is closing, or more if memory is still growing. Returns `None` if they have all held too little to
/// explain a shortage.
fn choose<T>(mut suspects: Vec<Suspect<T>>, taken: usize, limit: usize) -> Option<Vec<T>> {
    let mut by_caller = HashMap::<_, usize>::new();
    suspects.iter().for_each(|it| *by_caller.entry(it.caller).or_default() += it.bytes);
    let (total, &largest): (usize, _) = (by_caller.values().sum(), by_caller.values().max()?);
    if total < limit / 64 {
        return None;
    }
    // On a busy server a connection frees its memory long after it has stopped reading, and meanwhile
    // the caller's other connections grow as fast as we can read. Then nearly all of them must stop.
    let is_outrun = taken > limit / 5 * 4;
    let enough = (total / 4).max(if is_outrun { largest - largest / 32 } else { 0 });

    let mut closing: usize = suspects.iter().filter(|it| it.is_closing).map(|it| it.bytes).sum();
    suspects.retain(|it| !it.is_closing);
    suspects.sort_by_cached_key(|it| Reverse((by_caller[&it.caller], it.bytes)));
    let chosen = suspects.into_iter().map_while(|it| {
        let is_needed = closing < enough;
        closing += it.bytes;
        is_needed.then_some(it.connection)
    });
    Some(chosen.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each connection is its caller and its estimate, which is negative if it is closing already.
    fn chosen(taken: usize, connections: &[(&str, isize)]) -> Option<Vec<usize>> {
        let suspect = |(connection, &(caller, bytes)): (usize, &(&str, isize))| Suspect {
            connection,
            caller: CallerId::named(caller),
            bytes: bytes.unsigned_abs(),
            is_closing: bytes < 0,
        };
        choose(connections.iter().enumerate().map(suspect).collect(), taken, 640)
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
