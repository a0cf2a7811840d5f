//! Each waiting agent holds a socket, and many systems start a process with room for only 1,024.

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// The most that macOS is sure to grant.
const WANTED: u64 = 10_240;

/// Raises the limit on open files, as far as the system allows.
pub(crate) fn make_room() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let allowed = maximum.map_or(WANTED, |maximum| maximum.min(WANTED));
    if current.is_some_and(|current| current < allowed)
        && let Err(error) = setrlimit(Resource::Nofile, Rlimit { current: Some(allowed), maximum })
    {
        tracing::warn!(%error, "cannot raise the limit on open files");
    }
}
