//! The two commits as the model may see them. Diffs, tools and citations all read through here,
//! so none of them can meet a hidden path or an unmasked secret.

use std::collections::{BTreeSet, HashMap};

use git2::{ObjectType, Oid, Repository};
use holdbay_config::PathSet;

use super::fence::defuse;
use crate::Side;
use crate::change::{Change, ChangeError, Content, Entry, FileChange, Mode, changed_files};
use crate::masker::Masker;

const HIDDEN_PATH: &str = "«hidden path»";

pub(super) struct View<'a> {
    pub(super) repo: &'a Repository,
    pub(super) change: &'a Change,
    pub(super) masker: Masker,
    hidden: &'a PathSet,
    /// The new paths of files that were hidden before they moved.
    moved_out: BTreeSet<&'a [u8]>,
    /// The display paths of the changed files that are hidden.
    hidden_changes: BTreeSet<String>,
    /// By the names that the model knows them under, the old as well as the new.
    changed: HashMap<String, &'a FileChange>,
}

impl<'a> View<'a> {
    pub(super) fn new(repo: &'a Repository, change: &'a Change, hidden: &'a PathSet) -> Self {
        let entries = || {
            let files = change.files.iter();
            files.flat_map(|file| file.old.iter().chain(&file.new).map(move |entry| (file, entry)))
        };
        let masker = Masker::for_change(repo, change);
        let moved_out = (change.files.iter())
            .filter(|file| file.old.as_ref().is_some_and(|old| hidden.contains(&old.path)))
            .filter_map(|file| Some(file.new.as_ref()?.path.as_slice()))
            .collect();
        let (hidden_changes, changed) = (BTreeSet::new(), HashMap::new());
        let mut view = Self { repo, change, masker, hidden, moved_out, hidden_changes, changed };
        for (file, entry) in entries() {
            if view.hides(&entry.path) {
                view.hidden_changes.insert(entry.display_path());
            } else {
                view.changed.insert(view.name(entry), file);
            }
        }
        view
    }

    pub(super) fn hides(&self, path: &[u8]) -> bool {
        self.is_set_hidden(path) || self.moved_out.contains(path)
    }

    /// Like [`Self::hides`], for a path from a finding, which masks and escapes may have altered.
    pub(super) fn hides_display_path(&self, path: &str) -> bool {
        self.hides(path.as_bytes()) || self.hidden_changes.contains(path)
    }

    /// Whether the operator's own patterns cover the path.
    pub(super) fn is_set_hidden(&self, path: &[u8]) -> bool {
        self.hidden.contains(path)
    }

    /// The path as the model reads and writes it.
    pub(super) fn name(&self, entry: &Entry) -> String {
        defuse(&self.masker.mask_line(&String::from_utf8_lossy(&entry.path))).into_owned()
    }

    pub(super) fn changed_file(&self, name: &str) -> Option<&'a FileChange> {
        self.changed.get(name).copied()
    }

    /// The file of this name. A hidden one is as absent as one that does not exist.
    pub(super) fn file(&self, side: Side, name: &str) -> Option<Entry> {
        let entry = match self.changed_file(name) {
            Some(file) if side == Side::Old => file.old.clone()?,
            Some(file) => file.new.clone()?,
            None => {
                let id = self.find(side, name, ObjectType::Blob)?;
                Entry { path: name.into(), mode: Mode::File, id }
            }
        };
        (!self.hides(&entry.path)).then_some(entry)
    }

    /// The file of this name, or else all files in and below the folder. The root's name is empty.
    pub(super) fn files(&self, side: Side, name: &str) -> Result<Vec<Entry>, ChangeError> {
        if let Some(file) = self.file(side, name) {
            return Ok(vec![file]);
        }
        let Some(tree) = self.find(side, name, ObjectType::Tree) else { return Ok(Vec::new()) };
        let prefix = if name.is_empty() { String::new() } else { format!("{name}/") };
        let entries = changed_files(self.repo, None, tree)?.into_iter().filter_map(|file| file.new);
        Ok(entries
            .map(|entry| Entry { path: [prefix.as_bytes(), &entry.path].concat(), ..entry })
            .filter(|entry| !self.hides(&entry.path))
            .collect())
    }

    /// The file's text as it is stored, for decisions that the model never learns of.
    pub(super) fn unmasked_text(&self, entry: &Entry) -> Option<String> {
        read_text(self.repo, entry)
    }

    pub(super) fn text(&self, entry: &Entry) -> Option<String> {
        self.unmasked_text(entry).map(|text| self.masker.mask(&text))
    }

    /// A task, a message or a finding, without its secrets and the hidden paths that it names.
    pub(super) fn prose(&self, text: &str) -> String {
        let is_path_character = |c: char| c.is_alphanumeric() || "/._-+@~".contains(c);
        let is_path = |word: &str| word.contains(['/', '.']);
        let mut text = self.masker.mask(text);
        // The changed ones are known in full, so they are found whatever characters they hold.
        for path in self.hidden_changes.iter().filter(|path| !path.chars().all(is_path_character)) {
            text = text.replace(path, HIDDEN_PATH);
        }
        let stretches = text.split_inclusive(|c| !is_path_character(c)).map(|stretch| {
            let word = stretch.trim_end_matches(|c| !is_path_character(c)).trim_end_matches('.');
            if is_path(word) && self.hides(tidy(word).as_bytes()) {
                stretch.replacen(word, HIDDEN_PATH, 1)
            } else {
                stretch.to_owned()
            }
        });
        stretches.collect()
    }

    /// Goes name by name, so that no other spelling of a path, such as `a//b`, leads anywhere.
    fn find(&self, side: Side, name: &str, kind: ObjectType) -> Option<Oid> {
        if !name.is_empty() && self.hides(name.as_bytes()) {
            return None;
        }
        let commit = if side == Side::Old { self.change.merge_base } else { self.change.head };
        let mut found = (self.repo.find_commit(commit).ok()?.tree_id(), ObjectType::Tree);
        for step in name.split_terminator('/') {
            let tree = self.repo.find_tree(found.0).ok()?;
            let entry = tree.iter().find(|entry| entry.name_bytes() == step.as_bytes())?;
            found = (entry.id(), entry.kind()?);
        }
        (found.1 == kind && !name.ends_with('/')).then_some(found.0)
    }
}

/// A path without the `./` and the slashes that models put around it.
pub(super) fn tidy(name: &str) -> &str {
    match name.trim_start_matches("./").trim_matches('/') {
        "." => "",
        name => name,
    }
}

fn read_text(repo: &Repository, entry: &Entry) -> Option<String> {
    match Content::read(&repo.odb().ok()?, Some(entry)).ok()? {
        Content::Text { text, .. } => Some(text),
        _ => None,
    }
}
