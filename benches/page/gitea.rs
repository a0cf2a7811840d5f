//! A throw-away Gitea with one public project, started by the script that the service tests use.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use reqwest::Certificate;
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Clone, Run, wait_until};

const OWNER: &str = "maintainer";

pub(crate) struct Gitea {
    url: String,
    password: String,
    client: Client,
    process: Process,
}

struct Process {
    child: Child,
    folder: TempDir,
}

impl Gitea {
    /// `None` if it is not installed.
    pub(crate) fn start() -> Option<Self> {
        let folder = TempDir::new().unwrap();
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/services/gitea"));
        script.arg(program()?).arg(folder.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let process = Process { child: script.spawn().unwrap(), folder };

        let read = |name| fs::read_to_string(process.folder.path().join(name)).unwrap_or_default();
        wait_until("Gitea has its settings", || !read("app.ini").is_empty());
        let trusted = Certificate::from_pem(read("authority.pem").as_bytes()).unwrap();
        let client = Client::builder().no_proxy().timeout(None).tls_certs_only([trusted]);
        let [url, password] = ["url", "password"].map(|name| read(name).trim().to_owned());
        let gitea = Self { url, password, client: client.build().unwrap(), process };
        gitea.post("user/repos", &json!({ "name": "app", "default_branch": "main" }));
        Some(gitea)
    }

    /// Pushes the clone's current branch.
    pub(crate) fn push(&self, clone: &Clone) {
        let url = self.url.replace("://", &format!("://{OWNER}:{}@", self.password));
        let mut git = clone.command();
        git.env("GIT_SSL_CAINFO", self.process.folder.path().join("authority.pem"));
        Run::of(git.args(["push", &format!("{url}/{OWNER}/app.git"), "HEAD"])).ok();
    }

    pub(crate) fn open_pull_request(&self, branch: &str) {
        let new = json!({ "title": branch, "head": branch, "base": "main" });
        self.post(&format!("repos/{OWNER}/app/pulls"), &new);
    }

    /// The page with a pull request's diff, for a visitor, who costs Gitea less than a reviewer.
    pub(crate) fn files_of(&self, number: usize) -> RequestBuilder {
        self.client.get(format!("{}/{OWNER}/app/pulls/{number}/files", self.url))
    }

    /// Gitea starts, and learns of pushes, in the background, so this asks until it agrees.
    fn post(&self, route: &str, body: &Value) {
        wait_until(&format!("Gitea takes {route}"), || {
            let request = self.client.post(format!("{}/api/v1/{route}", self.url)).json(body);
            let reply = request.basic_auth(OWNER, Some(&self.password)).send();
            reply.is_ok_and(|reply| reply.status().is_success())
        });
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// Where `tests/services/run` looks for it too.
fn program() -> Option<PathBuf> {
    let installed = concat!(env!("CARGO_MANIFEST_DIR"), "/target/services/gitea/bin");
    let path = env::var_os("PATH").unwrap_or_default();
    let usual = env::split_paths(&path).chain([installed.into()]).map(|it| it.join("gitea"));
    env::var_os("GITEA").map(PathBuf::from).into_iter().chain(usual).find(|it| it.is_file())
}
