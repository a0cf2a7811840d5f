//! What a token may do on Gitea.

use serde::de::IgnoredAny;

use super::Gitea;
use crate::forge::Access;
use crate::forge::api::fault::{Fault, Outcome, OutcomeExt};
use crate::forge::api::github_style::{Repository, User};
use crate::forge::api::{push_probe, verdict};

const PROMOTING_SCOPE: &str = "write:repository";
const USEFUL_SCOPES: [&str; 5] =
    [PROMOTING_SCOPE, "read:issue", "write:issue", "read:user", "public-only"];

pub(super) async fn inspect(gitea: &Gitea, pushes_here: bool) -> Outcome<Access> {
    let Gitea { client, transport, location, token } = gitea;
    // Without the scope `read:user`, the account stays unnamed.
    let user: Option<User> = client.get("/user").await.unless_denied()?;
    let repository: Repository = client.get(&gitea.route("")).await?;
    repository.check_usable()?;
    if pushes_here && !repository.permissions.push {
        return Err(verdict::may_not_push("Write"));
    }

    // A token cannot ask for its own scopes, but Gitea lists them when it refuses a request.
    let mut warnings = Vec::new();
    let mut scopes = None;
    match client.get::<IgnoredAny>("/notifications/new").await {
        Ok(_) => warnings.push(format!(
            "The token has scopes that Holdbay does not need: it can read notifications. \
             Make one with only {PROMOTING_SCOPE}, read:issue and read:user."
        )),
        Err(fault) if fault.is_denial() => scopes = scopes_named_in(&fault),
        Err(fault) => return Err(fault),
    }
    let can_promote = match &scopes {
        Some(scopes) => scopes.iter().any(|scope| scope == PROMOTING_SCOPE),
        None => !pushes_here || !push_probe::is_refused(transport, location, token).await?,
    };
    if !can_promote {
        return Err(verdict::lacks_scope(PROMOTING_SCOPE));
    }
    if let Some(scopes) = &scopes {
        warnings.extend(verdict::needless_scopes(scopes, &USEFUL_SCOPES));
        if !scopes.iter().any(|scope| scope.ends_with(":issue")) {
            warnings.push(
                "The token cannot read comments. Make one that also has the scope read:issue."
                    .to_owned(),
            );
        }
    }
    if repository.permissions.admin {
        warnings.push(verdict::high_role("the owner or an admin", "Write"));
    }
    if user.as_ref().is_some_and(|user| user.site_admin) {
        warnings.push(verdict::site_admin());
    }
    Ok(Access { account: user.map(|user| user.login), warnings })
}

fn scopes_named_in(refusal: &Fault) -> Option<Vec<String>> {
    let Fault::Answered { words, .. } = refusal else { return None };
    let (_, scopes) = words.split_once("token scope=")?;
    Some(scopes.split(',').map(|scope| scope.trim().to_owned()).collect())
}

#[cfg(test)]
mod tests {
    use http::StatusCode;

    use super::*;

    #[test]
    fn scopes_are_read_from_a_refusal_that_names_them() {
        let scopes = |words: &str| {
            scopes_named_in(&Fault::Answered { status: StatusCode::FORBIDDEN, words: words.into() })
        };
        let named = scopes("required=[read:notification], token scope=read:issue,read:user");
        assert_eq!(named.unwrap(), ["read:issue", "read:user"]);
        assert_eq!(scopes("token does not have at least one of required scope(s)"), None);
    }
}
