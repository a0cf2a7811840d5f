//! A task's door, which reports to the gateway with the person's token and never the agent's.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use holdbay_config::{AllowList, BackendKind, Destination};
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
    /// The calls to grants that earlier runs were denied, or `None` if the task has no grant.
    denied_before: Option<Vec<v1::Denial>>,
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
        warn_of_loopback(&access.hosts);
        let has_grants = !(variables.is_empty() && run.task.grants.is_empty());
        let denied_before = has_grants.then(|| denied_calls(client, *id)).transpose()?;
        let routes = [&format!("/git/{repo}.git"), "/api/v1/agent", "/mcp", "/grants"];
        let door = Door::new(access.hosts, access.private_hosts, host, reporter.clone())
            .with_gateway(client.origin(), &routes)?;
        tell(client, *id, &Observation::Run { backend: run.backend, resumed: run.is_resumed })?;
        Ok(Self { door, variables, denied_before, reporter })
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
        if let Some(before) = &self.denied_before {
            // The gateway denies these itself. If it is away, the end of the run says so.
            let denied =
                denied_calls(&self.reporter.client, self.reporter.task).unwrap_or_default();
            for v1::Denial { target, reason, .. } in denied.iter().filter(|it| !before.contains(it))
            {
                output::warn(&safe_line(&format!("{target} was denied: {reason}.")));
            }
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
            self.send(Observation::Host { host: destination.as_spelled() }).await?;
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

/// A sandbox's `NO_PROXY` covers these names, so a program would get no further than the sandbox.
fn warn_of_loopback(hosts: &AllowList) {
    let is_loopback =
        |entry: &&String| ["localhost:", "127.0.0.1:"].iter().any(|it| entry.starts_with(it));
    for entry in hosts.entries().iter().filter(is_loopback) {
        output::warn(&format!(
            "{entry} is allowed, but most programs will look for it inside the sandbox. A grant \
             reaches a service on the gateway's machine."
        ));
    }
}

/// Only their targets have a method before the path.
fn denied_calls(client: &Client, task: i64) -> Result<Vec<v1::Denial>> {
    let exposure: v1::Exposure = client.get(&format!("tasks/{task}/exposure"))?;
    Ok(exposure.denials.into_iter().filter(|it| it.target.contains(" /grants/")).collect())
}

fn tell(client: &Client, task: i64, seen: &Observation) -> Result<()> {
    let request = client.request(Method::POST, &format!("tasks/{task}/exposure"));
    client.send(request.json(seen).timeout(REPORT_TIME_LIMIT)).map(drop)
}
