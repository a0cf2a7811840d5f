//! Runs the reviewer on a tip and its target. Reads git, and writes nothing.

use git2::{Repository, Signature, Time};
use holdbay_config::{Category, CheckName, ReviewSettings, Severity};
use holdbay_reviewer::change::{self, Change, ChangeError};
use holdbay_reviewer::{CheckStatus, Finding, Report, Side, is_ci_definition};

use super::{check, digest};
use crate::Result;
use crate::lfs::Rules;
use crate::model::{CommitId, Footing};
use crate::store::Review;

/// The categories that depend on which commits are sent, and not only on the last tree.
pub(crate) const SENT_CONTENT: &[Category] = &[Category::Secret, Category::Unchecked];

pub(super) fn examine(
    rules: &Rules,
    repository: &Repository,
    target: Option<CommitId>,
    head: CommitId,
    settings: &ReviewSettings,
) -> Result<Review> {
    let (footing, merge_base) = footing(repository, target, head)?;
    let unreviewed = |footing: Footing, reason: &str| {
        let checks = vec![check(CheckName::Rules, CheckStatus::Failed, reason)];
        let report = Report { checks, ..Report::default() };
        let (commits, ci_paths) = (Vec::new(), Vec::new());
        let (digest, gone_with_squash) = (digest(settings)?, Vec::new());
        Ok(Review { footing, merge_base, commits, ci_paths, digest, report, gone_with_squash })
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
    let report = rules.run(repository, &change, settings, &[])?;
    Ok(Review {
        footing,
        merge_base,
        commits: change.commits.iter().map(|commit| CommitId(commit.id)).collect(),
        ci_paths: ci_paths(&change),
        digest: digest(settings)?,
        gone_with_squash: gone_with_squash(rules, repository, &change, &report, settings)?,
        report,
    })
}

/// The positions of the blocks that the same tree would not get as a single commit.
fn gone_with_squash(
    rules: &Rules,
    repository: &Repository,
    change: &Change,
    report: &Report,
    settings: &ReviewSettings,
) -> Result<Vec<usize>> {
    let blocks = report.findings.iter().enumerate().filter(|(_, finding)| {
        finding.severity == Severity::Block && SENT_CONTENT.contains(&finding.category)
    });
    let mut blocks: Vec<(usize, &Finding)> = blocks.collect();
    if blocks.is_empty() {
        return Ok(Vec::new());
    }
    let (base, head) =
        (repository.find_commit(change.merge_base)?, repository.find_commit(change.head)?);
    // No ref names it, and its id is the same each time.
    let nobody = Signature::new("Holdbay", "holdbay", &Time::new(0, 0))?;
    let trial = repository.commit(None, &nobody, &nobody, "", &head.tree()?, &[&base])?;
    let commits = vec![(&repository.find_commit(trial)?).into()];
    let squashed = Change { head: trial, commits, ..change.clone() };
    let left = rules.run(repository, &squashed, settings, SENT_CONTENT)?;
    if left.checks.iter().any(|check| check.status == CheckStatus::Failed) {
        return Ok(Vec::new());
    }
    // A file that was renamed on the way has other fingerprints here, and still holds its secret.
    let is_left = |finding: &Finding| {
        finding.side != Side::History && finding.path.is_some()
            || left.findings.iter().any(|other| other.fingerprint == finding.fingerprint)
    };
    blocks.retain(|(_, finding)| !is_left(finding));
    Ok(blocks.into_iter().map(|(position, _)| position).collect())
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
