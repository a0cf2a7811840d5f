//! Stores what the forge says of a pull request, and ends or reopens the change with it.

use holdbay_reviewer::text::{safe_line, safe_lines};
use url::Url;

use crate::forge::PullRequest;
use crate::model::{
    Action, Actor, ActorKind, Change, ChangeId, ChangeSummary, CiResult, CiStatus, Comment, Ending,
    PullRequestRecord, PullRequestState, Timestamp,
};
use crate::notices::Occasion;
use crate::store::Tx;
use crate::{Error, Gateway, Result};

/// Anyone may comment, so anyone could otherwise fill the database. The newest are kept.
const MOST_COMMENTS: usize = 500;
const LONGEST_COMMENT: usize = 20_000;

/// One reading. A part that failed must not hide that the pull request was merged.
pub(super) struct News {
    pub(super) began: Timestamp,
    pub(super) pull_request: PullRequest,
    /// Each is `None` where it was not asked for.
    pub(super) ci: Option<Result<Vec<CiResult>>>,
    pub(super) comments: Option<Result<Vec<Comment>>>,
}

impl Gateway {
    /// Stores all that could be read, and only then returns the failure of any part.
    pub(super) async fn record_news(
        &self,
        before: PullRequestRecord,
        News { began, pull_request: now, ci, comments }: News,
    ) -> Result<PullRequestRecord> {
        let (ci, comments) = (ci.transpose(), comments.transpose());
        let trouble = ci.as_ref().err().or(comments.as_ref().err()).cloned();
        let mut record = PullRequestRecord {
            url: web_link(&now.url).unwrap_or_else(|| before.url.clone()),
            state: now.state,
            is_draft: now.is_draft,
            ci: match ci {
                Ok(Some(results)) => worst_first(&results),
                _ => before.ci.clone(),
            },
            error: trouble.as_ref().map(Error::explained),
            ..before.clone()
        };
        let mut is_news = record != before;

        let mut tx = self.0.store.write().await?;
        if let Ok(Some(comments)) = comments {
            let newest = &comments[comments.len().saturating_sub(MOST_COMMENTS)..];
            let comments: Vec<Comment> = newest.iter().map(safe_comment).collect();
            is_news |= tx.replace_forge_comments(record.change_id, &comments).await?;
            if trouble.is_none() {
                (record.activity, record.read_at) = (now.activity.clone(), began);
            }
        }
        if (before.state, now.state) == (PullRequestState::Closed, PullRequestState::Closed) {
            // Nothing more is read of it, so this reading is a whole one.
            record.read_at = began;
        }
        if is_news {
            record.news_at = Timestamp::now();
        }
        tx.store_pull_request(&record).await?;
        let change = tx.change(record.change_id).await?;
        if is_news {
            tx.place_in_inbox(&change.summary).await?;
        }
        // Jobs that report one by one would otherwise each repeat the verdict.
        let verdict =
            ci_verdict(&record.ci).filter(|it| Some(it) != ci_verdict(&before.ci).as_ref());
        if let Some(detail) = verdict {
            tx.log(Actor::GATEWAY.did(Action::CiFinished, detail).in_change(&change.summary))
                .await?;
        }
        if record.state != before.state {
            self.follow_state(&mut tx, &change, &now).await?;
            tx.settle(record.change_id).await?;
        }
        // Just after a push, the forge can still speak of the revision before.
        let sent = change.facts.promotion.as_ref().and_then(|promotion| promotion.sent_commit);
        if now.head == sent && tx.change_summary(record.change_id).await?.fails_ci() {
            tx.queue_notice(change.facts.revision.id, Occasion::CiFailed).await?;
        }
        tx.commit().await?;
        trouble.map_or(Ok(record), Err)
    }

    async fn follow_state(&self, tx: &mut Tx, change: &Change, now: &PullRequest) -> Result<()> {
        let (summary, number) = (&change.summary, now.number);
        match (now.state, change.facts.ending) {
            // Closing and reopening is how people often start CI again.
            (PullRequestState::Open, Some(Ending::Closed)) if may_reopen(tx, summary).await? => {
                tx.set_ending(summary, None).await?;
                let detail = format!("saw pull request #{number} reopened");
                tx.log(Actor::GATEWAY.did(Action::Reopened, detail).in_change(summary)).await
            }
            (PullRequestState::Merged, Some(Ending::Merged))
            | (PullRequestState::Closed, Some(_))
            | (PullRequestState::Open, _) => Ok(()),
            // A person has reopened the change since, and the pull request is about to follow.
            (PullRequestState::Closed, None) if tx.match_owed_by(summary.id).await?.is_some() => {
                Ok(())
            }
            (PullRequestState::Closed, None) => {
                tx.set_ending(summary, Some(Ending::Closed)).await?;
                let detail = format!("saw pull request #{number} closed without a merge");
                tx.log(Actor::GATEWAY.did(Action::Closed, detail).in_change(summary)).await
            }
            (PullRequestState::Merged, _) if has_newest_revision(tx, change, now).await? => {
                self.mark_merged(tx, summary).await
            }
            // Ending the change would bury work that nobody has published.
            (PullRequestState::Merged, _) => {
                tx.give_up_branch(summary.id).await?;
                let detail = format!(
                    "saw pull request #{number} merged without revision {}, which needs a new one",
                    summary.revision
                );
                tx.log(Actor::GATEWAY.did(Action::Merged, detail).in_change(summary)).await
            }
        }
    }

    pub(super) async fn note_trouble(&self, id: ChangeId, error: &Error) -> Result<()> {
        let mut tx = self.0.store.write().await?;
        let Some(mut record) = tx.pull_request(id).await? else { return Ok(()) };
        if record.error.is_none() {
            tracing::warn!(change = %id, error = error.to_string(), "cannot read a pull request");
            record.news_at = Timestamp::now();
        }
        if !error.is_ours() {
            record.error = Some(error.explained());
        }
        tx.store_pull_request(&record).await?;
        tx.commit().await
    }
}

/// It brings the agent's token back, so the forge may undo only its own close, and not a person's.
async fn may_reopen(tx: &mut Tx, change: &ChangeSummary) -> Result<bool> {
    let close = tx.timeline(change).await?.into_iter().rfind(|it| it.action == Action::Closed);
    Ok(close.is_some_and(|event| event.actor_kind == ActorKind::Gateway)
        && tx.open_change_on(change.task_id, &change.branch).await?.is_none())
}

async fn has_newest_revision(tx: &mut Tx, change: &Change, merged: &PullRequest) -> Result<bool> {
    let newest = change.facts.revision.id;
    let proposed = tx.latest_proposed(change.summary.id).await?;
    let sent = tx.sent_commits(newest).await?;
    Ok(proposed.is_some_and(|promotion| promotion.revision_id == newest)
        || merged.head.is_some_and(|head| sent.contains(&head)))
}

/// `None` until every job has ended.
fn ci_verdict(results: &[CiResult]) -> Option<String> {
    let named = |status: CiStatus| {
        let with_status = results.iter().filter(move |result| result.status == status);
        with_status.map(|result| result.name.as_str()).collect::<Vec<_>>()
    };
    match (named(CiStatus::Running), named(CiStatus::Failed), named(CiStatus::Passed)) {
        (running, ..) if !running.is_empty() => None,
        (_, failed, _) if !failed.is_empty() => Some(format!("saw CI fail: {}", failed.join(", "))),
        (.., passed) => (!passed.is_empty()).then(|| "saw CI pass".to_owned()),
    }
}

/// A failure must not be lost among dozens of jobs.
fn worst_first(results: &[CiResult]) -> Vec<CiResult> {
    let mut results: Vec<_> = results.iter().map(safe_result).collect();
    results.sort_by_key(|it| (it.status != CiStatus::Failed, it.status != CiStatus::Running));
    results
}

fn safe_result(result: &CiResult) -> CiResult {
    let url = result.url.as_deref().and_then(web_link);
    CiResult { name: safe_line(&result.name), status: result.status, url }
}

fn safe_comment(comment: &Comment) -> Comment {
    let mut body = safe_lines(comment.body.trim());
    if body.len() > LONGEST_COMMENT {
        body.truncate(body.floor_char_boundary(LONGEST_COMMENT));
        body.push_str("… (the rest is on the forge)");
    }
    Comment {
        key: safe_line(&comment.key),
        author: safe_line(&comment.author),
        body,
        path: comment.path.as_deref().map(safe_line),
        line: comment.line,
        url: comment.url.as_deref().and_then(web_link),
    }
}

/// An address that is safe to offer as a link. Whoever sets a status chooses its address.
pub(crate) fn web_link(address: &str) -> Option<String> {
    let url = Url::parse(address).ok().filter(|url| ["https", "http"].contains(&url.scheme()))?;
    Some(safe_line(url.as_str()))
}
