//! A bench's folder on disk. It goes with its run, or after the next start if that was cut short.

use std::fs;
use std::path::{Path, PathBuf};

use holdbay_sandbox::{Sandbox, Workspace};

use crate::data_dir::ignore_missing;
use crate::model::RepoName;
use crate::{Gateway, Result};

impl Gateway {
    /// It is named for its repo, whose back end may be needed to delete what a command wrote.
    pub(super) fn new_bench_folder(&self, repo: &RepoName) -> Result<PathBuf> {
        let benches = self.0.data.benches();
        fs::create_dir_all(&benches)?;
        Ok(tempfile::TempDir::with_prefix_in(format!("{repo}."), benches)?.keep())
    }

    /// A failure is no reason to lose a check's result, and the next start tries again.
    pub(crate) async fn remove_bench_folder(&self, folder: PathBuf) {
        let remove = async {
            let repo = folder.file_stem().and_then(|stem| stem.to_str());
            let workspace = workspace_in(&folder)?;
            match Sandbox::choose(&self.0.config.sandbox_for(repo), &self.0.host) {
                Ok(sandbox) => sandbox.remove(workspace).await?,
                Err(_) => tokio::task::spawn_blocking(|| workspace.remove()).await??,
            }
            Ok::<_, crate::Error>(ignore_missing(tokio::fs::remove_dir_all(&folder).await)?)
        };
        if let Err(error) = remove.await {
            tracing::warn!(folder = %folder.display(), %error, "cannot delete a check's workspace");
        }
    }

    /// To be called before any job starts, since all that is there now is taken to be left over.
    pub(crate) fn sweep_benches(&self) {
        let entries = fs::read_dir(self.0.data.benches()).into_iter().flatten().flatten();
        let leftovers: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        let gateway = self.clone();
        self.in_background(async move {
            for folder in leftovers {
                gateway.remove_bench_folder(folder).await;
            }
        });
    }
}

pub(super) fn workspace_in(folder: &Path) -> Result<Workspace> {
    Ok(Workspace::open(&folder.join("workspace"))?)
}
