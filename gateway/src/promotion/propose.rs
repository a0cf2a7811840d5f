//! The pull request for a branch that has been pushed, and the status that names its approver.

use crate::connection::refused;
use crate::follow::web_link;
use crate::forge::{Address, Need, Proposal, PullRequest, StatusOutcome};
use crate::model::{
    Action, Actor, ChangeSummary, Promotion, PullRequestRecord, PullRequestState, Repo, Route,
    Timestamp,
};
use crate::{Error, ErrorKind, Gateway, Result};

impl Gateway {
    pub(super) async fn propose(
        &self,
        repo: &Repo,
        change: &ChangeSummary,
        promotion: &mut Promotion,
    ) -> Result<()> {
        let mut outcome = self.try_to_propose(repo, change, promotion).await;
        // A token can expire between its loan and its use, and the next loan may be a fresh one.
        if outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::Unauthenticated) {
            outcome = self.try_to_propose(repo, change, promotion).await;
        }
        outcome.map_err(|error| {
            let so_far = match &promotion.url {
                Some(url) => format!("{url} is open, but has no status yet"),
                None => "the branch is pushed, but the pull request is not done".to_owned(),
            };
            refused(error).within(&so_far)
        })
    }

    async fn try_to_propose(
        &self,
        repo: &Repo,
        change: &ChangeSummary,
        promotion: &mut Promotion,
    ) -> Result<()> {
        let (plan, pushed) = (&promotion.plan, promotion.branch.as_ref());
        let branch = pushed.ok_or_else(|| Error::internal("no branch was pushed"))?;
        let earlier = self.0.store.read().await?.pull_request(change.id).await?;
        let fork = repo.promotion.fork.as_ref().filter(|_| plan.way.route == Route::Fork);
        let fork: Option<Address> = fork.map(|fork| fork.parse()).transpose()?;
        let proposal = Proposal {
            fork: fork.as_ref(),
            branch,
            target: &change.target,
            wording: &plan.wording,
            rewords: earlier.as_ref().is_none_or(|earlier| earlier.wording != plan.wording),
            is_draft: plan.is_draft,
            known: earlier.as_ref().map(|earlier| earlier.number),
        };
        let forge = self.forge_at(&self.connection(repo)?, Need::Propose).await?;
        let Some(found) = forge.propose(&proposal).await? else { return Ok(()) };

        // Stored first, so that it is followed even if the status fails.
        let mut record = self.record_proposal(change, promotion, &found, earlier).await?;
        let sent = promotion.sent_commit.unwrap_or(promotion.commit_id);
        let status = approval_status(&promotion.plan.approver);
        if forge.report_approval(found.number, sent, &status).await? != StatusOutcome::TooEarly {
            record.owes_status = false;
            let mut tx = self.0.store.write().await?;
            tx.store_pull_request(&record).await?;
            tx.commit().await?;
        }
        Ok(())
    }

    async fn record_proposal(
        &self,
        change: &ChangeSummary,
        promotion: &mut Promotion,
        found: &PullRequest,
        earlier: Option<PullRequestRecord>,
    ) -> Result<PullRequestRecord> {
        let record = PullRequestRecord {
            change_id: change.id,
            number: found.number,
            url: web_link(&found.url).unwrap_or_default(),
            state: found.state,
            is_draft: found.is_draft,
            // Whatever CI said was about another commit.
            ci: Vec::new(),
            wording: promotion.plan.wording.clone(),
            owes_status: true,
            activity: String::new(),
            read_at: Timestamp(0),
            news_at: Timestamp::now(),
            error: None,
        };
        promotion.url = Some(record.url.clone());
        let mut tx = self.0.store.write().await?;
        tx.store_pull_request(&record).await?;
        tx.update_promotion(promotion).await?;
        if earlier.as_ref().is_none_or(|earlier| earlier.number != record.number) {
            tx.replace_forge_comments(change.id, &[]).await?;
            let draft = if record.is_draft { " as a draft" } else { "" };
            let left = earlier.filter(|earlier| earlier.state == PullRequestState::Open);
            let left = left.map(|it| format!(", and no longer follows #{}", it.number));
            let detail = format!(
                "opened pull request #{}{draft}{}",
                record.number,
                left.unwrap_or_default()
            );
            tx.log(Actor::GATEWAY.did(Action::PullRequestOpened, detail).in_change(change)).await?;
        }
        tx.commit().await?;
        Ok(record)
    }
}

pub(crate) fn approval_status(approver: &str) -> String {
    format!("Approved by {approver} in Holdbay")
}
