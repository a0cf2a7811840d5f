//! The `[[notices]]` tables: who hears that a change needs a person.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error as _, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// One address that notices are sent to.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Receiver {
    name: Option<String>,
    pub format: NoticeFormat,
    pub url: SecretSource,
    /// A webhook's signing key, or ntfy's access token.
    pub secret: Option<SecretSource>,
    repos: Option<Vec<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum NoticeFormat {
    Webhook,
    Slack,
    Ntfy,
}

/// Where to find a value that must stay out of logs.
#[derive(Clone, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = r#"write the value in quotes, or { file = "PATH" }, or { env = "NAME" }"#)]
pub enum SecretSource {
    Text(String),
    File { file: PathBuf },
    Variable { env: String },
}

impl Receiver {
    /// What messages call it, since its URL may be a secret.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_else(|| self.format.into())
    }

    pub fn hears_of(&self, repo: &str) -> bool {
        self.repos.as_ref().is_none_or(|repos| repos.iter().any(|named| named == repo))
    }

    pub(crate) fn named_repos(&self) -> impl Iterator<Item = &str> {
        self.repos.iter().flatten().map(String::as_str)
    }

    /// Takes relative paths as starting from the folder of the settings file.
    pub(crate) fn anchor_files(&mut self, folder: &Path) {
        for source in std::iter::once(&mut self.url).chain(&mut self.secret) {
            source.anchor(folder);
        }
    }

    fn problem(&self) -> Option<&'static str> {
        match (self.format, &self.secret) {
            (NoticeFormat::Webhook, None) => Some("is signed, so it needs a `secret`"),
            (NoticeFormat::Slack, Some(_)) => Some("takes no `secret`: its URL is the secret"),
            _ if self.name().trim().is_empty() => Some("has an empty `name`"),
            _ if self.repos.as_ref().is_some_and(Vec::is_empty) => {
                Some("names no repo; leave `repos` out to hear of all")
            }
            _ => None,
        }
    }
}

pub(crate) fn receivers<'de, D: Deserializer<'de>>(tables: D) -> Result<Vec<Receiver>, D::Error> {
    let receivers = tables.deserialize_seq(Tables)?;
    let mut names = HashSet::new();
    for receiver in &receivers {
        let name = receiver.name();
        let clash = (!names.insert(name)).then_some("is there twice; give each its own `name`");
        if let Some(problem) = receiver.problem().or(clash) {
            return Err(D::Error::custom(format!("the notice receiver `{name}` {problem}")));
        }
    }
    Ok(receivers)
}

/// A plain list, but for its words to someone who wrote `[notices]`.
struct Tables;

impl<'de> Visitor<'de> for Tables {
    type Value = Vec<Receiver>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[[notices]], with double brackets, for each receiver")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, tables: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(tables))
    }
}

impl SecretSource {
    pub(crate) fn file(&self) -> Option<&Path> {
        if let Self::File { file } = self { Some(file) } else { None }
    }

    pub(crate) fn anchor(&mut self, folder: &Path) {
        if let Self::File { file } = self {
            *file = folder.join(&file);
        }
    }
}

impl fmt::Debug for SecretSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(_) => f.write_str("Text(…)"),
            Self::File { file } => f.debug_tuple("File").field(file).finish(),
            Self::Variable { env } => f.debug_tuple("Variable").field(env).finish(),
        }
    }
}
