//! Which surveys are due, and storing what they find.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};
use sqlx::{AssertSqlSafe, query, query_as, query_scalar};

use super::conditions::id_list;
use super::{Flag, Json, Tx};
use crate::model::{BranchName, ChangeId, ChangeSummary, CommitId, RepoId, Size};
use crate::{Error, Result};

const ROWS_PER_INSERT: usize = 500;

/// The open changes that touch a file that change `$1` touches, some of them more than once.
macro_rules! select_neighbours {
    () => {
        "SELECT theirs.change_id FROM touched_paths ours
         JOIN touched_paths theirs ON theirs.key = ours.key
         WHERE ours.change_id = $1 AND theirs.change_id <> $1"
    };
}

/// What was found of one revision, against one tip of its target.
#[derive(Debug)]
pub(crate) struct Survey {
    pub(crate) target_tip: Option<CommitId>,
    /// While it stays the same, so do the size and the trials with other changes.
    pub(crate) digest: String,
    pub(crate) size: Option<Size>,
    pub(crate) behind: Option<i64>,
    pub(crate) target_conflicts: Vec<String>,
    /// Whether every file gave an answer in the merge with the target.
    pub(crate) is_target_tried: bool,
    /// Whether a change that touches its files was left out.
    pub(crate) has_untried: bool,
}

impl Survey {
    pub(crate) fn failed(target_tip: Option<CommitId>) -> Self {
        Self {
            target_tip,
            digest: String::new(),
            size: None,
            behind: None,
            target_conflicts: Vec::new(),
            is_target_tried: false,
            has_untried: true,
        }
    }
}

/// What the next survey may be able to keep.
#[derive(sqlx::FromRow)]
pub(crate) struct LastSurvey {
    pub(crate) round: i64,
    pub(crate) digest: String,
    #[sqlx(try_from = "Flag")]
    pub(crate) has_untried: bool,
    files: Option<i64>,
    added: Option<i64>,
    removed: Option<i64>,
}

impl LastSurvey {
    pub(crate) fn size(&self) -> Option<Size> {
        Some(Size { files: self.files?, added: self.added?, removed: self.removed? })
    }
}

#[derive(Debug)]
pub(crate) struct TrialMerge {
    pub(crate) other: ChangeId,
    pub(crate) conflicts: Vec<String>,
    pub(crate) is_whole: bool,
}

impl Tx {
    /// Asks for a survey from scratch.
    pub(crate) async fn queue_survey(&mut self, change: ChangeId) -> Result<()> {
        query(
            "INSERT INTO surveys (change_id, repo_id, target)
             SELECT c.id, t.repo_id, t.base FROM changes c JOIN tasks t ON t.id = c.task_id
             WHERE c.id = $1
             ON CONFLICT (change_id) DO UPDATE
             SET status = 'due', round = surveys.round + 1, digest = '',
                 files = NULL, added = NULL, removed = NULL",
        )
        .bind(change)
        .execute(self.connection())
        .await?;
        Ok(())
    }

    /// An ended change keeps its size, and conflicts with nothing.
    pub(super) async fn end_survey(&mut self, change: ChangeId) -> Result<()> {
        for statement in [
            "UPDATE surveys SET status = 'ended' WHERE change_id = $1",
            "DELETE FROM touched_paths WHERE change_id = $1",
            "DELETE FROM trial_merges WHERE change_id = $1 OR other_id = $1",
        ] {
            query(statement).bind(change).execute(self.connection()).await?;
        }
        Ok(())
    }

    pub(crate) async fn surveyed_targets(&mut self, repo: RepoId) -> Result<Vec<BranchName>> {
        let found = query_scalar(
            "SELECT DISTINCT target FROM surveys WHERE status = 'done' AND repo_id = $1",
        );
        Ok(found.bind(repo).fetch_all(self.connection()).await?)
    }

    pub(crate) async fn outdate_surveys(
        &mut self,
        repo: RepoId,
        target: &BranchName,
        tip: Option<CommitId>,
    ) -> Result<()> {
        let update = query(
            "UPDATE surveys SET status = 'due'
             WHERE status = 'done' AND repo_id = $1 AND target = $2 AND target_tip <> $3",
        );
        let update = update.bind(repo).bind(target).bind(tip_text(tip));
        if update.execute(self.connection()).await?.rows_affected() > 0 {
            self.touch_inbox().await?;
        }
        Ok(())
    }

    /// The next few: new revisions first, then from the top of the inbox.
    pub(crate) async fn due_surveys(&mut self) -> Result<Vec<ChangeId>> {
        let found = query_scalar(
            "SELECT c.id FROM surveys s JOIN changes c ON c.id = s.change_id
             WHERE s.status = 'due' ORDER BY s.digest <> '', c.turn, c.place LIMIT 16",
        );
        Ok(found.fetch_all(self.connection()).await?)
    }

    pub(crate) async fn last_survey(&mut self, change: ChangeId) -> Result<LastSurvey> {
        let found = query_as("SELECT * FROM surveys WHERE change_id = $1").bind(change);
        let found = found.fetch_optional(self.connection()).await?;
        found.ok_or_else(|| Error::not_found("the change has been removed with its repo"))
    }

    /// Does nothing for a change that has ended meanwhile.
    pub(crate) async fn store_touched_paths(
        &mut self,
        change: &ChangeSummary,
        paths: Vec<&[u8]>,
    ) -> Result<()> {
        // Should the survey get no further, the next must not take these paths for the old ones.
        let forget =
            query("UPDATE surveys SET digest = '' WHERE change_id = $1 AND status = 'due'");
        if forget.bind(change.id).execute(self.connection()).await?.rows_affected() == 0 {
            return Ok(());
        }
        let stale = query("DELETE FROM touched_paths WHERE change_id = $1");
        stale.bind(change.id).execute(self.connection()).await?;
        let keys: BTreeSet<i64> = paths.into_iter().map(|path| path_key(change, path)).collect();
        let rows: Vec<String> = keys.iter().map(|key| format!("({}, {key})", change.id)).collect();
        for rows in rows.chunks(ROWS_PER_INSERT) {
            let insert = format!("INSERT INTO touched_paths VALUES {}", rows.join(","));
            query(AssertSqlSafe(insert)).persistent(false).execute(self.connection()).await?;
        }
        Ok(())
    }

    pub(crate) async fn neighbours(
        &mut self,
        change: ChangeId,
        limit: i64,
    ) -> Result<Vec<ChangeId>> {
        let found = query_scalar(concat!(
            "SELECT DISTINCT change_id FROM (",
            select_neighbours!(),
            ") AS neighbours LIMIT $2"
        ));
        Ok(found.bind(change).bind(limit).fetch_all(self.connection()).await?)
    }

    /// Says whether it did, which it does not if the change has ended or a later round is due.
    pub(crate) async fn store_survey(
        &mut self,
        change: ChangeId,
        round: i64,
        survey: &Survey,
    ) -> Result<bool> {
        let update = query(
            "UPDATE surveys
             SET status = 'done', target_tip = $3, digest = $4, files = $5, added = $6, removed = $7,
                 behind = $8, target_conflicts = $9, is_target_tried = $10, has_untried = $11
             WHERE change_id = $1 AND status = 'due' AND round = $2",
        )
        .bind(change)
        .bind(round)
        .bind(tip_text(survey.target_tip))
        .bind(&survey.digest)
        .bind(survey.size.map(|size| size.files))
        .bind(survey.size.map(|size| size.added))
        .bind(survey.size.map(|size| size.removed))
        .bind(survey.behind)
        .bind(Json::of(&survey.target_conflicts)?)
        .bind(Flag(survey.is_target_tried))
        .bind(Flag(survey.has_untried));
        let is_stored = update.execute(self.connection()).await?.rows_affected() > 0;
        self.touch_inbox().await?;
        Ok(is_stored)
    }

    /// Stores each trial for both changes. Any neighbour that gets no answer, since it was not
    /// tried or has `most` rows already, is marked so.
    pub(crate) async fn replace_trials(
        &mut self,
        change: ChangeId,
        trials: &[TrialMerge],
        most: i64,
    ) -> Result<()> {
        let stale = query("DELETE FROM trial_merges WHERE change_id = $1 OR other_id = $1");
        stale.bind(change).execute(self.connection()).await?;
        let mut answered = vec![change];
        for trial in trials {
            let is_clean = trial.is_whole && trial.conflicts.is_empty();
            if !is_clean {
                self.insert_trial(change, trial.other, &trial.conflicts, most).await?;
            }
            if is_clean || self.insert_trial(trial.other, change, &trial.conflicts, most).await? {
                answered.push(trial.other);
            }
        }
        let mark = format!(
            "UPDATE surveys SET has_untried = 1
             WHERE has_untried = 0 AND change_id IN ({}) AND change_id NOT IN ({})",
            select_neighbours!(),
            id_list(&answered)
        );
        query(AssertSqlSafe(mark))
            .persistent(false)
            .bind(change)
            .execute(self.connection())
            .await?;
        Ok(())
    }

    /// Says whether there was room for it.
    async fn insert_trial(
        &mut self,
        change: ChangeId,
        other: ChangeId,
        conflicts: &[String],
        most: i64,
    ) -> Result<bool> {
        let insert = query(
            "INSERT INTO trial_merges SELECT $1, $2, $3
             WHERE (SELECT COUNT(*) FROM trial_merges WHERE change_id = $1) < $4",
        );
        let insert = insert.bind(change).bind(other).bind(Json::of(conflicts)?).bind(most);
        Ok(insert.execute(self.connection()).await?.rows_affected() > 0)
    }
}

fn tip_text(tip: Option<CommitId>) -> String {
    tip.map(|tip| tip.to_string()).unwrap_or_default()
}

/// A path can hold a secret or any bytes, so only a digest is stored. It is the same only for
/// changes with the same target, and a collision costs one needless trial.
fn path_key(change: &ChangeSummary, path: &[u8]) -> i64 {
    let place = format!("{}\0{}\0", change.repo_id, change.target);
    let digest = Sha256::new().chain_update(place).chain_update(path).finalize();
    digest[..7].iter().fold(0, |key, byte| (key << 8) | i64::from(*byte))
}
