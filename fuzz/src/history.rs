//! The smallest change: one commit that edits one file.

use git2::build::TreeUpdateBuilder;
use git2::{FileMode, Oid, Repository, Signature, Time};
use holdbay_reviewer::change::Change;
use tempfile::TempDir;

use crate::input::parts;

pub(crate) struct History {
    pub(crate) repo: Repository,
    pub(crate) change: Change,
}

thread_local! {
    /// A repository that stays empty. Each history keeps its objects in memory, which is far faster.
    static EMPTY: TempDir = {
        let folder = TempDir::new().expect("there is room for a repository");
        Repository::init_bare(&folder).expect("the folder is empty");
        folder
    };
}

impl History {
    /// From four parts: a path, the file before and after, and a message. An empty file is absent.
    ///
    /// `None` where git would not store them.
    pub(crate) fn of(input: &[u8]) -> Option<Self> {
        let [path, before, after, message] = parts(input);
        let message = str::from_utf8(message).ok()?;
        if path.contains(&0) || path.split(|&byte| byte == b'/').any(<[u8]>::is_empty) {
            return None;
        }
        let repo = in_memory().expect("the empty repository opens");
        let base = commit(&repo, None, path, before, "Start").ok()?;
        let head = commit(&repo, Some(base), path, after, message).ok()?;
        let change = Change::read(&repo, base, head).ok()?;
        Some(Self { repo, change })
    }
}

fn in_memory() -> Result<Repository, git2::Error> {
    const FIRST_PRIORITY: i32 = 1000;
    let repo = EMPTY.with(|folder| Repository::open_bare(folder))?;
    repo.odb()?.add_new_mempack_backend(FIRST_PRIORITY)?;
    Ok(repo)
}

fn commit(
    repo: &Repository,
    parent: Option<Oid>,
    path: &[u8],
    content: &[u8],
    message: &str,
) -> Result<Oid, git2::Error> {
    let mut update = TreeUpdateBuilder::new();
    if !content.is_empty() {
        update.upsert(path, repo.blob(content)?, FileMode::Blob);
    }
    let empty = repo.find_tree(repo.treebuilder(None)?.write()?)?;
    let tree = repo.find_tree(update.create_updated(repo, &empty)?)?;
    let parent = parent.map(|id| repo.find_commit(id)).transpose()?;
    let author = Signature::new("Ada", "ada@example.com", &Time::new(1_700_000_000, 0))?;
    repo.commit(None, &author, &author, message, &tree, parent.as_ref().as_slice())
}
