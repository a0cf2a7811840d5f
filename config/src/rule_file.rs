//! A file of the operator's own rules, named in the settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use crate::{TextFileError, read_text_file};

/// It is read once, with the settings, so that the reviewer needs no file system.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "PathBuf")]
pub struct RuleFile {
    pub path: PathBuf,
    pub text: Arc<str>,
}

impl RuleFile {
    /// A relative path starts at `folder`, which holds the settings.
    pub(crate) fn read(&mut self, folder: &Path) -> Result<(), TextFileError> {
        self.path = folder.join(&self.path);
        self.text = read_text_file(&self.path)?.into();
        Ok(())
    }
}

impl From<PathBuf> for RuleFile {
    fn from(path: PathBuf) -> Self {
        Self { path, text: Arc::default() }
    }
}

/// As its text, since that and not its place decides what a review finds.
impl Serialize for RuleFile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
