//! Runs the reviewer on a tip and its target. Reads git, and writes nothing.

use git2::Repository;
use holdbay_config::{CheckName, ReviewSettings};
use holdbay_reviewer::change::{self, Change, ChangeError};
use holdbay_reviewer::{CheckStatus, Report, is_ci_definition};

use super::{check, digest};
use crate::Result;
use crate::model::{CommitId, Footing};
use crate::store::Review;

pub(super) fn examine(
    repository: &Repository,
    target: Option<CommitId>,
    head: CommitId,
    settings: &ReviewSettings,
) -> Result<Review> {
    let (footing, merge_base) = footing(repository, target, head)?;
    let unreviewed = |footing: Footing, reason: &str| {
        let checks = vec![check(CheckName::Rules, CheckStatus::Failed, reason)];
        let report = Report { findings: Vec::new(), checks };
        let (commits, ci_paths) = (Vec::new(), Vec::new());
        Ok(Review { footing, merge_base, commits, ci_paths, digest: digest(settings)?, report })
    };
    let Some(target) = target else {
        return unreviewed(footing, "there is no target to compare it with");
    };
    let change = match Change::read(repository, target.0, head.0) {
        Ok(change) => change,
        Err(ChangeError::Git(error)) => return Err(error.into()),
        Err(error @ (ChangeError::TooManyPaths { .. } | ChangeError::TooDeep { .. })) => {
            return unreviewed(Footing::TooLarge, &error.to_string());
        }
        Err(error) => return unreviewed(footing, &error.to_string()),
    };
    Ok(Review {
        footing,
        merge_base,
        commits: change.commits.iter().map(|commit| CommitId(commit.id)).collect(),
        ci_paths: ci_paths(&change),
        digest: digest(settings)?,
        report: holdbay_reviewer::review(repository, &change, settings, &[]),
    })
}

pub(super) fn footing(
    repository: &Repository,
    target: Option<CommitId>,
    head: CommitId,
) -> Result<(Footing, Option<CommitId>)> {
    let Some(target) = target else { return Ok((Footing::TargetGone, None)) };
    match change::merge_base(repository, target.0, head.0) {
        Ok(base) if base == head.0 => Ok((Footing::Contained, Some(head))),
        Ok(base) => Ok((Footing::Sound, Some(CommitId(base)))),
        Err(ChangeError::Unrelated) => Ok((Footing::Unrelated, None)),
        Err(ChangeError::SeveralMergeBases) => Ok((Footing::SeveralMergeBases, None)),
        Err(error) => Err(crate::Error::internal(error)),
    }
}

/// Both ends of a rename count: moving a workflow away switches it off.
fn ci_paths(change: &Change) -> Vec<String> {
    let entries = change.files.iter().flat_map(|file| file.old.iter().chain(&file.new));
    let definitions =
        entries.filter(|entry| is_ci_definition(&String::from_utf8_lossy(&entry.path)));
    let mut paths: Vec<String> = definitions.map(change::Entry::display_path).collect();
    paths.sort();
    paths.dedup();
    paths
}
