//! Whether the kernel may give the process huge pages.
//!
//! With them `solve` reads a large file a fifth faster. But the kernel refills one that was partly
//! returned, so an idle server would grow.

use mimalloc::sys::mi_option_allow_thp;

/// Holds them back. This must come first in `main`, or starting up would take several.
pub(crate) fn suspend() {
    tell_the_kernel(false);
}

pub(crate) fn resume() {
    tell_the_kernel(true);
}

/// Lets the allocator return memory in small pieces, since it will get no huge page.
pub(crate) fn give_up() {
    mimalloc::option_set(mi_option_allow_thp, 0);
}

/// A kernel that refuses has no huge pages to give.
fn tell_the_kernel(_are_allowed: bool) {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(!_are_allowed);
}
