//! The server's memory as the system sees it.

use std::{thread, time::Duration};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::runtime::Handle;
use treecolor_server::Config;

/// What the process may take of its control group's limit, or of the machine's memory if that is less.
pub(super) fn available() -> Option<usize> {
    let mut system = System::new().ok()?;
    let id = sysinfo::get_current_pid().ok()?;
    system.refresh_memory();
    let only_this = ProcessesToUpdate::Some(&[id]);
    system.refresh_processes_specifics(only_this, false, ProcessRefreshKind::nothing());
    let group = system.process(id).and_then(|process| process.cgroup_limits());
    let total = group.map_or(u64::MAX, |group| group.total_memory).min(system.total_memory());
    usize::try_from(total).ok().filter(|&total| total > 0).map(less_socket_buffers)
}

/// The kernel charges its socket buffers to the same limit.
fn less_socket_buffers(total: usize) -> usize {
    (total - total / 8).max(Config::MIN_MEMORY)
}

/// Returns all unused memory to the system at once.
pub(super) fn release() {
    mimalloc::collect(true);
}

/// Keeps returning memory that has been unused for some seconds. The allocator does that by itself
/// only while it is being used, so an idle server would keep its peak.
pub(super) async fn return_freed_memory() {
    // By default a block of 32 MiB or more goes back to the system as soon as it is freed, so each huge
    // tree would pay for all its pages again. This makes it wait for reuse as smaller blocks do.
    let in_kibibytes = 1 << 30;
    mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_immediate_size, in_kibibytes);
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        // Each thread keeps tens of MiB of pages that only it can free. A task stays on its worker for a
        // moment, so that the next task wakes another.
        for _ in 0..Handle::current().metrics().num_workers() {
            tokio::spawn(async {
                mimalloc::collect(false);
                thread::sleep(Duration::from_micros(200));
            });
        }
        _ = tokio::task::spawn_blocking(|| mimalloc::collect(false)).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_margin_is_left_wherever_the_server_can_spare_one() {
        let limits = [32, 512, 8192].map(|mib| less_socket_buffers(mib << 20) >> 20);
        assert_eq!(limits, [64, 448, 7168]);
    }
}
