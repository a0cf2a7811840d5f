//! How large a change is, and how it would merge. It is worked out after the push, so any part
//! may be missing, and each part says so.

use strum::Display;

use super::ChangeId;

/// Of the newest revision. It names other tasks' changes and paths, so no agent may see it.
#[derive(Clone, Debug, Default)]
pub struct Outlook {
    pub size: Option<Size>,
    /// How many of the target's commits the revision lacks.
    pub behind: Option<i64>,
    /// `None` once the change has ended.
    pub conflicts: Option<Conflicts>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub files: i64,
    pub added: i64,
    pub removed: i64,
}

#[derive(Clone, Debug)]
pub struct Conflicts {
    /// The first few paths that conflict with the target, masked and printable.
    pub target: Trials<String>,
    /// The open changes for the same target that cannot land together with this one.
    pub changes: Trials<Rival>,
}

#[derive(Clone, Debug)]
pub struct Rival {
    pub change: ChangeId,
    pub title: String,
    /// The first few that conflict, masked and printable.
    pub paths: Vec<String>,
}

/// What trial merges found, and how far they went.
#[derive(Clone, Debug)]
pub struct Trials<T> {
    pub found: Vec<T>,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Some have yet to run.
    Pending,
    /// Some were left out, or gave no answer.
    Partial,
    Whole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[strum(serialize_all = "kebab-case")]
pub enum MergeStatus {
    Conflict,
    Pending,
    Unknown,
    Clean,
}

impl<T> Trials<T> {
    pub(crate) const PENDING: Self = Self { found: Vec::new(), extent: Extent::Pending };

    /// Only trials that all ran can say that there is no conflict.
    pub fn status(&self) -> MergeStatus {
        match self.extent {
            _ if !self.found.is_empty() => MergeStatus::Conflict,
            Extent::Pending => MergeStatus::Pending,
            Extent::Partial => MergeStatus::Unknown,
            Extent::Whole => MergeStatus::Clean,
        }
    }
}

impl Conflicts {
    pub fn is_pending(&self) -> bool {
        [self.target.extent, self.changes.extent].contains(&Extent::Pending)
    }
}
