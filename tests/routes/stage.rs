//! A gateway that has something real behind every route, and a credential of each kind.
//!
//! | Task and change | Repo | Holds |
//! |---|---|---|
//! | 1 | `app` | A blocked edit, an image and an LFS file. The task has a grant |
//! | 2 | `app` | A secret |
//! | 3 | `hub`, on the fake GitHub | A pull request with a comment. The task has an issue |

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::io::Write;

use reqwest::blocking::Client;
use reqwest::redirect::Policy;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::call::{Call, Caller, Open, Reply, Role};
use crate::forges::steps::hosted_with;
use crate::support::fake::github::GitHub;
use crate::support::forge::{Forge, Host};
use crate::support::model::{Api, ScriptedModel};
use crate::support::provider::{CLIENT_ID, Provider};
use crate::support::{
    Agent, Listener, Run, Session, World, github_token, library_with_ignored_test, wait_until,
};

/// The name of task 1 and its branch, which only it and people may learn.
pub(super) const PRIVATE_WORD: &str = "marmalade";
pub(super) const LFS_FILE: &str = "a large file\n";
/// Only a check that runs in a sandbox has a log, and `cargo test` needs no sandbox.
pub(super) const HAS_SANDBOX: bool = cfg!(feature = "service-tests");

pub(super) struct Stage {
    pub(super) world: World,
    pub(super) hub: GitHub,
    /// Stands for the granted service, and for the receiver of notices.
    pub(super) service: Listener,
    pub(super) provider: Provider,
    pub(super) agents: [Agent; 3],
    tokens: BTreeMap<Role, String>,
    sessions: RefCell<BTreeMap<Role, Session>>,
    client: Client,
    faults: RefCell<Vec<String>>,
    _model: ScriptedModel,
}

impl Stage {
    pub(super) fn new() -> Self {
        let (service, provider) = (Listener::start(), Provider::start());
        let model = ScriptedModel::start(Api::Chat);
        let (world, hub) = hosted_with::<GitHub>(&settings(&service, &provider, &model));
        fs::write(world.path("oidc.secret"), provider.secret()).unwrap();
        world.holdbay("repo add app forge.git").ok();
        world.holdbay(&format!("repo add hub {} --token-file bot.token", hub.url())).ok();
        let issue = hub.report_issue("Sizes are wrong", "By one", &["By two".to_owned()]);
        let tasks = [
            format!("app {PRIVATE_WORD} --grant service"),
            "app neighbour".to_owned(),
            format!("hub stranger --issue {issue}"),
        ];
        let agents = tasks.map(|arguments| world.agent_for(&arguments));
        let (mut tokens, mut sessions) = (BTreeMap::new(), BTreeMap::new());
        for role in Role::ALL {
            // A viewer could not set an identity.
            let person = world.teammate(&role.to_string(), "admin");
            Run::of(person.machine.command().args(["identity", "A <a@example.org>"])).ok();
            world.holdbay(&format!("people set {role} --role {role}")).ok();
            tokens.insert(role, person.token);
            sessions.insert(role, person.session);
        }
        let client = Client::builder().no_proxy().tls_certs_only([]).redirect(Policy::none());
        let (client, sessions) = (client.timeout(None).build().unwrap(), sessions.into());
        let faults = RefCell::default();
        let stage = Self {
            world,
            hub,
            service,
            provider,
            agents,
            tokens,
            sessions,
            client,
            faults,
            _model: model,
        };
        stage.push_changes();
        stage
    }

    fn push_changes(&self) {
        let [task, neighbour, stranger] = &self.agents;
        let upload = format!("PUT /git/app.git/info/lfs/objects/{}", lfs_address(LFS_FILE));
        let upload = Call::new(Open::ToTasksOfRepo, &upload).body(LFS_FILE);
        assert_eq!(self.send(&upload, Caller::Task).status, 200);
        let (oid, size) = (lfs_oid(LFS_FILE), LFS_FILE.len());
        let pointer =
            format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {size}\n");
        task.write("large.bin", pointer).write("logo.gif", b"GIF89a\0\0");
        task.write("src/lib.rs", library_with_ignored_test()).commit("Skip a test");
        task.push();
        neighbour.write("release.env", format!("TOKEN={}\n", github_token())).commit("Release");
        neighbour.push();
        let commit = stranger.commit_file("stranger.txt");
        stranger.push();
        self.world.holdbay(&format!("promote 3 --approve {commit}")).ok();
        self.hub.comment(self.hub.pull_requests()[0].number, "Please name it better");
        self.world.holdbay("repo sync hub").ok();
    }

    pub(super) fn send(&self, call: &Call, caller: Caller) -> Reply {
        let url = format!("{}{}", self.world.server.url, call.target);
        let mut request = self.client.request(call.method.clone(), url).body(call.body.clone());
        for (name, value) in &call.headers {
            request = request.header(*name, value);
        }
        let sessions = self.sessions.borrow();
        let request = match caller {
            Caller::Nobody => request,
            Caller::Task => request.bearer_auth(&self.agents[0].token),
            Caller::Neighbour => request.bearer_auth(&self.agents[1].token),
            Caller::Stranger => request.bearer_auth(&self.agents[2].token),
            Caller::Token(role) => request.bearer_auth(&self.tokens[&role]),
            Caller::Cookie(role) => request.header("cookie", &sessions[&role].cookie),
            Caller::Browser(role) => (request.header("cookie", &sessions[&role].cookie))
                .header("x-holdbay-key", &sessions[&role].key),
        };
        let reply = request.send().unwrap();
        let media_type = reply.headers().get("content-type").map_or("", |it| it.to_str().unwrap());
        Reply {
            status: reply.status().as_u16(),
            media_type: media_type.split(';').next().unwrap().to_owned(),
            text: reply.text().unwrap(),
        }
    }

    pub(super) fn sign_in_again(&self, role: Role) {
        let link =
            self.send(&Call::new(Open::ToAll, "POST /api/v1/sign-in-links"), Caller::Token(role));
        let link: Value = serde_json::from_str(&link.text).unwrap();
        let session = self.world.follow(link["url"].as_str().unwrap()).unwrap();
        self.sessions.borrow_mut().insert(role, session);
    }

    pub(super) fn read(&self, target: &str, caller: Caller) -> String {
        self.send(&Call::new(Open::ToAll, &format!("GET {target}")), caller).text
    }

    pub(super) fn change(&self, id: i64) -> Value {
        let change = self.read(&format!("/api/v1/changes/{id}"), Caller::Token(Role::Admin));
        serde_json::from_str(&change).unwrap()
    }

    /// The story goes on, so that one run shows every route that is at fault.
    pub(super) fn expect(&self, holds: bool, call: &Call, fault: impl FnOnce() -> String) {
        if !holds {
            let fault = format!("{} {}: {}", call.method, call.target, fault());
            self.faults.borrow_mut().push(fault);
        }
    }

    /// Returns once nothing more will happen unless it is asked for.
    pub(super) fn settle(&self) {
        wait_until("no job is left", || {
            let metrics = self.read("/metrics", Caller::Token(Role::Admin));
            let jobs: Vec<_> =
                metrics.lines().filter(|it| it.starts_with("holdbay_jobs{")).collect();
            !jobs.is_empty() && jobs.iter().all(|line| line.ends_with(" 0"))
        });
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        let faults = self.faults.take().join("\n");
        if std::thread::panicking() {
            // They may be why a later step failed.
            writeln!(std::io::stderr(), "{faults}").ok();
        } else {
            assert!(faults.is_empty(), "{faults}");
        }
    }
}

pub(super) fn lfs_oid(content: &str) -> String {
    hex::encode(Sha256::digest(content))
}

pub(super) fn lfs_address(content: &str) -> String {
    format!("content?oid={}&size={}", lfs_oid(content), content.len())
}

fn settings(service: &Listener, provider: &Provider, model: &ScriptedModel) -> String {
    let (service, issuer, model) = (service.url(""), provider.issuer(), model.settings(""));
    let lint = if HAS_SANDBOX { "[repos.app.reviewers.lint]\ncommand = 'echo []'" } else { "" };
    format!(
        "[oidc]
        issuer = '{issuer}'
        client_id = '{CLIENT_ID}'
        client_secret = {{ file = 'oidc.secret' }}
        [limits]
        failed_sign_ins = 10_000
        [grants.service]
        url = '{service}'
        methods = ['GET', 'POST']
        paths = ['/granted']
        env = {{ SERVICE_URL = '{{url}}' }}
        [[notices]]
        format = 'slack'
        url = '{service}/notices'
        [repos.app.review]
        required_checks = ['test-run']
        {lint}
        {model}"
    )
}
