//! How far a person has read a change: the files that they ticked, and the revision they last judged.

use std::collections::{BTreeMap, HashMap, HashSet};

use git2::Repository;
use holdbay_reviewer::change::{self, Entry, FileChange};

use super::ensure_newest;
use crate::diff::{Ends, unshowable};
use crate::model::{Change, ChangeId, CommitId};
use crate::store::Tx;
use crate::{Error, Gateway, Person, Result, Viewer, blocking};

const NAMED_FILES: usize = 5;

/// A person's place in the newest revision.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// Each file of the whole diff, and whether its tick stands.
    pub files: BTreeMap<String, bool>,
    /// Whether the repo wants them all ticked before an approval.
    pub is_required: bool,
}

/// A file as a person saw it, in the diff between `base` and `head`.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Tick {
    pub path: String,
    pub base: CommitId,
    pub head: CommitId,
}

impl Gateway {
    pub async fn reading(&self, viewer: &Viewer, change: &Change) -> Result<Reading> {
        let ticks = self.0.store.read().await?.ticks(change.summary.id, viewer.name()).await?;
        self.judge_ticks(change, ticks).await
    }

    /// The last revision that the person approved, or had read when they asked for changes.
    ///
    /// Sending a finding does not count, since that takes no look at the diff.
    pub async fn last_reviewed(&self, viewer: &Viewer, id: ChangeId) -> Result<Option<i64>> {
        self.0.store.read().await?.last_reviewed(id, viewer.name()).await
    }

    /// A tick names the diff that was on the screen, so it never covers a later push.
    pub async fn set_viewed(
        &self,
        person: &Person,
        id: ChangeId,
        tick: Tick,
        is_viewed: bool,
    ) -> Result<()> {
        let change = self.change(id).await?;
        if !self.judge_ticks(&change, Vec::new()).await?.files.contains_key(&tick.path) {
            return Err(Error::not_found("the newest revision does not change that file")
                .with_hint("Give its path as the diff shows it."));
        }
        let mut tx = self.0.store.write().await?;
        let change = tx.change(id).await?;
        ensure_newest(&mut tx, &change.summary, tick.head).await?;
        if change.facts.revision.merge_base != Some(tick.base) {
            return Err(Error::refused(
                "the diff has changed since you loaded it, as the target did",
            )
            .with_hint("Load it again."));
        }
        tx.set_tick(id, person.name(), &tick, is_viewed).await?;
        tx.commit().await
    }

    pub(super) async fn ensure_viewed(
        &self,
        tx: &mut Tx,
        person: &Person,
        change: &Change,
    ) -> Result<()> {
        let summary = &change.summary;
        if !self.0.config.review_for(summary.repo.as_str()).requires_viewing() {
            return Ok(());
        }
        let reading = self.judge_ticks(change, tx.ticks(summary.id, person.name()).await?).await?;
        let unviewed = reading.files.iter().filter(|&(_, &is_viewed)| !is_viewed);
        let mut left: Vec<String> = unviewed.map(|(path, _)| path.clone()).collect();
        if left.is_empty() {
            return Ok(());
        }
        if left.len() > NAMED_FILES {
            let more = format!("and {} more", left.len() - NAMED_FILES);
            left.splice(NAMED_FILES.., [more]);
        }
        Err(Error::refused(format!(
            "{} wants every file viewed before approval, and you have not ticked: {}",
            summary.repo,
            left.join(", ")
        ))
        .with_hint(format!("Read and tick them at {}", self.link_to(summary.id))))
    }

    async fn judge_ticks(&self, change: &Change, ticks: Vec<Tick>) -> Result<Reading> {
        let summary = &change.summary;
        let newest = Ends::of(&change.facts.revision)?;
        let storage = self.task_storage(&summary.repo_folder, summary.task_id);
        Ok(Reading {
            files: blocking(move || standing_ticks(&storage.open()?, newest, ticks)).await?,
            is_required: self.0.config.review_for(summary.repo.as_str()).requires_viewing(),
        })
    }
}

/// A tick stands while "what is new" would show nothing of its file.
fn standing_ticks(
    repository: &Repository,
    newest: Ends,
    ticks: Vec<Tick>,
) -> Result<BTreeMap<String, bool>> {
    let whole = newest.read(repository)?;
    let mut by_diff: HashMap<Ends, HashSet<String>> = HashMap::new();
    for Tick { path, base, head } in ticks {
        by_diff.entry(Ends { base, head, ..newest }).or_default().insert(path);
    }
    let mut files: BTreeMap<_, _> =
        whole.files.iter().map(|it| (it.display_path(), false)).collect();
    for (seen, ticked) in by_diff {
        let moved = moved_since(repository, &whole, seen)?;
        // By name as it is shown, which two files can share: one's tick must not cover the other.
        let has_moved = |file: &&FileChange| entries(file).any(|it| moved.contains(&it.path));
        let lapsed: HashSet<_> =
            whole.files.iter().filter(has_moved).map(FileChange::display_path).collect();
        let is_standing = |path: &String| files.contains_key(path) && !lapsed.contains(path);
        let standing: Vec<_> = ticked.into_iter().filter(is_standing).collect();
        files.extend(standing.into_iter().map(|path| (path, true)));
    }
    Ok(files)
}

fn moved_since(
    repository: &Repository,
    whole: &change::Change,
    seen: Ends,
) -> Result<HashSet<Vec<u8>>> {
    if (seen.base.0, seen.head.0) == (whole.merge_base, whole.head) {
        return Ok(HashSet::new());
    }
    let progress = whole.since(&seen.read(repository)?, repository).map_err(unshowable)?;
    Ok(progress.files.iter().flat_map(entries).map(|entry| entry.path.clone()).collect())
}

fn entries(file: &FileChange) -> impl Iterator<Item = &Entry> {
    file.old.iter().chain(&file.new)
}
