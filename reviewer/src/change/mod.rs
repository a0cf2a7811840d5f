//! What a branch would land on its target: the commits that the target lacks, and the difference
//! between the merge-base's tree and the head's.
//!
//! Trees and blobs are read directly, never through git's diff machinery, which would obey
//! attributes from the branch.

mod content;
mod novelty;
mod renames;
mod since;
#[cfg(test)]
mod tests;
mod trees;

use std::sync::Once;

use git2::{ErrorCode, Odb, Oid, Repository, Sort};

pub use content::{Content, Edit, FileDiff, SIZE_LIMIT};
pub(crate) use content::{decode_utf16, read_blob};
pub(crate) use novelty::novel_parts;
pub use since::Progress;
pub(crate) use trees::{changed_files, entry_at};

use crate::text;

#[derive(Clone, Debug)]
pub struct Change {
    pub merge_base: Oid,
    pub head: Oid,
    /// Every commit that the target lacks, parents first.
    pub commits: Vec<Commit>,
    /// What differs between the merge-base and the head, in the order of paths.
    pub files: Vec<FileChange>,
}

impl Change {
    pub fn read(repo: &Repository, target: Oid, head: Oid) -> Result<Self, ChangeError> {
        trust_object_ids();
        let merge_base = merge_base(repo, target, head)?;
        let tree_of = |commit| repo.find_commit(commit).map(|commit| commit.tree_id());
        let files = files_between(repo, tree_of(merge_base)?, tree_of(head)?)?;
        Ok(Self { merge_base, head, commits: commits_between(repo, merge_base, head)?, files })
    }
}

/// What differs between two trees, in the order of paths, with renames paired.
pub fn files_between(
    repo: &Repository,
    old: Oid,
    new: Oid,
) -> Result<Vec<FileChange>, ChangeError> {
    Ok(renames::pair(&repo.odb()?, changed_files(repo, Some(old), new)?))
}

/// Git works out an object's id as it stores the object, and does not hash it again to read it.
/// libgit2 does unless told not to, which costs more than all the rest of a scan for secrets.
fn trust_object_ids() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| git2::opts::strict_hash_verification(false));
}

/// The one commit from which the head and the target went their own ways.
pub fn merge_base(repo: &Repository, target: Oid, head: Oid) -> Result<Oid, ChangeError> {
    match repo.merge_bases(target, head).as_deref() {
        Ok([only]) => Ok(*only),
        Ok([]) => Err(ChangeError::Unrelated),
        Ok(_) => Err(ChangeError::SeveralMergeBases),
        Err(error) if error.code() == ErrorCode::NotFound => {
            // A missing commit has the same code, and deserves its own message.
            repo.find_commit(target).and(repo.find_commit(head))?;
            Err(ChangeError::Unrelated)
        }
        Err(error) => Err(git2::Error::new(error.code(), error.class(), error.message()).into()),
    }
}

/// With a single merge-base, whatever the head shares with the target lies behind that base.
fn commits_between(repo: &Repository, base: Oid, head: Oid) -> Result<Vec<Commit>, git2::Error> {
    let mut walk = repo.revwalk()?;
    walk.set_sorting(Sort::TOPOLOGICAL | Sort::REVERSE)?;
    walk.push(head)?;
    walk.hide(base)?;
    walk.map(|id| Ok(Commit::from(&repo.find_commit(id?)?))).collect()
}

#[derive(Debug, thiserror::Error)]
pub enum ChangeError {
    #[error("the branch shares no history with its target: start it from the target")]
    Unrelated,
    #[error(
        "the branch has several merge-bases with its target, so no diff shows all that would \
         land: rebase it onto the target"
    )]
    SeveralMergeBases,
    #[error("more than {limit} paths change at once: split the work into smaller changes")]
    TooManyPaths { limit: usize },
    #[error("folders are nested more than {limit} deep: flatten them")]
    TooDeep { limit: usize },
    /// One of the operator's rule files is faulty.
    #[error("{0}")]
    Settings(String),
    #[error("cannot read the repository: {}", .0.message())]
    Git(#[from] git2::Error),
}

/// A commit as its author wrote it: nothing here is masked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub id: Oid,
    pub parents: Vec<Oid>,
    /// As `Name <email>`.
    pub author: String,
    /// When it was committed, in seconds since the Unix epoch.
    pub time: i64,
    pub message: String,
}

impl From<&git2::Commit<'_>> for Commit {
    fn from(commit: &git2::Commit<'_>) -> Self {
        let lossy = String::from_utf8_lossy;
        let author = commit.author();
        Self {
            id: commit.id(),
            parents: commit.parent_ids().collect(),
            author: format!("{} <{}>", lossy(author.name_bytes()), lossy(author.email_bytes())),
            time: commit.time().seconds(),
            message: lossy(commit.message_bytes()).into_owned(),
        }
    }
}

/// A file that was added, deleted, edited or renamed. At least one side is present.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileChange {
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl FileChange {
    /// The new path, or the old one of a deleted file.
    pub fn display_path(&self) -> String {
        text::safe_bytes(self.path())
    }

    pub fn load(&self, repo: &Repository) -> Result<FileDiff, git2::Error> {
        self.load_from(&repo.odb()?)
    }

    /// Threads can share a repository's objects, but not the repository.
    pub fn load_from(&self, odb: &Odb<'_>) -> Result<FileDiff, git2::Error> {
        let old = Content::read(odb, self.old.as_ref())?;
        let new = Content::read(odb, self.new.as_ref())?;
        Ok(FileDiff::between(old, new))
    }

    pub(crate) fn path(&self) -> &[u8] {
        self.new.as_ref().or(self.old.as_ref()).map_or(&[], |entry| &entry.path)
    }
}

/// A file in one tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    /// From the root. Git allows any byte but NUL in it.
    pub path: Vec<u8>,
    pub mode: Mode,
    pub id: Oid,
}

impl Entry {
    /// The path, masked and printable.
    pub fn display_path(&self) -> String {
        text::safe_bytes(&self.path)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
}

impl Mode {
    pub(crate) fn is_regular(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }
}
