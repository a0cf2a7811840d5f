//! GitLab's merge requests and their discussions.

use serde_json::{Value, json};

use super::{LONG_AGO, V4, at_most, not_found, pipelines, required, user};
use crate::support::fake::Dialect;
use crate::support::fake::exchange::{Answer, Reply, Request, joined};
use crate::support::fake::site::{Comment, Level, PROJECT, Place, Pull, Site};
use crate::support::fake::webhooks::Event;
use crate::support::forge::{PullRequest, State};

/// A branch's name matches in every fork, and no state means all of them.
pub(super) fn list(site: &mut Site, request: &Request) -> Answer {
    let is_listed = |pull: &&Pull| {
        request.repo == PROJECT
            && (request.allows("state", state(pull)) || request.allows("state", "all"))
            && request.allows("source_branch", &pull.facts.branch)
            && request.allows("target_branch", &pull.facts.target)
    };
    let pulls = site.pulls.iter().rev().filter(is_listed);
    Ok(request.page_of(&pulls.map(|pull| in_brief(site, pull)).collect::<Vec<_>>(), 20))
}

pub(super) fn get(site: &mut Site, request: &Request) -> Answer {
    Ok(Reply::ok(in_full(site, named(site, request)?)))
}

/// It is sent to the project that has the branch.
pub(super) fn create(site: &mut Site, request: &Request) -> Answer {
    let (branch, target) =
        (required(request, "source_branch")?, required(request, "target_branch")?);
    required(request, "title")?;
    check_lengths(request)?;
    let source = &site.repos[request.repo];
    if request.number("target_project_id").unwrap_or(source.id) != site.repos[PROJECT].id {
        site.complaints.push("a merge request was aimed at the fork itself".to_owned());
        return Err(not_found("Project"));
    }
    if !source.has(branch) || !site.repos[PROJECT].has(target) {
        return Err(Reply::new(400, json!({ "message": { "source_branch": ["does not exist"] } })));
    }
    if let Some(number) = site.open_pull_from(request.repo, branch, target) {
        let message =
            format!("Another open merge request already exists for this source branch: !{number}");
        return Err(Reply::new(409, json!({ "message": [message] })));
    }

    let number = site.open_pull::<V4>(&request.caller.account, request.repo, branch, target);
    site.reword::<V4>(number, request.text("title"), request.text("description"));
    site.announce(&Event::Opened(number));
    Ok(Reply::new(201, in_full(site, site.find_pull(number).unwrap())))
}

pub(super) fn update(site: &mut Site, request: &Request) -> Answer {
    let PullRequest { number, ref author, .. } = named(site, request)?.facts;
    if *author != request.caller.account && request.caller.role < Level::Write {
        return Err(V4::error(403, "403 Forbidden"));
    }
    check_lengths(request)?;
    if let Some(event) = request.text("state_event") {
        site.set_open(number, event == "reopen").map_err(|reason| V4::error(422, reason))?;
    } else if request.text("title").or(request.text("description")).is_none() {
        let error = "title, description are missing, at least one parameter must be provided";
        return Err(Reply::new(400, json!({ "error": error })));
    }
    site.reword::<V4>(number, request.text("title"), request.text("description"));
    get(site, request)
}

/// GitLab's own remarks are among them.
pub(super) fn discussions(site: &mut Site, request: &Request) -> Answer {
    let pull = named(site, request)?;
    let remark = json!({
        "id": pull.id, "type": null, "body": "added 1 commit", "system": true,
        "author": user(&pull.facts.author), "created_at": LONG_AGO, "updated_at": LONG_AGO,
    });
    let notes = std::iter::once(remark).chain(pull.comments.iter().map(|it| note(pull, it)));
    let discussions = notes.map(|note| {
        let id = format!("{:040x}", note["id"].as_u64().unwrap());
        json!({ "id": id, "individual_note": note["type"].is_null(), "notes": [note] })
    });
    Ok(request.page_of(&discussions.collect::<Vec<_>>(), 20))
}

pub(super) fn named<'a>(site: &'a Site, request: &Request) -> Result<&'a Pull, Reply> {
    let pull = site.find_pull(request.id("iid")).filter(|_| request.repo == PROJECT);
    pull.ok_or_else(|| not_found("Merge Request"))
}

pub(super) fn in_brief(site: &Site, pull: &Pull) -> Value {
    let (facts, project) = (&pull.facts, site.repos[PROJECT].id);
    json!({
        "id": pull.id, "iid": facts.number, "project_id": project, "web_url": facts.url,
        "title": facts.title, "description": facts.description, "author": user(&facts.author),
        "state": state(pull), "draft": facts.is_draft, "work_in_progress": facts.is_draft,
        "source_branch": facts.branch, "source_project_id": site.repos[pull.source()].id,
        "target_branch": facts.target, "target_project_id": project,
        "sha": facts.head, "merge_commit_sha": pull.merge_commit,
        "user_notes_count": pull.comments.len(),
        "created_at": LONG_AGO, "updated_at": pull.updated_at,
    })
}

fn in_full(site: &Site, pull: &Pull) -> Value {
    joined(in_brief(site, pull), json!({ "head_pipeline": pipelines::at_head(site, pull) }))
}

pub(super) fn note(pull: &Pull, comment: &Comment) -> Value {
    let note = json!({
        "id": comment.id, "type": null, "body": comment.body, "author": user(&comment.author),
        "system": false, "internal": false, "noteable_type": "MergeRequest",
        "noteable_id": pull.id, "noteable_iid": pull.facts.number,
        "created_at": comment.written_at, "updated_at": comment.written_at,
    });
    let Place::Line(path, line) = &comment.place else { return note };
    let position = json!({
        "position_type": "text", "head_sha": pull.facts.head,
        "old_path": path, "old_line": null, "new_path": path, "new_line": line,
    });
    joined(note, json!({ "type": "DiffNote", "position": position }))
}

fn state(pull: &Pull) -> &'static str {
    match pull.facts.state {
        State::Open => "opened",
        State::Merged => "merged",
        State::Closed => "closed",
    }
}

fn check_lengths(request: &Request) -> Result<(), Reply> {
    at_most(255, request, "title")?;
    at_most(1 << 20, request, "description")
}
