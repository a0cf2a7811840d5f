//! Adding, changing and removing repos.

use std::fs;
use std::path::Path;

use holdbay_config::nearest_name;

use crate::data_dir::{SCRATCH_PREFIX, ignore_missing, sync_path};
use crate::forge::Remote;
use crate::mirror::{FIRST_FETCH_TIME_LIMIT, Mirror};
use crate::model::{Action, BranchName, BranchPattern, ForgeKind, Repo, RepoName};
use crate::store::{ChangeFilter, Lock, NewRepo, Tx};
use crate::token::random_text;
use crate::{Error, Gateway, Person, Result, Token, blocking};

#[derive(Debug)]
pub struct AddRepo {
    pub name: RepoName,
    pub url: String,
    pub forge: ForgeKind,
    pub token: Option<Token>,
    pub branch_pattern: BranchPattern,
}

/// What `None` stands for stays as it is.
#[derive(Debug, Default)]
pub struct ChangeRepo {
    pub url: Option<String>,
    pub credential: Option<CredentialChange>,
    pub default_branch: Option<BranchName>,
    pub branch_pattern: Option<BranchPattern>,
}

#[derive(Debug)]
pub enum CredentialChange {
    BotToken(Token),
    PersonsOwn,
}

impl Gateway {
    /// Returns once the mirror is usable. If it fails or is dropped, nothing is left behind.
    pub async fn add_repo(
        &self,
        person: &Person,
        new: AddRepo,
        mut on_progress: impl FnMut(&str),
    ) -> Result<Repo> {
        ensure_name_is_free(&mut self.0.store.read().await?, &new.name).await?;
        new.token.as_ref().map(check_token).transpose()?;
        let mut remote = Remote { git: &self.0.git, address: new.url.parse()?, token: new.token };

        let scratch =
            tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir_in(self.0.data.scratch())?;
        let mirror = scratch.path().join("mirror.git");
        Mirror::create(&mirror)?;
        let default_branch = remote.discover(&mirror).await?;
        let show = |line: &str| on_progress(&holdbay_reviewer::text::safe_line(line));
        remote.fetch(&mirror, FIRST_FETCH_TIME_LIMIT, show).await?;

        let mut tx = self.0.store.write().await?;
        ensure_name_is_free(&mut tx, &new.name).await?;
        let folder = format!("{}-{}", new.name, random_text(8).to_lowercase());
        let credential = remote.token.map(|token| self.0.credentials.keep(&token)).transpose()?;
        let row = NewRepo {
            name: &new.name,
            url: remote.address.as_str(),
            forge: new.forge,
            default_branch: &default_branch,
            branch_pattern: &new.branch_pattern,
            folder: &folder,
            credential: credential.as_deref(),
        };
        let repo = tx.insert_repo(&row).await?;
        let detail = format!("added {} from {}", repo.name, repo.url);
        tx.log(person.actor().did(Action::RepoAdded, detail).in_repo(&repo.name)).await?;
        move_into_place(&mirror, &self.0.data.mirror(&folder))?;
        tx.commit().await?;
        Ok(repo)
    }

    pub async fn repos(&self) -> Result<Vec<Repo>> {
        self.0.store.read().await?.repos().await
    }

    pub async fn repo(&self, name: &RepoName) -> Result<Repo> {
        let mut tx = self.0.store.read().await?;
        if let Some(repo) = tx.repo_named(name).await? {
            return Ok(repo);
        }
        let repos = tx.repos().await?;
        let hint = match nearest_name(name.as_str(), repos.iter().map(|repo| repo.name.as_str())) {
            Some(nearest) => format!("Did you mean {nearest}? `holdbay repo list` shows them all."),
            None => format!("Add it with `holdbay repo add {name} URL`."),
        };
        Err(Error::not_found(format!("there is no repo named {name}")).with_hint(hint))
    }

    /// A new address or credential is tried first, and kept only if the forge answers.
    pub async fn change_repo(
        &self,
        person: &Person,
        name: &RepoName,
        change: ChangeRepo,
    ) -> Result<Repo> {
        let id = self.repo(name).await?.id;
        let _mirror = self.0.store.lock(Lock::Mirror(id)).await;
        let before = self.0.store.read().await?.repo(id).await?;
        let mut repo = before.clone();
        if let Some(branch) = change.default_branch {
            self.mirror(&repo.folder).require_tip(&branch).await?;
            repo.default_branch = branch;
        }
        repo.branch_pattern = change.branch_pattern.unwrap_or(repo.branch_pattern);
        if change.url.is_some() || change.credential.is_some() {
            self.reconnect(&mut repo, change.url.as_deref(), change.credential.as_ref()).await?;
        }

        let mut tx = self.0.store.write().await?;
        tx.update_repo(&repo).await?;
        let detail = format!("changed {name}: {}", differences(&before, &repo));
        tx.log(person.actor().did(Action::RepoChanged, detail).in_repo(name)).await?;
        tx.commit().await?;
        if let Some(old) = before.credential.filter(|old| repo.credential.as_ref() != Some(old)) {
            self.0.credentials.forget(&old)?;
        }
        Ok(repo)
    }

    async fn reconnect(
        &self,
        repo: &mut Repo,
        url: Option<&str>,
        credential: Option<&CredentialChange>,
    ) -> Result<()> {
        let token = match credential {
            Some(CredentialChange::BotToken(token)) => {
                check_token(token).map(|()| Some(token.clone()))?
            }
            Some(CredentialChange::PersonsOwn) => None,
            None => self.0.credentials.lend(repo)?,
        };
        let address = url.unwrap_or(&repo.url).parse()?;
        let mut remote = Remote { git: &self.0.git, address, token };
        remote.discover(&self.0.data.mirror(&repo.folder)).await?;
        repo.url = remote.address.to_string();
        if credential.is_some() {
            repo.credential =
                remote.token.map(|token| self.0.credentials.keep(&token)).transpose()?;
        }
        Ok(())
    }

    /// Deletes the mirror and all held work. The forge is not touched.
    pub async fn remove_repo(
        &self,
        person: &Person,
        name: &RepoName,
        with_open_changes: bool,
    ) -> Result<Repo> {
        let repo = self.repo(name).await?;
        let _mirror = self.0.store.lock(Lock::Mirror(repo.id)).await;
        let mut tx = self.0.store.write().await?;
        let open = tx.changes(ChangeFilter::OpenIn(repo.id)).await?;
        if !open.is_empty() && !with_open_changes {
            let ids: Vec<String> = open.iter().map(|change| change.id.to_string()).collect();
            return Err(Error::refused(format!("{name} has open changes: {}", ids.join(", ")))
                .with_hint("Close them first, or pass --force to delete them with the repo."));
        }
        tx.delete_repo(repo.id).await?;
        tx.log(person.actor().did(Action::RepoRemoved, format!("removed {name}")).in_repo(name))
            .await?;
        tx.commit().await?;
        repo.credential.as_deref().map(|name| self.0.credentials.forget(name)).transpose()?;
        let folder = self.0.data.repo(&repo.folder);
        blocking(move || Ok(ignore_missing(fs::remove_dir_all(folder))?)).await?;
        Ok(repo)
    }

    /// A table for a misspelt repo would otherwise leave its rules unapplied, in silence.
    pub(crate) async fn warn_of_unused_settings(&self) -> Result<()> {
        let repos = self.repos().await?;
        let names = || repos.iter().map(|repo| repo.name.as_str());
        for table in self.0.config.named_repos().filter(|table| !names().any(|name| name == *table))
        {
            let nearest = nearest_name(table, names());
            tracing::warn!(repo = table, nearest, "the settings name a repo that is not added");
        }
        Ok(())
    }
}

async fn ensure_name_is_free(tx: &mut Tx, name: &RepoName) -> Result<()> {
    match tx.repo_named(name).await? {
        None => Ok(()),
        Some(repo) => Err(Error::refused(format!("{name} is already added, from {}", repo.url))
            .with_hint(format!(
                "Choose another name, or change it with `holdbay repo set {name}`."
            ))),
    }
}

fn check_token(token: &Token) -> Result<()> {
    let problem = match token.expose() {
        "" => "the token is empty",
        text if text.contains('\n') => "the token runs over several lines",
        text if !text.chars().all(|c| c.is_ascii_graphic()) => {
            "the token has a space or a character that no token has"
        }
        _ => return Ok(()),
    };
    Err(Error::invalid(problem).with_hint("Save the token alone in its file."))
}

fn move_into_place(mirror: &Path, destination: &Path) -> Result<()> {
    let folder = destination.parent().ok_or_else(|| Error::internal("a mirror has no folder"))?;
    fs::create_dir_all(folder.join("tasks"))?;
    fs::rename(mirror, destination)?;
    Ok(folder.ancestors().take(2).try_for_each(sync_path)?)
}

fn differences(before: &Repo, after: &Repo) -> String {
    let differences = [
        (before.url != after.url, format!("address {}", after.url)),
        (before.credential != after.credential, format!("acts as the {}", after.acts_as())),
        (before.default_branch != after.default_branch, format!("base {}", after.default_branch)),
        (
            before.branch_pattern != after.branch_pattern,
            format!("branches {}", after.branch_pattern),
        ),
    ];
    let changed: Vec<String> =
        differences.into_iter().filter_map(|(differs, text)| differs.then_some(text)).collect();
    if changed.is_empty() { "nothing differs".to_owned() } else { changed.join(", ") }
}
