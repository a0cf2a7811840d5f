//! GitHub's objects, with every field that its description requires.

use serde_json::{Value, json};

use super::Rest;
use crate::support::fake::Dialect;
use crate::support::fake::exchange::joined;
use crate::support::fake::site::{PROJECT, Place, Pull, Site};
use crate::support::forge::State;

pub(super) const LONG_AGO: &str = "2020-01-01T00:00:00Z";

pub(super) fn api(site: &Site) -> String {
    format!("{}{}", site.url, Rest::API)
}

pub(super) fn repository_api(site: &Site, repo: usize) -> String {
    format!("{}/repos/{}", api(site), site.repos[repo].path)
}

pub(super) fn user(site: &Site, login: &str) -> Value {
    let url = format!("{}/users/{login}", api(site));
    let names = "avatar followers following gists starred subscriptions organizations repos \
                 events received_events";
    let user = json!({
        "login": login, "id": login.bytes().map(u64::from).sum::<u64>(), "node_id": "U_1",
        "type": if login.ends_with("[bot]") { "Bot" } else { "User" }, "site_admin": false,
        "gravatar_id": "", "html_url": format!("{}/{}", site.url, escaped(login)), "url": escaped(&url),
    });
    joined(user, urls(&escaped(&url), names))
}

pub(super) fn profile(site: &Site, login: &str) -> Value {
    let profile = json!({
        "name": null, "company": null, "blog": "", "location": null, "email": null,
        "hireable": null, "bio": null, "public_repos": 0, "public_gists": 0,
        "followers": 0, "following": 0, "created_at": LONG_AGO, "updated_at": LONG_AGO,
    });
    joined(user(site, login), profile)
}

pub(super) fn repository(site: &Site, index: usize) -> Value {
    let (repo, url, web) = (&site.repos[index], repository_api(site, index), site.web_url(index));
    let names = "archive assignees blobs branches collaborators comments commits compare contents \
                 contributors deployments downloads events forks git git_commits git_refs git_tags \
                 hooks issue_comment issue_events issues keys labels languages merges milestones \
                 notifications pulls releases stargazers statuses subscribers subscription svn \
                 tags teams trees";
    let identity = json!({
        "id": repo.id, "node_id": "R_1", "name": repo.name(), "full_name": repo.path,
        "owner": user(site, repo.owner()), "private": true, "fork": index != PROJECT,
        "url": url, "html_url": web, "clone_url": format!("{web}.git"),
        "ssh_url": format!("git@127.0.0.1:{}.git", repo.path), "default_branch": "main",
        "description": null, "homepage": null, "language": null, "license": null,
        "mirror_url": null, "archived": false, "disabled": false,
    });
    let activity = json!({
        "has_issues": true, "has_projects": false, "has_wiki": false, "has_pages": false,
        "has_downloads": false, "has_discussions": false,
        "forks": 0, "forks_count": 0, "watchers": 0, "watchers_count": 0, "stargazers_count": 0,
        "open_issues": 0, "open_issues_count": 0, "size": 1,
        "created_at": LONG_AGO, "updated_at": LONG_AGO, "pushed_at": LONG_AGO,
    });
    joined(joined(identity, activity), urls(&url, names))
}

/// As lists have it, which is without `merged`.
pub(super) fn pull_in_brief(site: &Site, pull: &Pull) -> Value {
    let facts = &pull.facts;
    let url = format!("{}/pulls/{}", repository_api(site, PROJECT), facts.number);
    let end = |repo: usize, branch: &str, commit: &str| {
        let owner = site.repos[repo].owner();
        json!({
            "label": format!("{owner}:{branch}"), "ref": branch, "sha": commit,
            "user": user(site, owner), "repo": repository(site, repo),
        })
    };
    let base = site.repos[PROJECT].branches().remove(&facts.target);
    let base = base.unwrap_or_else(|| "0".repeat(40));
    let related = "comments commits statuses issue review_comments review_comment";
    let time_if = |has_happened: bool| has_happened.then_some(&pull.updated_at);
    let brief = json!({
        "id": pull.id, "node_id": "PR_1", "number": facts.number, "url": url, "html_url": facts.url,
        "state": if facts.state == State::Open { "open" } else { "closed" },
        "title": facts.title, "body": Some(&facts.description).filter(|body| !body.is_empty()),
        "user": user(site, &facts.author), "author_association": "COLLABORATOR",
        "draft": facts.is_draft, "locked": false, "labels": [], "milestone": null, "assignee": null,
        "head": end(pull.source(), &facts.branch, &facts.head),
        "base": end(PROJECT, &facts.target, &base),
        "created_at": LONG_AGO, "updated_at": pull.updated_at,
        "closed_at": time_if(facts.state != State::Open),
        "merged_at": time_if(facts.state == State::Merged),
        "merge_commit_sha": pull.merge_commit, "auto_merge": null,
        "_links": links(&url, &format!("self html {related}")),
    });
    joined(brief, urls(&url, &format!("diff patch {related}")))
}

pub(super) fn pull(site: &Site, pull: &Pull) -> Value {
    let count = |is: fn(&Place) -> bool| pull.comments.iter().filter(|it| is(&it.place)).count();
    let details = json!({
        "merged": pull.facts.state == State::Merged, "merged_by": null,
        "mergeable": null, "mergeable_state": "unknown", "maintainer_can_modify": false,
        "comments": count(|place| *place == Place::Conversation),
        "review_comments": count(|place| matches!(place, Place::Line(..))),
        "commits": 1, "additions": 1, "deletions": 0, "changed_files": 1,
    });
    joined(pull_in_brief(site, pull), details)
}

/// A field `NAME_url` for each name. They have the right form, but lead nowhere.
pub(super) fn urls(base: &str, names: &str) -> Value {
    names.split_whitespace().map(|it| (format!("{it}_url"), format!("{base}/{it}"))).collect()
}

pub(super) fn links(base: &str, names: &str) -> Value {
    names.split_whitespace().map(|it| (it, json!({ "href": format!("{base}/{it}") }))).collect()
}

fn escaped(text: &str) -> String {
    text.replace('[', "%5B").replace(']', "%5D")
}
