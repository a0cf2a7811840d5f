//! Self-managed GitLab, with the project in a subgroup.

mod hooks;
mod issues;
mod merge_requests;
mod pipelines;
mod text;

use axum::http::Method;
use serde_json::{Value, json};

use super::exchange::{Answer, Reply, Request, Route, joined};
use super::site::{Grant, Level, PROJECT, Place, Pull, Site};
use super::webhooks::{Event, Hook, Message};
use super::{Dialect, Fake};
use crate::support::forge::{BOT, MAINTAINER};
use crate::support::random_text;

pub(crate) type GitLab = Fake<V4>;

pub(crate) struct V4;

const LONG_AGO: &str = "2020-01-01T00:00:00.000Z";

impl GitLab {
    pub(crate) fn token_with_scopes(&self, account: &str, scopes: &[&'static str]) -> String {
        self.site().issue(grant(account, scopes))
    }
}

impl Dialect for V4 {
    const KIND: &str = "gitlab";
    const PROJECT: &str = "acme/tools/app";
    const API: &str = "/api/v4";
    const PULL_REQUESTS: &str = "-/merge_requests";
    const PROTECTED_BRANCH: &str =
        "GitLab: You are not allowed to push code to protected branches on this project.";
    const LIST: &str = "GET /merge_requests";
    const CREATE: &str = "POST /merge_requests";
    const UPDATE: &str = "PUT /merge_requests/{iid}";
    const READ_COMMENTS: &str = "GET /discussions";
    const UNKNOWN_TOKEN: &str = "401 Unauthorized";
    const RATE_LIMIT_STATUSES: &[u16] = &[429];
    const RATE_LIMITED: &str = "Retry later";
    const RATE_HEADERS: [&str; 2] = ["ratelimit-remaining", "ratelimit-reset"];

    #[rustfmt::skip]
    const ROUTES: &[Route] = &[
        Route::new("GET /version", "read", version),
        Route::new("GET /user", "read", |_, request| Ok(Reply::ok(user(&request.caller.account)))),
        Route::new("GET /personal_access_tokens/self", "none", own_token),
        Route::new("GET /projects/{id}", "read", project),
        Route::new("GET /projects/{id}/repository/files/{file_path}", "read", file),
        Route::new("GET /projects/{id}/merge_requests", "read", merge_requests::list),
        Route::new("POST /projects/{id}/merge_requests", "write", merge_requests::create),
        Route::new("GET /projects/{id}/merge_requests/{iid}", "read", merge_requests::get),
        Route::new("PUT /projects/{id}/merge_requests/{iid}", "read", merge_requests::update),
        Route::new("GET /projects/{id}/merge_requests/{iid}/discussions", "read", merge_requests::discussions),
        Route::new("GET /projects/{id}/issues/{iid}", "read", issues::get),
        Route::new("GET /projects/{id}/issues/{iid}/notes", "read", issues::notes),
        Route::new("GET /projects/{id}/pipelines", "read", pipelines::list),
        Route::new("GET /projects/{id}/pipelines/{pipeline_id}/jobs", "read", pipelines::jobs),
        Route::new("GET /projects/{id}/repository/commits/{sha}/statuses", "read", pipelines::statuses),
        Route::new("POST /projects/{id}/statuses/{sha}", "write", pipelines::set_status),
        Route::new("GET /projects/{id}/hooks", "admin", hooks::list),
        Route::new("POST /projects/{id}/hooks", "admin", hooks::create),
        Route::new("PUT /projects/{id}/hooks/{hook_id}", "admin", hooks::update),
    ];

    fn grant(account: &str) -> Grant {
        grant(account, &["api"])
    }

    fn admit(site: &Site, route: &Route, request: &mut Request) -> Result<(), Reply> {
        let bearer = || request.header("authorization")?.strip_prefix("Bearer ");
        let token = request.header("private-token").or_else(bearer);
        let grant = token.and_then(|token| site.grant(token));
        request.caller = grant.ok_or_else(|| Self::error(401, Self::UNKNOWN_TOKEN))?.clone();

        let role: Level = route.needs.parse().unwrap();
        let has = |scope| request.caller.scopes.contains(&scope);
        if role > Level::None && !has("api") && !(request.method == Method::GET && has("read_api"))
        {
            let why = "The request requires higher privileges than provided by the access token.";
            let body =
                json!({ "error": "insufficient_scope", "error_description": why, "scope": "api" });
            return Err(Reply::new(403, body));
        }
        if let Some(id) = request.places.get("id") {
            let repo = site.repos.iter().position(|it| it.path == *id || it.id.to_string() == *id);
            request.repo = repo.ok_or_else(|| not_found("Project"))?;
            request.caller = request.caller.in_repo(&site.repos[request.repo]);
        }
        if request.caller.role < role { Err(Self::error(403, "403 Forbidden")) } else { Ok(()) }
    }

    fn error(status: u16, message: &str) -> Reply {
        Reply::new(status, json!({ "message": message }))
    }

    /// It leaves out the totals, as GitLab does for long lists.
    fn stamp(request: &Request, reply: Reply) -> Reply {
        let meta = json!({ "correlation_id": random_text(26), "version": "1" });
        let reply = reply.with("x-gitlab-meta", &meta);
        let page = request.query("page").and_then(|page| page.parse().ok()).unwrap_or(1);
        if reply.has("link") { reply.with("x-next-page", &(page + 1)) } else { reply }
    }

    fn entitle(pull: &mut Pull, title: &str) {
        text::entitle(pull, title);
    }

    fn describe(site: &mut Site, number: u64, description: &str) {
        text::describe(site.touch(number), description);
    }

    fn closed_by(text: &str) -> Vec<u64> {
        text::closed_by(text)
    }

    fn runs_ci_for(pull: &Pull) -> usize {
        pull.source()
    }

    fn share_ids(_one: &Place, _other: &Place) -> bool {
        true
    }

    fn message(site: &Site, hook: &Hook, event: &Event) -> Option<Message> {
        hooks::message(site, hook, event)
    }
}

/// The maintainer is a Maintainer, the bot a Developer and the visitor a Reporter.
fn grant(account: &str, scopes: &[&'static str]) -> Grant {
    let role = match account {
        MAINTAINER => Level::Admin,
        BOT => Level::Write,
        _ => Level::Read,
    };
    let git = scopes.iter().map(|&scope| match scope {
        "api" | "write_repository" => Level::Write,
        "read_api" | "read_repository" => Level::Read,
        _ => Level::None,
    });
    let git = git.max().unwrap_or_default();
    Grant {
        token: format!("glpat-{}", random_text(20)),
        account: account.to_owned(),
        role,
        permissions: ["contents", "workflows"].map(|name| (name.to_owned(), git)).into(),
        scopes: scopes.to_vec(),
        ..Grant::default()
    }
}

fn version(_site: &mut Site, _request: &Request) -> Answer {
    Ok(Reply::ok(json!({ "version": "19.0.0", "revision": "0a1b2c3d4e5", "enterprise": false })))
}

fn own_token(_site: &mut Site, request: &Request) -> Answer {
    let caller = &request.caller;
    Ok(Reply::ok(json!({
        "id": 1, "name": "holdbay", "scopes": caller.scopes, "user_id": user(&caller.account)["id"],
        "active": true, "revoked": false, "created_at": LONG_AGO, "expires_at": "2099-01-01",
    })))
}

/// The role comes from the group, so the project's own membership is null.
fn project(site: &mut Site, request: &Request) -> Answer {
    let level = match request.caller.role {
        Level::Admin => 40,
        Level::Write => 30,
        Level::Read | Level::None => 20,
    };
    let access = json!({ "project_access": null, "group_access": { "access_level": level } });
    let mut project = joined(
        project_in_brief(site, request.repo),
        json!({
            "permissions": access, "visibility": "private", "archived": false,
            "merge_requests_enabled": true, "merge_requests_access_level": "enabled",
            "jobs_enabled": true, "builds_access_level": "enabled", "ci_config_path": "",
            "auto_devops_enabled": false, "only_allow_merge_if_pipeline_succeeds": false,
        }),
    );
    if request.repo != PROJECT {
        project["forked_from_project"] = project_in_brief(site, PROJECT);
    }
    Ok(Reply::ok(project))
}

/// Without the content.
fn file(site: &mut Site, request: &Request) -> Answer {
    let (path, revision) = (&request.places["file_path"], request.query("ref").unwrap_or_default());
    if !site.repos[request.repo].has(&format!("{revision}:{path}")) {
        return Err(not_found("File"));
    }
    Ok(Reply::ok(json!({ "file_path": path, "ref": revision })))
}

fn project_in_brief(site: &Site, index: usize) -> Value {
    let (repo, url) = (&site.repos[index], site.web_url(index));
    json!({
        "id": repo.id, "name": repo.name(), "path": repo.name(), "path_with_namespace": repo.path,
        "default_branch": "main", "web_url": url, "http_url_to_repo": format!("{url}.git"),
    })
}

fn user(name: &str) -> Value {
    let id = name.bytes().map(u64::from).sum::<u64>();
    json!({ "id": id, "username": name, "name": name.to_uppercase(), "state": "active", "bot": name == BOT })
}

fn not_found(what: &str) -> Reply {
    V4::error(404, &format!("404 {what} Not Found"))
}

fn required<'a>(request: &'a Request, field: &str) -> Result<&'a str, Reply> {
    let missing = || Reply::new(400, json!({ "error": format!("{field} is missing") }));
    request.text(field).ok_or_else(missing)
}

fn at_most(characters: usize, request: &Request, field: &str) -> Result<(), Reply> {
    if request.text(field).is_some_and(|text| text.chars().count() > characters) {
        let fault = format!("is too long (maximum is {characters} characters)");
        return Err(Reply::new(400, json!({ "message": { field: [fault] } })));
    }
    Ok(())
}
