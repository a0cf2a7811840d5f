//! Changing a repo's address, credential or way of promotion.

use super::limits;
use crate::forge::Address;
use crate::model::{
    Action, BranchName, BranchPattern, ForgeKind, GitIdentity, PromotionSettings, Repo, RepoName,
};
use crate::store::{ChangeFilter, Lock};
use crate::{Admin, Credential, Error, Gateway, Result};

/// What `None` stands for stays as it is.
#[derive(Debug, Default)]
pub struct ChangeRepo {
    pub url: Option<String>,
    pub forge: Option<ForgeKind>,
    pub credential: Option<CredentialChange>,
    pub default_branch: Option<BranchName>,
    pub branch_pattern: Option<BranchPattern>,
    pub promotion: PromotionChange,
}

#[derive(Debug)]
pub enum CredentialChange {
    Bot(Credential),
    PersonsOwn,
}

/// What `None` stands for stays as it is. An empty text takes a fork or a key away.
#[derive(Debug, Default)]
pub struct PromotionChange {
    pub squash: Option<bool>,
    pub sign_off: Option<bool>,
    pub draft: Option<bool>,
    pub fast_forward: Option<bool>,
    pub fork: Option<String>,
    pub signing_key: Option<String>,
    pub committer: Option<GitIdentity>,
}

impl PromotionChange {
    pub(super) fn applied_to(&self, before: PromotionSettings) -> PromotionSettings {
        let text = |new: &Option<String>, old: Option<String>| {
            new.clone().or(old).filter(|text| !text.is_empty())
        };
        PromotionSettings {
            squash: self.squash.unwrap_or(before.squash),
            sign_off: self.sign_off.unwrap_or(before.sign_off),
            draft: self.draft.unwrap_or(before.draft),
            fast_forward: self.fast_forward.unwrap_or(before.fast_forward),
            fork: text(&self.fork, before.fork),
            signing_key: text(&self.signing_key, before.signing_key),
            committer: self.committer.clone().or(before.committer),
        }
    }
}

impl Gateway {
    /// A new address, credential or key is tried first, and kept only if it works.
    pub async fn change_repo(
        &self,
        admin: &Admin,
        name: &RepoName,
        change: ChangeRepo,
    ) -> Result<Repo> {
        // A node cannot join again while it holds a lock, and the forge may be slow to answer.
        self.0.store.unless_cut_off(self.try_and_change_repo(admin, name, change)).await
    }

    async fn try_and_change_repo(
        &self,
        admin: &Admin,
        name: &RepoName,
        change: ChangeRepo,
    ) -> Result<Repo> {
        let id = self.repo(name).await?.id;
        let _mirror = self.0.store.lock(Lock::Mirror(id)).await;
        let before = self.0.store.read().await?.repo(id).await?;
        limits::ensure_may_change(admin, &before, &change)?;
        let mut repo = before.clone();
        if let Some(branch) = &change.default_branch {
            self.mirror(&repo.folder).require_tip(branch).await?;
            repo.default_branch = branch.clone();
        }
        repo.branch_pattern = change.branch_pattern.clone().unwrap_or(repo.branch_pattern);
        repo.promotion = change.promotion.applied_to(repo.promotion);
        if change.promotion.signing_key.is_some() {
            self.try_signing(&repo.promotion).await?;
        }
        if change.concerns_the_forge() {
            self.reconnect(&mut repo, &change).await?;
        }

        let mut tx = self.0.store.write().await?;
        tx.update_repo(&repo).await?;
        if before.promotion.squash != repo.promotion.squash {
            // Whether a secret in history blocks depends on it.
            for open in tx.changes(ChangeFilter::OpenIn(id)).await? {
                tx.settle(open.id).await?;
            }
        }
        let detail = format!("changed {name}: {}", differences(&before, &repo));
        tx.log(admin.actor().did(Action::RepoChanged, detail).in_repo(name)).await?;
        tx.commit().await?;
        if let Some(old) = before.credential.filter(|old| repo.credential.as_ref() != Some(old)) {
            self.0.credentials.forget(&old)?;
        }
        Ok(repo)
    }

    async fn reconnect(&self, repo: &mut Repo, change: &ChangeRepo) -> Result<()> {
        let url = change.url.as_ref().unwrap_or(&repo.url);
        let is_same_host = host_of(url)? == host_of(&repo.url)?;
        let credential = match &change.credential {
            Some(_) => change.new_credential().cloned(),
            None if repo.credential.is_some() && !is_same_host && host_of(url)?.is_some() => {
                return Err(Error::refused("the bot's token was given for another host")
                    .with_hint("Give a token for the new one too, or pass --forget-token."));
            }
            None => self.0.credentials.of(repo)?,
        };
        let kind = change.forge.or(is_same_host.then_some(repo.forge));
        let reached = self.reach(url, kind, credential, &mut repo.promotion).await?;
        repo.url = reached.connection.address.to_string();
        repo.forge = reached.connection.kind;
        (repo.account, repo.warnings) = (reached.access.account, reached.access.warnings);
        if change.credential.is_some() {
            let kept = change.new_credential().map(|new| self.0.credentials.keep(new));
            repo.credential = kept.transpose()?;
        }
        Ok(())
    }
}

impl ChangeRepo {
    pub(super) fn new_credential(&self) -> Option<&Credential> {
        match &self.credential {
            Some(CredentialChange::Bot(credential)) => Some(credential),
            Some(CredentialChange::PersonsOwn) | None => None,
        }
    }

    fn concerns_the_forge(&self) -> bool {
        self.url.is_some()
            || self.forge.is_some()
            || self.credential.is_some()
            || self.promotion.fork.is_some()
    }
}

fn host_of(url: &str) -> Result<Option<url::Origin>> {
    Ok(url.parse::<Address>()?.web_url().map(|url| url.origin()))
}

fn differences(before: &Repo, after: &Repo) -> String {
    let settings = |repo: &Repo| {
        let promotion = &repo.promotion;
        let on = |is_on: bool| if is_on { "on" } else { "off" };
        [
            format!("address {}", repo.url),
            format!("forge {}", repo.forge),
            format!("base {}", repo.default_branch),
            format!("branches {}", repo.branch_pattern),
            format!("squash {}", on(promotion.squash)),
            format!("sign-off {}", on(promotion.sign_off)),
            format!("draft {}", on(promotion.draft)),
            format!("fast-forward {}", on(promotion.fast_forward)),
            format!("fork {}", promotion.fork.as_deref().unwrap_or("none")),
            format!("signing key {}", promotion.signing_key.as_deref().unwrap_or("none")),
            format!(
                "committer {}",
                promotion.committer.clone().unwrap_or_else(GitIdentity::holdbay)
            ),
        ]
    };
    let old = settings(before);
    let identity =
        (before.credential != after.credential).then(|| format!("acts as the {}", after.acts_as()));
    let changed = settings(after).into_iter().filter(|setting| !old.contains(setting));
    let changed: Vec<String> = changed.chain(identity).collect();
    if changed.is_empty() { "nothing differs".to_owned() } else { changed.join(", ") }
}
