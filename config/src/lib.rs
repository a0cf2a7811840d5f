//! Holdbay's typed settings, and the decoding of files that users write.
//!
//! Every setting has a default, so no file is needed. `holdbay.example.toml` lists them all.

mod access;
mod agents;
mod category;
mod check_name;
mod command_line;
mod database;
mod error;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod limits;
mod model;
mod notice;
mod oidc;
mod retention;
mod review;
mod reviewer;
mod role;
mod rule_file;
mod sandbox;
mod server;
mod size;
mod test_run;
mod text_file;
mod tls;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::Path;

use serde::Deserialize;

pub use access::{AccessSettings, AllowList, Destination, GrantSettings, KeyHeader, UrlPath};
use agents::AgentSettings;
pub use category::{Category, Severity};
pub use check_name::{BadCheckName, CheckName, ReviewerName};
pub use command_line::CommandLine;
pub use database::DatabaseSettings;
pub use error::{ConfigError, nearest_name};
pub use limits::LimitSettings;
use model::RepoModelSettings;
pub use model::{KeySource, ModelSettings, OutputParameter, Prices, Provider};
pub use notice::{NoticeFormat, Receiver, SecretSource};
pub use oidc::OidcSettings;
pub use retention::RetentionSettings;
pub use review::{PathSet, ReviewSettings};
use reviewer::Reviewers;
pub use reviewer::{ReviewerScope, ReviewerSettings};
pub use role::Role;
pub use rule_file::RuleFile;
pub use sandbox::{BackendKind, EngineKind, SandboxSettings};
pub use server::ServerSettings;
pub use size::Size;
pub use test_run::{ReportPath, TestSettings};
pub use text_file::{TextFileError, read_text_file};
pub use tls::TlsSettings;

/// Everything that `holdbay.toml` can say.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub server: ServerSettings,
    pub tls: Option<TlsSettings>,
    #[serde(deserialize_with = "database::table")]
    pub database: DatabaseSettings,
    pub limits: LimitSettings,
    /// Without this table, people sign in by links alone.
    pub oidc: Option<OidcSettings>,
    /// What holds for every repo, and for `holdbay scan`.
    pub review: ReviewSettings,
    #[serde(deserialize_with = "reviewer::reviewers")]
    reviewers: Reviewers,
    agents: AgentSettings,
    /// Nothing is sent to any model without this table.
    pub model: Option<ModelSettings>,
    #[serde(deserialize_with = "notice::receivers")]
    pub notices: Vec<Receiver>,
    pub retention: RetentionSettings,
    sandbox: SandboxSettings,
    access: AccessSettings,
    #[serde(deserialize_with = "access::grants")]
    pub grants: BTreeMap<String, GrantSettings>,
    repos: BTreeMap<String, RepoSettings>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RepoSettings {
    review: ReviewSettings,
    #[serde(deserialize_with = "reviewer::reviewers")]
    reviewers: Reviewers,
    agents: AgentSettings,
    model: RepoModelSettings,
    tests: Option<TestSettings>,
    access: AccessSettings,
    sandbox: SandboxSettings,
}

impl Config {
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        let mut config = Self::parse(path, &read_text_file(path)?)?;
        let folder = path.parent().unwrap_or(path);
        config.review.read_rule_files(folder)?;
        config.repos.values_mut().try_for_each(|repo| repo.review.read_rule_files(folder))?;
        if let Some(model) = &mut config.model {
            model.anchor_key_file(folder);
        }
        if let Some(tls) = &mut config.tls {
            tls.anchor_files(folder);
        }
        if let Some(oidc) = &mut config.oidc {
            oidc.anchor_secret_file(folder);
        }
        config.database.anchor_files(folder);
        config.grants.values_mut().for_each(|grant| grant.anchor_key_file(folder));
        config.notices.iter_mut().for_each(|receiver| receiver.anchor_files(folder));
        config.sandbox.anchor_paths(folder);
        config.repos.values_mut().for_each(|repo| repo.sandbox.anchor_paths(folder));
        Ok(config)
    }

    fn parse(path: &Path, text: &str) -> Result<Self, ConfigError> {
        let config: Self =
            toml::from_str(text).map_err(|error| ConfigError::invalid(path, text, &error))?;
        config.vet_required_checks(path, text)?;
        Ok(config)
    }

    /// A name that no table has is a slip. One that only other repos have blocks where it is absent.
    fn vet_required_checks(&self, path: &Path, text: &str) -> Result<(), ConfigError> {
        let of_repos = self.repos.values().map(|repo| (&repo.review, &repo.reviewers));
        let tables = of_repos.chain([(&self.review, &self.reviewers)]);
        let named = tables.clone().flat_map(|(_, reviewers)| reviewers.keys().copied());
        let known: Vec<CheckName> = named.chain(CheckName::BUILT_IN).collect();
        let mut required = tables.flat_map(|(review, _)| &review.required_checks);
        match required.find(|name| !known.contains(name)) {
            Some(unknown) => Err(ConfigError::unknown_check(path, text, *unknown, &known)),
            None => Ok(()),
        }
    }

    /// The general reviewers and one repo's own, which replace those of the same name.
    pub fn reviewers_for(&self, repo: &str) -> BTreeMap<CheckName, &ReviewerSettings> {
        let own = self.repos.get(repo).into_iter().flat_map(|own| &own.reviewers);
        self.reviewers.iter().chain(own).map(|(name, settings)| (*name, settings)).collect()
    }

    /// Whether the server needs a sandbox for any repo.
    pub fn has_sandboxed_checks(&self) -> bool {
        let has_own = |repo: &RepoSettings| !repo.reviewers.is_empty() || repo.tests.is_some();
        !self.reviewers.is_empty() || self.repos.values().any(has_own)
    }

    /// How a repo's tests are run, if they are.
    pub fn tests_for(&self, repo: &str) -> Option<&TestSettings> {
        self.repos.get(repo)?.tests.as_ref()
    }

    /// The general review settings with one repo's own laid over them.
    pub fn review_for(&self, repo: &str) -> ReviewSettings {
        match self.repos.get(repo) {
            Some(own) => self.review.overlaid_with(&own.review),
            None => self.review.clone(),
        }
    }

    /// How many blocked revisions in a row make it a person's turn in one repo, if any number does.
    pub fn stuck_after(&self, repo: &str) -> Option<NonZero<u16>> {
        let own = self.repos.get(repo).map(|own| own.agents).unwrap_or_default();
        self.agents.overlaid_with(own).stuck_after()
    }

    /// The model's settings for one repo, unless there is no model or the repo does without.
    pub fn model_for(&self, repo: &str) -> Option<ModelSettings> {
        match self.repos.get(repo) {
            Some(own) => self.model.as_ref()?.narrowed_by(&own.model),
            None => self.model.clone(),
        }
    }

    /// The model's settings for a checkout that could be any repo's, with all that they hide.
    pub fn model_for_unknown_repo(&self) -> Option<ModelSettings> {
        let mut model = self.model.clone()?;
        self.repos.values().for_each(|repo| model.hidden_paths.extend(&repo.model.hidden_paths));
        Some(model)
    }

    /// The general sandbox settings, with one repo's own laid over them if it is named.
    pub fn sandbox_for(&self, repo: Option<&str>) -> SandboxSettings {
        match repo.and_then(|repo| self.repos.get(repo)) {
            Some(own) => self.sandbox.overlaid_with(&own.sandbox),
            None => self.sandbox.clone(),
        }
    }

    /// The general access settings, with one repo's own added.
    pub fn access_for(&self, repo: &str) -> AccessSettings {
        match self.repos.get(repo) {
            Some(own) => self.access.joined(&own.access),
            None => self.access.clone(),
        }
    }

    /// The files that the settings take a key or another secret from.
    pub fn secret_files(&self) -> impl Iterator<Item = &Path> {
        let of_model = match self.model.as_ref().and_then(|model| model.key.as_ref()) {
            Some(KeySource::File(file)) => Some(file.as_path()),
            _ => None,
        };
        let sources = (self.oidc.iter().map(|oidc| &oidc.client_secret))
            .chain(self.database.sources())
            .chain(self.grants.values().flat_map(|grant| &grant.key))
            .chain(self.notices.iter().flat_map(|it| it.secret.iter().chain([&it.url])));
        let of_tls = self.tls.iter().map(|tls| tls.key.as_path());
        sources.filter_map(SecretSource::file).chain(of_model).chain(of_tls)
    }

    /// The files that the settings take the operator's own rules from.
    pub fn rule_files(&self) -> impl Iterator<Item = &Path> {
        let tables = self.repos.values().map(|repo| &repo.review).chain([&self.review]);
        let files = tables.flat_map(|it| it.gitleaks_files.iter().chain(&it.pattern_files));
        files.map(|file| file.path.as_path())
    }

    /// The repos that have a table of their own, or that a grant or a receiver of notices names.
    pub fn named_repos(&self) -> impl Iterator<Item = &str> {
        let heard_of = self.notices.iter().flat_map(Receiver::named_repos);
        let granted = self.grants.values().flat_map(GrantSettings::named_repos);
        self.repos.keys().map(String::as_str).chain(heard_of).chain(granted)
    }
}

#[cfg(test)]
mod tests;
