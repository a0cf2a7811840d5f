//! GitHub's pull requests.

use super::{Rest, at_most, invalid, not_found, shapes};
use crate::support::fake::exchange::{Answer, Reply, Request};
use crate::support::fake::site::{Level, PROJECT, Pull, Site};
use crate::support::fake::webhooks::Event;
use crate::support::forge::State;

const RESOURCE: &str = "PullRequest";

pub(super) fn list(site: &mut Site, request: &Request) -> Answer {
    // A branch without its owner is ignored, and so matches every pull request.
    let head = request.query("head").filter(|head| head.contains(':'));
    let state = request.query("state");
    let is_listed = |pull: &&Pull| {
        let label = format!("{}:{}", site.repos[pull.source()].owner(), pull.facts.branch);
        let has_state = match state.as_deref() {
            Some("all") => true,
            Some("closed") => pull.facts.state != State::Open,
            _ => pull.facts.state == State::Open,
        };
        request.repo == PROJECT
            && has_state
            && request.allows("base", &pull.facts.target)
            && head.as_ref().is_none_or(|head| *head == label)
    };
    let pulls = site.pulls.iter().rev().filter(is_listed);
    Ok(request.page_of(&pulls.map(|it| shapes::pull_in_brief(site, it)).collect::<Vec<_>>(), 30))
}

pub(super) fn get(site: &mut Site, request: &Request) -> Answer {
    Ok(Reply::ok(shapes::pull(site, named(site, request, "pull_number")?)))
}

pub(super) fn create(site: &mut Site, request: &Request) -> Answer {
    let field =
        |name| request.text(name).ok_or_else(|| invalid(RESOURCE, &format!("{name} is missing")));
    let (_, head, target) = (field("title")?, field("head")?, field("base")?);
    check_lengths(request)?;
    if !request.caller.may("contents", Level::Read) {
        return Err(invalid(RESOURCE, "not all refs are readable"));
    }
    let (owner, branch) = head.split_once(':').unwrap_or((site.repos[request.repo].owner(), head));
    let source = (site.repos.iter().position(|repo| repo.owner() == owner && repo.has(branch)))
        .ok_or_else(|| invalid(RESOURCE, "head is invalid"))?;
    if request.repo != PROJECT || !site.repos[PROJECT].has(target) {
        return Err(invalid(RESOURCE, "base is invalid"));
    }
    if site.repos[source].branches().get(branch) == site.repos[PROJECT].branches().get(target) {
        return Err(invalid(RESOURCE, &format!("No commits between {target} and {branch}")));
    }
    if site.open_pull_from(source, branch, target).is_some() {
        let message = format!("A pull request already exists for {owner}:{branch}.");
        return Err(invalid(RESOURCE, &message));
    }

    let number = site.open_pull::<Rest>(&request.caller.account, source, branch, target);
    site.touch(number).facts.is_draft = request.flag("draft") == Some(true);
    site.reword::<Rest>(number, request.text("title"), request.text("body"));
    site.announce(&Event::Opened(number));
    Ok(Reply::new(201, shapes::pull(site, site.find_pull(number).unwrap())))
}

/// It cannot make a draft, or end one.
pub(super) fn update(site: &mut Site, request: &Request) -> Answer {
    let number = named(site, request, "pull_number")?.facts.number;
    check_lengths(request)?;
    if request.text("base").is_some() {
        site.complaints.push("it cannot change a pull request's base".to_owned());
    }
    if let Some(state) = request.text("state") {
        site.set_open(number, state == "open").map_err(|reason| invalid(RESOURCE, reason))?;
    }
    site.reword::<Rest>(number, request.text("title"), request.text("body"));
    get(site, request)
}

pub(super) fn named<'a>(site: &'a Site, request: &Request, place: &str) -> Result<&'a Pull, Reply> {
    site.find_pull(request.id(place)).filter(|_| request.repo == PROJECT).ok_or_else(not_found)
}

fn check_lengths(request: &Request) -> Result<(), Reply> {
    at_most(256, RESOURCE, request, "title")?;
    at_most(65_536, RESOURCE, request, "body")
}
