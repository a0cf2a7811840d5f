//! Checks what a person points at, and takes the excerpt that a thread keeps of it.

use git2::Repository;
use holdbay_reviewer::change::FileChange;
use holdbay_reviewer::text::safe_line;

use super::Columns;
use crate::diff::{find_file, masked_lines};
use crate::model::{Anchor, Change, Column, CommitId, Lines};
use crate::{Error, Gateway, Result, blocking};

const EXCERPT_LINES: u32 = 20;
const EXCERPT_WIDTH: usize = 300;

/// The code that a new thread is about.
#[derive(Clone, Debug)]
pub struct Target {
    /// The commit whose lines are meant, if not that side of the newest revision's diff.
    pub commit: Option<CommitId>,
    pub side: Column,
    /// As it is displayed.
    pub path: String,
    /// `None` stands for the file as a whole.
    pub lines: Option<Lines>,
}

impl Gateway {
    pub(super) async fn anchor(&self, change: &Change, target: Target) -> Result<Anchor> {
        let Change { summary, facts } = change;
        let Target { commit, side, path, lines } = target;
        let commit = commit.or(Columns::of(&facts.revision).commit(side)).ok_or_else(|| {
            Error::invalid(format!("revision {} has no old side", summary.revision))
                .with_hint("Comment on the new side, or on the change as a whole.")
        })?;
        // Between two revisions the left column is the agent's work too, and goes on with it.
        let is_own = self.0.store.read().await?.brings(summary.id, commit).await?;
        let side = if is_own { Column::New } else { side };
        let storage = self.task_storage(&summary.repo_folder, summary.task_id);
        blocking(move || {
            let excerpt = excerpt(&storage.open()?, commit, &path, lines)?;
            Ok(Anchor { commit, side, path, lines, excerpt })
        })
        .await
    }
}

fn excerpt(
    repository: &Repository,
    commit: CommitId,
    path: &str,
    lines: Option<Lines>,
) -> Result<String> {
    let (shown, short) = (safe_line(path), commit.short());
    if repository.find_commit(commit.0).is_err() {
        return Err(Error::invalid(format!("the change has no commit {short}"))
            .with_hint("Leave the commit out, to comment on the newest revision."));
    }
    let entry = find_file(repository, commit, path)?.ok_or_else(|| {
        Error::invalid(format!("{short} has no file {shown}")).with_hint(
            "Give the path from the repository's root. A deleted file is on the old side.",
        )
    })?;
    let Some(Lines { start, end }) = lines else { return Ok(String::new()) };
    if start == 0 || end < start {
        return Err(Error::invalid(format!("{start}-{end} is not a range of lines"))
            .with_hint("Lines count from 1, and the first comes before the last."));
    }
    let content = FileChange { old: None, new: Some(entry) }.load(repository)?.new;
    let text = content.text().unwrap_or_default();
    let length = text.lines().count();
    if end as usize > length {
        return Err(Error::invalid(format!("{shown} has no line {end} at {short}"))
            .with_hint(format!("Name a line up to {length}, or the file alone.")));
    }
    let last = end.min(start + EXCERPT_LINES - 1);
    let mut kept: Vec<String> = masked_lines(text, commit, start..=last).map(shortened).collect();
    kept.extend((last < end).then(|| "…".to_owned()));
    Ok(kept.join("\n"))
}

fn shortened(mut line: String) -> String {
    if let Some((cut, _)) = line.char_indices().nth(EXCERPT_WIDTH) {
        line.replace_range(cut.., "…");
    }
    line
}
