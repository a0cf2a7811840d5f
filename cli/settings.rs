//! Loads the settings, and tries the operator's own rules before any review depends on them.

use std::path::Path;

use holdbay_config::Config;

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
