//! The `[sandbox]` table, which a repo can refine under `[repos.NAME.sandbox]`.
//!
//! It describes the machine that the file is on: the server's for checks, and the person's for
//! `holdbay run`.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytesize::ByteSize;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::server::positive_duration;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum BackendKind {
    #[default]
    Bubblewrap,
    Container,
    User,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum EngineKind {
    Podman,
    Docker,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct SandboxSettings {
    pub backend: Option<BackendKind>,
    /// Without it, containers are podman's if that is installed, and else docker's.
    pub engine: Option<EngineKind>,
    /// The engine's name for an OCI runtime.
    pub runtime: Option<String>,
    /// Takes the place of the project's `devcontainer.json`.
    pub image: Option<String>,
    /// The separate login user.
    pub user: Option<String>,
    /// Shown inside under the same name. A leading `~` is the home folder.
    pub read_only: Vec<PathBuf>,
    pub env: BTreeMap<String, String>,
    #[serde(deserialize_with = "time_limit")]
    pub time_limit: Option<Duration>,
    /// In bytes.
    #[serde(deserialize_with = "memory_limit")]
    pub memory_limit: Option<u64>,
    pub process_limit: Option<NonZero<u32>>,
}

impl SandboxSettings {
    /// Reads an amount of memory as people write it: `512MB` or `8GiB`.
    pub fn parse_memory(text: &str) -> Result<u64, String> {
        match text.parse::<ByteSize>() {
            Ok(size) if size >= ByteSize::mb(1) => Ok(size.as_u64()),
            _ => Err(format!("{text:?} is not an amount of memory; write it like 512MB or 8GiB")),
        }
    }

    #[must_use]
    pub fn overlaid_with(&self, over: &Self) -> Self {
        Self {
            backend: over.backend.or(self.backend),
            engine: over.engine.or(self.engine),
            runtime: over.runtime.clone().or_else(|| self.runtime.clone()),
            image: over.image.clone().or_else(|| self.image.clone()),
            user: over.user.clone().or_else(|| self.user.clone()),
            read_only: [self.read_only.as_slice(), &over.read_only].concat(),
            env: self.env.clone().into_iter().chain(over.env.clone()).collect(),
            time_limit: over.time_limit.or(self.time_limit),
            memory_limit: over.memory_limit.or(self.memory_limit),
            process_limit: over.process_limit.or(self.process_limit),
        }
    }

    /// Takes relative paths as starting from the folder of the settings file.
    pub(crate) fn anchor_paths(&mut self, folder: &Path) {
        for path in self.read_only.iter_mut().filter(|path| !path.starts_with("~")) {
            *path = folder.join(&path);
        }
    }
}

pub(crate) fn time_limit<'de, D: Deserializer<'de>>(text: D) -> Result<Option<Duration>, D::Error> {
    positive_duration(text).map(Some)
}

fn memory_limit<'de, D: Deserializer<'de>>(text: D) -> Result<Option<u64>, D::Error> {
    let text = String::deserialize(text)
        .map_err(|_| D::Error::custom(r#"write an amount in quotes, like "512MB" or "8GiB""#))?;
    SandboxSettings::parse_memory(&text).map(Some).map_err(D::Error::custom)
}
