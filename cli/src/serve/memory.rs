//! The server's memory as the system sees it.

use std::time::Duration;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// What the process takes for itself and its allocator.
const OWN_BYTES: usize = 128 << 20;

/// The limit of this process's control group, if that is less than the machine has.
pub(super) fn container_limit() -> Option<usize> {
    let (mut system, id) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let only_this = ProcessesToUpdate::Some(&[id]);
    system.refresh_processes_specifics(only_this, false, ProcessRefreshKind::nothing());
    let limit = system.process(id)?.cgroup_limits()?.total_memory;
    (limit < system.total_memory()).then_some(limit)?.try_into().ok()
}

/// The memory budget for a container of `limit` bytes. After the process's own needs, a quarter of
/// the rest is left for streams and sockets.
pub(super) fn budget_within(limit: usize) -> usize {
    (limit.saturating_sub(OWN_BYTES) / 4 * 3).max(limit / 4)
}

/// Asks the allocator every second to return unused memory to the system. It does that by itself
/// only while it is being used, so an idle server would keep its peak.
pub(super) async fn return_freed_memory() {
    loop {
        tokio::time::sleep(Duration::from_secs(1)).await;
        _ = tokio::task::spawn_blocking(|| mimalloc::collect(false)).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_budget_leaves_room_in_a_container_of_any_size() {
        let budgets = [64, 256, 512, 2048].map(|mib| budget_within(mib << 20) >> 20);
        assert_eq!(budgets, [16, 96, 288, 1440]);
    }
}
