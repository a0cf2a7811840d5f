//! Works out each open change's size, and what it conflicts with.
//!
//! A push or a move of the target only marks a survey as due. One worker takes them in turn, so
//! they never hold up a push and never use more than one core.

mod candidate;
mod merge;

use std::time::Duration;

use crate::model::{BranchName, ChangeId, ChangeSummary, CommitId, Outlook, RepoId};
use crate::store::{ChangeFilter, LastSurvey, Survey, TrialMerge, Tx};
use crate::{Error, ErrorKind, Gateway, Result, blocking};
use candidate::Candidate;

const POLL: Duration = Duration::from_secs(1);
/// With how many others one change is tried, however many touch its files.
const MOST_TRIALS: u8 = 20;

impl Gateway {
    pub async fn change_with_outlook(&self, id: ChangeId) -> Result<(ChangeSummary, Outlook)> {
        let mut tx = self.0.store.read().await?;
        Ok((tx.change_summary(id).await?, tx.outlook(id).await?))
    }

    pub async fn changes_with_outlooks(
        &self,
        with_ended: bool,
    ) -> Result<Vec<(ChangeSummary, Outlook)>> {
        let mut tx = self.0.store.read().await?;
        let filter = if with_ended { ChangeFilter::All } else { ChangeFilter::Open };
        let changes = tx.changes(filter).await?;
        let ids: Vec<ChangeId> = changes.iter().map(|change| change.id).collect();
        let mut outlooks = tx.outlooks(&ids).await?;
        let outlooks = ids.iter().map(|id| outlooks.remove(id).unwrap_or_default());
        Ok(changes.into_iter().zip(outlooks).collect())
    }

    /// Marks as due each survey whose target is no longer where the mirror has it.
    pub(crate) async fn outdate_surveys(&self, tx: &mut Tx, repo: RepoId) -> Result<()> {
        let folder = tx.repo(repo).await?.folder;
        for target in tx.surveyed_targets(repo).await? {
            let tip = self.readable_tip(&folder, &target).await;
            tx.outdate_surveys(repo, &target, tip).await?;
        }
        Ok(())
    }

    pub(crate) async fn keep_surveying(self) {
        loop {
            tokio::time::sleep(POLL).await;
            if let Err(error) = self.survey_all_due().await {
                tracing::error!(%error, "cannot survey the open changes");
            }
        }
    }

    async fn survey_all_due(&self) -> Result<()> {
        loop {
            let due = self.0.store.read().await?.due_surveys().await?;
            if due.is_empty() {
                return Ok(());
            }
            for id in due {
                match self.survey(id).await {
                    // It went with its repo.
                    Err(error) if error.kind() == ErrorKind::NotFound => {}
                    outcome => outcome?,
                }
            }
        }
    }

    async fn survey(&self, id: ChangeId) -> Result<()> {
        let (change, last) = {
            let mut tx = self.0.store.read().await?;
            (tx.change_summary(id).await?, tx.last_survey(id).await?)
        };
        let tip = self.readable_tip(&change.repo_folder, &change.target).await;
        // Such as a revision with several merge-bases. It must not hold up the others.
        let (survey, trials) = self.try_merges(&change, &last, tip).await.unwrap_or_else(|error| {
            tracing::info!(change = %id, %error, "cannot tell how a change would merge");
            (Survey::failed(tip), Some(Vec::new()))
        });

        let mut tx = self.0.store.write().await?;
        // A fetch that moves the target after this look finds the survey stored, and outdates it.
        let is_current = tip == self.readable_tip(&change.repo_folder, &change.target).await;
        if !is_current || !tx.store_survey(id, last.round, &survey).await? {
            return Ok(());
        }
        if let Some(trials) = trials {
            tx.replace_trials(id, &trials, MOST_TRIALS.into()).await?;
        }
        tx.commit().await
    }

    /// The trials with other changes are `None` if the last ones still hold.
    async fn try_merges(
        &self,
        change: &ChangeSummary,
        last: &LastSurvey,
        tip: Option<CommitId>,
    ) -> Result<(Survey, Option<Vec<TrialMerge>>)> {
        let tip = tip.ok_or_else(|| Error::not_found("its target is gone"))?;
        let storage_of = |it: &ChangeSummary| self.task_storage(&it.repo_folder, it.task_id);
        let (storage, own) = (storage_of(change), change.clone());
        let candidate = blocking(move || Candidate::read(&storage, &own, tip)).await?;
        let mut survey = candidate.survey();
        // Most moves of the target leave a change's files alone.
        let is_unchanged = survey.digest == last.digest;
        if !is_unchanged {
            let mut tx = self.0.store.write().await?;
            tx.store_touched_paths(change, candidate.paths()).await?;
            tx.commit().await?;
        }

        let mut tx = self.0.store.read().await?;
        let neighbours = tx.neighbours(change.id, i64::from(MOST_TRIALS) + 1).await?;
        survey.has_untried = neighbours.len() > MOST_TRIALS.into();
        if is_unchanged && survey.has_untried == last.has_untried {
            return Ok((Survey { size: last.size(), ..survey }, None));
        }
        let others = tx.changes_among(&neighbours).await?.into_iter().take(MOST_TRIALS.into());
        let others: Vec<_> = others.map(|other| (storage_of(&other), other)).collect();
        drop(tx);
        blocking(move || {
            let trials = others.iter().map(|(storage, other)| candidate.try_with(other, storage));
            Ok((Survey { size: candidate.size()?, ..survey }, Some(trials.collect())))
        })
        .await
    }

    /// A mirror that cannot be read is reported where it is refreshed.
    async fn readable_tip(&self, repo_folder: &str, target: &BranchName) -> Option<CommitId> {
        let (mirror, target) = (self.mirror(repo_folder), target.clone());
        blocking(move || mirror.tip(&target)).await.ok().flatten()
    }
}
