//! Shows a person one secret in the clear, and logs that.

use git2::{ObjectType, Oid, Repository};
use holdbay_config::Category;
use holdbay_reviewer::change::{Content, Entry, FileChange, Mode};
use holdbay_reviewer::lfs::Pointer;
use holdbay_reviewer::text::safe_line;
use holdbay_reviewer::{Finding, Side, secrets};

use super::source::Source;
use crate::model::{Action, ChangeId, CommitId, Facts};
use crate::{Error, Gateway, LfsSource, Person, Result, blocking};

#[derive(Clone, Debug)]
pub enum WantedSecret {
    /// The one that a finding of the newest revision reports, by the finding's fingerprint.
    Reported(String),
    /// One that a diff masks. A secret that the target already has is masked, but not reported.
    At(SecretPlace),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SecretPlace {
    pub commit: CommitId,
    /// As it is displayed. `None` stands for the commit's headers and message.
    pub path: Option<String>,
    /// `None` stands for the path itself.
    pub line: Option<u32>,
    /// Which of the secrets there, from 0.
    pub index: usize,
}

impl Gateway {
    /// The secret is returned only once the audit log has the entry.
    pub async fn reveal(
        &self,
        person: &Person,
        id: ChangeId,
        wanted: WantedSecret,
    ) -> Result<String> {
        let change = self.0.store.read().await?.change(id).await?;
        let storage = self.task_storage(&change.summary.repo_folder, change.summary.task_id);
        let (facts, lfs) = (change.facts, self.lfs_of(&change.summary));
        let (place, secret) = blocking(move || {
            let repository = storage.open()?;
            let found = match wanted {
                WantedSecret::Reported(fingerprint) => {
                    reported(&repository, &lfs, &facts, &fingerprint)?
                }
                WantedSecret::At(place) => {
                    let secret = secrets_at(&repository, &place)?.into_iter().nth(place.index);
                    secret.map(|secret| (place, secret))
                }
            };
            found.ok_or_else(|| {
                Error::not_found("there is no secret at that place")
                    .with_hint("The change may have a newer revision. Load it again.")
            })
        })
        .await?;

        let detail = format!("revealed a secret in {}", place.describe());
        let event = person.actor().did(Action::SecretRevealed, detail).in_change(&change.summary);
        let mut tx = self.0.store.write().await?;
        tx.log(event.at_commit(place.commit)).await?;
        tx.commit().await?;
        Ok(secret)
    }
}

impl SecretPlace {
    fn describe(&self) -> String {
        match (self.path.as_deref().map(safe_line), self.line) {
            (Some(path), Some(line)) => format!("{path}:{line}"),
            (Some(path), None) => format!("the path {path}"),
            (None, _) => format!("commit {}", self.commit.short()),
        }
    }
}

fn reported(
    repository: &Repository,
    lfs: &LfsSource,
    facts: &Facts,
    fingerprint: &str,
) -> Result<Option<(SecretPlace, String)>> {
    let mut findings = facts.findings.iter().map(|record| &record.finding);
    let finding =
        findings.find(|it| it.category == Category::Secret && it.fingerprint == fingerprint);
    let Some(finding) = finding else { return Ok(None) };
    let commit = match finding.side {
        Side::New => Some(facts.revision.commit_id),
        Side::Old => facts.revision.merge_base,
        Side::History => finding.commit.as_deref().map(str::parse).transpose()?,
    };
    let Some(commit) = commit else { return Ok(None) };
    let place = SecretPlace { commit, path: finding.path.clone(), line: finding.line, index: 0 };
    let mut candidates = secrets_at(repository, &place)?;
    candidates.extend(behind_pointer(repository, lfs, &place)?.unwrap_or_default());
    let secret = named_by(finding, candidates);
    Ok(secret.map(|secret| (place, secret)))
}

/// A line or a message can hold several secrets, and a finding names its own by its abbreviation.
pub(super) fn named_by(finding: &Finding, mut candidates: Vec<String>) -> Option<String> {
    let is_named = |secret: &String| {
        let abbreviation = secrets::abbreviate(secret);
        let is_nameless = abbreviation == "…";
        if is_nameless {
            !finding.message.contains('…')
        } else {
            finding.message.contains(&abbreviation)
        }
    };
    let index = candidates.iter().position(is_named).unwrap_or(0);
    (index < candidates.len()).then(|| candidates.swap_remove(index))
}

pub(super) fn secrets_at(repository: &Repository, place: &SecretPlace) -> Result<Vec<String>> {
    let Ok(commit) = repository.find_commit(place.commit.0) else { return Ok(Vec::new()) };
    let odb = repository.odb()?;
    let Some(path) = &place.path else { return Ok(secrets_in(odb.read(commit.id())?.data())) };
    let Some(entry) = find_entry(repository, commit.tree_id(), &[], path)? else {
        return Ok(Vec::new());
    };
    let Some(line) = place.line else { return Ok(secrets_in(&entry.path)) };

    let on_line = |text: &str| Source::new(text, place.commit, None).expose_secrets(line);
    let blob = entry.id;
    let content = FileChange { old: None, new: Some(entry) }.load(repository)?.new;
    let found = content.text().map(on_line).unwrap_or_default();
    if !found.is_empty() || !is_readable(&content) {
        return Ok(found);
    }
    // The review reads raw bytes too, as in a binary file.
    Ok(on_line(&String::from_utf8_lossy(odb.read(blob)?.data())))
}

/// The secrets on a line of the LFS object that the file there points to, if it is a pointer.
fn behind_pointer(
    repository: &Repository,
    lfs: &LfsSource,
    place: &SecretPlace,
) -> Result<Option<Vec<String>>> {
    let Some((path, line)) = place.path.as_ref().zip(place.line) else { return Ok(None) };
    let tree = repository.find_commit(place.commit.0)?.tree_id();
    let Some(entry) = find_entry(repository, tree, &[], path)? else { return Ok(None) };
    let pointer = Pointer::parse(repository.find_blob(entry.id)?.content());
    let Some(file) = pointer.and_then(|pointer| lfs.find(&pointer)) else { return Ok(None) };
    let content = std::fs::read(file)?;
    let text = String::from_utf8_lossy(&content);
    Ok(Some(Source::new(&text, place.commit, None).expose_secrets(line)))
}

fn is_readable(content: &Content) -> bool {
    matches!(content, Content::Text { .. } | Content::Binary { .. })
}

fn secrets_in(bytes: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(bytes);
    secrets::locate(&text).into_iter().map(|range| text[range].to_owned()).collect()
}

/// Finds a file by its displayed path, which may be masked or escaped and so cannot be looked up.
pub(super) fn find_entry(
    repository: &Repository,
    tree: Oid,
    folder: &[u8],
    displayed: &str,
) -> Result<Option<Entry>> {
    for child in &repository.find_tree(tree)? {
        let is_folder = child.kind() == Some(ObjectType::Tree);
        let path = [folder, child.name_bytes(), if is_folder { b"/" } else { b"" }].concat();
        let mode =
            if child.kind() == Some(ObjectType::Commit) { Mode::Submodule } else { Mode::File };
        let entry = Entry { path, mode, id: child.id() };
        match displayed.strip_prefix(&entry.display_path()) {
            Some(_) if is_folder => {
                return find_entry(repository, entry.id, &entry.path, displayed);
            }
            Some("") => return Ok(Some(entry)),
            _ => {}
        }
    }
    Ok(None)
}
