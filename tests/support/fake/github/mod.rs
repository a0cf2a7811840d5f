//! GitHub Enterprise Server, after its OpenAPI description.

mod app;
mod checks;
mod comments;
#[cfg(feature = "service-tests")]
pub(crate) mod description;
mod hooks;
mod issues;
mod pulls;
mod shapes;

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

pub(crate) use self::app::{APP_ID, App};
use super::exchange::{Answer, Reply, Request, Route, joined};
use super::site::{Grant, Level, PROJECT, Place, Pull, Site, without_code};
use super::webhooks::{Event, Hook, Message};
use super::{Dialect, Fake};
use crate::support::forge::{BOT, MAINTAINER};
use crate::support::random_text;

pub(crate) type GitHub = Fake<Rest>;

pub(crate) struct Rest;

const VERSION: &str = "3.19.0";

impl Dialect for Rest {
    const KIND: &str = "github";
    const PROJECT: &str = "acme/app";
    const API: &str = "/api/v3";
    const PULL_REQUESTS: &str = "pull";
    const PROTECTED_BRANCH: &str = "GH013: Repository rule violations found";
    const LIST: &str = "GET /pulls";
    const CREATE: &str = "POST /pulls";
    const UPDATE: &str = "PATCH /pulls/{pull_number}";
    const READ_COMMENTS: &str = "GET /reviews";
    const UNKNOWN_TOKEN: &str = "Bad credentials";
    const RATE_LIMIT_STATUSES: &[u16] = &[403, 429];
    const RATE_LIMITED: &str = "API rate limit exceeded";
    const RATE_HEADERS: [&str; 2] = ["x-ratelimit-remaining", "x-ratelimit-reset"];

    #[rustfmt::skip]
    const ROUTES: &[Route] = &[
        Route::new("GET /meta", "nothing", meta),
        Route::new("GET /user", "token", user),
        Route::new("POST /app/installations/{installation_id}/access_tokens", "app", app::mint),
        Route::new("DELETE /installation/token", "token", app::revoke),
        Route::new("GET /repos/{owner}/{repo}", "metadata:read", repository),
        Route::new("GET /repos/{owner}/{repo}/installation", "app", app::installation),
        Route::new("GET /repos/{owner}/{repo}/pulls", "pull_requests:read", pulls::list),
        Route::new("POST /repos/{owner}/{repo}/pulls", "pull_requests:write", pulls::create),
        Route::new("GET /repos/{owner}/{repo}/pulls/{pull_number}", "pull_requests:read", pulls::get),
        Route::new("PATCH /repos/{owner}/{repo}/pulls/{pull_number}", "pull_requests:write", pulls::update),
        Route::new("GET /repos/{owner}/{repo}/pulls/{pull_number}/comments", "pull_requests:read", comments::on_lines),
        Route::new("GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews", "pull_requests:read", comments::reviews),
        Route::new("GET /repos/{owner}/{repo}/issues/{issue_number}", "issues:read", issues::get),
        Route::new("GET /repos/{owner}/{repo}/issues/{issue_number}/comments", "metadata:read", issues::conversation),
        Route::new("POST /repos/{owner}/{repo}/statuses/{sha}", "statuses:write", checks::set_status),
        Route::new("GET /repos/{owner}/{repo}/commits/{ref}/status", "statuses:read", checks::combined_status),
        Route::new("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", "checks:read", checks::runs),
        Route::new("GET /repos/{owner}/{repo}/hooks", "repository_hooks:read", hooks::list),
        Route::new("POST /repos/{owner}/{repo}/hooks", "repository_hooks:write", hooks::create),
        Route::new("PATCH /repos/{owner}/{repo}/hooks/{hook_id}", "repository_hooks:write", hooks::update),
    ];

    /// The maintainer's is a classic token, and the others are fine-grained.
    fn grant(account: &str) -> Grant {
        let writing = "metadata:read checks:read issues:read \
                       contents:write pull_requests:write statuses:write";
        let everything = format!("{writing} workflows:write repository_hooks:write");
        let fine_grained = format!("github_pat_{}_{}", random_text(22), random_text(59));
        let (token, role, permissions, scopes) = match account {
            MAINTAINER => {
                let scopes = vec!["admin:org", "delete_repo", "repo", "workflow"];
                (crate::support::github_token(), Level::Admin, &*everything, scopes)
            }
            BOT => (fine_grained, Level::Write, writing, Vec::new()),
            _ => (fine_grained, Level::Read, writing, Vec::new()),
        };
        let (account, permissions) = (account.to_owned(), self::permissions(permissions).collect());
        Grant { token, account, role, permissions, scopes, ..Grant::default() }
    }

    fn admit(site: &Site, route: &Route, request: &mut Request) -> Result<(), Reply> {
        if request.header("user-agent").is_none() {
            return Err(Self::error(403, "Please make sure your request has a User-Agent header"));
        }
        let credential = request.header("authorization").and_then(|it| it.split_once(' '));
        match (route.needs, credential.map(|(_scheme, token)| token)) {
            ("nothing", None) => {}
            (_, None) => return Err(Self::error(401, "Requires authentication")),
            ("app", Some(token)) => {
                app::verify(site, token).map_err(|why| Self::error(401, why))?;
            }
            (_, Some(token)) => {
                let grant =
                    site.grant(token).ok_or_else(|| Self::error(401, Self::UNKNOWN_TOKEN))?;
                request.caller = grant.clone();
            }
        }
        if let Some(name) = request.places.get("repo") {
            let path = format!("{}/{name}", request.places["owner"]);
            let mut repos = site.repos.iter();
            let repo = repos.position(|repo| repo.path == path && request.caller.reaches(repo));
            request.repo = repo.ok_or_else(not_found)?;
            request.caller = request.caller.in_repo(&site.repos[request.repo]);
        }
        match permissions(route.needs).next() {
            Some((name, level)) if !request.caller.may(&name, level) => Err(forbidden(request)),
            _ => Ok(()),
        }
    }

    fn error(status: u16, message: &str) -> Reply {
        let help = "https://docs.github.com/rest";
        let body =
            json!({ "message": message, "documentation_url": help, "status": status.to_string() });
        Reply::new(status, body)
    }

    fn stamp(request: &Request, reply: Reply) -> Reply {
        let reply = (reply.with("x-github-enterprise-version", VERSION))
            .with("x-github-media-type", "github.v3; format=json")
            .with("x-github-request-id", &random_text(16))
            .with("x-ratelimit-remaining", "4999")
            .with("x-ratelimit-reset", &(super::site::now() + 3600));
        match &request.caller.scopes[..] {
            [] => reply,
            scopes => reply.with("x-oauth-scopes", &scopes.join(", ")),
        }
    }

    #[cfg(feature = "service-tests")]
    fn departures(route: &Route, request: &Request, reply: &Reply) -> Vec<String> {
        let operation = description::Operation::named(route.name);
        let of_request = operation.check_request(&request.url, &request.body);
        [of_request, operation.check_reply(reply.status, &reply.body)].concat()
    }

    fn entitle(pull: &mut Pull, title: &str) {
        title.clone_into(&mut pull.facts.title);
    }

    fn describe(site: &mut Site, number: u64, description: &str) {
        description.clone_into(&mut site.touch(number).facts.description);
    }

    fn closed_by(text: &str) -> Vec<u64> {
        static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(?:acme/app)?#(\d+)")
                .unwrap()
        });
        CLOSING.captures_iter(&without_code(text)).map(|it| it[1].parse().unwrap()).collect()
    }

    fn runs_ci_for(_pull: &Pull) -> usize {
        PROJECT
    }

    fn share_ids(one: &Place, other: &Place) -> bool {
        std::mem::discriminant(one) == std::mem::discriminant(other)
    }

    fn message(site: &Site, hook: &Hook, event: &Event) -> Option<Message> {
        hooks::message(site, hook, event)
    }
}

/// Reads a list such as `contents:write checks:read`.
pub(crate) fn permissions(list: &str) -> impl Iterator<Item = (String, Level)> {
    let pairs = list.split(' ').filter_map(|permission| permission.split_once(':'));
    pairs.map(|(name, level)| (name.to_owned(), level.parse().unwrap()))
}

fn meta(_site: &mut Site, _request: &Request) -> Answer {
    Ok(Reply::ok(
        json!({ "verifiable_password_authentication": true, "installed_version": VERSION }),
    ))
}

fn user(site: &mut Site, request: &Request) -> Answer {
    if app::is_installation(&request.caller) {
        return Err(forbidden(request));
    }
    Ok(Reply::ok(shapes::profile(site, &request.caller.account)))
}

/// Its `permissions` are the account's, whatever the token's are. An installation has no account.
fn repository(site: &mut Site, request: &Request) -> Answer {
    let is = |role| !app::is_installation(&request.caller) && request.caller.role >= role;
    let (admin, push, pull) = (is(Level::Admin), is(Level::Write), is(Level::Read));
    let rights =
        json!({ "admin": admin, "maintain": admin, "push": push, "triage": push, "pull": pull });
    let more = json!({ "permissions": rights, "subscribers_count": 1, "network_count": 1 });
    Ok(Reply::ok(joined(shapes::repository(site, request.repo), more)))
}

fn not_found() -> Reply {
    Rest::error(404, "Not Found")
}

fn forbidden(request: &Request) -> Reply {
    let is_app = app::is_installation(&request.caller);
    let who = if is_app { "integration" } else { "personal access token" };
    Rest::error(403, &format!("Resource not accessible by {who}"))
}

/// A duplicate and a mistake differ only in this message.
fn invalid(resource: &str, message: &str) -> Reply {
    let errors =
        json!({ "errors": [{ "resource": resource, "code": "custom", "message": message }] });
    Reply::new(422, joined(Rest::error(422, "Validation Failed").body, errors))
}

fn at_most(characters: usize, resource: &str, request: &Request, field: &str) -> Result<(), Reply> {
    if request.text(field).is_some_and(|text| text.chars().count() > characters) {
        let message = format!("{field} is too long (maximum is {characters} characters)");
        return Err(invalid(resource, &message));
    }
    Ok(())
}
