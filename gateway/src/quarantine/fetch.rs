//! Serving clones and fetches: to an agent from its task, and to a person from quarantine.

use std::time::Duration;

use tokio::io::AsyncRead;

use super::storage::{PINS, TaskStorage};
use crate::git::Git;
use crate::limits::{Client, Filled, Share, Spooled};
use crate::model::{ChangeId, ChangeSummary};
use crate::store::Lock;
use crate::{Agent, Error, ErrorKind, Gateway, Limit, Member, Outflow, Result, blocking};

/// A fetch's request is a list of ids. This holds over half a million.
const LARGEST_REQUEST: u64 = 32 << 20;
/// Enough to pack the largest repositories.
const PROCESSOR_TIME: Duration = Duration::from_hours(1);

/// What one credential may fetch.
#[derive(Debug)]
pub struct FetchSource {
    client: Client,
    storage: TaskStorage,
    /// Values for `transfer.hideRefs`, of which a later one overrules an earlier.
    hidden: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProtocolVersion {
    V0,
    V2,
}

impl Gateway {
    pub fn agents_source(&self, agent: &Agent) -> FetchSource {
        FetchSource {
            client: agent.client(),
            storage: self.storage_of(agent),
            hidden: vec![PINS.to_owned()],
        }
    }

    /// Shows one change's revisions, and nothing else.
    pub async fn changes_source(&self, member: &Member, id: ChangeId) -> Result<FetchSource> {
        let change = self.fetchable_change(member, id).await?;
        let storage = self.task_storage(&change.repo_folder, change.task_id);
        let hidden = vec!["HEAD".to_owned(), "refs".to_owned(), format!("!{PINS}/{id}")];
        Ok(FetchSource { client: Client::Person(member.id()), storage, hidden })
    }

    /// Git masks nothing, and serves any object of the task by its id. So a viewer, who may reveal
    /// no secret, fetches nothing from a task in which one was found.
    pub(crate) async fn fetchable_change(
        &self,
        member: &Member,
        id: ChangeId,
    ) -> Result<ChangeSummary> {
        let mut tx = self.0.store.read().await?;
        let change = tx.change_summary(id).await?;
        if !member.role().may_review() && tx.has_found_secret(change.task_id).await? {
            let problem = "a secret was found in this task's work, and a checkout would reveal it";
            return Err(Error::new(ErrorKind::Forbidden, problem)
                .with_hint(format!("A viewer can read it masked, with `holdbay diff {id}`.")));
        }
        Ok(change)
    }

    /// Lets the agent see how far the base has come. Called as a fetch begins, and only then,
    /// so that a lease taken from the last fetch holds.
    pub async fn advance_base(&self, agent: &Agent) -> Result<()> {
        let task = agent.task().clone();
        // A fetch need not wait for a push: it gets the base as it was.
        let Some(lock) = self.0.store.try_lock(Lock::Task(task.id)).await else { return Ok(()) };
        let mirror = self.mirror(&task.repo_folder);
        let storage = self.task_storage(&task.repo_folder, task.id);
        let advanced = blocking(move || {
            let _lock = lock;
            mirror.tip(&task.base)?.map_or(Ok(()), |tip| storage.follow_base(&task.base, tip))
        });
        match advanced.await {
            // Nor need it wait for room.
            Err(error) if error.kind() == ErrorKind::DiskFull => Ok(()),
            outcome => outcome,
        }
    }

    pub async fn advertise_for_fetch(
        &self,
        source: &FetchSource,
        version: ProtocolVersion,
    ) -> Result<Outflow> {
        let transfer = self.begin_transfer(source.client)?;
        self.serve(self.upload_pack(source, version).args(["--advertise-refs"]), source, transfer)
            .await
    }

    pub async fn serve_fetch(
        &self,
        source: &FetchSource,
        version: ProtocolVersion,
        request: impl AsyncRead + Unpin,
    ) -> Result<Outflow> {
        let transfer = self.begin_transfer(source.client)?;
        match self.spool(source.client).fill(request, LARGEST_REQUEST).await? {
            Filled::Whole(Spooled { content, room: _room }) => {
                self.serve(self.upload_pack(source, version).reading(content), source, transfer)
                    .await
            }
            Filled::TooLong => {
                Err(Error::new(ErrorKind::TooLarge, "this fetch names too many objects")
                    .with_hint("Fetch fewer at once."))
            }
            Filled::NoRoom => Err(Limit::DiskPerTask.passed(self.limits())),
        }
    }

    async fn serve(&self, git: Git, source: &FetchSource, transfer: Share) -> Result<Outflow> {
        let slots = self.0.allowances.slots_for_fetch(source.client).await?;
        let output = git.args([source.storage.path()]).spawn()?.stream();
        Ok(self.send_out(output, slots, transfer, self.spool(source.client)))
    }

    fn upload_pack(&self, source: &FetchSource, version: ProtocolVersion) -> Git {
        let git = self.0.git.isolated(source.storage.path());
        let git = source.hidden.iter().fold(git, |git, refs| git.set("transfer.hideRefs", refs));
        git.env("GIT_PROTOCOL", if version == ProtocolVersion::V2 { "version=2" } else { "" })
            .set("uploadpack.allowFilter", "true")
            // This filter reads a folder again under each path that it has. Clones do not use it.
            .set("uploadpackfilter.sparse:oid.allow", "false")
            // A partial clone asks for blobs by id. All that is here is the task's or the forge's.
            .set("uploadpack.allowAnySHA1InWant", "true")
            .with_processor_time(PROCESSOR_TIME)
            .args(["upload-pack", "--stateless-rpc", "--strict"])
    }
}
