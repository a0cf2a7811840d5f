//! Holdbay's workflow: quarantine, review, approval and promotion.
//!
//! [`Gateway`] is the way in. Whatever changes something takes a [`Member`], a [`Person`], an
//! [`Admin`] or an [`Agent`], and only authentication can make those. The crate knows nothing of
//! HTTP or terminals.

mod access;
mod agents;
mod audit;
mod changes;
mod checks;
mod connection;
mod credentials;
mod data_dir;
pub mod diff;
mod error;
mod follow;
mod forge;
mod format;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod git;
mod grants;
mod health;
mod http_client;
mod inbox;
mod installation;
mod jobs;
mod lfs;
mod limits;
mod maintenance;
mod metrics;
mod mirror;
pub mod model;
mod model_check;
mod model_client;
mod nodes;
mod notices;
mod oidc;
mod people;
mod personal_tokens;
mod policy;
mod promotion;
mod quarantine;
mod repos;
mod retention;
mod review;
mod room;
mod runs;
mod sessions;
mod store;
mod survey;
mod task_access;
mod tasks;
mod threads;
mod token;

use std::sync::Arc;
use std::time::Duration;

use holdbay_config::{Config, ServerSettings};
use holdbay_sandbox::Host;
use tokio::sync::{Semaphore, SetOnce};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use access::{Admin, Agent, Member, Person, Viewer};
pub use agents::{
    AgentStatus, AgentsChange, DEFAULT_WAIT, LONGEST_WAIT, Next, Waiter, Wake, WakeReason, prompt,
};
pub use audit::EventFilter;
pub use changes::{Approval, ChangeDetail, Reading, Tick};
pub use checks::check_name;
pub use credentials::Credential;
pub use data_dir::DataDir;
pub use error::{Error, ErrorKind, Result};
pub use follow::{Receipt, Webhook};
pub use git::{HostEnvironment, git_version};
pub use grants::GrantBody;
pub use health::NotReady;
pub use holdbay_sandbox::{DOOR_HEADER, DenialReason};
pub use inbox::{Count, Inbox, InboxEntry, InboxFilter, Turn, TurnCounts, Turns, WithFindings};
pub use lfs::LfsSource;
pub use limits::{Limit, Outflow};
pub use maintenance::{
    Backup, Contents, Fault, FaultKind, Maintenance, Move, Restore, Verification,
};
pub use metrics::{Durations, Presence};
pub use model_client::DirectModel;
pub use nodes::{DatabaseReport, NodeKind, NodeRecord, examine_database};
pub use oidc::{Arrival, Departure};
pub use people::{ChangePerson, EmailChange, INVITATION_TTL, Invitation, NewPerson};
pub use policy::{Blocker, BlockerKind, State};
pub use promotion::PromotionRequest;
pub use quarantine::{FetchSource, ProtocolVersion, upstream_ref};
pub use repos::{AddRepo, ChangeRepo, CredentialChange, PromotionChange};
pub use retention::PrunedTask;
pub use runs::resume_command;
pub use sessions::Session;
pub use task_access::{EffectiveAccess, GATEWAY_PLACEHOLDER, Observation};
pub use tasks::{DEFAULT_TTL, NewTask};
pub use threads::{Columns, Delivery, Target};
pub use token::Token;

use credentials::Credentials;
use data_dir::ServerLock;
use git::GitProgram;
use nodes::Joined;
use store::{Database, Duty, Store};

/// A handle to the running gateway. Clones share it.
#[derive(Clone, Debug)]
pub struct Gateway(Arc<Parts>);

#[derive(Debug)]
struct Parts {
    data: DataDir,
    kind: NodeKind,
    /// Where this process listens, once it does.
    own_url: SetOnce<String>,
    config: Config,
    store: Store,
    git: GitProgram,
    credentials: Credentials,
    discovery: oidc::Discovery,
    grant_clients: grants::Clients,
    passes: grants::Passes,
    /// Which forges have told us to stay away for a while.
    pauses: forge::api::Pauses,
    reconciled: review::Reconciled,
    waiting_for_room: room::Waiting,
    suspect: jobs::Suspect,
    shown_files: diff::FileCache,
    known_shapes: quarantine::KnownShapes,
    allowances: limits::Allowances,
    health: health::Health,
    metrics: metrics::Metrics,
    /// Bounds the reviews that the model has before it at once.
    model_slots: Semaphore,
    /// Bounds the checks that run in sandboxes at once.
    sandbox_slots: Semaphore,
    host: Host,
    background: TaskTracker,
    stopping: CancellationToken,
    /// Comes before `stopping`, while requests are still being finished.
    dismissing: CancellationToken,
    _folder_locks: Vec<ServerLock>,
}

impl Gateway {
    /// Takes the data folder, making it if need be, and picks up the work that a last run left.
    pub async fn open(
        data: DataDir,
        config: Config,
        mut host: Host,
        kind: NodeKind,
    ) -> Result<Self> {
        let whole = host.environment.clone().into_iter().collect();
        let database = Database::of(&data, &config.database, &whole)?;
        for name in config.database.secret_variables() {
            host.environment.remove(std::ffi::OsStr::new(name));
        }
        let environment: HostEnvironment = host.environment.clone().into_iter().collect();
        let user = environment.user_name();
        let git = GitProgram::find(environment).await?;
        let Joined { data, store, folder_locks, starting } =
            nodes::join(data, &database, kind).await?;
        let model_slots = config.model.as_ref().map_or(0, |model| model.reviews_at_once);
        let gateway = Self(Arc::new(Parts {
            store,
            kind,
            own_url: SetOnce::new(),
            credentials: Credentials::open(data.credentials())?,
            discovery: oidc::Discovery::default(),
            grant_clients: grants::Clients::default(),
            passes: grants::Passes::default(),
            allowances: limits::Allowances::new(&config.limits),
            sandbox_slots: Semaphore::new(config.server.checks_at_once.get().into()),
            host,
            data,
            config,
            git,
            pauses: forge::api::Pauses::default(),
            reconciled: review::Reconciled::default(),
            waiting_for_room: room::Waiting::default(),
            suspect: jobs::Suspect::default(),
            shown_files: diff::FileCache::default(),
            known_shapes: quarantine::KnownShapes::default(),
            health: health::Health::default(),
            metrics: metrics::Metrics::default(),
            model_slots: Semaphore::new(model_slots.min(Semaphore::MAX_PERMITS)),
            background: TaskTracker::new(),
            stopping: CancellationToken::new(),
            dismissing: CancellationToken::new(),
            _folder_locks: folder_locks,
        }));
        gateway.ensure_owner(&user).await?;
        drop(starting);
        gateway.warn_of_unused_settings().await?;
        gateway.sweep_benches();
        gateway.start_jobs().await?;
        if gateway.0.store.node().is_some() {
            gateway.on_one_node(Duty::Leftovers, Self::keep_sweeping_after_nodes);
        }
        if kind.serves() {
            gateway.start_servers_work();
        }
        Ok(gateway)
    }

    /// What a worker has no part in.
    fn start_servers_work(&self) {
        self.warn_of_unusable_receivers();
        self.warn_of_unusable_provider();
        self.in_background(self.clone().sweep_all_tasks());
        self.in_background(self.clone().forget_unused_diffs());
        self.on_one_node(Duty::Mirrors, Self::keep_mirrors_fresh);
        self.on_one_node(Duty::Retention, Self::keep_pruning);
        self.on_one_node(Duty::Surveys, Self::keep_surveying);
    }

    /// Lets pushes and jobs finish for up to `grace`. A job that does not goes on at the next start.
    pub async fn stop(&self, grace: Duration) {
        self.0.stopping.cancel();
        self.0.background.close();
        let finish = async {
            self.0.background.wait().await;
            self.0.store.close().await;
        };
        if tokio::time::timeout(grace, finish).await.is_err() {
            tracing::warn!("stopping with work under way; it goes on at the next start");
        }
    }

    pub fn server_settings(&self) -> &ServerSettings {
        &self.0.config.server
    }

    pub fn public_url(&self) -> Option<&str> {
        self.0.config.server.public_url.as_deref()
    }

    /// The address of a change's page, for people who are elsewhere.
    pub(crate) fn link_to(&self, change: model::ChangeId) -> String {
        format!("{}changes/{change}", self.link_to_inbox())
    }

    pub(crate) fn link_to_inbox(&self) -> String {
        let server = &self.0.config.server;
        let base = server.public_url.clone().or_else(|| self.0.own_url.get().cloned());
        format!("{}/", base.unwrap_or_else(|| format!("http://{}", server.listen)))
    }

    /// Runs work to its end even if the caller's connection drops.
    async fn detached<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        let (gateway, work) = (self.clone(), Box::pin(work));
        self.0.background.spawn(async move { gateway.0.store.unless_cut_off(work).await }).await?
    }

    /// Runs work that can be dropped at any point, until the gateway stops.
    fn in_background(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.0.background.spawn(self.0.stopping.clone().run_until_cancelled_owned(work));
    }
}

/// Runs git2 and file work, which block, off the threads that serve requests.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await?
}
