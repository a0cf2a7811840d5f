//! Runs the operator's own rules, written in the format of gitleaks 8.
//!
//! Their allowlists narrow those rules alone. Applied to Holdbay's own, a list of paths would show
//! a branch where to hide a token.

mod allowlist;
mod dialect;
mod file;
#[cfg(feature = "fuzzing")]
pub(crate) mod fuzzing;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock};

use aho_corasick::AhoCorasick;
use git2::Oid;
use holdbay_config::RuleFile;
use regex::bytes::{Captures, Regex};

use self::allowlist::{Allowlist, Verdict};
use super::{Certainty, Secret, encoding};

/// Masks are made where no settings are at hand, so every set that was loaded is kept here.
static LOADED: RwLock<Vec<Arc<RuleSet>>> = RwLock::new(Vec::new());

/// The rules of the files that one repo's settings name.
pub(crate) struct RuleSet {
    texts: Vec<Arc<str>>,
    rules: Vec<Rule>,
    keywords: AhoCorasick,
    /// For each keyword, its rule's index.
    owners: Vec<usize>,
}

struct Rule {
    id: String,
    /// Without one, the rule reports a file for its path alone.
    regex: Option<Regex>,
    secret_group: usize,
    least_entropy: f64,
    keywords: Vec<String>,
    path: Option<Regex>,
    allowlists: Vec<Arc<Allowlist>>,
}

/// Where a match counts. A blob is read once, and may stand at several paths.
pub(crate) struct Scope {
    path: Option<Regex>,
    /// Those that excuse the match in certain paths or commits.
    allowlists: Vec<Arc<Allowlist>>,
}

/// The files' rules, compiled once for the life of the process. No files give no set.
pub(crate) fn load(files: &[RuleFile]) -> Result<Option<Arc<RuleSet>>, String> {
    if files.is_empty() {
        return Ok(None);
    }
    let texts: Vec<_> = files.iter().map(|file| Arc::clone(&file.text)).collect();
    if let Some(known) = loaded().into_iter().find(|set| set.texts == texts) {
        return Ok(Some(known));
    }
    let rules = file::rules(files)?;
    let (owners, keywords): (Vec<_>, Vec<_>) = (rules.iter().enumerate())
        .flat_map(|(index, rule)| rule.keywords.iter().map(move |keyword| (index, keyword)))
        .unzip();
    let keywords = (AhoCorasick::builder().ascii_case_insensitive(true).build(keywords))
        .map_err(|error| format!("the keywords of the gitleaks files: {error}"))?;
    let set = Arc::new(RuleSet { texts, rules, keywords, owners });
    LOADED.write().unwrap_or_else(PoisonError::into_inner).push(Arc::clone(&set));
    Ok(Some(set))
}

fn loaded() -> Vec<Arc<RuleSet>> {
    LOADED.read().unwrap_or_else(PoisonError::into_inner).clone()
}

/// What any loaded rule would report at some path.
pub(super) fn find_by_any_rule(bytes: &[u8]) -> Vec<Secret> {
    loaded().iter().flat_map(|set| set.find(bytes)).collect()
}

impl RuleSet {
    /// Every rule's matches. They may overlap, since each has its own scope.
    pub(crate) fn find(&self, bytes: &[u8]) -> Vec<Secret> {
        let found = encoding::search(bytes, &|text| {
            let hits = self.keywords.find_overlapping_iter(text);
            let seen: HashSet<usize> = hits.map(|hit| self.owners[hit.pattern()]).collect();
            (self.rules.iter().enumerate())
                .filter(|(index, rule)| rule.keywords.is_empty() || seen.contains(index))
                .flat_map(|(_, rule)| rule.find(text))
                .collect()
        });
        found.secrets
    }

    /// One match for each rule that forbids a file at this path, whatever it holds.
    pub(crate) fn forbidding(&self, path: &[u8], commit: Oid) -> impl Iterator<Item = Secret> {
        let forbids = move |rule: &&Rule| {
            rule.regex.is_none()
                && rule.path.as_ref().is_some_and(|pattern| pattern.is_match(path))
                && !rule.allowlists.iter().any(|list| list.excuses_file(path, commit))
        };
        self.rules.iter().filter(forbids).map(|rule| rule.report(path, 0..path.len(), None))
    }
}

impl Rule {
    fn find(&self, text: &[u8]) -> impl Iterator<Item = Secret> {
        let matches = self.regex.iter().flat_map(|regex| regex.captures_iter(text));
        matches.filter_map(|captures| self.secret(text, &captures))
    }

    fn secret(&self, text: &[u8], captures: &Captures<'_>) -> Option<Secret> {
        let whole = captures.get_match();
        let secret = match self.secret_group {
            0 => captures.iter().skip(1).flatten().find(|group| !group.is_empty()).unwrap_or(whole),
            group => captures.get(group)?,
        };
        let is_too_plain =
            self.least_entropy > 0.0 && entropy(secret.as_bytes()) <= self.least_entropy;
        if secret.is_empty() || is_too_plain {
            return None;
        }
        let mut allowlists = Vec::new();
        for list in &self.allowlists {
            match list.verdict(text, whole.range(), secret.range()) {
                Verdict::Excused => return None,
                Verdict::DependsOnPlace => allowlists.push(Arc::clone(list)),
                Verdict::NotExcused => {}
            }
        }
        Some(self.report(text, secret.range(), Some(Scope { path: self.path.clone(), allowlists })))
    }

    fn report(&self, text: &[u8], range: Range<usize>, scope: Option<Scope>) -> Secret {
        Secret {
            kind: format!("match of the rule {}", self.id).into(),
            certainty: Certainty::Known,
            value: String::from_utf8_lossy(&text[range.clone()]).into_owned(),
            range,
            scope: scope.map(Arc::new),
        }
    }
}

impl Scope {
    /// A commit's message has no path.
    pub(crate) fn includes(&self, path: Option<&[u8]>, commit: Oid) -> bool {
        self.path.as_ref().is_none_or(|pattern| path.is_some_and(|path| pattern.is_match(path)))
            && !self.allowlists.iter().any(|list| list.covers(path, commit))
    }
}

/// Shannon's, in bits per byte.
#[expect(clippy::cast_precision_loss, reason = "a file has far fewer than 2^52 bytes")]
fn entropy(text: &[u8]) -> f64 {
    let mut counts = [0_u32; 256];
    for &byte in text {
        counts[usize::from(byte)] += 1;
    }
    let shares = counts
        .into_iter()
        .filter(|&count| count > 0)
        .map(|count| f64::from(count) / text.len() as f64);
    -shares.map(|share| share * share.log2()).sum::<f64>()
}
