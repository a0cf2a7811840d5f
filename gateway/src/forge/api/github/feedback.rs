//! What CI and people say of a pull request on GitHub.

use serde::Deserialize;

use super::GitHub;
use crate::forge::api::fault::{Outcome, OutcomeExt};
use crate::forge::api::github_style;
use crate::model::{CiResult, CiStatus, Comment, CommitId};

#[derive(Deserialize)]
struct CheckRun {
    name: String,
    /// `None` until it has finished.
    conclusion: Option<String>,
    html_url: Option<String>,
}

/// CI reports either in statuses or in check runs. Both lists hold only each job's newest.
pub(super) async fn ci_results(github: &GitHub, head: CommitId) -> Outcome<Vec<CiResult>> {
    let GitHub { client, location, .. } = github;
    let route = |list| github.route(&format!("/commits/{head}/{list}"));
    let statuses = client.list(&route("status"), &[], Some("statuses")).await.unless_denied()?;
    let runs = client.list(&route("check-runs"), &[], Some("check_runs")).await.unless_denied()?;

    let mut results = match statuses {
        Some(statuses) => github_style::ci_results(statuses, location),
        None => vec![unread("Commit statuses")],
    };
    match runs {
        Some(runs) => results.extend(runs.into_iter().map(|run: CheckRun| CiResult {
            name: run.name,
            status: status(run.conclusion.as_deref()),
            url: location.link(run.html_url.as_deref()),
        })),
        None => results.push(unread("Checks")),
    }
    Ok(results)
}

/// Says what is missing, so that the half that can be read does not pass for the whole.
fn unread(permission: &str) -> CiResult {
    let name = format!("{permission}, which the bot may not read");
    CiResult { name, status: CiStatus::Skipped, url: None }
}

fn status(conclusion: Option<&str>) -> CiStatus {
    match conclusion {
        None => CiStatus::Running,
        Some("success") => CiStatus::Passed,
        Some("skipped" | "neutral" | "cancelled" | "stale" | "action_required") => {
            CiStatus::Skipped
        }
        Some(_) => CiStatus::Failed,
    }
}

pub(super) async fn comments(github: &GitHub, number: i64) -> Outcome<Vec<Comment>> {
    let list =
        |route: String| async move { github.client.list(&github.route(&route), &[], None).await };
    Ok(github_style::comments(
        list(format!("/issues/{number}/comments")).await?,
        list(format!("/pulls/{number}/reviews")).await?,
        list(format!("/pulls/{number}/comments")).await?,
        &github.location,
    ))
}
