//! The private parsers, for the targets in `fuzz/`.

use std::path::Path;

use crate::{Config, ConfigError};

/// Reads none of the files that the settings name.
pub fn settings(text: &str) -> Result<Config, ConfigError> {
    Config::parse(Path::new("holdbay.toml"), text)
}
