//! `serve --demo`: a throw-away forge, and three scripted agents that use real git over HTTP.

mod agents;
mod workspace;

use std::sync::Arc;

use holdbay_gateway::DataDir;
use holdbay_web::api::v1;
use tempfile::TempDir;

use crate::client::Client;
use crate::context::Context;
use crate::error::{CliError, Result};
use crate::output::{self, FAINT, STRONG, indented};
use agents::{AGENTS, Script};
use workspace::Workspace;

const REPO: &str = "sizes";

#[derive(Clone)]
pub(crate) struct Demo {
    /// Deleted with the last clone, when the server stops.
    scratch: Arc<TempDir>,
    data: DataDir,
}

impl Demo {
    /// The demo never touches real data: it takes a new folder, or an unused one that is named.
    pub(crate) fn prepare(context: &Context) -> Result<Self> {
        let scratch = Arc::new(tempfile::Builder::new().prefix("holdbay-demo-").tempdir()?);
        let data = if context.names_data() {
            context.data()?
        } else {
            DataDir::new(&scratch.path().join("data"))?
        };
        if data.holds_data() {
            return Err(CliError::cannot_run(
                format!("{} already holds Holdbay's data", data.path().display()),
                "Leave out --data and unset HOLDBAY_DATA, and the demo makes a folder of its own.",
            ));
        }
        Ok(Self { scratch, data })
    }

    pub(crate) fn data(&self) -> &DataDir {
        &self.data
    }

    /// With `is_told`, prints what each agent does and what it hears back.
    pub(crate) fn play(&self, url: &str, is_told: bool) -> Result<()> {
        let tell = |text: &str| if is_told { output::print(text) } else { Ok(()) };
        let client = Client::new(url, self.data.owner_token()?)?;
        let forge = self.make_forge()?;
        let repo = v1::NewRepo { name: REPO.to_owned(), url: forge.clone(), ..<_>::default() };
        client.post::<v1::Repo>("repos", &repo)?;
        for script in AGENTS {
            let heard = indented(&self.run_agent(&client, script)?, 2);
            tell(&format!("{STRONG}{}{STRONG:#}\n  {heard}\n\n", script.introduction))?;
        }
        Ok(tell(&format!(
            "{FAINT}The forge has none of it:{FAINT:#}  git -C {forge} branch\n\
             {FAINT}Review by CLI:{FAINT:#}             holdbay --data {} list\n\
             {FAINT}Ctrl-C stops the demo and throws its forge away.{FAINT:#}\n\n",
            self.data.path().display()
        ))?)
    }

    fn make_forge(&self) -> Result<String> {
        let maintainer = Workspace::create(self.scratch.path().join("maintainer"), "Maintainer")?;
        maintainer.git(&["init", "--initial-branch=main"])?;
        agents::write_project(&maintainer)?;
        let forge = self.scratch.path().join("forge.git").to_string_lossy().into_owned();
        maintainer.git(&["clone", "--bare", ".", &forge])?;
        Ok(forge)
    }

    /// Returns what the gateway said to the agent's push.
    fn run_agent(&self, client: &Client, script: &Script) -> Result<String> {
        let task = v1::NewTask {
            repo: REPO.to_owned(),
            name: script.task.to_owned(),
            description: Some(script.description.to_owned()),
            ..v1::NewTask::default()
        };
        let task: v1::CreatedTask = client.post("tasks", &task)?;
        let agent = Workspace::create(self.scratch.path().join(script.task), "Agent")?;
        agent.git(&["clone", &task.clone_url, "."])?;
        agent.git(&["switch", "--create", script.task])?;
        (script.work)(&agent)?;
        agent.git(&["push", "--quiet", "origin", "HEAD"])
    }
}
