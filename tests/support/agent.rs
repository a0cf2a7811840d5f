//! `holdbay agent`, as it runs in a task's clone with no variable and no data folder.

use std::process::Command;
use std::thread::{self, JoinHandle};

use serde_json::Value;

use super::run::isolated;
use super::{Agent, Run, World, wait_until};

/// A `holdbay agent wait` that is under way.
pub(crate) struct Waiting(JoinHandle<Run>);

impl Agent {
    /// Runs `holdbay agent` with the words of `line` as its arguments.
    pub(crate) fn holdbay(&self, line: &str) -> Run {
        Run::of(&mut self.agent_command(line))
    }

    /// The same, with a message.
    pub(crate) fn tells(&self, line: &str, message: &str) -> Run {
        Run::of(self.agent_command(line).args(["--message", message]))
    }

    /// The reason that `wait` gives when it has no time to wait.
    #[track_caller]
    pub(crate) fn news(&self) -> String {
        let wake = self.holdbay("wait --timeout 0 --json").ok().json();
        wake["reason"].as_str().unwrap().to_owned()
    }

    /// Returns once the server has found nothing for the agent to do.
    #[track_caller]
    pub(crate) fn starts_waiting(&self, world: &World) -> Waiting {
        let before = world.waits_begun();
        let mut command = self.agent_command("wait --timeout 3m --json");
        let waiting = thread::spawn(move || Run::of(&mut command));
        wait_until("the agent waits", || waiting.is_finished() || world.waits_begun() > before);
        assert!(!waiting.is_finished(), "it did not wait: {:?}", waiting.join());
        Waiting(waiting)
    }

    fn agent_command(&self, line: &str) -> Command {
        let mut command = isolated(env!("CARGO_BIN_EXE_holdbay"), &self.path);
        command.arg("agent").args(line.split_whitespace());
        command
    }
}

impl Waiting {
    #[track_caller]
    pub(crate) fn ends_with(self, reason: &str) -> Value {
        let wake = self.0.join().unwrap().ok().json();
        assert_eq!(wake["reason"], reason, "{wake:#}");
        wake
    }
}

impl World {
    /// How often a waiter has looked at the store and found nothing.
    pub(crate) fn waits_begun(&self) -> usize {
        self.log().matches("an agent waits").count()
    }
}
