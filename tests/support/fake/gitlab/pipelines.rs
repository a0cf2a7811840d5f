//! GitLab's pipelines, which hold its own jobs and the statuses that others set.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{GitLab, LONG_AGO, V4, at_most, not_found, required};
use crate::support::fake::Dialect;
use crate::support::fake::exchange::{Answer, Reply, Request};
use crate::support::fake::site::{Check, Pull, Site};
use crate::support::forge::{Outcome, Runner};

impl GitLab {
    /// The names in each of a commit's pipelines, oldest pipeline first.
    pub(crate) fn pipelines(&self, commit: &str) -> Vec<Vec<String>> {
        let site = self.site();
        let names = |id| members(&site, id).iter().map(|check| check.name.clone()).collect();
        ids(&site, |check| check.commit == commit).into_iter().map(names).collect()
    }
}

pub(super) fn list(site: &mut Site, request: &Request) -> Answer {
    let ids = ids(site, |check| check.repo == request.repo && request.allows("sha", &check.commit));
    Ok(request.page_of(&ids.into_iter().rev().map(|id| pipeline(site, id)).collect::<Vec<_>>(), 20))
}

/// The newest, even if a status made it.
pub(super) fn at_head(site: &Site, pull: &Pull) -> Option<Value> {
    let ids = ids(site, |check| check.repo == pull.source() && check.commit == pull.facts.head);
    ids.last().map(|&id| pipeline(site, id))
}

/// Without the statuses that others have set.
pub(super) fn jobs(site: &mut Site, request: &Request) -> Answer {
    let members = members(site, request.id("pipeline_id"));
    members.first().filter(|it| it.repo == request.repo).ok_or_else(|| not_found("Pipeline"))?;
    let jobs = members.iter().filter(|check| check.runner == Runner::BuiltIn);
    Ok(request.page_of(&jobs.map(|check| job(site, check)).collect::<Vec<_>>(), 20))
}

/// With the jobs.
pub(super) fn statuses(site: &mut Site, request: &Request) -> Answer {
    let checks = site.latest_checks(|check| {
        (check.repo, &check.commit) == (request.repo, &request.places["sha"])
            && request.allows("name", &check.name)
            && request.allows("pipeline_id", &check.pipeline.to_string())
    });
    Ok(request.page_of(&checks.iter().map(|check| status(site, check)).collect::<Vec<_>>(), 20))
}

/// The status joins the commit's pipeline. If there is none, it makes one, which can pass for CI.
pub(super) fn set_status(site: &mut Site, request: &Request) -> Answer {
    let (repo, commit) = (request.repo, request.places["sha"].clone());
    if !site.repos[repo].has(&commit) {
        return Err(not_found("Commit"));
    }
    ["ref", "target_url", "description"].iter().try_for_each(|it| at_most(255, request, it))?;
    let outcome = match required(request, "state")? {
        "pending" | "running" => Outcome::Running,
        "success" => Outcome::Passed,
        "failed" => Outcome::Failed,
        _ => return Err(Reply::new(400, json!({ "error": "state does not have a valid value" }))),
    };
    let existing = ids(site, |check| check.repo == repo && check.commit == commit);
    let pipeline = match request.number("pipeline_id") {
        Some(id) => *existing.get(&id).ok_or_else(|| not_found("Pipeline"))?,
        None => existing.last().copied().unwrap_or_else(|| site.next_id()),
    };
    let name = request.text("name").or(request.text("context")).unwrap_or("default").to_owned();
    let earlier = members(site, pipeline).into_iter().find(|check| check.name == name);
    if outcome == Outcome::Running && earlier.is_some_and(|earlier| earlier.outcome == outcome) {
        return Err(V4::error(400, "Cannot transition status via :run from :running"));
    }

    let (id, runner) = (site.next_id(), Runner::External);
    let description = request.text("description").map(str::to_owned);
    let check = Check { id, pipeline, repo, commit, runner, name, outcome, description };
    site.add_check(check.clone());
    Ok(Reply::new(201, status(site, &check)))
}

fn ids(site: &Site, counts: impl Fn(&Check) -> bool) -> BTreeSet<u64> {
    site.checks.iter().filter(|check| counts(check)).map(|check| check.pipeline).collect()
}

fn members(site: &Site, pipeline: u64) -> Vec<&Check> {
    site.latest_checks(|check| check.pipeline == pipeline)
}

pub(super) fn pipeline(site: &Site, id: u64) -> Value {
    let first = site.checks.iter().find(|check| check.pipeline == id).unwrap();
    let members = members(site, id);
    let any = |outcome: &Outcome| members.iter().any(|check| check.outcome == *outcome);
    let outcome = [Outcome::Running, Outcome::Failed].into_iter().find(any);
    json!({
        "id": id, "project_id": site.repos[first.repo].id, "sha": first.commit,
        "ref": branch_of(site, first), "status": state(outcome.unwrap_or(Outcome::Passed)),
        "source": if first.runner == Runner::External { "external" } else { "push" },
        "web_url": format!("{}/-/pipelines/{id}", site.web_url(first.repo)),
        "created_at": LONG_AGO, "updated_at": LONG_AGO,
    })
}

fn job(site: &Site, check: &Check) -> Value {
    json!({
        "id": check.id, "name": check.name, "stage": "test", "status": state(check.outcome),
        "ref": branch_of(site, check), "allow_failure": false, "created_at": LONG_AGO,
        "web_url": format!("{}/-/jobs/{}", site.web_url(check.repo), check.id),
    })
}

fn status(site: &Site, check: &Check) -> Value {
    let is_external = check.runner == Runner::External;
    json!({
        "id": check.id, "name": check.name, "status": state(check.outcome), "sha": check.commit,
        "ref": branch_of(site, check), "pipeline_id": check.pipeline, "allow_failure": false,
        "target_url": is_external.then(|| format!("{}/builds/{}", site.url, check.id)),
        "description": check.description, "created_at": LONG_AGO,
    })
}

fn branch_of<'a>(site: &'a Site, check: &Check) -> &'a str {
    let pull = site.pulls.iter().find(|pull| pull.facts.head == check.commit);
    pull.map_or("main", |pull| &pull.facts.branch)
}

fn state(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Running => "running",
        Outcome::Passed => "success",
        Outcome::Failed => "failed",
    }
}
