//! The limit on open files, which every connection counts toward.

/// For the listeners, the runtime, scrapes, files that are reloaded, and connections that are leaving.
const RESERVED: u64 = 56;

/// Raises the soft limit to the hard one, and returns how many connections then fit.
pub(super) fn connections_that_fit() -> Option<usize> {
    let limit = rlimit::increase_nofile_limit(u64::MAX).ok()?;
    limit.saturating_sub(RESERVED).max(1).try_into().ok()
}
