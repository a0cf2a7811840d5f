//! GitHub's commit statuses, and the check runs that are kept apart from them.

use serde_json::{Value, json};

use super::shapes::{self, LONG_AGO};
use super::{Rest, at_most, invalid, not_found};
use crate::support::fake::Dialect;
use crate::support::fake::exchange::{Answer, Reply, Request, joined};
use crate::support::fake::site::{Check, Site};
use crate::support::forge::{Outcome, Runner};

pub(super) fn set_status(site: &mut Site, request: &Request) -> Answer {
    let commit = request.places["sha"].clone();
    if !site.repos[request.repo].has(&commit) {
        return Err(Rest::error(422, &format!("No commit found for SHA: {commit}")));
    }
    at_most(140, "Status", request, "description")?;
    let outcome = match request.text("state") {
        Some("pending") => Outcome::Running,
        Some("success") => Outcome::Passed,
        Some("failure" | "error") => Outcome::Failed,
        _ => return Err(invalid("Status", "state is not included in the list")),
    };
    let check = Check {
        id: site.next_id(),
        pipeline: 0,
        repo: request.repo,
        commit,
        runner: Runner::External,
        name: request.text("context").unwrap_or("default").to_owned(),
        outcome,
        description: request.text("description").map(str::to_owned),
    };
    let creator = json!({ "creator": shapes::user(site, &request.caller.account) });
    let reply = Reply::new(201, joined(status(site, &check), creator));
    site.add_check(check);
    Ok(reply)
}

/// With no statuses at all, its state is `pending`.
pub(super) fn combined_status(site: &mut Site, request: &Request) -> Answer {
    let checks = latest(site, request, Runner::External)?;
    let any = |outcome| checks.iter().any(|check| check.outcome == outcome);
    let worst =
        [Outcome::Failed, Outcome::Running, Outcome::Passed].into_iter().find(|&it| any(it));
    let (commit, api) = (&request.places["ref"], shapes::repository_api(site, request.repo));
    let page = request.page_of(&checks.iter().map(|it| status(site, it)).collect::<Vec<_>>(), 30);
    let body = json!({
        "state": state(worst.unwrap_or(Outcome::Running)), "sha": commit,
        "statuses": page.body, "total_count": checks.len(),
        "repository": shapes::repository(site, request.repo),
        "commit_url": format!("{api}/commits/{commit}"), "url": request.url.as_str(),
    });
    Ok(Reply { body, ..page })
}

pub(super) fn runs(site: &mut Site, request: &Request) -> Answer {
    let checks = latest(site, request, Runner::BuiltIn)?;
    let page = request.page_of(&checks.iter().map(|it| run(site, it)).collect::<Vec<_>>(), 30);
    Ok(Reply { body: json!({ "total_count": checks.len(), "check_runs": page.body }), ..page })
}

fn latest<'a>(site: &'a Site, request: &Request, runner: Runner) -> Result<Vec<&'a Check>, Reply> {
    let commit = &request.places["ref"];
    if !site.repos[request.repo].has(commit) {
        return Err(not_found());
    }
    Ok(site.latest_checks(|it| (it.repo, &it.commit, it.runner) == (request.repo, commit, runner)))
}

pub(super) fn status(site: &Site, check: &Check) -> Value {
    json!({
        "id": check.id, "node_id": "S_1", "context": check.name, "state": state(check.outcome),
        "description": check.description, "target_url": format!("{}/builds/{}", site.url, check.id),
        "url": format!("{}/statuses/{}", shapes::repository_api(site, check.repo), check.commit),
        "avatar_url": null, "created_at": LONG_AGO, "updated_at": LONG_AGO,
    })
}

pub(super) fn run(site: &Site, check: &Check) -> Value {
    let url = format!("{}/check-runs/{}", shapes::repository_api(site, check.repo), check.id);
    let page = format!("{}/runs/{}", site.web_url(check.repo), check.id);
    let is_over = check.outcome != Outcome::Running;
    json!({
        "id": check.id, "node_id": "CR_1", "name": check.name, "head_sha": check.commit,
        "status": if is_over { "completed" } else { "in_progress" },
        "conclusion": is_over.then_some(state(check.outcome)),
        "started_at": LONG_AGO, "completed_at": is_over.then_some(LONG_AGO),
        "url": url, "html_url": page, "details_url": page, "external_id": null,
        "output": {
            "title": null, "summary": null, "text": null,
            "annotations_count": 0, "annotations_url": format!("{url}/annotations"),
        },
        // As for a fork, so that only the commit tells whose run it is.
        "pull_requests": [], "check_suite": { "id": check.pipeline }, "app": null,
    })
}

fn state(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Running => "pending",
        Outcome::Passed => "success",
        Outcome::Failed => "failure",
    }
}
