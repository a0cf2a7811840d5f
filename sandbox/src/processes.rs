//! Finds the descendants of a process, from Linux's `/proc`.

use rustix::process::Pid;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub(crate) threads: u64,
    /// In bytes, without the mapped files, which the kernel can drop.
    pub(crate) memory: u64,
}

#[cfg(target_os = "linux")]
pub(crate) fn descendants(root: Pid) -> Vec<Pid> {
    let mut children = std::collections::HashMap::<i32, Vec<i32>>::new();
    // A process that cannot be read has ended meanwhile.
    let everyone = procfs::process::all_processes().into_iter().flatten();
    for stat in everyone.filter_map(|process| process.ok()?.stat().ok()) {
        children.entry(stat.ppid).or_default().push(stat.pid);
    }
    let (mut found, mut parents) = (Vec::new(), vec![root.as_raw_pid()]);
    while let Some(parent) = parents.pop() {
        let own = children.remove(&parent).unwrap_or_default();
        found.extend(own.iter().copied().filter_map(Pid::from_raw));
        parents.extend(own);
    }
    found
}

#[cfg(target_os = "linux")]
pub(crate) fn parent(child: Pid) -> Option<Pid> {
    Pid::from_raw(procfs::process::Process::new(child.as_raw_pid()).ok()?.stat().ok()?.ppid)
}

#[cfg(target_os = "linux")]
pub(crate) fn usage_under(root: Pid) -> Usage {
    let status = |pid: Pid| procfs::process::Process::new(pid.as_raw_pid()).ok()?.status().ok();
    descendants(root).into_iter().filter_map(status).fold(Usage::default(), |sum, status| {
        let kibibytes: u64 =
            [status.rssanon, status.rssshmem, status.vmswap].iter().flatten().sum();
        Usage { threads: sum.threads + status.threads, memory: sum.memory + kibibytes * 1024 }
    })
}

// No back end opens on another system. These only let the rest of Holdbay build there.

#[cfg(not(target_os = "linux"))]
pub(crate) fn descendants(_: Pid) -> Vec<Pid> {
    Vec::new()
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn parent(_: Pid) -> Option<Pid> {
    None
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn usage_under(_: Pid) -> Usage {
    Usage::default()
}
