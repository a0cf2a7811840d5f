//! What a token may do on GitHub.

use http::StatusCode;
use serde::de::IgnoredAny;
use serde_json::json;

use super::GitHub;
use crate::forge::Access;
use crate::forge::api::fault::{Fault, Outcome, OutcomeExt};
use crate::forge::api::github_style::{Repository, User};
use crate::forge::api::{push_probe, transport, verdict};

/// A classic token needs `repo` or `public_repo`, and `workflow` to push changes to CI.
const USEFUL_SCOPES: [&str; 4] = ["repo", "public_repo", "repo:status", "workflow"];

pub(super) async fn inspect(github: &GitHub, pushes_here: bool) -> Outcome<Access> {
    // An App's token has no user.
    let reply = github.client.get_reply("/user".to_owned()).await.unless_denied()?;
    let user: Option<User> = reply.as_ref().map(transport::parse).transpose()?;
    let scopes = reply.as_ref().and_then(|reply| reply.headers().get("x-oauth-scopes"));
    let scopes: Option<Vec<&str>> = (scopes.and_then(|scopes| scopes.to_str().ok()))
        .map(|scopes| scopes.split([',', ' ']).filter(|scope| !scope.is_empty()).collect());
    let repository: Repository = github.client.get(&github.route("")).await?;
    let role = &repository.permissions;

    repository.check_usable()?;
    if pushes_here && user.is_some() && !role.push {
        return Err(verdict::may_not_push("Write"));
    }
    let mut warnings = Vec::new();
    match &scopes {
        Some(scopes) => {
            if !scopes.contains(&"repo") && (repository.private || !scopes.contains(&"public_repo"))
            {
                return Err(verdict::lacks_scope("repo"));
            }
            warnings.push(
                "This is a classic token, which reaches every repository that its account can. \
                 Use a GitHub App, or a fine-grained token for this one."
                    .to_owned(),
            );
            warnings.extend(verdict::needless_scopes(scopes, &USEFUL_SCOPES));
        }
        None => try_permissions(github, &repository, pushes_here).await?,
    }
    if role.admin || role.maintain {
        let held = if role.admin { "an admin" } else { "a maintainer" };
        warnings.push(verdict::high_role(held, "Write"));
    }
    if user.as_ref().is_some_and(|user| user.site_admin) {
        warnings.push(verdict::site_admin());
    }
    Ok(Access { account: user.map(|user| user.login), warnings })
}

/// No API tells what a fine-grained token or an App's was granted, so both are tried.
async fn try_permissions(
    github: &GitHub,
    repository: &Repository,
    pushes_here: bool,
) -> Outcome<()> {
    let GitHub { client, transport, location, token } = github;
    if pushes_here && push_probe::is_refused(transport, location, token).await? {
        return Err(Fault::refusal(
            "the token may not push to the repository",
            "Give it the permission Contents: read and write.",
        ));
    }
    // No pull request can go from a branch to itself, but GitHub checks the permission first.
    let branch = &repository.default_branch;
    let request = json!({"title": "Holdbay's permission check", "head": branch, "base": branch});
    match client.post::<IgnoredAny>(&github.route("/pulls"), &request).await {
        Err(fault) if fault.is(StatusCode::FORBIDDEN) => Err(Fault::refusal(
            format!("the token may not open pull requests: {fault}"),
            "Give it the permission Pull requests: read and write.",
        )),
        Err(fault) if !fault.is(StatusCode::UNPROCESSABLE_ENTITY) => Err(fault),
        _ => Ok(()),
    }
}
