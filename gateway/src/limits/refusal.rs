//! What a client is told past each limit: the limit, its value, its setting and the next step.

use std::time::{Duration, Instant};

use holdbay_config::LimitSettings;
use humantime::format_duration;

use crate::{Error, ErrorKind, Result};

/// Each is named as its setting is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Limit {
    PushSize,
    UnpackedSize,
    FileSize,
    LfsFileSize,
    MetadataSize,
    Paths,
    Nesting,
    Commits,
    PushMemory,
    PushTime,
    BranchesPerTask,
    DiskPerTask,
    TransfersPerTask,
    WaitsPerTask,
    RequestSize,
    StallTime,
    FailedSignIns,
}

impl Limit {
    pub fn passed(self, limits: &LimitSettings) -> Error {
        let kind = match self {
            Self::TransfersPerTask | Self::WaitsPerTask | Self::FailedSignIns => ErrorKind::TooMany,
            Self::StallTime => ErrorKind::Stalled,
            _ => ErrorKind::TooLarge,
        };
        Error::new(kind, format!("{} (limits.{self})", self.problem(limits)))
            .with_hint(format!("{}, or ask the operator to raise the limit.", self.next_step()))
    }

    fn problem(self, it: &LimitSettings) -> String {
        match self {
            Self::PushSize => format!("the push has more than {}", it.push_size),
            Self::UnpackedSize => format!("the push unpacks to more than {}", it.unpacked_size),
            Self::FileSize => format!("a file may have at most {}", it.file_size),
            Self::LfsFileSize => format!("an LFS object may have at most {}", it.lfs_file_size),
            Self::MetadataSize => {
                format!("commit messages or file names take more than {}", it.metadata_size)
            }
            Self::Paths => format!("a tree has more than {} paths beyond the base's", it.paths),
            Self::Nesting => format!("folders are nested more than {} deep", it.nesting),
            Self::Commits => format!("more than {} commits are not on the forge", it.commits),
            Self::PushMemory => format!("git needs more than {} for the push", it.push_memory),
            Self::PushTime => {
                format!("checking the push takes more than {}", format_duration(it.push_time))
            }
            Self::BranchesPerTask => {
                format!("a task may have at most {} branches", it.branches_per_task)
            }
            Self::DiskPerTask => format!("a task may store at most {}", it.disk_per_task),
            Self::TransfersPerTask => {
                format!("{} uploads and fetches are already open", it.transfers_per_task)
            }
            Self::WaitsPerTask => format!("{} waits are already open", it.waits_per_task),
            Self::RequestSize => format!("the request has more than {}", it.request_size),
            Self::StallTime => {
                format!("nothing of the request arrived for {}", format_duration(it.stall_time))
            }
            Self::FailedSignIns => {
                format!("{} sign-ins from this address failed in a minute", it.failed_sign_ins)
            }
        }
    }

    fn next_step(self) -> &'static str {
        match self {
            Self::PushSize | Self::UnpackedSize | Self::PushMemory | Self::PushTime => {
                "Take large files out of the commits, push a few commits at a time"
            }
            Self::FileSize => "Take it out of every commit that has it, use Git LFS",
            Self::LfsFileSize => "Take it out of every commit that has it",
            Self::MetadataSize => "Shorten them in every commit",
            Self::Paths => "Take generated folders out of every commit that has them",
            Self::Nesting => "Flatten them in every commit that has them",
            Self::Commits => "Squash them",
            Self::BranchesPerTask => "Push to one that it has, ask a person for a new task",
            Self::DiskPerTask => "Leave large files out, ask a person for a new task",
            Self::TransfersPerTask | Self::WaitsPerTask => "Try again when one has ended",
            Self::RequestSize => "Send less",
            Self::StallTime => "Send it again",
            Self::FailedSignIns => "Check the token or the link and try again in a minute",
        }
    }
}

/// When `push_time` runs out for one push.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline {
    began: Instant,
    limits: LimitSettings,
}

impl Deadline {
    pub(crate) fn from_now(limits: &LimitSettings) -> Self {
        Self { began: Instant::now(), limits: *limits }
    }

    /// The time that is left, or the refusal if there is none.
    pub(crate) fn check(&self) -> Result<Duration> {
        let left = self.limits.push_time.checked_sub(self.began.elapsed());
        left.ok_or_else(|| Limit::PushTime.passed(&self.limits))
    }
}
