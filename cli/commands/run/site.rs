//! All that a run needs on this machine. It is arranged before there is a token to revoke.

use holdbay_config::SandboxSettings;
use holdbay_gateway::model::{RepoName, TaskName};
use holdbay_reviewer::text::safe_lines;
use holdbay_sandbox::{Host, Job, Outcome};

use super::Run;
use super::signals::Signals;
use super::task::Earlier;
use crate::client::Client;
use crate::context::{Context, PERSONAL_TOKEN};
use crate::error::{CliError, Result};
use crate::workspaces::{self, Held, Kept, Placement, Runner, Unsaved};
use crate::{host, output, settings};

pub(super) struct Site {
    pub(super) client: Client,
    pub(super) host: Host,
    pub(super) runner: Runner,
    pub(super) placement: Placement,
    pub(super) held: Held,
    pub(super) signals: Signals,
    pub(super) earlier: Option<Earlier>,
}

impl Site {
    pub(super) fn arrange(run: &Run, context: &Context) -> Result<Self> {
        // They become part of a path before the gateway has seen them.
        let (repo, name) = (run.repo.parse::<RepoName>()?, run.name.parse::<TaskName>()?);
        let (repo, name) = (repo.as_str(), name.as_str());
        let flags = run.sandbox.settings()?;
        let client = context.client()?;
        let earlier = run.resume.map(|id| Earlier::find(&client, repo, name, id)).transpose()?;
        let kept = earlier.as_ref().and_then(|earlier| earlier.kept.as_ref());

        let file = settings::file(run.config.clone(), context);
        let config = settings::load(file.as_deref())?;
        let mut settings = config.sandbox_for(Some(repo));
        let earlier_placement = kept.map(|kept| &kept.record.placement);
        if let Some(placement) =
            earlier_placement.filter(|it| flags.backend.is_none_or(|chosen| chosen == it.backend))
        {
            settings = placement.laid_over(&settings);
        }
        let settings = settings.overlaid_with(&flags);
        refuse_personal_token(&settings)?;
        let placement = Placement::of(&settings);
        kept.map(|kept| require_same_user(kept, &placement)).transpose()?;

        workspaces::make_root()?;
        let host = host::describe(context, file.as_deref(), &config)?;
        let runner = Runner::new(&settings, &host)?;
        if let Some(caveat) = runner.sandbox.caveat() {
            output::warn(caveat);
        }
        let signals = Signals::watch(runner.runtime())?;
        let held = kept.map_or_else(|| Held::create(&format!("{repo}-{name}-")), Kept::hold)?;
        Ok(Self { client, host, runner, placement, held, signals, earlier })
    }

    /// A back end can be installed and still not start. One that is made from the project cannot
    /// be tried yet, since only a task can fetch that.
    pub(super) fn try_sandbox(&self) -> Result<()> {
        if self.runner.sandbox.wants_project() {
            return Ok(());
        }
        let trial = Job { stop: self.signals.stop.clone(), ..Runner::chore(&["git", "version"]) };
        let Outcome { ending, stderr, .. } = self.runner.run(&self.held, trial)?;
        if ending.is_success() {
            return Ok(());
        }
        let said = safe_lines(&stderr.to_text());
        Err(CliError::cannot_run(
            format!("the sandbox failed its trial, as git {ending}. {said}").trim_end(),
            "It needs git and sh: install them, use an image that has them, or show them with \
             --read-only.",
        ))
    }

    /// Returns the workspace's folder and its unsaved work, if it is kept. With any, it always is.
    pub(super) fn put_away(self, is_wanted: bool) -> Option<(String, Vec<Unsaved>)> {
        let Self { runner, held, .. } = self;
        let record = held.record.as_ref().filter(|it| it.has_clone());
        if let Some(record) = record.filter(|it| is_wanted || !it.unsaved.is_empty()) {
            return Some((held.workspace.root().display().to_string(), record.unsaved.clone()));
        }
        if let Err(error) = runner.remove(held) {
            output::warn(error.message());
        }
        None
    }
}

fn refuse_personal_token(settings: &SandboxSettings) -> Result<()> {
    if !settings.env.contains_key(PERSONAL_TOKEN) {
        return Ok(());
    }
    Err(CliError::refused(
        format!("{PERSONAL_TOKEN} is a person's token, and no agent may hold one"),
        "Leave it out of --env and [sandbox]. The agent gets a token for its task.",
    ))
}

/// Under another user the workspace would look empty, and its work would be taken for saved.
fn require_same_user(kept: &Kept, placement: &Placement) -> Result<()> {
    let earlier = &kept.record.placement;
    if earlier.user == placement.user {
        return Ok(());
    }
    let whose = earlier.user.as_deref().map_or("you".to_owned(), |user| format!("the user {user}"));
    Err(CliError::refused(
        format!("the workspace of task {} belongs to {whose}", kept.record.task_id),
        "Leave out the flags that choose a back end, or `holdbay workspace discard` it first.",
    ))
}
