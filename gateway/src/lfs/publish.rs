//! Gives the forge the objects that a promotion's commits point to, ahead of those commits.

use std::collections::HashMap;
use std::path::PathBuf;

use futures_util::{StreamExt, TryStreamExt, stream};
use holdbay_reviewer::change::Change;
use holdbay_reviewer::lfs::{self, Pointer, PointerFile};

use super::LfsSource;
use super::endpoint::{Endpoint, TRANSFERS};
use crate::forge::Remote;
use crate::model::{ChangeSummary, CommitId};
use crate::{Error, ErrorKind, Gateway, Result, blocking};

impl Gateway {
    /// Uploads what `destination` lacks for the commits from the reviewed merge-base to `commit`.
    ///
    /// The promotion's own review has read every object that is held, as none can arrive while a
    /// promotion is pending. One that only a squashed commit pointed to stays here.
    pub(crate) async fn publish_lfs(
        &self,
        change: &ChangeSummary,
        merge_base: CommitId,
        commit: CommitId,
        destination: &Remote<'_>,
    ) -> Result<()> {
        let storage = self.task_storage(&change.repo_folder, change.task_id);
        let files = blocking(move || {
            let repository = storage.open()?;
            Change::read(&repository, merge_base.0, commit.0)
                .and_then(|sent| lfs::pointers(&repository, &sent))
                .map_err(Error::internal)
        });
        let files: HashMap<Pointer, PointerFile> =
            files.await?.into_iter().map(|file| (file.pointer.clone(), file)).collect();
        if files.is_empty() {
            return Ok(());
        }

        let (source, endpoint) = (self.lfs_of(change), Endpoint::of(destination).await?);
        let vacancies = endpoint.vacancies(&files.keys().cloned().collect::<Vec<_>>()).await?;
        // All are found first, so that a promotion which must stop has published nothing.
        let mut uploads = Vec::new();
        for (pointer, vacancy) in &vacancies {
            let content = self.content_of(&source, &files[pointer]).await?;
            uploads.push(async move { vacancy.fill(pointer, &content).await });
        }
        stream::iter(uploads).buffer_unordered(TRANSFERS).try_collect().await
    }

    /// A fork may lack an object that the repo itself has.
    async fn content_of(&self, source: &LfsSource, file: &PointerFile) -> Result<PathBuf> {
        if source.find(&file.pointer).is_none()
            && let Err(error) = self.fetch_lfs(source, &file.pointer, None).await
            && error.kind() != ErrorKind::NotFound
        {
            return Err(error);
        }
        source.find(&file.pointer).ok_or_else(|| {
            let (path, commit) = (file.entry.display_path(), CommitId(file.commit).short());
            Error::refused(format!(
                "{path} in {commit} is a Git LFS pointer, and its content is neither here nor on \
                 the forge"
            ))
            .with_hint(format!(
                "Have the agent run `git lfs push --object-id origin {}`, then promote again.",
                file.pointer.oid()
            ))
        })
    }
}
