//! One story's forge and gateway.

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;

use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::Value;
use tempfile::TempDir;

use super::run::isolated;
use super::{Clone, LIBRARY, Postgres, Run, Server};

/// The forge has a project on `main`, and the gateway knows it as `app`.
pub(crate) struct World {
    pub(crate) server: Server,
    /// The bare repository that stands for the forge.
    pub(crate) forge: Clone,
    /// A person's own clone, with the forge as its `origin`.
    pub(crate) maintainer: Clone,
    /// The server's database, unless that is SQLite.
    pub(crate) postgres: Option<Postgres>,
    root: TempDir,
}

/// A task's clone, on a branch named after the task.
pub(crate) struct Agent {
    clone: Clone,
    pub(crate) task_id: i64,
    pub(crate) token: String,
    pub(crate) url: String,
}

impl World {
    pub(crate) fn new() -> Self {
        Self::with_settings("")
    }

    pub(crate) fn with_settings(settings: &str) -> Self {
        let world = Self::without_repo(settings);
        world.holdbay("repo add app forge.git").ok();
        world
    }

    /// For a story that is about SQLite, whichever database the others run on.
    pub(crate) fn on_sqlite(settings: &str) -> Self {
        let world = Self::on(None, settings);
        world.holdbay("repo add app forge.git").ok();
        world
    }

    /// The gateway has yet to hear of the project.
    pub(crate) fn without_repo(settings: &str) -> Self {
        Self::on(Postgres::if_wanted(), settings)
    }

    /// The same, on this database or else on SQLite.
    pub(crate) fn on(postgres: Option<Postgres>, settings: &str) -> Self {
        let root = tempfile::tempdir().unwrap();
        let forge = Clone::at(root.path().join("forge.git"));
        forge.git("init --bare --initial-branch=main").ok();
        let maintainer = Clone::at(root.path().join("maintainer"));
        maintainer.git("init --initial-branch=main").ok();
        maintainer.git("remote add origin ../forge.git").ok();
        maintainer.write("README.md", "# app\n").commit("Start");
        maintainer.write("src/lib.rs", LIBRARY).commit("Double numbers");
        maintainer.push();

        write_settings(root.path(), settings);
        let server = serve(root.path(), postgres.as_ref(), "127.0.0.1:0", &[]);
        assert_eq!(root.path().join("data/holdbay.db").exists(), postgres.is_none());
        Self { server, forge, maintainer, postgres, root }
    }

    /// The world's folder, which is also the person's home.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    /// `holdbay` as the person runs it.
    pub(crate) fn command(&self) -> Command {
        holdbay(self.root.path(), self.postgres.as_ref())
    }

    /// Runs `holdbay` with the words of `line` as its arguments.
    pub(crate) fn holdbay(&self, line: &str) -> Run {
        Run::of(self.command().args(line.split_whitespace()))
    }

    #[track_caller]
    pub(crate) fn json(&self, line: &str) -> Value {
        self.holdbay(&format!("{line} --json")).ok().json()
    }

    #[track_caller]
    pub(crate) fn state(&self, change: i64) -> String {
        self.json(&format!("show {change}"))["state"].as_str().unwrap().to_owned()
    }

    pub(crate) fn agent(&self, task: &str) -> Agent {
        self.agent_for(&format!("app {task}"))
    }

    /// An agent for the task that `task new ARGUMENTS` makes.
    pub(crate) fn agent_for(&self, arguments: &str) -> Agent {
        let task = self.json(&format!("task new {arguments}"));
        let text = |field: &str| task[field].as_str().unwrap().to_owned();
        let clone = Clone::at(self.path(&format!("agent-{}", task["id"])));
        clone.git(&format!("clone {} .", text("clone_url"))).ok();
        clone.git(&format!("switch --create {}", text("name"))).ok();
        Agent {
            clone,
            task_id: task["id"].as_i64().unwrap(),
            token: text("token"),
            url: text("clone_url"),
        }
    }

    /// An agent that has pushed one harmless commit, and that commit.
    pub(crate) fn pushed(&self, task: &str) -> (Agent, String) {
        let agent = self.agent(task);
        let commit = agent.commit_file(&format!("{task}-{}.txt", agent.task_id));
        agent.push();
        (agent, commit)
    }

    /// A request with no credential.
    pub(crate) fn request(&self, method: Method, route: &str) -> RequestBuilder {
        let client = reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]);
        let client =
            client.timeout(None).redirect(reqwest::redirect::Policy::none()).build().unwrap();
        client.request(method, format!("{}{route}", self.server.url))
    }

    pub(crate) fn owner_token(&self) -> String {
        fs::read_to_string(self.path("data/owner.token")).unwrap().trim().to_owned()
    }

    /// A page, as the person gets it.
    pub(crate) fn page(&self, route: &str) -> String {
        let reply =
            self.request(Method::GET, route).bearer_auth(self.owner_token()).send().unwrap();
        reply.error_for_status().unwrap().text().unwrap()
    }

    pub(crate) fn log(&self) -> String {
        fs::read_to_string(self.path("server.log")).unwrap()
    }

    /// The bare repository in which the gateway holds an agent's work.
    pub(crate) fn storage_of(&self, agent: &Agent) -> Clone {
        self.storage_of_task(agent.task_id)
    }

    pub(crate) fn storage_of_task(&self, id: i64) -> Clone {
        let repos = fs::read_dir(self.path("data/repos")).unwrap();
        let mut tasks = repos.map(|repo| repo.unwrap().path().join(format!("tasks/{id}.git")));
        Clone { path: tasks.find(|path| path.exists()).unwrap() }
    }

    /// Whether `text` is anywhere in the database, its journal or the server's log.
    pub(crate) fn has_recorded(&self, text: &str) -> bool {
        let read = |file| String::from_utf8_lossy(&fs::read(self.path(file)).unwrap()).into_owned();
        let stored = match &self.postgres {
            Some(postgres) => postgres.contents(),
            None => vec![read("data/holdbay.db"), read("data/holdbay.db-wal")],
        };
        stored.iter().chain([&read("server.log")]).any(|record| record.contains(text))
    }

    /// What is in `tmp` or `check-workspaces`, of which each node on PostgreSQL has its own.
    pub(crate) fn scratch_entries(&self, folder: &str) -> Vec<PathBuf> {
        let entries = |folder: PathBuf| {
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
        };
        let owners = entries(self.path("data/nodes")).chain([self.path("data")]);
        owners.flat_map(|owner| entries(owner.join(folder))).collect()
    }

    /// The fingerprint of a change's first finding.
    pub(crate) fn fingerprint(&self, change: i64) -> String {
        self.json(&format!("show {change}"))["findings"][0]["fingerprint"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// Kills the server if it still runs, and starts another at its address.
    pub(crate) fn restart(&mut self) {
        self.restart_with_variables(&[]);
    }

    pub(crate) fn restart_with_variables(&mut self, variables: &[(&str, &str)]) {
        self.server.kill();
        let address = self.server.url.trim_start_matches("http://");
        self.server = serve(self.root.path(), self.postgres.as_ref(), address, variables);
    }

    pub(crate) fn restart_with_settings(&mut self, settings: &str) {
        write_settings(self.root.path(), settings);
        self.restart();
    }
}

impl Deref for Agent {
    type Target = Clone;

    fn deref(&self) -> &Clone {
        &self.clone
    }
}

fn holdbay(root: &Path, postgres: Option<&Postgres>) -> Command {
    let mut command = isolated(env!("CARGO_BIN_EXE_holdbay"), root);
    command.env("HOLDBAY_DATA", root.join("data"));
    command.envs(postgres.map(|postgres| ("HOLDBAY_DATABASE_URL", &postgres.url)));
    command
}

fn serve(
    root: &Path,
    postgres: Option<&Postgres>,
    address: &str,
    variables: &[(&str, &str)],
) -> Server {
    let mut command = holdbay(root, postgres);
    command.args(["serve", "--listen", address, "--config", "settings.toml"]);
    command.env("HOLDBAY_LOG", "info,holdbay=debug").envs(variables.iter().copied());
    Server::start(&mut command, &root.join("server.log"))
}

/// Unless a story sets `[server]` itself, nothing in it happens by the clock.
fn write_settings(root: &Path, settings: &str) {
    let unhurried = "[server]\nreview_wait = \"5m\"\nrefresh_every = \"1h\"\n";
    let server = if settings.contains("[server]") { "" } else { unhurried };
    fs::write(root.join("settings.toml"), format!("{server}{settings}")).unwrap();
}
