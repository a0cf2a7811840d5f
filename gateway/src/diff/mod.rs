//! What a revision would land, or a part of that, ready to show.
//!
//! All text that leaves this module is masked and printable, except what
//! [`Gateway::reveal`] returns.

mod attention;
mod budget;
mod cache;
mod excerpt;
mod file;
#[cfg(feature = "fuzzing")]
pub(crate) mod fuzzing;
mod hunks;
mod image;
mod more;
mod notes;
mod pair;
mod patch;
mod reveal;
mod scope;
mod source;
#[cfg(test)]
mod tests;
mod text;
mod words;

use git2::Repository;
use holdbay_reviewer::change;
use holdbay_reviewer::text::{safe_line, safe_lines};

pub use attention::{Fold, Group};
pub(crate) use cache::FileCache;
pub(crate) use excerpt::{find_file, masked_lines};
pub use file::{Body, File, Status, Tally};
pub use hunks::{Gap, Hunk, Line, LineKind};
pub use image::Image;
pub use more::{Extent, Version};
pub use notes::Note;
pub use reveal::{SecretPlace, WantedSecret};
pub(crate) use scope::unshowable;
pub use scope::{Ends, Part, Scope, Sides, View};
pub use source::{LineEnding, Span};
pub use text::{Style, Text};

use crate::model::{Change, CommitId, FindingRecord, Timestamp};
use crate::{Gateway, Result, blocking};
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
    /// Names every file, and reads as many as a page can show at once, the riskiest first.
    pub async fn diff(&self, change: &Change, view: View) -> Result<Diff> {
        let gateway = self.clone();
        self.with_comparison(change, view, move |it| it.diff(Budget::PAGE, &gateway.0.shown_files))
            .await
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

    fn diff(&self, budget: Budget, cache: &FileCache) -> Result<Diff> {
        let mut files = self.name(0..self.change.files.len())?;
        budget.fill(self, cache, &mut files)?;
        let commits = self.change.commits.iter().map(Commit::from).collect();
        Ok(Diff { sides: self.sides.clone(), commits, files })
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
