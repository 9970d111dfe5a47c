//! Whether the kernel may give the process huge pages.
//!
//! With huge pages, `solve` reads a large file a fifth faster. But the kernel refills a huge page
//! that was partly returned, so an idle server would grow.

use mimalloc::sys::mi_option_allow_thp;

/// Huge pages are held back until the command is known.
pub(crate) struct Suspended {
    /// The user may have turned them off, as with `MIMALLOC_ALLOW_THP=0`.
    were_allowed: bool,
}

/// This must come first in `main`, or starting up would already take several huge pages.
pub(crate) fn suspend() -> Suspended {
    Suspended { were_allowed: allow(false) }
}

impl Suspended {
    /// Allows huge pages again, if they were allowed at the start.
    pub(crate) fn resume(self) {
        allow(self.were_allowed);
    }

    /// Lets the allocator return memory in small pieces, since it will get no huge page.
    pub(crate) fn give_up(self) {
        mimalloc::option_set(mi_option_allow_thp, 0);
    }
}

/// Allows or forbids huge pages, and returns whether they were allowed before. A failure is ignored,
/// since a kernel that refuses this call has no huge pages to give.
#[cfg(target_os = "linux")]
fn allow(are_allowed: bool) -> bool {
    let were_disabled = rustix::thread::transparent_huge_pages_are_disabled();
    _ = rustix::thread::disable_transparent_huge_pages(!are_allowed);
    were_disabled == Ok(false)
}

#[cfg(not(target_os = "linux"))]
fn allow(_: bool) -> bool {
    false
}
