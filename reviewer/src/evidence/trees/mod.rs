//! Separates a change's tests from its code, and puts one side's tests on the other side's code.

mod blame;
mod mix;
mod names;
mod nearby_data;
mod shared_settings;

use git2::{Oid, Repository};
use holdbay_config::TestSettings;

use crate::change::{Change, Content, Entry, FileChange};
use crate::language::InlineTests;
use crate::{paths, text};
pub use mix::Mix;
use mix::{Graft, Source};

/// The changed files, sorted into tests and code.
pub(super) struct Sorting<'repo> {
    repo: &'repo Repository,
    pub(super) base: Oid,
    pub(super) revision: Oid,
    /// What turns the revision into the base's tests on its code.
    old_tests: Vec<Graft>,
    /// What turns the base into the revision's tests on its code.
    new_tests: Vec<Graft>,
    /// Files whose tests or test settings changed, and stay with their code all the same.
    pub(super) inseparable: Vec<String>,
    changes_code: bool,
}

/// What the two versions of a file that is not wholly a test come to.
enum Split {
    /// Its tests are the same, or it has none.
    Code,
    /// Nothing but its tests differs.
    Tests,
    Both {
        old_tests: String,
        new_tests: String,
    },
    Inseparable,
}

impl<'repo> Sorting<'repo> {
    pub(super) fn of(
        repo: &'repo Repository,
        change: &Change,
        settings: &TestSettings,
    ) -> Result<Self, git2::Error> {
        let mut sorting = Self {
            repo,
            base: repo.find_commit(change.merge_base)?.tree_id(),
            revision: repo.find_commit(change.head)?.tree_id(),
            old_tests: Vec::new(),
            new_tests: Vec::new(),
            inseparable: Vec::new(),
            changes_code: false,
        };
        // The base speaks for the files that it has, so a revision cannot pass them off as code.
        let known = change.files.iter().filter_map(|file| file.old.as_ref());
        let added = change.files.iter().filter_map(|file| {
            file.new.as_ref().filter(|new| file.old.as_ref().is_none_or(|old| old.path != new.path))
        });
        let mut data = nearby_data::among(repo, sorting.base, known, settings)?;
        data.extend(nearby_data::among(repo, sorting.revision, added, settings)?);
        let is_test =
            |entry: &Entry| names::is_test(&entry.path, settings) || data.contains(&*entry.path);
        for FileChange { old, new } in &change.files {
            match (old, new) {
                (Some(old), Some(new)) if !is_test(old) && !is_test(new) => {
                    sorting.split(old, new)?;
                }
                (Some(old), Some(new)) if old.path == new.path => {
                    sorting.swap(Some(old), Some(new));
                }
                (Some(old), None) if !is_test(old) => sorting.note_removal(old)?,
                _ => {
                    sorting.swap(old.as_ref().filter(|it| is_test(it)), None);
                    sorting.swap(None, new.as_ref().filter(|it| is_test(it)));
                    let mut others = old.iter().chain(new).filter(|it| !is_test(it));
                    sorting.changes_code |= others.any(|it| names::is_code(&it.path));
                }
            }
        }
        Ok(sorting)
    }

    /// Whether anything changes that a new test could be expected to notice.
    pub(super) fn changes_code(&self) -> bool {
        self.changes_code
    }

    pub(super) fn test_files(&self) -> impl Iterator<Item = String> {
        self.old_tests.iter().map(|graft| text::safe_bytes(&graft.path))
    }

    pub(super) fn old_tests_on_new_code(&self) -> Mix {
        Mix { code: self.revision, grafts: self.old_tests.clone() }
    }

    pub(super) fn new_tests_on_old_code(&self) -> Mix {
        Mix { code: self.base, grafts: self.new_tests.clone() }
    }

    /// Has each side take the other's version of a file, under its own name for it.
    fn swap(&mut self, old: Option<&Entry>, new: Option<&Entry>) {
        let (Some(in_base), Some(in_revision)) = (old.or(new), new.or(old)) else { return };
        let blob = |entry: &Entry| (entry.mode, Source::Blob(entry.id));
        self.old_tests.push(Graft::at(in_revision, old.map(blob)));
        self.new_tests.push(Graft::at(in_base, new.map(blob)));
    }

    /// A source file takes its inline tests along, and the new code has no place for them.
    fn note_removal(&mut self, old: &Entry) -> Result<(), git2::Error> {
        self.changes_code |= names::is_code(&old.path);
        if old.path.ends_with(b".rs") {
            let content = Content::read(&self.repo.odb()?, Some(old))?;
            if content.text().and_then(InlineTests::of).is_some_and(|file| file.has_tests()) {
                self.inseparable.push(old.display_path());
            }
        }
        Ok(())
    }

    fn split(&mut self, old: &Entry, new: &Entry) -> Result<(), git2::Error> {
        let path = String::from_utf8_lossy(&new.path);
        let mut split = Split::Code;
        if names::may_hold_tests(&path) && old.mode.is_regular() && new.mode.is_regular() {
            let odb = self.repo.odb()?;
            let [before, after] = [old, new].map(|entry| Content::read(&odb, Some(entry)));
            split = match (before?.text(), after?.text()) {
                (Some(before), Some(after)) => Split::of(&path, before, after),
                _ => Split::Inseparable,
            };
        }
        let is_same_code = matches!(split, Split::Tests) && old.path == new.path;
        self.changes_code |= !is_same_code && names::is_code(&new.path);
        match split {
            Split::Code => {}
            Split::Tests => self.swap(Some(old), Some(new)),
            Split::Both { old_tests, new_tests } => {
                self.old_tests.push(Graft::at(new, Some((new.mode, Source::Text(old_tests)))));
                self.new_tests.push(Graft::at(old, Some((old.mode, Source::Text(new_tests)))));
            }
            Split::Inseparable => self.inseparable.push(new.display_path()),
        }
        Ok(())
    }
}

impl Split {
    fn of(path: &str, old: &str, new: &str) -> Self {
        if paths::extension(path) != "rs" {
            return shared_settings::split(paths::file_name(path), old, new).unwrap_or_else(|| {
                let is_same = names::embedded_tests(path, old) == names::embedded_tests(path, new);
                if is_same { Self::Code } else { Self::Inseparable }
            });
        }
        let (Some(old), Some(new)) = (InlineTests::of(old), InlineTests::of(new)) else {
            let has_tests = [old, new].iter().any(|text| text.contains("test"));
            return if has_tests { Self::Inseparable } else { Self::Code };
        };
        if old.entangled() != new.entangled() {
            Self::Inseparable
        } else if old.has_tests_of(&new) {
            Self::Code
        } else if old.has_code_of(&new) {
            Self::Tests
        } else {
            Self::Both { old_tests: new.with_tests_of(&old), new_tests: old.with_tests_of(&new) }
        }
    }
}
