//! A repository on a forge, with our mirror of it.

use strum::{Display, EnumString};

use super::{BranchName, BranchPattern, Identity, RepoId, RepoName, Timestamp};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Repo {
    pub id: RepoId,
    pub name: RepoName,
    pub url: String,
    pub forge: ForgeKind,
    pub default_branch: BranchName,
    pub branch_pattern: BranchPattern,
    /// Its folder under `repos/`, which a later repo of the same name never shares.
    pub(crate) folder: String,
    /// Names the bot's token to `credentials`. It is not the token.
    pub(crate) credential: Option<String>,
    pub synced_at: Timestamp,
    /// When the last attempt to read the forge began.
    pub(crate) sync_tried_at: Timestamp,
    /// Why the last attempt to read the forge failed, if it did.
    pub sync_error: Option<String>,
}

impl Repo {
    pub fn acts_as(&self) -> Identity {
        if self.credential.is_some() { Identity::Bot } else { Identity::Person }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum ForgeKind {
    /// Any host, spoken to with git alone.
    #[default]
    Git,
    /// With Enterprise Server.
    #[strum(serialize = "github")]
    GitHub,
    #[strum(serialize = "gitlab")]
    GitLab,
    /// With Forgejo, which has the same API.
    #[strum(to_string = "gitea", serialize = "forgejo")]
    Gitea,
}
