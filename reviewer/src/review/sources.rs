//! The changed source files, each with its inventory before and after.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use git2::{Odb, Oid};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{ChangedFile, Evidence, Gap, GapCause, Place};
use crate::change::{Content, Edit, Entry, FileChange, FileDiff, Mode};
use crate::inventory::matching::Matching;
use crate::inventory::{Hindrance, HindranceKind, Inventory, helpers};
use crate::language::{Language, SourceError, Version, take_inventories};
use crate::{Side, paths};

/// The largest source file that is parsed, in bytes. Its tree takes some forty times as much.
const SOURCE_LIMIT: u64 = 8 << 20;

/// Threads with the stack that the deepest syntax needs.
pub(super) static WALKERS: LazyLock<ThreadPool> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().stack_size(32 << 20);
    builder.build().expect("the system lets the process start threads")
});

/// A changed file in a known language. A side that does not exist has an empty inventory.
pub(crate) struct Source<'a> {
    pub(crate) file: &'a FileChange,
    pub(crate) old: Inventory,
    pub(crate) new: Inventory,
    pub(crate) edits: Vec<Edit>,
    /// Whether a runner with its default settings would run the new version's tests.
    pub(crate) is_collected: bool,
}

impl Source<'_> {
    pub(crate) fn new_place(&self, line: u32) -> Place {
        Place {
            path: Some(self.file.path().to_vec()),
            line: Some(line),
            side: Side::New,
            commit: None,
        }
    }

    pub(crate) fn old_place(&self, line: u32) -> Place {
        Place { side: Side::Old, ..self.new_place(line) }
    }

    /// The added lines that did not parse, and of which the inventory says nothing.
    fn unread_lines(&self) -> HashSet<u32> {
        let is_added = |&line: &u32| {
            let edit = self.edits.get(self.edits.partition_point(|edit| edit.new.end < line));
            edit.is_some_and(|edit| edit.new.start < line)
        };
        let Inventory { tests, functions, focused, remarks, unparsed, .. } = &self.new;
        let mut lines: HashSet<u32> = unparsed.iter().map(|it| it.line).filter(is_added).collect();
        let placeholders = functions.iter().flat_map(|it| &it.body.placeholders);
        let snippets =
            placeholders.map(|it| &it.snippet).chain(remarks.iter().map(|it| &it.snippet));
        let hindrances = tests.iter().flat_map(|test| &test.hindrances);
        for line in snippets.chain(focused).map(|it| it.line).chain(hindrances.map(|it| it.line)) {
            lines.remove(&line);
        }
        lines
    }
}

/// What became of each test. Its file numbers are indexes into `sources`.
pub(crate) fn match_tests<'a>(sources: &'a [Source<'_>]) -> Matching<'a> {
    Matching::new(&sources.iter().map(|source| (&source.old, &source.new)).collect::<Vec<_>>())
}

impl<'a> Evidence<'a> {
    pub(crate) fn sources(&self) -> Result<&[Source<'a>], git2::Error> {
        if let Some(sources) = self.sources.get() {
            return Ok(sources);
        }
        let odb = self.repo.odb()?;
        let files: Vec<_> =
            self.change.files.iter().filter(|file| self.has_inventory(file)).collect();
        let results: Vec<_> =
            WALKERS.install(|| files.par_iter().map(|file| read(&odb, file)).collect());

        let mut sources = Vec::new();
        for (file, result) in files.into_iter().zip(results) {
            match (result, file.new.as_ref().or(file.old.as_ref())) {
                (Ok(source), _) => sources.push(source),
                (Err(cause), entry) => {
                    let gap = entry.map(|entry| Gap { entry: entry.clone(), commit: None, cause });
                    self.coverage.borrow_mut().gaps.extend(gap);
                }
            }
        }
        helpers::share_skips(sources.iter_mut().map(|source| &mut source.old));
        helpers::share_skips(sources.iter_mut().map(|source| &mut source.new));
        Ok(self.sources.get_or_init(|| sources))
    }

    /// Examines the source files that have no inventory, or one with holes. `examine` is also
    /// given a test for whether a new line is one that no inventory covers.
    pub(crate) fn examine_unparsed<T: Send>(
        &self,
        examine: impl Fn(&ChangedFile<'_>, &dyn Fn(u32) -> bool) -> T + Sync,
    ) -> Result<Vec<T>, git2::Error> {
        let broken = self.sources()?.iter().filter(|source| !source.new.unparsed.is_empty());
        let mut holes: HashMap<_, _> =
            broken.map(|it| (it.file.path(), it.unread_lines())).collect();
        holes.retain(|_, lines| !lines.is_empty());
        self.coverage.borrow_mut().partly_parsed.extend(holes.keys().map(|path| path.to_vec()));

        let is_wanted = |path: &str| match Language::of(path) {
            Some(_) => holes.contains_key(path.as_bytes()),
            None => paths::is_source(path),
        };
        self.examine_files(is_wanted, |file| match holes.get(file.file.path()) {
            Some(lines) => examine(file, &|line| lines.contains(&line)),
            None => examine(file, &|_| Language::of(file.path).is_none()),
        })
    }

    /// The inventory of a file as the head has it, whether it changed or not.
    pub(crate) fn inventory_in_head(&self, path: &str) -> Result<Option<Inventory>, git2::Error> {
        let tree = self.repo.find_commit(self.change.head)?.tree()?;
        let Ok(id) = tree.get_path(Path::new(path)).map(|entry| entry.id()) else {
            return Ok(None);
        };
        let odb = self.repo.odb()?;
        Ok(WALKERS.install(|| read_whole(&odb, path, id)))
    }

    fn has_inventory(&self, file: &FileChange) -> bool {
        // Moving a file into a folder that is left alone must not hide what happens to it.
        if [&file.old, &file.new].into_iter().flatten().all(|entry| !self.admits(&entry.path)) {
            return false;
        }
        let is_known =
            [&file.old, &file.new].into_iter().any(|side| language_of(side.as_ref()).is_some());
        if !is_known
            && file.new.is_some()
            && paths::is_source(&String::from_utf8_lossy(file.path()))
        {
            self.coverage.borrow_mut().without_inventory.insert(file.path().to_vec());
        }
        is_known
    }
}

fn language_of(entry: Option<&Entry>) -> Option<(&'static Language, String)> {
    let path = String::from_utf8_lossy(&entry.filter(|entry| entry.mode.is_regular())?.path);
    Some((Language::of(&path)?, path.into_owned()))
}

fn read<'a>(odb: &Odb<'_>, file: &'a FileChange) -> Result<Source<'a>, GapCause> {
    let (old, new) = (file.old.as_ref(), file.new.as_ref());
    let diff = FileDiff::ignoring_endings(read_source(odb, old)?, read_source(odb, new)?);
    let (before, mut after) = (language_of(old), language_of(new));

    // A file that was renamed out of the runner's sight is still read as what it was.
    let is_hidden = before.as_ref().zip(new).is_some_and(|((language, old_path), new)| {
        language.collects(old_path) && !language.collects(&String::from_utf8_lossy(&new.path))
    });
    if is_hidden {
        after.clone_from(&before);
    }

    let is_collected = after
        .as_ref()
        .is_some_and(|(language, path)| language.collects(path) && !paths::is_fixture(path));
    let [old, mut new] = take_inventories(
        version(before.as_ref(), &diff.old),
        version(after.as_ref(), &diff.new),
        &diff.edits,
    )?;
    if is_hidden {
        for test in &mut new.tests {
            test.hindrances.push(Hindrance::always(HindranceKind::Uncollected, 1));
        }
    }
    Ok(Source { file, old, new, edits: diff.edits, is_collected })
}

fn version<'a>(
    file: Option<&'a (&'static Language, String)>,
    content: &'a Content,
) -> Option<Version<'a>> {
    let (language, path) = file?;
    Some(Version { language, path, text: content.text()? })
}

fn read_whole(odb: &Odb<'_>, path: &str, id: Oid) -> Option<Inventory> {
    let entry = Entry { path: path.into(), mode: Mode::File, id };
    Some(read(odb, &FileChange { old: None, new: Some(entry) }).ok()?.new)
}

fn read_source(odb: &Odb<'_>, entry: Option<&Entry>) -> Result<Content, GapCause> {
    if let Some(entry) = entry.filter(|entry| entry.mode.is_regular()) {
        let size = odb.read_header(entry.id)?.0 as u64;
        if size > SOURCE_LIMIT {
            return Err(GapCause::TooLarge { size, limit: SOURCE_LIMIT });
        }
    }
    Ok(Content::read(odb, entry)?)
}

impl From<SourceError> for GapCause {
    fn from(error: SourceError) -> Self {
        Self::Unreadable(error.to_string())
    }
}
