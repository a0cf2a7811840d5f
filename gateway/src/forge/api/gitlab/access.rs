//! What a token may do on GitLab.

use gitlab::api::personal_access_tokens::PersonalAccessTokenSelf;
use gitlab::api::users::CurrentUser;
use serde::Deserialize;

use super::client::{Client, Memberships};
use crate::Token;
use crate::forge::Access;
use crate::forge::api::fault::{Fault, Outcome};
use crate::forge::api::{push_probe, verdict};

const DEVELOPER: u32 = 30;
const MAINTAINER: u32 = 40;
const OWNER: u32 = 50;
/// No narrower scope opens merge requests. It takes in all the others here.
const PROMOTING_SCOPE: &str = "api";
const USEFUL_SCOPES: [&str; 5] =
    [PROMOTING_SCOPE, "read_api", "read_repository", "write_repository", "read_user"];

#[derive(Deserialize)]
struct User {
    username: String,
    is_admin: Option<bool>,
}

#[derive(Deserialize)]
struct TokenFacts {
    scopes: Vec<String>,
}

pub(super) async fn inspect(client: &Client, token: &Token, pushes_here: bool) -> Outcome<Access> {
    let mut warnings = Vec::new();
    let endpoint = PersonalAccessTokenSelf::builder().build();
    match client.ask(endpoint).await {
        Ok(TokenFacts { scopes }) if scopes.iter().any(|scope| scope == PROMOTING_SCOPE) => {
            warnings.extend(verdict::needless_scopes(&scopes, &USEFUL_SCOPES));
        }
        Ok(_) => return Err(verdict::lacks_scope(PROMOTING_SCOPE)),
        Err(fault) if fault.says("insufficient_scope") => {
            return Err(verdict::lacks_scope(PROMOTING_SCOPE));
        }
        // An OAuth token cannot ask this. A bad token fails the next request too.
        Err(Fault::Answered { status, .. }) if status.is_client_error() => {}
        Err(fault) => return Err(fault),
    }

    let endpoint = CurrentUser::builder().build();
    let user: User = client.ask(endpoint).await?;
    let project = client.project(&client.location.path).await?;
    if project.archived == Some(true) {
        return Err(verdict::archived());
    }
    if project.merge_requests_access_level.as_deref() == Some("disabled") {
        return Err(verdict::takes_no_pull_requests());
    }
    let level = project.permissions.and_then(highest_level);
    // A role that comes through a shared group is not listed, so git has the last word.
    if pushes_here && level < Some(DEVELOPER) {
        let is_refused = push_probe::is_refused(&client.transport, &client.location, token).await?;
        if is_refused {
            return Err(verdict::may_not_push("Developer"));
        }
    }
    match level {
        Some(OWNER..) => warnings.push(verdict::high_role("an owner", "Developer")),
        Some(MAINTAINER..) => warnings.push(verdict::high_role("a maintainer", "Developer")),
        _ => {}
    }
    if user.is_admin == Some(true) {
        warnings.push(verdict::site_admin());
    }
    Ok(Access { account: Some(user.username), warnings })
}

fn highest_level(Memberships { project_access, group_access }: Memberships) -> Option<u32> {
    project_access.into_iter().chain(group_access).map(|member| member.access_level).max()
}
