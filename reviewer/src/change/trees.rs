//! Compares two trees without opening the subtrees that they share.
//!
//! A dozen trees that repeat one another can spell a billion paths. So each pair of folders is
//! compared once, into a graph that knows its size, and paths are spelled out only if it is small.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::rc::Rc;

use git2::{ObjectType, Oid, Repository, Tree, TreeEntry};

use super::{ChangeError, Entry, FileChange, Mode};

const PATH_LIMIT: usize = 100_000;
/// Keeps a few enormous names from doing what many paths cannot.
const PATH_BYTES_LIMIT: usize = PATH_LIMIT * 320;
const DEPTH_LIMIT: usize = 200;

/// The files that differ between two trees. A renamed file shows as deleted and added.
pub(crate) fn changed_files(
    repo: &Repository,
    old: Option<Oid>,
    new: Oid,
) -> Result<Vec<FileChange>, ChangeError> {
    let root = Comparer { repo, compared: HashMap::new() }.compare(old, Some(new), 0)?;
    let mut files = Vec::new();
    root.spell_out(&[], &mut files);
    Ok(files)
}

/// The file at a path, if there is one.
pub(crate) fn entry_at(
    repo: &Repository,
    root: &Tree<'_>,
    path: &[u8],
) -> Result<Option<Entry>, git2::Error> {
    let mut names = path.split(|&byte| byte == b'/');
    let file_name = names.next_back().unwrap_or_default();
    let mut folder = root.clone();
    for name in names {
        let inner = folder.get_name_bytes(name).filter(is_folder).map(|entry| entry.id());
        let Some(inner) = inner else { return Ok(None) };
        folder = repo.find_tree(inner)?;
    }
    let file = folder.get_name_bytes(file_name).filter(|entry| !is_folder(entry));
    Ok(file.as_ref().map(mode_and_id).map(|(mode, id)| Entry { path: path.to_vec(), mode, id }))
}

struct Comparer<'repo> {
    repo: &'repo Repository,
    compared: HashMap<(Option<Oid>, Option<Oid>), Rc<Folder>>,
}

impl Comparer<'_> {
    fn compare(
        &mut self,
        old: Option<Oid>,
        new: Option<Oid>,
        depth: usize,
    ) -> Result<Rc<Folder>, ChangeError> {
        if let Some(known) = self.compared.get(&(old, new)) {
            return Ok(Rc::clone(known));
        }
        if depth > DEPTH_LIMIT {
            return Err(ChangeError::TooDeep { limit: DEPTH_LIMIT });
        }
        let open = |id: Option<Oid>| id.map(|id| self.repo.find_tree(id)).transpose();
        let (old_tree, new_tree) = (open(old)?, open(new)?);

        let mut folder = Folder::default();
        for (before, after) in align(old_tree.as_ref(), new_tree.as_ref()) {
            let (before, after) = (before.as_ref(), after.as_ref());
            let Some(either) = after.or(before) else { continue };
            let difference = match (before.map(mode_and_id), after.map(mode_and_id)) {
                (old, new) if old == new => continue,
                _ if is_folder(either) => {
                    let (old, new) = (before.map(TreeEntry::id), after.map(TreeEntry::id));
                    Difference::Folder(self.compare(old, new, depth + 1)?)
                }
                (old, new) => Difference::File { old, new },
            };
            folder.add(either.name_bytes(), difference)?;
        }
        let folder = Rc::new(folder);
        self.compared.insert((old, new), Rc::clone(&folder));
        Ok(folder)
    }
}

/// What differs inside one folder.
#[derive(Default)]
struct Folder {
    children: Vec<(Vec<u8>, Difference)>,
    paths: usize,
    path_bytes: usize,
    height: usize,
}

enum Difference {
    File { old: Option<(Mode, Oid)>, new: Option<(Mode, Oid)> },
    Folder(Rc<Folder>),
}

impl Folder {
    fn add(&mut self, name: &[u8], difference: Difference) -> Result<(), ChangeError> {
        // A folder counts as a path too, since empty ones can be repeated just as well.
        let mut paths = 1;
        if let Difference::Folder(inner) = &difference {
            paths += inner.paths;
            self.path_bytes += inner.path_bytes;
            self.height = self.height.max(inner.height + 1);
        }
        self.paths += paths;
        self.path_bytes = self.path_bytes.saturating_add(paths.saturating_mul(name.len() + 1));
        if self.paths > PATH_LIMIT || self.path_bytes > PATH_BYTES_LIMIT {
            return Err(ChangeError::TooManyPaths { limit: PATH_LIMIT });
        }
        if self.height > DEPTH_LIMIT {
            return Err(ChangeError::TooDeep { limit: DEPTH_LIMIT });
        }
        self.children.push((name.to_vec(), difference));
        Ok(())
    }

    fn spell_out(&self, prefix: &[u8], files: &mut Vec<FileChange>) {
        for (name, difference) in &self.children {
            match difference {
                Difference::Folder(inner) => inner.spell_out(&[prefix, name, b"/"].concat(), files),
                Difference::File { old, new } => {
                    let entry = |(mode, id)| Entry { path: [prefix, name].concat(), mode, id };
                    files.push(FileChange { old: old.map(entry), new: new.map(entry) });
                }
            }
        }
    }
}

/// Walks two trees side by side. Every entry comes out once, even from a tree that is out of
/// order or repeats a name.
fn align<'a>(
    old: Option<&'a Tree<'_>>,
    new: Option<&'a Tree<'_>>,
) -> impl Iterator<Item = (Option<TreeEntry<'a>>, Option<TreeEntry<'a>>)> {
    let mut old = old.map(Tree::iter).into_iter().flatten().peekable();
    let mut new = new.map(Tree::iter).into_iter().flatten().peekable();
    std::iter::from_fn(move || {
        let order = match (old.peek(), new.peek()) {
            (None, None) => return None,
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (Some(before), Some(after)) if is_same_slot(before, after) => Ordering::Equal,
            (Some(before), Some(after)) => sort_key(before).cmp(sort_key(after)),
        };
        Some((old.next_if(|_| order.is_le()), new.next_if(|_| order.is_ge())))
    })
}

/// The usual case, which is much quicker to recognise than to sort.
fn is_same_slot(a: &TreeEntry<'_>, b: &TreeEntry<'_>) -> bool {
    a.filemode_raw() == b.filemode_raw() && a.name_bytes() == b.name_bytes()
}

/// Git sorts a folder as if its name ended in a slash.
fn sort_key<'a>(entry: &'a TreeEntry<'_>) -> impl Iterator<Item = u8> + 'a {
    entry.name_bytes().iter().copied().chain(is_folder(entry).then_some(b'/'))
}

fn is_folder(entry: &TreeEntry<'_>) -> bool {
    entry.kind() == Some(ObjectType::Tree)
}

fn mode_and_id(entry: &TreeEntry<'_>) -> (Mode, Oid) {
    // libgit2 and git differ over odd modes, so the raw mode is read as git reads it: only the
    // owner's execute bit counts, and an unknown kind is a submodule.
    let mode = match entry.filemode_raw() {
        raw if raw & 0o170_000 == 0o120_000 => Mode::Symlink,
        raw if raw & 0o170_000 != 0o100_000 => Mode::Submodule,
        raw if raw & 0o100 != 0 => Mode::Executable,
        _ => Mode::File,
    };
    (mode, entry.id())
}
