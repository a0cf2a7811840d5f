//! The jobs of one run, in their order: the clone, the project's setup, the command, the last push.

use std::ffi::OsString;
use std::io::{self, IsTerminal};

use holdbay_reviewer::text::{safe_line, safe_lines};
use holdbay_sandbox::{Ending, Job, Streams};
use holdbay_web::api::v1::CreatedTask;

use super::signals::Signals;
use super::variables::{self, PROMPT_ARGUMENT};
use crate::access::TaskDoor;
use crate::error::{CliError, Result};
use crate::output;
use crate::workspaces::{Held, Record, Runner, Stage, Unsaved};

pub(super) struct Session<'a> {
    pub(super) runner: &'a Runner,
    pub(super) held: &'a mut Held,
    pub(super) signals: &'a Signals,
    pub(super) created: &'a CreatedTask,
    pub(super) way_out: TaskDoor,
    pub(super) branch: String,
}

impl Session<'_> {
    /// Leaves the workspace with a clone that is ready for the agent, and with this record of it.
    pub(super) fn prepare(&mut self, record: Record) -> Result<()> {
        let repo = &self.created.task.repo;
        if self.held.has_clone() {
            // The agent is the one who can mend its clone, so it starts either way.
            if let Err(why) = self.step(&["refresh", repo])? {
                output::warn(&format!("cannot bring the kept clone up to date; {why}"));
            }
        } else {
            self.step(&["clone", repo, &self.branch])?.map_err(|why| {
                let hint = "The clone needs the gateway, sh and git 2.23, and is held to the \
                            limits on memory and processes.";
                CliError::cannot_run(format!("cannot clone {repo}; {why}"), hint)
            })?;
        }
        // Jobs are about to run, and we may not live to see what they leave.
        let record = Record { unsaved: vec![Unsaved::Unknown], ..record };
        let was_set_up = self.held.record.as_ref().is_some_and(|it| it.stage == Stage::SetUp);
        if !was_set_up && !self.runner.sandbox.setup_steps().is_empty() {
            self.held.set_record(Record { stage: Stage::Cloned, ..record.clone() })?;
            self.set_up()?;
        }
        self.held.set_record(Record { stage: Stage::SetUp, ..record })
    }

    pub(super) fn run(
        &self,
        command: &[OsString],
        prompt: &str,
        streams: Streams,
    ) -> Result<Ending> {
        let command = command
            .iter()
            .map(|word| if word == PROMPT_ARGUMENT { prompt.as_ref() } else { &**word });
        let mut job = self.with_grants(Job::new(command, streams));
        job.env.extend(variables::for_agent(prompt, streams == Streams::Terminal));
        let outcome = self.runner.run(self.held, job);
        self.way_out.report();
        Ok(outcome?.ending)
    }

    /// None of the agent's processes is left by now, so nothing changes under it.
    pub(super) fn save(&mut self) {
        if !self.held.has_clone() {
            return;
        }
        let step = self.with_door(Runner::step(&["save", &self.created.task.repo, &self.branch]));
        let step = Job { stop: self.signals.give_up.clone(), ..step };
        let unsaved = self.runner.find_unsaved(self.held, step);
        if let Err(error) = self.held.amend_record(|record| record.unsaved = unsaved) {
            output::warn(error.message());
        }
    }

    fn set_up(&self) -> Result<()> {
        for step in self.runner.sandbox.setup_steps() {
            let name = safe_line(&step.name);
            output::notice(&format!("Running the project's {name}."));
            let job = self.with_grants(Runner::chore(&step.command));
            let outcome = self.runner.run(self.held, job)?;
            if !outcome.ending.is_success() {
                let said = outcome.stdout.to_text() + &outcome.stderr.to_text();
                output::notice(&format!("  {}", output::indented(safe_lines(&said).trim(), 2)));
                self.way_out.report();
                return Err(CliError::cannot_run(
                    format!("the project's {name} {}", outcome.ending),
                    "It runs in the sandbox, so --allow must name each host that it needs.",
                ));
            }
        }
        Ok(())
    }

    fn step(&self, arguments: &[&str]) -> Result<Result<(), String>> {
        self.runner.run_step(self.held, self.with_door(Runner::step(arguments)))
    }

    fn with_door(&self, job: Job) -> Job {
        let env = variables::for_gateway(&self.created.token);
        Job { env, door: Some(self.way_out.door()), stop: self.signals.stop.clone(), ..job }
    }

    fn with_grants(&self, job: Job) -> Job {
        let job = self.with_door(job);
        Job { env: self.way_out.variables().clone().into_iter().chain(job.env).collect(), ..job }
    }
}

/// A run in a shell's background gets no terminal, since the shell would stop it for taking one.
pub(super) fn streams(wants_json: bool) -> Streams {
    let foreground = rustix::termios::tcgetpgrp(io::stdin());
    if wants_json {
        Streams::Diverted
    } else if foreground == Ok(rustix::process::getpgrp()) && io::stdout().is_terminal() {
        Streams::Terminal
    } else {
        Streams::Inherited
    }
}
