//! Lets an open page ask, cheaply, whether it is still up to date.

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::Json;
use axum::extract::State;
use holdbay_gateway::model::{AgentSummary, Change, ChangeId, ChangeSummary};
use serde::Serialize;

use crate::App;
use crate::auth::Reader;
use crate::error::ApiResult;
use crate::extract::Segment;

#[derive(Serialize)]
pub(super) struct Pulse {
    /// Differs from the one that the page was rendered with once there is news.
    stamp: String,
    revision: Option<i64>,
    /// The newest comment that is not the reader's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    post: Option<NewestPost>,
}

#[derive(Serialize)]
struct NewestPost {
    id: i64,
    /// `None` stands for the agent.
    person: Option<String>,
}

pub(super) async fn of_inbox(State(app): State<App>, _: Reader) -> ApiResult<Pulse> {
    let stamp = app.gateway.inbox_stamp().await?.to_string();
    Ok(Json(Pulse { stamp, revision: None, post: None }))
}

pub(super) async fn of_change(
    State(app): State<App>,
    Reader(viewer): Reader,
    Segment(id): Segment<i64>,
) -> ApiResult<Pulse> {
    let change = app.gateway.change(ChangeId(id)).await?;
    let post = app.gateway.newest_post_for(&viewer, ChangeId(id)).await?;
    let post =
        post.map(|it| NewestPost { id: it.id.0, person: (!it.is_by_agent()).then_some(it.author) });
    let stamp = change_stamp(&change, app.gateway.agent_summary(ChangeId(id)).await?.as_ref());
    Ok(Json(Pulse { stamp, revision: Some(change.summary.revision), post }))
}

pub(super) fn change_stamp(
    Change { summary, facts }: &Change,
    account: Option<&AgentSummary>,
) -> String {
    let checks: Vec<&str> = facts.checks.iter().map(|record| record.check.status.into()).collect();
    let said = (&summary.stuck, account.map(|account| account.written_at));
    stamp((essentials(summary), facts.revision.merge_base, checks, said, summary.forge_news_at))
}

fn essentials(change: &ChangeSummary) -> (ChangeId, i64, String, i64, i64) {
    (change.id, change.revision, change.state.to_string(), change.blocks, change.warnings)
}

fn stamp(facts: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    facts.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}
