//! Why a pushed ref is turned down. Each reason fits on one line, and names the way forward.
//!
//! `docs/pushing.md` lists them. Agents match on their first words, so keep those.

use crate::Error;
use crate::model::BranchName;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Refusal {
    #[error("tags are not accepted: push a branch, and leave tagging to a person")]
    Tag,
    #[error("only branches are accepted: push to refs/heads/NAME")]
    OtherNamespace,
    #[error("upstream branches are read-only: they follow the forge; push under another name")]
    Upstream,
    #[error("branches cannot be deleted: a person closes a change with `holdbay close`")]
    Deletion,
    #[error("unsafe branch name: rename it with `git branch -m`. {advice}")]
    UnsafeName { advice: String },
    #[error("name conflict with branch {other}: push under another name")]
    NameConflict { other: String },
    #[error("the branch has moved since you looked: fetch, then push again")]
    Stale,
    #[error("over a limit: {0}")]
    OverLimit(String),
    #[error("not a commit: a branch must point at one")]
    NotACommit,
    #[error("unrelated history: start from {base}, and cherry-pick your commits onto it")]
    Unrelated { base: BranchName },
    #[error("git refused the objects ({reason}): mend the commits that it names, then push again")]
    BadObjects { reason: String },
    #[error("another ref of this atomic push was refused: mend that one, then push again")]
    Atomic,
    #[error("the server's disk is full: keep your commits, and push again later")]
    DiskFull,
    #[error("{reason}")]
    TokenEnded { reason: String },
}

impl Refusal {
    pub(super) fn over_limit(error: &Error) -> Self {
        Self::OverLimit(error.explained().replace('\n', ". "))
    }
}
