//! What a change's newest revision would land, ready to show.
//!
//! All text that leaves this module is masked and printable, except what
//! [`Gateway::reveal`] returns.

mod budget;
mod file;
mod hunks;
mod notes;
mod patch;
mod reveal;
mod source;
#[cfg(test)]
mod tests;

use git2::Repository;
use holdbay_reviewer::change::{self, ChangeError};
use holdbay_reviewer::text::{safe_line, safe_lines};

pub use file::{Body, File, Status};
pub use hunks::{Hunk, Line, LineKind};
pub use notes::Note;
pub use reveal::{SecretPlace, WantedSecret};
pub use source::{LineEnding, Span};

use crate::model::{Change, CommitId, FindingRecord, Timestamp};
use crate::{Error, Gateway, Result, blocking};
use budget::Budget;

#[derive(Clone, Debug, Default)]
pub struct Diff {
    /// Parents first.
    pub commits: Vec<Commit>,
    /// Every file that differs, in the order of paths.
    pub files: Vec<File>,
}

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: CommitId,
    /// As `Name <email>`.
    pub author: String,
    pub time: Timestamp,
    pub subject: String,
    /// The rest of the message.
    pub body: String,
    pub is_merge: bool,
}

/// A whole diff as text, in git's format.
#[derive(Clone, Debug)]
pub struct Patch {
    pub commit: CommitId,
    pub merge_base: CommitId,
    pub text: String,
}

impl Gateway {
    /// Names every file, and reads as many as a page can show at once, those with findings first.
    pub async fn diff(&self, change: &Change) -> Result<Diff> {
        self.with_comparison(change, |comparison| comparison.diff(Budget::PAGE)).await
    }

    /// One file of [`Self::diff`], however long it is.
    pub async fn diff_of_file(&self, change: &Change, index: usize) -> Result<File> {
        self.with_comparison(change, move |comparison| comparison.whole_file(index)).await
    }

    pub async fn patch(&self, change: &Change) -> Result<Patch> {
        self.with_comparison(change, |comparison| {
            let text = patch::write(comparison)?;
            Ok(Patch { commit: comparison.head(), merge_base: comparison.base(), text })
        })
        .await
    }

    async fn with_comparison<T: Send + 'static>(
        &self,
        change: &Change,
        work: impl FnOnce(&Comparison<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Change { summary, facts } = change;
        let base = facts.revision.merge_base.ok_or_else(|| {
            Error::refused(format!("revision {} has no diff", summary.revision)).with_hint(
                "Its review has not finished, or it has no single merge-base with its target.",
            )
        })?;
        let storage = self.task_storage(&summary.repo_folder, summary.task_id);
        let (head, findings) = (facts.revision.commit_id, facts.findings.clone());
        blocking(move || work(&Comparison::new(&storage.open()?, base, head, &findings)?)).await
    }
}

/// A revision beside its merge-base, with the findings that point into either.
struct Comparison<'a> {
    repository: &'a Repository,
    change: change::Change,
    findings: &'a [FindingRecord],
}

impl<'a> Comparison<'a> {
    fn new(
        repository: &'a Repository,
        base: CommitId,
        head: CommitId,
        findings: &'a [FindingRecord],
    ) -> Result<Self> {
        match change::Change::read(repository, base.0, head.0) {
            Ok(change) => Ok(Self { repository, change, findings }),
            Err(ChangeError::Git(error)) => Err(error.into()),
            Err(error) => Err(Error::refused(format!("the diff cannot be shown: {error}"))),
        }
    }

    fn base(&self) -> CommitId {
        CommitId(self.change.merge_base)
    }

    fn head(&self) -> CommitId {
        CommitId(self.change.head)
    }

    fn diff(&self, budget: Budget) -> Result<Diff> {
        let mut files: Vec<File> = self.change.files.iter().map(File::named).collect();
        budget.fill(self, &mut files)?;
        Ok(Diff { commits: self.change.commits.iter().map(Commit::from).collect(), files })
    }

    fn whole_file(&self, index: usize) -> Result<File> {
        let file = self.change.files.get(index);
        let file = file.ok_or_else(|| Error::not_found("the diff has no such file"))?;
        Ok(File { body: Some(self.body(file)?), ..File::named(file) })
    }
}

impl From<&change::Commit> for Commit {
    fn from(commit: &change::Commit) -> Self {
        // Masked as a whole, since a key can begin in the subject and go on in the body.
        let message = safe_lines(&commit.message);
        let (subject, body) = message.trim().split_once('\n').unwrap_or((message.trim(), ""));
        Self {
            id: CommitId(commit.id),
            author: safe_line(&commit.author),
            time: Timestamp::from_unix_seconds(commit.time),
            subject: subject.to_owned(),
            body: body.trim_matches('\n').to_owned(),
            is_merge: commit.parents.len() > 1,
        }
    }
}
