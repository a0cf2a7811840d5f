//! Builds repositories and tokens for tests, and reviews the smallest of changes.

use git2::build::TreeUpdateBuilder;
use git2::{FileMode, Oid, Repository, Signature, Time};
use holdbay_config::{Category, ReviewSettings};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

use crate::change::Change;
use crate::{CheckStatus, Report, review};

pub(crate) const ALPHANUMERIC: &str =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/// Characters that look random and are the same in every run.
pub(crate) fn random(alphabet: &str, length: usize) -> String {
    let bytes = (0..=u8::MAX).flat_map(|round| Sha256::digest(format!("{length} {round}")));
    let pick = |byte: u8| char::from(alphabet.as_bytes()[usize::from(byte) % alphabet.len()]);
    bytes.take(length).map(pick).collect()
}

pub(crate) fn github_token() -> String {
    format!("ghp_{}", random(ALPHANUMERIC, 36))
}

/// A bare repository that is deleted with this value.
pub(crate) struct Scratch {
    pub(crate) repo: Repository,
    _folder: TempDir,
}

impl Scratch {
    pub(crate) fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { repo: Repository::init_bare(&folder).unwrap(), _folder: folder }
    }

    /// Commits exactly these files.
    pub(crate) fn commit(&self, parents: &[Oid], files: &[(&str, &str)]) -> Oid {
        self.commit_tree(parents, self.tree(files), "Ada", "Work")
    }

    pub(crate) fn tree(&self, files: &[(&str, impl AsRef<[u8]>)]) -> Oid {
        let empty = self.repo.treebuilder(None).unwrap().write().unwrap();
        let mut update = TreeUpdateBuilder::new();
        for (path, content) in files {
            update.upsert(*path, self.repo.blob(content.as_ref()).unwrap(), FileMode::Blob);
        }
        update.create_updated(&self.repo, &self.repo.find_tree(empty).unwrap()).unwrap()
    }

    pub(crate) fn commit_tree(&self, parents: &[Oid], tree: Oid, name: &str, message: &str) -> Oid {
        let author = Signature::new(name, "ada@example.com", &Time::new(1_700_000_000, 0)).unwrap();
        let parents: Vec<_> =
            parents.iter().map(|&id| self.repo.find_commit(id).unwrap()).collect();
        let parents: Vec<_> = parents.iter().collect();
        let tree = self.repo.find_tree(tree).unwrap();
        self.repo.commit(None, &author, &author, message, &tree, &parents).unwrap()
    }

    pub(crate) fn change(&self, target: Oid, head: Oid) -> Change {
        Change::read(&self.repo, target, head).unwrap()
    }

    pub(crate) fn review(&self, target: Oid, head: Oid) -> Report {
        review(&self.repo, &self.change(target, head), &ReviewSettings::default(), &[])
    }
}

/// Each finding as `severity path:line message`.
pub(crate) fn summary(report: &Report) -> Vec<String> {
    let lines = report.findings.iter().map(|finding| {
        let path = finding.path.as_deref().unwrap_or("-");
        let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{} {path}{line} {}", finding.severity, finding.message)
    });
    lines.collect()
}

/// Checks what the rules of `only` say about one commit, each finding as `severity message`.
#[track_caller]
pub(crate) fn check_files(
    only: &[Category],
    before: &[(&str, &str)],
    after: &[(&str, &str)],
    expected: &[&str],
) {
    let scratch = Scratch::new();
    let base = scratch.commit(&[], before);
    let change = scratch.change(base, scratch.commit(&[base], after));
    let report = review(&scratch.repo, &change, &ReviewSettings::default(), only);
    assert_ne!(report.checks[0].status, CheckStatus::Failed, "{}", report.checks[0].detail);
    let found: Vec<_> =
        report.findings.iter().map(|f| format!("{} {}", f.severity, f.message)).collect();
    assert_eq!(found, expected, "after the change to {after:#?}");
}

/// Checks what the rules of one category say about an edit to one file.
#[track_caller]
pub(crate) fn check_edit(
    category: Category,
    path: &str,
    before: &str,
    after: &str,
    expected: &[&str],
) {
    check_files(&[category], &[(path, before)], &[(path, after)], expected);
}
