//! Makes changes of one size out of the edits in a project's history.

use std::path::Path;

use git2::{Delta, Patch, Repository};

/// Both servers colour these.
const EXTENSIONS: &[&str] = &["cs", "go", "java", "js", "py", "rb", "rs", "ts"];
/// Either server would leave parts of a change out if its edits were much longer.
const MOST_CHANGED_LINES: usize = 100;

/// What one commit did to one source file.
pub(crate) struct Edit {
    pub(crate) path: String,
    pub(crate) before: Vec<u8>,
    pub(crate) after: Vec<u8>,
}

/// Each edit, from the newest on, goes to the first change that has room and lacks its file.
pub(crate) fn from_history(project: &Path, count: usize, files: usize) -> Option<Vec<Vec<Edit>>> {
    let repository = Repository::open(project).unwrap();
    let mut changes: Vec<Vec<Edit>> = (0..count).map(|_| Vec::new()).collect();
    let mut history = repository.revwalk().unwrap();
    history.push_head().unwrap();
    for id in history {
        for edit in edits_of(&repository, &repository.find_commit(id.unwrap()).unwrap()) {
            let takes_it = |edits: &&mut Vec<Edit>| {
                edits.len() < files && edits.iter().all(|other| other.path != edit.path)
            };
            if let Some(edits) = changes.iter_mut().find(takes_it) {
                edits.push(edit);
            }
        }
        if changes.iter().all(|edits| edits.len() == files) {
            return Some(changes);
        }
    }
    None
}

fn edits_of(repository: &Repository, commit: &git2::Commit<'_>) -> Vec<Edit> {
    let [parent] = &commit.parents().collect::<Vec<_>>()[..] else { return Vec::new() };
    let [old, new] = [parent, commit].map(|commit| commit.tree().unwrap());
    let diff = repository.diff_tree_to_tree(Some(&old), Some(&new), None).unwrap();
    let content = |id| repository.find_blob(id).unwrap().content().to_vec();
    let edit = |(index, delta): (usize, git2::DiffDelta<'_>)| {
        let path = delta.new_file().path()?;
        if delta.status() != Delta::Modified || !EXTENSIONS.contains(&path.extension()?.to_str()?) {
            return None;
        }
        let (_, added, removed) = Patch::from_diff(&diff, index).unwrap()?.line_stats().unwrap();
        (1..=MOST_CHANGED_LINES).contains(&(added + removed)).then(|| Edit {
            path: path.display().to_string(),
            before: content(delta.old_file().id()),
            after: content(delta.new_file().id()),
        })
    };
    diff.deltas().enumerate().filter_map(edit).collect()
}
