//! `holdbay run` with a shell script for its agent.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::{Run, World};

/// `commit NAME` commits a file of that name. `pause` waits for [`Paused::go_on`].
const HELPERS: &str = r#"
commit() { echo "$1" >"$1"; git add "$1"; git commit --quiet --message "Add $1"; }
pause() { echo paused; read -r _; }
"#;

/// A run whose script has come to its `pause`.
pub(super) struct Paused {
    child: Child,
    stdout: BufReader<ChildStdout>,
}

impl World {
    /// `arguments` are the repo, the task's name and any flags.
    pub(super) fn run(&self, arguments: &[&str], script: &str) -> Run {
        Run::of(&mut self.run_command(arguments, script))
    }

    pub(super) fn run_command(&self, arguments: &[&str], script: &str) -> Command {
        let mut command = self.command();
        command.arg("run").args(arguments).args(["--config", "settings.toml"]);
        command.args(["--", "sh", "-ec", &format!("{HELPERS}{script}")]);
        command
    }

    pub(super) fn run_until_paused(&self, arguments: &[&str], script: &str) -> Paused {
        Paused::start(&mut self.run_command(arguments, script))
    }

    pub(super) fn workspaces(&self) -> Vec<Value> {
        self.json("workspace list")["workspaces"].as_array().unwrap().clone()
    }

    /// The folder of the one workspace that is kept.
    #[track_caller]
    pub(super) fn kept_workspace(&self) -> PathBuf {
        let [only] = self.workspaces().try_into().unwrap();
        only["path"].as_str().unwrap().into()
    }

    /// The `status` of each task, oldest first.
    pub(super) fn task_statuses(&self) -> Vec<String> {
        let list = self.json("task list");
        let tasks = list["tasks"].as_array().unwrap().iter();
        tasks.map(|task| task["status"].as_str().unwrap().to_owned()).collect()
    }
}

impl Paused {
    pub(super) fn start(command: &mut Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let has_paused = stdout.by_ref().lines().any(|line| line.unwrap() == "paused");
        let run = Self { child, stdout };
        assert!(has_paused, "the script never paused:\n{}", run.wait().all());
        run
    }

    pub(super) fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub(super) fn go_on(mut self) -> Run {
        writeln!(self.child.stdin.as_mut().unwrap()).unwrap();
        self.wait()
    }

    pub(super) fn go_on_until_paused(&mut self) {
        writeln!(self.child.stdin.as_mut().unwrap()).unwrap();
        let has_paused = self.stdout.by_ref().lines().any(|line| line.unwrap() == "paused");
        assert!(has_paused, "the script never paused again");
    }

    /// The script stays paused, since its input stays open.
    pub(super) fn wait(mut self) -> Run {
        let (_input, mut stdout) = (self.child.stdin.take(), String::new());
        let output = self.child.wait_with_output().unwrap();
        self.stdout.read_to_string(&mut stdout).unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Run { status: output.status.code(), stdout, stderr }
    }
}
