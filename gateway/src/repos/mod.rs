//! Adding, changing and removing repos.

mod change;
mod limits;
mod reach;

use std::fs;
use std::path::Path;

use holdbay_config::nearest_name;

pub use change::{ChangeRepo, CredentialChange, PromotionChange};

use crate::data_dir::{SCRATCH_PREFIX, ignore_missing, sync_path};
use crate::forge::Need;
use crate::mirror::{FIRST_FETCH_TIME_LIMIT, Mirror};
use crate::model::{Action, BranchPattern, ForgeKind, PromotionSettings, Repo, RepoName};
use crate::store::{ChangeFilter, Lock, NewRepo, Tx};
use crate::token::random_text;
use crate::{Admin, Credential, Error, Gateway, Result, blocking};

#[derive(Debug)]
pub struct AddRepo {
    pub name: RepoName,
    pub url: String,
    /// Recognised if it is not given.
    pub forge: Option<ForgeKind>,
    pub credential: Option<Credential>,
    pub branch_pattern: BranchPattern,
    pub promotion: PromotionChange,
}

impl Gateway {
    /// Returns once the mirror is usable. If it fails or is dropped, nothing is left behind.
    pub async fn add_repo(
        &self,
        admin: &Admin,
        new: AddRepo,
        mut on_progress: impl FnMut(&str),
    ) -> Result<Repo> {
        ensure_name_is_free(&mut self.0.store.read().await?, &new.name).await?;
        limits::ensure_may_add(admin, &new)?;
        let mut promotion = new.promotion.applied_to(PromotionSettings::default());
        self.try_signing(&promotion).await?;

        let scratch = self.scratch_folder()?;
        let mirror = scratch.path().join("mirror.git");
        Mirror::create(&mirror)?;
        let reached = self.reach(&new.url, new.forge, new.credential, &mut promotion).await?;
        let (connection, access) = (&reached.connection, &reached.access);
        let remote = self.remote_at(connection, Need::Fetch).await?;
        let show = |line: &str| on_progress(&holdbay_reviewer::text::safe_line(line));
        remote.fetch(&mirror, FIRST_FETCH_TIME_LIMIT, show).await?;

        let mut tx = self.0.store.write().await?;
        ensure_name_is_free(&mut tx, &new.name).await?;
        let folder = format!("{}-{}", new.name, random_text(8).to_lowercase());
        let credential = connection.credential.as_ref();
        let credential = credential.map(|it| self.0.credentials.keep(it)).transpose()?;
        let row = NewRepo {
            name: &new.name,
            url: remote.address.as_str(),
            forge: connection.kind,
            default_branch: &reached.default_branch,
            branch_pattern: &new.branch_pattern,
            folder: &folder,
            credential: credential.as_deref(),
            account: access.account.as_deref(),
            warnings: &access.warnings,
            promotion: &promotion,
        };
        let repo = tx.insert_repo(&row).await?;
        let detail = format!("added {} from {}", repo.name, repo.url);
        tx.log(admin.actor().did(Action::RepoAdded, detail).in_repo(&repo.name)).await?;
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

    /// Deletes the mirror and all held work. The forge is not touched.
    pub async fn remove_repo(
        &self,
        admin: &Admin,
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
        tx.log(admin.actor().did(Action::RepoRemoved, format!("removed {name}")).in_repo(name))
            .await?;
        tx.commit().await?;
        repo.credential.as_deref().map(|name| self.0.credentials.forget(name)).transpose()?;
        let folder = self.0.data.repo(&repo.folder);
        blocking(move || Ok(ignore_missing(fs::remove_dir_all(folder))?)).await?;
        Ok(repo)
    }

    /// A folder that goes with the value, or at the next start.
    pub(crate) fn scratch_folder(&self) -> Result<tempfile::TempDir> {
        Ok(tempfile::Builder::new().prefix(SCRATCH_PREFIX).tempdir_in(self.0.data.scratch())?)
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

fn move_into_place(mirror: &Path, destination: &Path) -> Result<()> {
    let folder = destination.parent().ok_or_else(|| Error::internal("a mirror has no folder"))?;
    fs::create_dir_all(folder.join("tasks"))?;
    fs::rename(mirror, destination)?;
    Ok(folder.ancestors().take(2).try_for_each(sync_path)?)
}
