//! Fetches the base branch's files as the forge has them, for a back end that builds on them.

use std::path::Path;
use std::process::{Command, Stdio};

use holdbay_gateway::upstream_ref;
use holdbay_web::api::v1::CreatedTask;

use crate::client::Client;
use crate::commands::checkout::{git_with_token, succeed};
use crate::error::Result;

/// They would point git at some other repository, as they do when a hook starts us.
const REDIRECTIONS: &[&str] =
    &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];

/// Replaces `folder`. The task's own branch of that name is not read, since an agent can push to it.
pub(super) fn fetch(client: &Client, created: &CreatedTask, folder: &Path) -> Result<()> {
    let url = format!("{}/git/{}.git", client.origin(), created.task.repo);
    let upstream = upstream_ref(&created.task.base.parse()?);
    let (repository, files) = (scratch_beside(folder)?, scratch_beside(folder)?);
    let git = |arguments: &[&str]| {
        let mut git: Command = git_with_token(client, &url, &created.token);
        REDIRECTIONS.iter().fold(&mut git, |git, name| git.env_remove(name));
        git.env("GIT_LFS_SKIP_SMUDGE", "1").args(["-c", "core.autocrlf=false"]);
        git.arg("--git-dir").arg(repository.path()).arg("--work-tree").arg(files.path());
        git.args(arguments).current_dir(files.path()).stdin(Stdio::null());
        succeed(&mut git, "The container is made from the base branch, so git must fetch that.")
    };
    git(&["init", "--quiet"])?;
    git(&["fetch", "--quiet", "--depth=1", "--no-tags", &url, &upstream])?;
    git(&["read-tree", "--reset", "-u", "--no-recurse-submodules", "FETCH_HEAD"])?;
    if folder.exists() {
        std::fs::remove_dir_all(folder)?;
    }
    Ok(std::fs::rename(files.keep(), folder)?)
}

fn scratch_beside(folder: &Path) -> std::io::Result<tempfile::TempDir> {
    tempfile::tempdir_in(folder.parent().unwrap_or(folder))
}
