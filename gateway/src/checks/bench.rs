//! Where a check runs its commands: a sandbox, one fresh workspace at a time, and the log.
//!
//! A command gets the files of a git tree and nothing else: no credential, and no network but the
//! hosts and the grants that its settings name.

mod folder;
mod step;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use git2::{Oid, Repository};
use holdbay_config::BackendKind;
use holdbay_reviewer::change::Change;
use holdbay_reviewer::text::{Masker, list};
use holdbay_sandbox::{Sandbox, Workspace};

pub(crate) use step::Step;

use super::tree::{Bounds, TreeWriter, Written};
use super::{Conclusion, Run};
use crate::model::{CommitId, LogSection};
use crate::quarantine::TaskStorage;
use crate::{Error, Gateway, Result, blocking};

const NAMED_PATHS: usize = 5;

pub(crate) struct Bench {
    pub(crate) gateway: Gateway,
    pub(crate) run: Run,
    pub(crate) masker: Masker,
    /// The commit whose devcontainer the commands run in, if they run in one.
    pub(crate) environment: Option<CommitId>,
    sandbox: Sandbox,
    workspace: Workspace,
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    log: Vec<LogSection>,
    submodules: BTreeSet<String>,
    pointers: BTreeSet<String>,
}

impl Gateway {
    /// Waits for a free slot, lends `work` a bench, and adds the bench's log to its conclusion.
    pub(crate) async fn on_bench<Work: Future<Output = Result<Conclusion>>>(
        &self,
        run: &Run,
        work: impl FnOnce(Arc<Bench>) -> Work,
    ) -> Result<Conclusion> {
        let slot = async { self.0.sandbox_slots.acquire().await.map_err(Error::internal) };
        let _slot = run.unless_cancelled(slot).await?;
        let folder = self.new_bench_folder(&run.change.repo)?;
        // A task of its own, so that the folder also goes if this run is dropped.
        let (in_use, unused) = tokio::sync::oneshot::channel::<()>();
        let (gateway, doomed) = (self.clone(), folder.clone());
        let removal = self.0.background.spawn(async move {
            unused.await.ok();
            gateway.remove_bench_folder(doomed).await;
        });
        let conclusion = async {
            let bench = Arc::new(Bench::set_up(self, run, folder).await?);
            let conclusion = Conclusion::despite(work(Arc::clone(&bench)).await)?;
            bench.complete(conclusion)
        };
        let conclusion = conclusion.await;
        drop(in_use);
        removal.await?;
        conclusion
    }
}

impl Bench {
    async fn set_up(gateway: &Gateway, run: &Run, folder: PathBuf) -> Result<Self> {
        let settings = gateway.0.config.sandbox_for(Some(run.change.repo.as_str()));
        if settings.backend == Some(BackendKind::User) {
            return Err(Error::refused(
                "a check cannot run as a separate user, who has the whole network",
            )
            .with_hint("Choose the back end `bubblewrap` or `container` for this repo."));
        }
        let (gateway, run) = (gateway.clone(), run.clone());
        let prepare = move || {
            let sandbox =
                Sandbox::choose(&settings, &gateway.0.host.with_running_program(&folder)?)?;
            let repository =
                gateway.task_storage(&run.change.repo_folder, run.change.task_id).open()?;
            let change = Change::read(&repository, run.base.0, run.revision.commit_id.0);
            let masker = Masker::for_change(&repository, &change.map_err(Error::internal)?);
            let workspace = folder::workspace_in(&folder)?;
            let (environment, record) = Default::default();
            Ok(Self { gateway, run, masker, environment, sandbox, workspace, record })
        };
        let mut bench = blocking(prepare).await?;
        if bench.sandbox.wants_project() {
            // The target as the forge has it, so that a revision cannot choose its own tools.
            let mirror = bench.gateway.mirror(&bench.run.change.repo_folder);
            let target = bench.run.change.target.clone();
            let tip = blocking(move || mirror.tip(&target)).await?.unwrap_or(bench.run.base);
            let files = bench.workspace.project();
            bench.write(files.clone(), move |_| Ok(tip.0)).await?;
            let adopt = async { Ok(bench.sandbox.adopt_project(&files).await?) };
            bench.run.unless_cancelled(adopt).await?;
            bench.environment = Some(tip);
        }
        Ok(bench)
    }

    pub(crate) fn storage(&self) -> TaskStorage {
        self.gateway.task_storage(&self.run.change.repo_folder, self.run.change.task_id)
    }

    pub(crate) fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// Replaces the workspace with a fresh one that holds a tree, or a commit's.
    pub(crate) async fn check_out(&self, id: Oid) -> Result<()> {
        self.check_out_built(move |_| Ok(id)).await
    }

    /// The same, for a tree that `build` makes. Its objects stay in memory, and go afterwards.
    pub(crate) async fn check_out_built(
        &self,
        build: impl FnOnce(&Repository) -> Result<Oid> + Send + 'static,
    ) -> Result<()> {
        let reopen = || Workspace::open(self.workspace.root());
        self.sandbox.remove(reopen()?).await?;
        let Written { submodules, pointers, .. } = self.write(reopen()?.project(), build).await?;
        let mut record = self.record();
        record.submodules.extend(submodules);
        record.pointers.extend(pointers);
        Ok(())
    }

    /// Writes a second tree to a new folder in the home of a workspace where nothing has run yet.
    pub(crate) async fn check_out_in_home(&self, id: Oid, name: &str) -> Result<()> {
        let folder = self.workspace.home().join(name);
        tokio::fs::create_dir(&folder).await?;
        self.write(folder, move |_| Ok(id)).await.map(drop)
    }

    /// Adds words of the check's own to the log.
    pub(crate) fn note(&self, title: &str, text: &str) {
        let (title, text) = (title.to_owned(), self.masker.mask(text));
        self.record().log.push(LogSection { title, text, ..LogSection::default() });
    }

    async fn write(
        &self,
        folder: PathBuf,
        build: impl FnOnce(&Repository) -> Result<Oid> + Send + 'static,
    ) -> Result<Written> {
        let (storage, lfs) = (self.storage(), self.gateway.lfs_of(&self.run.change));
        let cancellation = self.run.cancellation.clone();
        blocking(move || {
            let repository = storage.open_for_scratch()?;
            let writer = TreeWriter {
                repository: &repository,
                find_content: &|pointer| lfs.find(pointer),
                bounds: Bounds::default(),
                cancellation: &cancellation,
            };
            writer.write(build(&repository)?, &folder)
        })
        .await
    }

    /// Names what the commands did not get to see.
    fn complete(&self, mut conclusion: Conclusion) -> Result<Conclusion> {
        let Record { log, submodules, pointers, .. } = std::mem::take(&mut *self.record());
        let mut sentences = vec![conclusion.detail];
        for (heading, paths) in
            [("Submodules were empty", submodules), ("LFS files were only pointers", pointers)]
        {
            if !paths.is_empty() {
                sentences
                    .push(format!("{heading}: {}.", list(&Vec::from_iter(paths), NAMED_PATHS)));
            }
        }
        // A fingerprint is made of code, which may be a secret that could be guessed from it.
        for finding in conclusion.findings.iter_mut().flatten() {
            finding.fingerprint =
                self.gateway.0.credentials.key_fingerprint(&finding.fingerprint)?;
        }
        Ok(Conclusion { detail: self.masker.mask_line(&sentences.join(" ")), log, ..conclusion })
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
