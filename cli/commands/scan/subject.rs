//! Finds the two commits that a scan compares.

use std::path::Path;
use std::process::Command;

use git2::{Oid, Repository, Signature};
use holdbay_reviewer::text::{safe_line, safe_lines};

use crate::error::{CliError, Result};

pub(super) struct Subject {
    pub(super) repository: Repository,
    pub(super) base: Oid,
    pub(super) head: Oid,
}

impl Subject {
    pub(super) fn range(folder: &Path, range: &str) -> Result<Self> {
        let repository = open(folder)?;
        let (base, head) = ends(&repository, range)?;
        Ok(Self { repository: without_grafts(repository), base, head })
    }

    /// What `git commit` would commit, as a commit that exists only in memory.
    pub(super) fn staged(folder: &Path) -> Result<Self> {
        let repository = open(folder)?;
        let tree = staged_tree(folder)?;
        let (base, head) = commit_in_memory(&repository, tree).map_err(|cause| {
            CliError::cannot_run(
                format!("cannot read what is staged: {}", cause.message()),
                "Check the repository with `git fsck`.",
            )
        })?;
        Ok(Self { repository, base, head })
    }
}

/// Git's own answer, since it knows sparse indexes, and the passing index of `git commit --all`.
fn staged_tree(folder: &Path) -> Result<Oid> {
    let unreadable = |cause: &str| {
        CliError::cannot_run(
            format!("cannot read what is staged: {}", safe_lines(cause.trim())),
            "Run this in a clone that has no unresolved conflict, with git on the PATH.",
        )
    };
    let output = Command::new("git").arg("write-tree").current_dir(folder).output();
    let output = output.map_err(|cause| unreadable(&cause.to_string()))?;
    let tree = String::from_utf8_lossy(&output.stdout).trim().parse().ok();
    tree.ok_or_else(|| unreadable(&String::from_utf8_lossy(&output.stderr)))
}

fn commit_in_memory(repository: &Repository, tree: Oid) -> Result<(Oid, Oid), git2::Error> {
    // Of all the stores, the one with the highest priority is written to.
    repository.odb()?.add_new_mempack_backend(i32::MAX)?;
    let nobody = Signature::now("staged", "staged")?;
    let commit = |tree: Oid, parents: &[&git2::Commit<'_>]| {
        repository.commit(None, &nobody, &nobody, "", &repository.find_tree(tree)?, parents)
    };
    let base = match repository.head() {
        Ok(head) => head.peel_to_commit()?,
        Err(error) if error.code() == git2::ErrorCode::UnbornBranch => {
            repository.find_commit(commit(repository.treebuilder(None)?.write()?, &[])?)?
        }
        Err(error) => return Err(error),
    };
    Ok((base.id(), commit(tree, &[&base])?))
}

fn open(folder: &Path) -> Result<Repository> {
    Repository::discover(folder).map_err(|cause| {
        CliError::cannot_run(
            format!("cannot open a git repository at {}: {}", folder.display(), cause.message()),
            "Run this inside one, or name it with --repo. It must use SHA-1 ids and ref files.",
        )
    })
}

/// Grafts could hide commits from the scan. A shallow clone cannot be read without its own.
fn without_grafts(repository: Repository) -> Repository {
    if repository.is_shallow() {
        return repository;
    }
    Repository::open_bare(repository.commondir()).unwrap_or(repository)
}

fn ends(repository: &Repository, range: &str) -> Result<(Oid, Oid)> {
    let (base, head) =
        range.split_once("...").or_else(|| range.split_once("..")).unwrap_or((range, ""));
    let commit = |name: &str| {
        let name = if name.is_empty() { "HEAD" } else { name };
        let found = repository.revparse_single(name).and_then(|object| object.peel_to_commit());
        found.map(|commit| commit.id()).map_err(|_| {
            CliError::cannot_run(
                format!("\"{}\" names no commit in this repository", safe_line(name)),
                "Give a range like main..HEAD. In a shallow clone, fetch the base first.",
            )
        })
    };
    Ok((commit(base)?, commit(head)?))
}
