//! The `[review]` table, which a repo can refine under `[repos.NAME.review]`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use globset::{Candidate, GlobBuilder, GlobSet};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Category, CheckName, RuleFile, Severity, TextFileError};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReviewSettings {
    #[serde(deserialize_with = "severities")]
    pub severity: BTreeMap<Category, Severity>,
    /// Paths that no rule reads. The check says which it left out.
    pub leave_alone: PathSet,
    pub required_checks: BTreeSet<CheckName>,
    /// Not serialised, since no review has to run again when it changes.
    #[serde(skip_serializing)]
    pub require_viewed: Option<bool>,
    /// The operator's own formats of secrets, as `gitleaks.toml` files.
    pub gitleaks_files: Vec<RuleFile>,
    /// The operator's own ast-grep rules, as YAML files.
    pub pattern_files: Vec<RuleFile>,
}

impl ReviewSettings {
    /// The severity that a finding ends up with.
    ///
    /// A note stays a note, or `stub = "warn"` would turn every TODO comment into a warning.
    pub fn severity_of(&self, category: Category, by_default: Severity) -> Severity {
        match self.severity.get(&category) {
            Some(&chosen) if by_default != Severity::Note => chosen,
            _ => by_default,
        }
    }

    pub fn requires(&self, check: CheckName) -> bool {
        check == CheckName::Rules || self.required_checks.contains(&check)
    }

    /// Whether a person must tick every file as viewed before approving.
    pub fn requires_viewing(&self) -> bool {
        self.require_viewed.unwrap_or(false)
    }

    pub(crate) fn read_rule_files(&mut self, folder: &Path) -> Result<(), TextFileError> {
        let mut files = self.gitleaks_files.iter_mut().chain(&mut self.pattern_files);
        files.try_for_each(|file| file.read(folder))
    }

    pub(crate) fn overlaid_with(&self, repo: &Self) -> Self {
        let mut merged = self.clone();
        merged.severity.extend(&repo.severity);
        merged.leave_alone.extend(&repo.leave_alone);
        merged.required_checks.extend(&repo.required_checks);
        merged.require_viewed = repo.require_viewed.or(self.require_viewed);
        merged.gitleaks_files.extend_from_slice(&repo.gitleaks_files);
        merged.pattern_files.extend_from_slice(&repo.pattern_files);
        merged
    }
}

fn severities<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<Category, Severity>, D::Error> {
    let chosen = BTreeMap::deserialize(deserializer)?;
    match chosen.get(&Category::Unchecked) {
        Some(Severity::Note | Severity::Warn) => Err(D::Error::custom(
            "`unchecked` always blocks, or padding a file would hide it; \
             list the paths under `leave_alone` instead",
        )),
        _ => Ok(chosen),
    }
}

/// Paths from a repository's root, given as globs. A folder's name covers all that is in it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct PathSet {
    patterns: Vec<String>,
    matchers: Vec<GlobSet>,
}

impl PathSet {
    pub fn contains(&self, path: &[u8]) -> bool {
        let path = Candidate::from_bytes(path);
        self.matchers.iter().any(|set| set.is_match_candidate(&path))
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.patterns.extend_from_slice(&other.patterns);
        self.matchers.extend_from_slice(&other.matchers);
    }
}

impl TryFrom<Vec<String>> for PathSet {
    type Error = globset::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        let mut set = GlobSet::builder();
        for pattern in &patterns {
            let pattern = pattern.trim_start_matches("./").trim_matches('/');
            for glob in [pattern, &format!("{pattern}/**")] {
                set.add(GlobBuilder::new(glob).literal_separator(true).build()?);
            }
        }
        Ok(Self { patterns, matchers: vec![set.build()?] })
    }
}

impl From<PathSet> for Vec<String> {
    fn from(set: PathSet) -> Self {
        set.patterns
    }
}
