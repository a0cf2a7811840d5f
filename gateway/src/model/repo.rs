//! A repository on a forge, with our mirror of it.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::{
    BranchName, BranchPattern, GitIdentity, Identity, RepoId, RepoName, Route, Timestamp, Way,
};
use crate::store::Json;
use crate::{Error, Result};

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
    /// Names the bot's credential to `credentials`. It is not the credential.
    pub(crate) credential: Option<String>,
    /// The bot's name on the forge, where the forge tells.
    pub account: Option<String>,
    /// How its credential was broader than needed, when it was given.
    #[sqlx(try_from = "Json")]
    pub warnings: Vec<String>,
    pub promotion: PromotionSettings,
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

    /// Without a bot there is no token for the forge's API, so only the branch is pushed.
    pub fn opens_pull_request(&self, way: Way) -> bool {
        self.forge != ForgeKind::Git && self.credential.is_some() && way.route != Route::Target
    }

    /// Refuses a way that the repo is not set up for.
    pub(crate) fn ensure_allows(&self, way: Way) -> Result<()> {
        let settings = &self.promotion;
        let (lack, flag) = match way.route {
            Route::Fork if settings.fork.is_none() => ("has no fork", "--fork URL"),
            Route::Target if !settings.fast_forward => {
                ("does not allow pushes to the target itself", "--fast-forward")
            }
            _ if way.sign && settings.signing_key.is_none() => {
                ("has no key to sign with", "--sign-key KEY")
            }
            _ => return Ok(()),
        };
        let name = &self.name;
        Err(Error::refused(format!("{name} {lack}")).with_hint(format!(
            "Choose another way, or change that with `holdbay repo set {name} {flag}`."
        )))
    }
}

/// How a repo's changes are promoted, unless a person chooses otherwise for one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a switch of its own")]
pub struct PromotionSettings {
    pub squash: bool,
    pub sign_off: bool,
    pub draft: bool,
    pub fast_forward: bool,
    pub fork: Option<String>,
    /// The path of an SSH key, or the id of a GPG key. It is not the key.
    pub signing_key: Option<String>,
    /// For rewritten commits.
    pub committer: Option<GitIdentity>,
}

impl PromotionSettings {
    pub(crate) fn usual_way(&self) -> Way {
        let route = match (self.fast_forward, &self.fork) {
            (true, _) => Route::Target,
            (false, Some(_)) => Route::Fork,
            (false, None) => Route::Branch,
        };
        Way {
            route,
            squash: self.squash,
            sign_off: self.sign_off,
            sign: self.signing_key.is_some(),
        }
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
