//! Loads the settings, and tries the operator's own rules before any review depends on them.

use std::path::{Path, PathBuf};

use holdbay_config::{Config, ModelSettings};
use holdbay_gateway::DirectModel;

use crate::context::Context;
use crate::error::{CliError, Result};

pub(crate) fn load(file: Option<&Path>) -> Result<Config> {
    let config = file.map(Config::load).transpose()?.unwrap_or_default();
    let of_repos = config.named_repos().map(|repo| config.review_for(repo));
    for settings in std::iter::once(config.review.clone()).chain(of_repos) {
        holdbay_reviewer::check_settings(&settings).map_err(|problem| {
            CliError::cannot_run(problem, "Mend that rule, or take its file out of the settings.")
        })?;
    }
    Ok(config)
}

/// The file that was named, or else the data folder's, if it has one.
pub(crate) fn file(named: Option<PathBuf>, context: &Context) -> Option<PathBuf> {
    named.or_else(|| Some(context.data().ok()?.config_file()).filter(|file| file.exists()))
}

/// The model that the settings describe, with its key. Nothing is sent yet.
pub(crate) fn model(settings: &ModelSettings) -> Result<DirectModel> {
    Ok(DirectModel::new(settings, std::env::vars_os().collect())?)
}
