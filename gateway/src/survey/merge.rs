//! A three-way merge of two sets of edits, in memory.
//!
//! Git's merge of trees needs both tasks' objects in one repository, writes its results there, and
//! looks up attributes. So files are paired here, and only their bytes go to git's merge of text.
//! Renamed files are followed, and renamed folders are not.

use std::collections::{BTreeMap, HashMap};

use git2::{MergeFileInput, ObjectType, Oid, Repository};
use holdbay_reviewer::change::{Entry, FileChange, Mode};

use crate::{Error, Result};

const LARGEST_FILE: usize = 4 << 20;
const MOST_BYTES_READ: usize = 64 << 20;
const MOST_PATHS_NAMED: usize = 20;

/// One task's repository, which is only read, and the files that merging made for it.
pub(super) struct Objects {
    pub(super) repository: Repository,
    pub(super) merged: HashMap<Oid, Vec<u8>>,
}

impl Objects {
    pub(super) fn of(repository: Repository) -> Self {
        Self { repository, merged: HashMap::new() }
    }
}

#[derive(Default)]
pub(super) struct Merge {
    /// The first few paths that conflict, masked and printable.
    pub(super) conflicts: Vec<String>,
    /// Whether every file gave an answer.
    pub(super) is_whole: bool,
    /// Our edits, as they would be on top of theirs. One that could not be merged stays as it was.
    pub(super) rebased: Vec<FileChange>,
    /// The content that those edits name and no repository has.
    pub(super) merged: HashMap<Oid, Vec<u8>>,
}

pub(super) fn merge(
    sources: &[&Objects],
    ours: &[FileChange],
    theirs: &[FileChange],
) -> Result<Merge> {
    let mut merger = Merger {
        sources,
        by_old_path: theirs.iter().filter_map(|it| Some((path(it.old.as_ref())?, it))).collect(),
        by_new_path: theirs.iter().filter_map(|it| Some((path(it.new.as_ref())?, it))).collect(),
        bytes_left: MOST_BYTES_READ,
        merged: HashMap::new(),
    };
    let (mut conflicts, mut is_whole, mut rebased) = (Vec::new(), true, Vec::new());
    for file in ours {
        let edit = match merger.rebase(file) {
            Ok(edit) => edit,
            Err(Stop::Conflict) => {
                conflicts.extend((conflicts.len() < MOST_PATHS_NAMED).then(|| file.display_path()));
                file.clone()
            }
            Err(Stop::Undecided) => {
                is_whole = false;
                file.clone()
            }
            Err(Stop::Fault(error)) => return Err(error),
        };
        if edit.old != edit.new {
            rebased.push(edit);
        }
    }
    Ok(Merge { conflicts, is_whole, rebased, merged: merger.merged })
}

/// Why a file was not merged.
enum Stop {
    Conflict,
    /// It is too large, or the two edits start from different versions of it.
    Undecided,
    Fault(Error),
}

impl From<git2::Error> for Stop {
    fn from(error: git2::Error) -> Self {
        Self::Fault(error.into())
    }
}

struct Merger<'a> {
    sources: &'a [&'a Objects],
    by_old_path: HashMap<&'a [u8], &'a FileChange>,
    by_new_path: BTreeMap<&'a [u8], &'a FileChange>,
    bytes_left: usize,
    merged: HashMap<Oid, Vec<u8>>,
}

impl Merger<'_> {
    fn rebase(&mut self, ours: &FileChange) -> Result<FileChange, Stop> {
        if ours.new.as_ref().is_some_and(|new| self.nests_with_theirs(&new.path)) {
            return Err(Stop::Conflict);
        }
        let same_start = path(ours.old.as_ref()).and_then(|it| self.by_old_path.get(it)).copied();
        let same_end = path(ours.new.as_ref()).and_then(|it| self.by_new_path.get(it)).copied();
        if let Some(theirs) = same_end.filter(|theirs| Some(*theirs) != same_start) {
            // Two different files arrive at one path.
            return match (is_new_path(ours) && is_new_path(theirs), ours.new == theirs.new) {
                (_, true) => Ok(FileChange { old: theirs.new.clone(), new: ours.new.clone() }),
                (true, false) => Err(Stop::Conflict),
                (false, false) => Err(Stop::Undecided),
            };
        }
        let (Some(theirs), Some(old)) = (same_start, &ours.old) else { return Ok(ours.clone()) };
        let new = match (&ours.new, &theirs.new) {
            (ours, theirs) if ours == theirs => ours.clone(),
            _ if theirs.old != ours.old => return Err(Stop::Undecided),
            (Some(ours), Some(theirs)) => Some(self.merge_entries(old, ours, theirs)?),
            _ => return Err(Stop::Conflict),
        };
        Ok(FileChange { old: theirs.new.clone(), new })
    }

    /// Whether one side has a file where the other has a folder.
    fn nests_with_theirs(&self, path: &[u8]) -> bool {
        let mut folders = (0..path.len()).filter(|end| path[*end] == b'/').map(|end| &path[..end]);
        let inside = [path, b"/"].concat();
        let next = self.by_new_path.range(inside.as_slice()..).next();
        next.is_some_and(|(other, _)| other.starts_with(&inside))
            || folders.any(|folder| self.by_new_path.contains_key(folder))
    }

    fn merge_entries(&mut self, old: &Entry, ours: &Entry, theirs: &Entry) -> Result<Entry, Stop> {
        let path = changed_one(&old.path, &ours.path, &theirs.path).ok_or(Stop::Conflict)?.clone();
        let mode = changed_one(old.mode, ours.mode, theirs.mode).ok_or(Stop::Conflict)?;
        let is_regular = |entry: &&Entry| matches!(entry.mode, Mode::File | Mode::Executable);
        let id = match changed_one(old.id, ours.id, theirs.id) {
            Some(id) => id,
            None if [old, ours, theirs].iter().all(is_regular) => {
                self.merge_text(old.id, ours.id, theirs.id)?
            }
            None => return Err(Stop::Conflict),
        };
        Ok(Entry { path, mode, id })
    }

    /// Binary files always conflict, as they do in git.
    fn merge_text(&mut self, old: Oid, ours: Oid, theirs: Oid) -> Result<Oid, Stop> {
        let texts = [self.read(old)?, self.read(ours)?, self.read(theirs)?];
        let [old, ours, theirs] = texts.each_ref().map(|text| {
            let mut input = MergeFileInput::new();
            input.content(text);
            input
        });
        let result = git2::merge_file(&old, &ours, &theirs, None)?;
        if !result.is_automergeable() {
            return Err(Stop::Conflict);
        }
        let id = Oid::hash_object(ObjectType::Blob, result.content())?;
        self.merged.insert(id, result.content().to_vec());
        Ok(id)
    }

    fn read(&mut self, id: Oid) -> Result<Vec<u8>, Stop> {
        for source in self.sources {
            if let Some(text) = source.merged.get(&id) {
                return Ok(text.clone());
            }
            let objects = source.repository.odb()?;
            if objects.exists(id) {
                // The size first, since a delta of a few bytes can unpack to gigabytes.
                let (size, _) = objects.read_header(id)?;
                let left = self.bytes_left.checked_sub(size).filter(|_| size <= LARGEST_FILE);
                self.bytes_left = left.ok_or(Stop::Undecided)?;
                return Ok(objects.read(id)?.data().to_vec());
            }
        }
        Err(Stop::Fault(Error::internal(format_args!("blob {id} is missing"))))
    }
}

/// The value that a merge keeps, or `None` if both sides changed it, and differently.
fn changed_one<T: PartialEq + Copy>(old: T, ours: T, theirs: T) -> Option<T> {
    if ours == old { Some(theirs) } else { (theirs == old || theirs == ours).then_some(ours) }
}

fn is_new_path(file: &FileChange) -> bool {
    path(file.old.as_ref()) != path(file.new.as_ref())
}

fn path(entry: Option<&Entry>) -> Option<&[u8]> {
    entry.map(|entry| entry.path.as_slice())
}
