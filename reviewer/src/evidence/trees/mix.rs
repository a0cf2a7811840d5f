//! Writes a tree that neither side has: the code of one, with the tests of the other.

use git2::build::TreeUpdateBuilder;
use git2::{FileMode, Oid, Repository};

use super::blame::{self, Mention};
use super::names;
use crate::change::{Entry, Mode, entry_at, read_blob};
use crate::language::InlineTests;
use crate::paths;

/// A tree, and what to graft onto it.
#[derive(Clone)]
pub struct Mix {
    pub(super) code: Oid,
    pub(super) grafts: Vec<Graft>,
}

impl Mix {
    pub(crate) fn plain(tree: Oid) -> Self {
        Self { code: tree, grafts: Vec::new() }
    }

    pub fn write(&self, repo: &Repository) -> Result<Oid, git2::Error> {
        if self.grafts.is_empty() {
            return Ok(self.code);
        }
        // Removals come first and apart, so that a file can take the place of a folder.
        let (mut removals, mut additions) = (TreeUpdateBuilder::new(), TreeUpdateBuilder::new());
        let code = repo.find_tree(self.code)?;
        for Graft { path, file, .. } in &self.grafts {
            let Some((mode, source)) = file else {
                if entry_at(repo, &code, path)?.is_some() {
                    removals.remove(path.clone());
                }
                continue;
            };
            let id = match source {
                Source::Blob(id) => *id,
                Source::Text(text) => repo.blob(text.as_bytes())?,
            };
            let mode = match mode {
                Mode::File => FileMode::Blob,
                Mode::Executable => FileMode::BlobExecutable,
                Mode::Symlink => FileMode::Link,
                Mode::Submodule => FileMode::Commit,
            };
            additions.upsert(path.clone(), id, mode);
        }
        let cleared = repo.find_tree(removals.create_updated(repo, &code)?)?;
        additions.create_updated(repo, &cleared)
    }

    /// Leaves out the tests that a runner's complaint names, and says whether there were any.
    pub(crate) fn leave_out_blamed(&mut self, repo: &Repository, complaint: &str) -> bool {
        let mentions = blame::mentions(complaint);
        let mut is_narrower = false;
        for graft in self.grafts.iter_mut().filter(|graft| graft.is_dispensable) {
            let (Ok(path), Some((_, source))) = (str::from_utf8(&graft.path), &mut graft.file)
            else {
                continue;
            };
            let blamed: Vec<_> = mentions.iter().filter(|mention| mention.names(path)).collect();
            if blamed.is_empty() {
                continue;
            }
            if paths::extension(path) != "rs" {
                (graft.file, is_narrower) = (None, true);
                continue;
            }
            // One test that does not compile takes its whole crate along, so just that one goes.
            let lines: Vec<_> = blamed.iter().filter_map(|mention| mention.line).collect();
            let narrowed = source.text(repo).and_then(|text| {
                InlineTests::of(&text)?.without_lines(&lines, paths::is_test_code(path))
            });
            if let Some(text) = narrowed {
                (*source, is_narrower) = (Source::Text(text), true);
            }
        }
        self.leave_out_unchanged(repo, &mentions) || is_narrower
    }

    /// A file that both sides have can stop loading too, as when it imports one that was left out.
    fn leave_out_unchanged(&mut self, repo: &Repository, mentions: &[Mention<'_>]) -> bool {
        let Ok(code) = repo.find_tree(self.code) else { return false };
        let count = self.grafts.len();
        for &Mention { path, .. } in mentions {
            let is_test = paths::is_test_code(path) && names::is_test_source(path);
            if is_test
                && paths::extension(path) != "rs"
                && self.grafts.iter().all(|graft| graft.path != path.as_bytes())
                && let Ok(Some(file)) = entry_at(repo, &code, path.as_bytes())
            {
                self.grafts.push(Graft::at(&file, None));
            }
        }
        self.grafts.len() > count
    }
}

/// What a mixed tree has at one path.
#[derive(Clone)]
pub(super) struct Graft {
    pub(super) path: Vec<u8>,
    /// `None` removes the file.
    file: Option<(Mode, Source)>,
    /// Whether it may be left out if it does not load. Tests would fail without their settings.
    is_dispensable: bool,
}

#[derive(Clone)]
pub(super) enum Source {
    Blob(Oid),
    Text(String),
}

impl Graft {
    pub(super) fn at(place: &Entry, file: Option<(Mode, Source)>) -> Self {
        let is_dispensable = names::is_test_source(&String::from_utf8_lossy(&place.path));
        Self { path: place.path.clone(), file, is_dispensable }
    }
}

impl Source {
    fn text(&self, repo: &Repository) -> Option<String> {
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Blob(id) => {
                let odb = repo.odb().ok()?;
                let blob = read_blob(&odb, *id).ok()?.ok()?;
                String::from_utf8(blob.data().to_vec()).ok()
            }
        }
    }
}
