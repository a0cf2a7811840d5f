//! This machine, as a sandbox must know it.

use std::path::{Path, PathBuf};

use holdbay_config::Config;
use holdbay_sandbox::Host;

use crate::context::Context;
use crate::error::Result;
use crate::{saved_login, workspaces};

/// Whatever would let a job act as the person or as the gateway is private, as is others' work.
pub(crate) fn describe(
    context: &Context,
    settings_file: Option<&Path>,
    config: &Config,
) -> Result<Host> {
    let data = context.data().ok().map(|data| data.path().to_owned());
    let private = [data, settings_file.map(PathBuf::from), saved_login::file(), workspaces::root()];
    Ok(Host {
        program: std::env::current_exe()?,
        environment: std::env::vars_os().collect(),
        private: private
            .into_iter()
            .flatten()
            .chain(config.secret_files().map(PathBuf::from))
            .collect(),
    })
}
