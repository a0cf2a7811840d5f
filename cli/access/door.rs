//! A task's door, which reports to the gateway with the person's token and never the agent's.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use holdbay_config::{BackendKind, Destination};
use holdbay_reviewer::text::safe_line;
use holdbay_sandbox::{DOOR_URL, Denial, DenialLog, Door, Host, Witness};
use holdbay_web::api::v1::{self, Observation};
use reqwest::Method;
use tokio::sync::Mutex;

use crate::client::Client;
use crate::error::Result;
use crate::output;

const REPORT_TIME_LIMIT: Duration = Duration::from_secs(30);
/// A host beyond these is reported at each connection.
const MOST_REMEMBERED: usize = 1024;

pub(crate) struct Run<'a> {
    pub(crate) task: &'a v1::Task,
    pub(crate) token: &'a str,
    pub(crate) backend: BackendKind,
    pub(crate) is_resumed: bool,
}

pub(crate) struct TaskDoor {
    door: Door,
    variables: BTreeMap<String, String>,
    reporter: Arc<Reporter>,
}

struct Reporter {
    client: Client,
    task: i64,
    recorded: Mutex<HashSet<Destination>>,
    denials: DenialLog,
    has_lost_denial: AtomicBool,
}

impl TaskDoor {
    /// Records that the task is watched from here on. It blocks.
    pub(crate) fn open(client: &Client, host: &Host, run: &Run<'_>) -> Result<Self> {
        let v1::Task { id, repo, .. } = run.task;
        let access: v1::Access = client.get(&format!("tasks/{id}/access"))?;
        let advice = "A person can allow it with `holdbay run --allow {entry}`.";
        let reporter = Arc::new(Reporter {
            client: client.clone(),
            task: *id,
            recorded: Mutex::default(),
            denials: DenialLog::new(advice),
            has_lost_denial: AtomicBool::new(false),
        });
        let variables = access.variables_for(DOOR_URL, run.token);
        let routes = [&format!("/git/{repo}.git"), "/api/v1/agent", "/mcp", "/grants"];
        let door = Door::new(access.hosts, access.private_hosts, host, reporter.clone())
            .with_gateway(client.origin(), &routes)?;
        tell(client, *id, &Observation::Run { backend: run.backend, resumed: run.is_resumed })?;
        Ok(Self { door, variables, reporter })
    }

    pub(crate) fn door(&self) -> Door {
        self.door.clone()
    }

    /// What the task's grants set.
    pub(crate) fn variables(&self) -> &BTreeMap<String, String> {
        &self.variables
    }

    /// Tells the person what was denied. Said any earlier, it would break into the agent's screen.
    pub(crate) fn report(&self) {
        for line in self.reporter.denials.to_text().lines() {
            output::warn(&safe_line(line));
        }
        if self.reporter.has_lost_denial.load(Ordering::Relaxed) {
            output::warn("the gateway could not be told of every denial, so its page lacks some.");
        }
    }
}

impl Reporter {
    async fn send(&self, seen: Observation) -> Result<(), String> {
        let (client, task) = (self.client.clone(), self.task);
        let sent = tokio::task::spawn_blocking(move || tell(&client, task, &seen)).await;
        sent.map_err(|cause| cause.to_string())?.map_err(|error| error.message().to_owned())
    }
}

#[async_trait]
impl Witness for Reporter {
    async fn connecting(&self, destination: &Destination) -> Result<(), String> {
        // Held throughout, so that connections which start together make one report.
        let mut recorded = self.recorded.lock().await;
        if !recorded.contains(destination) {
            self.send(Observation::Host { host: destination.to_string() }).await?;
            if recorded.len() < MOST_REMEMBERED {
                recorded.insert(destination.clone());
            }
        }
        Ok(())
    }

    async fn denied(&self, denial: &Denial) {
        self.denials.denied(denial).await;
        let seen = Observation::Denial { target: denial.target.clone(), reason: denial.reason };
        if self.send(seen).await.is_err() {
            self.has_lost_denial.store(true, Ordering::Relaxed);
        }
    }

    fn how_to_allow(&self, entry: &str) -> String {
        self.denials.how_to_allow(entry)
    }
}

impl fmt::Debug for Reporter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reporter").field("task", &self.task).finish_non_exhaustive()
    }
}

fn tell(client: &Client, task: i64, seen: &Observation) -> Result<()> {
    let request = client.request(Method::POST, &format!("tasks/{task}/exposure"));
    client.send(request.json(seen).timeout(REPORT_TIME_LIMIT)).map(drop)
}
