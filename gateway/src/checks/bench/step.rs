//! Runs one command on a bench, with the way out that it is allowed, and logs it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use holdbay_config::{AllowList, CommandLine};
use holdbay_reviewer::text::without_styling;
use holdbay_sandbox::{DenialLog, Door, Ending, Job, Log, Outcome, Streams};

use super::Bench;
use crate::checks::job::called_off;
use crate::model::LogSection;
use crate::{Gateway, Result};

/// How much of each of a command's two outputs goes into the log.
const LOGGED_BYTES: usize = 64 * 1024;

/// One command, to be run in the workspace as it stands.
#[derive(Clone)]
pub(crate) struct Step<'a> {
    /// Heads its section of the log.
    pub(crate) title: &'a str,
    pub(crate) command: &'a CommandLine,
    pub(crate) time_limit: Duration,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) allow: AllowList,
    pub(crate) grants: BTreeSet<String>,
    /// How much of each output is handed back whole.
    pub(crate) output_limit: usize,
}

impl<'a> Step<'a> {
    pub(crate) fn new(title: &'a str, command: &'a CommandLine, time_limit: Duration) -> Self {
        let (env, allow, grants) = Default::default();
        Self { title, command, time_limit, env, allow, grants, output_limit: LOGGED_BYTES }
    }
}

impl Bench {
    /// Runs the devcontainer's setup, which may run the tree's code, with a step's reach and limits.
    ///
    /// Returns the name and the outcome of a command that failed.
    pub(crate) async fn set_up_project(&self, step: &Step<'_>) -> Result<Option<(&str, Outcome)>> {
        for setup in self.sandbox.setup_steps() {
            let command = &CommandLine::Arguments(setup.command.clone());
            let title = &self.masker.mask_line(&format!("{}: {}", step.title, setup.name));
            let outcome = self.execute(Step { title, command, ..step.clone() }).await?;
            if !outcome.ending.is_success() {
                return Ok(Some((&setup.name, outcome)));
            }
        }
        Ok(None)
    }

    /// Runs a command and logs it. What it printed comes back as it is, so mask what is kept of it.
    pub(crate) async fn execute(&self, step: Step<'_>) -> Result<Outcome> {
        let denials = Arc::new(DenialLog::new("Add {entry} to `allow` in this check's settings."));
        let pass = self.gateway.issue_pass(&self.run.change.repo, &step.grants)?;
        let usual = [("CI", "true"), ("NO_COLOR", "1")].map(|(name, it)| (name.into(), it.into()));
        let job = Job {
            door: self.door(&step, Arc::clone(&denials)).await?,
            env: usual.into_iter().chain(pass.variables.clone()).chain(step.env).collect(),
            time_limit: Some(step.time_limit),
            stop: self.run.cancellation.clone(),
            ..Job::new(step.command.arguments(), Streams::Captured { limit: step.output_limit })
        };
        let outcome = self.sandbox.run(&self.workspace, job).await?;
        drop(pass);

        let excerpt = |log: &Log| log.cut_to(LOGGED_BYTES).to_text();
        let texts = [excerpt(&outcome.stdout), excerpt(&outcome.stderr), denials.to_text()];
        let texts = texts.iter().map(|text| text.trim_end()).filter(|text| !text.is_empty());
        let section = LogSection {
            title: step.title.to_owned(),
            command: Some(self.masker.mask(&step.command.to_string())),
            ending: Some(self.masker.mask_line(&outcome.ending.to_string())),
            text: self.masker.mask(&without_styling(&texts.collect::<Vec<_>>().join("\n\n"))),
        };
        self.record().log.push(section);
        if outcome.ending == Ending::Stopped { Err(called_off()) } else { Ok(outcome) }
    }

    /// Of the gateway's routes, it leads only to the step's own grants.
    async fn door(&self, step: &Step<'_>, denials: Arc<DenialLog>) -> Result<Option<Door>> {
        let Gateway(parts) = &self.gateway;
        let private = parts.config.access_for(self.run.change.repo.as_str()).private_hosts;
        let door = Door::new(step.allow.clone(), private, &parts.host, denials);
        if step.grants.is_empty() {
            return Ok(Some(door).filter(|_| !step.allow.is_empty()));
        }
        // A job that a restart picks up can be here before the server listens.
        let own_url = async { Ok(parts.own_url.wait().await) };
        let own_url = self.run.unless_cancelled(own_url).await?;
        let routes: Vec<_> = step.grants.iter().map(|grant| format!("/grants/{grant}")).collect();
        let routes: Vec<_> = routes.iter().map(String::as_str).collect();
        Ok(Some(door.with_gateway(own_url, &routes)?))
    }
}
