//! Gives freed memory back to the system, which glibc on its own mostly does not.
//!
//! A server that once reviewed a large push would otherwise keep that push's peak for good.

#![expect(unsafe_code, reason = "glibc offers this only through its C interface")]

use std::time::Duration;

const INTERVAL: Duration = Duration::from_secs(2);
const SLACK_PER_ARENA: libc::c_int = 128 << 10;
/// Smaller blocks are reused, since mapping each one anew would slow the parsers down.
const MAPPED_FROM: libc::c_int = 1 << 20;

/// Call this before any other thread is started.
pub(crate) fn keep_returning_to_system() {
    // SAFETY: `mallopt` takes no pointer, and no other thread is allocating yet.
    unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, SLACK_PER_ARENA);
        libc::mallopt(libc::M_MMAP_THRESHOLD, MAPPED_FROM);
    }
    std::thread::spawn(|| {
        loop {
            std::thread::sleep(INTERVAL);
            // SAFETY: `malloc_trim` takes no pointer, is thread-safe, and touches only free pages.
            unsafe { libc::malloc_trim(0) };
        }
    });
}
