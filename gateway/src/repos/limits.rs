//! What only the operator may set on a repo.
//!
//! An admin is trusted with the team's repos, and not with the server's machine. Git without a
//! bot's token runs with the keys, helpers and files of the server's user, and a stored token may
//! open more than the repository that it was given for. So an admin who names an address brings
//! the token for it, and a token works only over HTTP.

use super::{AddRepo, ChangeRepo, CredentialChange, PromotionChange};
use crate::forge::Address;
use crate::model::Repo;
use crate::{Admin, Credential, Result};

pub(super) fn ensure_may_add(admin: &Admin, new: &AddRepo) -> Result<()> {
    ensure_may_name(admin, new.credential.as_ref(), &new.promotion)?;
    if new.credential.is_none() {
        ensure_operator_or_token(admin, "add a repo that uses the server's files or credentials")?;
    }
    Ok(())
}

pub(super) fn ensure_may_change(admin: &Admin, repo: &Repo, change: &ChangeRepo) -> Result<()> {
    let (brought, before) = (change.new_credential(), &repo.promotion);
    ensure_may_name(admin, brought, &change.promotion)?;
    if matches!(change.credential, Some(CredentialChange::PersonsOwn)) {
        admin.ensure_operator("have a repo use the server's own git credentials")?;
    }

    let after = change.promotion.applied_to(before.clone());
    let url = change.url.as_deref().map(str::parse::<Address>).transpose()?;
    let is_redirected = url.is_some_and(|url| url.as_str() != repo.url)
        || (after.fork.is_some() && after.fork != before.fork);
    if is_redirected && brought.is_none() {
        ensure_operator_or_token(admin, "take a repo's credentials to another address")?;
    }
    let pushes_further = (after.fast_forward && !before.fast_forward) || after.fork != before.fork;
    if pushes_further && brought.is_none() && repo.credential.is_none() {
        ensure_operator_or_token(admin, "widen what the server's own git credentials push to")?;
    }
    if before.signing_key.is_some() && (is_redirected || after.committer != before.committer) {
        admin.ensure_operator("change where, or for whom, a key on the server signs")?;
    }
    Ok(())
}

fn ensure_may_name(
    admin: &Admin,
    credential: Option<&Credential>,
    promotion: &PromotionChange,
) -> Result<()> {
    if matches!(credential, Some(Credential::Variable(_) | Credential::Command(_))) {
        admin.ensure_operator("have the server read a variable or run a command")?;
    }
    if promotion.signing_key.is_some() {
        admin.ensure_operator("name a key on the server")?;
    }
    Ok(())
}

fn ensure_operator_or_token(admin: &Admin, action: &str) -> Result<()> {
    admin.ensure_operator(action).map_err(|refusal| {
        refusal.with_hint(
            "Give an https address together with a bot's token, or use the `holdbay` command on \
             the server's machine.",
        )
    })
}
