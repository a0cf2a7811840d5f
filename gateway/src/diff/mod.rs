//! What a revision would land, or a part of that, ready to show.
//!
//! All text that leaves this module is masked and printable, except what
//! [`Gateway::reveal`] returns.

mod budget;
mod excerpt;
mod file;
mod hunks;
mod notes;
mod patch;
mod reveal;
mod scope;
mod source;
#[cfg(test)]
mod tests;

use git2::Repository;
use holdbay_reviewer::change;
use holdbay_reviewer::text::{safe_line, safe_lines};

pub(crate) use excerpt::{find_file, masked_lines};
pub use file::{Body, File, Status};
pub use hunks::{Hunk, Line, LineKind};
pub use notes::Note;
pub use reveal::{SecretPlace, WantedSecret};
pub(crate) use scope::unshowable;
pub use scope::{Ends, Part, Scope, Sides, View};
pub use source::{LineEnding, Span};

use crate::model::{Change, CommitId, FindingRecord, Timestamp};
use crate::{Error, Gateway, Result, blocking};
use budget::Budget;

#[derive(Clone, Debug, Default)]
pub struct Diff {
    pub sides: Sides,
    /// All of the revision's, parents first.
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
    pub async fn diff(&self, change: &Change, view: View) -> Result<Diff> {
        self.with_comparison(change, view, |comparison| comparison.diff(Budget::PAGE)).await
    }

    /// One file of [`Self::diff`], however long it is.
    pub async fn diff_of_file(&self, change: &Change, view: View, index: usize) -> Result<File> {
        self.with_comparison(change, view, move |comparison| comparison.whole_file(index)).await
    }

    pub async fn patch(&self, change: &Change, view: View) -> Result<Patch> {
        let Ends { base, head, .. } = view.revision;
        let text = self.with_comparison(change, view, patch::write).await?;
        Ok(Patch { commit: head, merge_base: base, text })
    }

    async fn with_comparison<T: Send + 'static>(
        &self,
        change: &Change,
        view: View,
        work: impl FnOnce(&Comparison<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Change { summary, facts } = change;
        let storage = self.task_storage(&summary.repo_folder, summary.task_id);
        // Findings count their lines in the newest revision.
        let shows_newest = view.new_commit() == facts.revision.commit_id;
        let findings = if shows_newest { facts.findings.clone() } else { Vec::new() };
        blocking(move || work(&Comparison::new(&storage.open()?, view, &findings)?)).await
    }
}

/// The two sides of a view, with the findings that point into them.
#[derive(Clone)]
struct Comparison<'a> {
    repository: &'a Repository,
    view: View,
    change: change::Change,
    sides: Sides,
    findings: &'a [FindingRecord],
}

impl<'a> Comparison<'a> {
    fn new(repository: &'a Repository, view: View, findings: &'a [FindingRecord]) -> Result<Self> {
        let (change, sides) = view.read(repository)?;
        Ok(Self { repository, view, change, sides, findings })
    }

    /// Whether the old side is the merge-base, where findings on removed lines point.
    fn starts_at_merge_base(&self) -> bool {
        self.sides.old_commit == Some(self.view.revision.base)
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
        let commits = self.change.commits.iter().map(Commit::from).collect();
        Ok(Diff { sides: self.sides.clone(), commits, files })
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
