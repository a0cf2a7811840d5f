//! A project of one's own on the real Gitea that `tests/services/run` has started.

use std::fs;
use std::path::PathBuf;
use std::sync::{LazyLock, Once};

use reqwest::blocking::Client;
use reqwest::{Certificate, Method, StatusCode};
use serde_json::{Value, json};

use super::forge::{
    BOT, Forge, Host, MAINTAINER, MergeStyle, Outcome, PullRequest, Runner, State, VISITOR,
};
use super::{random_text, wait_until};

static SERVER: LazyLock<Server> = LazyLock::new(Server::find);

pub(crate) struct Gitea {
    name: String,
}

/// Holdbay, as Gitea's OpenID provider knows it.
pub(crate) struct OpenIdClient {
    pub(crate) issuer: String,
    pub(crate) id: String,
    pub(crate) secret: String,
}

struct Server {
    url: String,
    /// Of every account.
    password: String,
    authority: PathBuf,
    client: Client,
}

impl Gitea {
    pub(crate) fn token_with_scopes(account: &str, scopes: &[&str]) -> String {
        let token = json!({ "name": random_text(12), "scopes": scopes });
        text(
            &SERVER.call(account, Method::POST, &format!("users/{account}/tokens"), &token)["sha1"],
        )
    }

    pub(crate) fn openid_client(callback: &str) -> OpenIdClient {
        let new = json!({
            "name": random_text(12),
            "redirect_uris": [callback],
            "confidential_client": true,
        });
        let made = SERVER.call(MAINTAINER, Method::POST, "user/applications/oauth2", &new);
        let discovery =
            SERVER.client.get(format!("{}/.well-known/openid-configuration", SERVER.url));
        let discovery: Value = discovery.send().unwrap().json().unwrap();
        let (id, secret) = (text(&made["client_id"]), text(&made["client_secret"]));
        OpenIdClient { issuer: text(&discovery["issuer"]), id, secret }
    }

    /// Of every account.
    pub(crate) fn password() -> &'static str {
        &SERVER.password
    }

    pub(crate) fn delete_pull_request(&self, number: u64) {
        self.send(Method::DELETE, &format!("issues/{number}"), &Value::Null);
    }

    fn route(&self, rest: &str) -> String {
        format!("repos/{MAINTAINER}/{}/{rest}", self.name)
    }

    #[track_caller]
    fn get(&self, route: &str) -> Value {
        self.send(Method::GET, route, &Value::Null)
    }

    #[track_caller]
    fn list(&self, route: &str) -> Vec<Value> {
        serde_json::from_value(self.get(route)).unwrap()
    }

    #[track_caller]
    fn send(&self, method: Method, route: &str, body: &Value) -> Value {
        SERVER.call(MAINTAINER, method, &self.route(route), body)
    }

    #[track_caller]
    fn post_as_visitor(&self, route: &str, body: &Value) {
        SERVER.call(VISITOR, Method::POST, &self.route(route), body);
    }
}

impl Host for Gitea {
    const KIND: &str = "gitea";

    fn start() -> Self {
        static ACCOUNTS: Once = Once::new();
        ACCOUNTS.call_once(|| [BOT, VISITOR].into_iter().for_each(|it| SERVER.add_account(it)));

        let gitea = Self { name: format!("app-{}", random_text(8).to_lowercase()) };
        let project = json!({ "name": gitea.name, "private": true, "default_branch": "main" });
        SERVER.call(MAINTAINER, Method::POST, "user/repos", &project);
        for (account, permission) in [(BOT, "write"), (VISITOR, "read")] {
            let route = format!("collaborators/{account}");
            gitea.send(Method::PUT, &route, &json!({ "permission": permission }));
        }
        gitea
    }

    fn url(&self) -> String {
        format!("{}/{MAINTAINER}/{}", SERVER.url, self.name)
    }

    /// Until then it counts the repository as empty, and answers 404 for its pull requests.
    fn wait_for_first_push(&self) {
        let route = format!("repos/{MAINTAINER}/{}", self.name);
        wait_until("Gitea has seen the first push", || {
            SERVER.call(MAINTAINER, Method::GET, &route, &Value::Null)["empty"] == false
        });
    }

    fn authority(&self) -> Option<PathBuf> {
        Some(SERVER.authority.clone())
    }

    fn token(&self, account: &str) -> String {
        match account {
            MAINTAINER => Self::token_with_scopes(account, &["all"]),
            _ => Self::token_with_scopes(account, &["write:repository", "read:issue", "read:user"]),
        }
    }

    fn fork(&self, account: &str) -> String {
        text(&SERVER.call(account, Method::POST, &self.route("forks"), &json!({}))["html_url"])
    }

    fn protect(&self, pattern: &str) -> &'static str {
        let rule = json!({ "rule_name": pattern, "enable_push": false });
        self.send(Method::POST, "branch_protections", &rule);
        "Not allowed to push to protected branch"
    }

    fn unprotect(&self) {
        for rule in self.list("branch_protections") {
            let name = text(&rule["rule_name"]).replace('/', "%2F");
            self.send(Method::DELETE, &format!("branch_protections/{name}"), &Value::Null);
        }
    }
}

impl Forge for Gitea {
    const PAGE: usize = 10;

    fn pull_requests(&self) -> Vec<PullRequest> {
        let mut all: Vec<_> = self.list("pulls?state=all").iter().map(pull_request).collect();
        all.sort_by_key(|pull_request| pull_request.number);
        all
    }

    fn open_pull_request(&self, branch: &str, description: &str) -> u64 {
        let new = json!({ "title": branch, "head": branch, "base": "main", "body": description });
        let mut opened = Value::Null;
        // Gitea learns of a pushed branch in the background.
        wait_until("Gitea has the branch", || {
            let status;
            (status, opened) = SERVER.attempt(MAINTAINER, Method::POST, &self.route("pulls"), &new);
            status != StatusCode::NOT_FOUND
        });
        pull_request(&opened).number
    }

    fn make_ready(&self, number: u64) {
        self.send(Method::PATCH, &format!("pulls/{number}"), &json!({ "title": "Ready" }));
    }

    fn merge(&self, number: u64, style: MergeStyle) {
        let route = self.route(&format!("pulls/{number}/merge"));
        let order = json!({ "Do": if style == MergeStyle::Squash { "squash" } else { "merge" } });
        wait_until("Gitea has found the pull request mergeable", || {
            let (status, reply) = SERVER.attempt(MAINTAINER, Method::POST, &route, &order);
            assert!(status.is_success() || reply["message"] == "Please try again later", "{reply}");
            status.is_success()
        });
    }

    fn close(&self, number: u64) {
        self.send(Method::PATCH, &format!("pulls/{number}"), &json!({ "state": "closed" }));
    }

    fn reopen(&self, number: u64) {
        self.send(Method::PATCH, &format!("pulls/{number}"), &json!({ "state": "open" }));
    }

    fn comment(&self, number: u64, body: &str) {
        self.post_as_visitor(&format!("issues/{number}/comments"), &json!({ "body": body }));
    }

    fn comment_on_line(&self, number: u64, path: &str, line: u64, body: &str) {
        let comment = json!({ "path": path, "new_position": line, "body": body });
        let review = json!({ "event": "COMMENT", "comments": [comment] });
        self.post_as_visitor(&format!("pulls/{number}/reviews"), &review);
    }

    fn review(&self, number: u64, summary: &str) {
        let review = json!({ "event": "COMMENT", "body": summary });
        self.post_as_visitor(&format!("pulls/{number}/reviews"), &review);
    }

    /// Gitea's own CI sets commit statuses like any other.
    fn report_ci(&self, number: u64, _runner: Runner, job: &str, outcome: Outcome) {
        let head = pull_request(&self.get(&format!("pulls/{number}"))).head;
        let state = match outcome {
            Outcome::Running => "pending",
            Outcome::Passed => "success",
            Outcome::Failed => "failure",
        };
        let url = format!("{}/actions", self.url());
        let status = json!({ "context": job, "state": state, "target_url": url });
        self.send(Method::POST, &format!("statuses/{head}"), &status);
    }

    fn passed_status(&self, commit: &str, name: &str) -> Option<String> {
        let statuses = self.list(&format!("statuses/{commit}"));
        let status = statuses.iter().find(|it| it["context"] == name && it["status"] == "success");
        status.map(|status| text(&status["description"]))
    }

    fn open_issue(&self) -> u64 {
        self.send(Method::POST, "issues", &json!({ "title": "A bug" }))["number"].as_u64().unwrap()
    }

    fn report_issue(&self, title: &str, body: &str, comments: &[String]) -> u64 {
        let new = json!({ "title": title, "body": body });
        let number = &SERVER.call(VISITOR, Method::POST, &self.route("issues"), &new)["number"];
        for body in comments {
            self.send(Method::POST, &format!("issues/{number}/comments"), &json!({ "body": body }));
        }
        number.as_u64().unwrap()
    }

    fn is_issue_open(&self, number: u64) -> bool {
        self.get(&format!("issues/{number}"))["state"] == "open"
    }

    fn was_mentioned(&self, account: &str) -> bool {
        !self.list(&format!("issues?state=all&mentioned_by={account}")).is_empty()
    }

    fn webhooks(&self) -> Vec<String> {
        self.list("hooks").iter().map(|hook| text(&hook["config"]["url"])).collect()
    }
}

impl Server {
    fn find() -> Self {
        let folder = std::env::var_os("HOLDBAY_TEST_GITEA").map(PathBuf::from);
        let folder = folder.expect("tests/services/run should have started Gitea");
        let read = |name| fs::read_to_string(folder.join(name)).unwrap().trim().to_owned();
        let trusted = Certificate::from_pem(read("authority.pem").as_bytes()).unwrap();
        let client = Client::builder().no_proxy().timeout(None).tls_certs_only([trusted]);
        Self {
            url: read("url"),
            password: read("password"),
            authority: folder.join("authority.pem"),
            client: client.build().unwrap(),
        }
    }

    fn add_account(&self, name: &str) {
        let route = format!("users/{name}");
        if self.attempt(MAINTAINER, Method::GET, &route, &Value::Null).0 == StatusCode::NOT_FOUND {
            let account = json!({
                "username": name,
                "email": format!("{name}@example.invalid"),
                "password": self.password,
                "must_change_password": false,
            });
            self.call(MAINTAINER, Method::POST, "admin/users", &account);
        }
    }

    #[track_caller]
    fn call(&self, account: &str, method: Method, route: &str, body: &Value) -> Value {
        let (status, reply) = self.attempt(account, method, route, body);
        assert!(status.is_success(), "{route}: {status} {reply}");
        reply
    }

    fn attempt(
        &self,
        account: &str,
        method: Method,
        route: &str,
        body: &Value,
    ) -> (StatusCode, Value) {
        let request = self.client.request(method, format!("{}/api/v1/{route}", self.url));
        let request = if body.is_null() { request } else { request.json(body) };
        let reply = request.basic_auth(account, Some(&self.password)).send().unwrap();
        (reply.status(), reply.json().unwrap_or_default())
    }
}

fn pull_request(json: &Value) -> PullRequest {
    PullRequest {
        number: json["number"].as_u64().unwrap_or_else(|| panic!("no pull request: {json}")),
        url: text(&json["html_url"]),
        author: text(&json["user"]["login"]),
        title: text(&json["title"]),
        description: text(&json["body"]),
        branch: text(&json["head"]["label"]),
        target: text(&json["base"]["ref"]),
        head: text(&json["head"]["sha"]),
        is_from_fork: json["head"]["repo_id"] != json["base"]["repo_id"],
        is_draft: json["draft"] == true,
        state: match (json["merged"] == true, json["state"] == "open") {
            (true, _) => State::Merged,
            (_, true) => State::Open,
            _ => State::Closed,
        },
    }
}

fn text(json: &Value) -> String {
    json.as_str().unwrap().to_owned()
}
