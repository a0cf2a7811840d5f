//! The agents' side: one repository with as many new commits as are asked for.

use std::path::Path;

use git2::build::TreeUpdateBuilder;
use git2::{FileMode, Oid, Repository, Signature};

use crate::common::edited;
use crate::support::{Clone, Run};

const FILES_PER_COMMIT: usize = 3;

pub(crate) struct Commits {
    repository: Repository,
    rust_files: Vec<String>,
    made: usize,
}

impl Commits {
    pub(crate) fn on(clone: &Clone) -> Self {
        let listing = clone.git("ls-tree -r --name-only HEAD").ok().stdout;
        let is_rust = |path: &&str| Path::new(path).extension().is_some_and(|end| end == "rs");
        let rust_files = listing.lines().filter(is_rust).map(str::to_owned).collect();
        Self { repository: Repository::open(&clone.path).unwrap(), rust_files, made: 0 }
    }

    /// A commit on the base, with content that no earlier one had.
    pub(crate) fn make(&mut self) -> Oid {
        self.made += 1;
        let Self { repository, rust_files, made } = &*self;
        let base = repository.head().unwrap().peel_to_commit().unwrap();
        let tree = base.tree().unwrap();
        let mut update = TreeUpdateBuilder::new();
        let files = rust_files.iter().cycle().skip(made * FILES_PER_COMMIT).take(FILES_PER_COMMIT);
        for file in files {
            let old = repository.find_blob(tree.get_path(Path::new(file)).unwrap().id()).unwrap();
            let text = edited(&String::from_utf8_lossy(old.content()), *made);
            update.upsert(file, repository.blob(text.as_bytes()).unwrap(), FileMode::Blob);
        }
        let tree = repository.find_tree(update.create_updated(repository, &tree).unwrap()).unwrap();
        let author = Signature::now("Agent", "agent@example.invalid").unwrap();
        repository.commit(None, &author, &author, &format!("Edit {made}"), &tree, &[&base]).unwrap()
    }
}

/// Replaces the branch `work`.
pub(crate) fn push(from: &Clone, url: &str, commit: Oid) -> Run {
    from.git(&format!("push --force {url} {commit}:refs/heads/work"))
}
