//! People other than the owner, each with a machine and a browser of their own.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use reqwest::Method;
use reqwest::blocking::{RequestBuilder, Response};
use serde_json::{Value, json};

use super::run::isolated;
use super::{Run, World};

/// A home folder with no data folder in it.
pub(crate) struct Machine(pub(crate) PathBuf);

/// What a browser holds once it has signed in.
#[derive(Debug)]
pub(crate) struct Session {
    pub(crate) cookie: String,
    pub(crate) key: String,
}

/// Someone who has accepted an invitation, made a token, and run `holdbay login` with it.
pub(crate) struct Teammate<'a> {
    world: &'a World,
    pub(crate) machine: Machine,
    pub(crate) session: Session,
    pub(crate) token: String,
}

impl World {
    pub(crate) fn teammate(&self, name: &str, role: &str) -> Teammate<'_> {
        let link = self.holdbay(&format!("people invite {name} --role {role}")).ok().line();
        let session = self.follow(&link).unwrap();
        let request = session.request(self, Method::POST, "/api/v1/tokens");
        let made: Value =
            request.json(&json!({ "name": "laptop" })).send().unwrap().json().unwrap();
        let token = made["token"].as_str().unwrap().to_owned();
        let machine = self.machine(name);
        machine.login(&self.server.url, &token).ok();
        Teammate { world: self, machine, session, token }
    }

    pub(crate) fn machine(&self, name: &str) -> Machine {
        let home = self.path(&format!("home-{name}"));
        fs::create_dir_all(&home).unwrap();
        Machine(home)
    }

    /// Signs in with a link, as its page's script does.
    pub(crate) fn follow(&self, link: &str) -> Result<Session, String> {
        let body = json!({ "token": link.split_once('#').unwrap().1 });
        Session::from_reply(self.request(Method::POST, "/login").json(&body).send().unwrap())
    }

    /// Each event as its actor and its detail, one to a line.
    pub(crate) fn audit_log(&self) -> String {
        let request = self.request(Method::GET, "/api/v1/events").bearer_auth(self.owner_token());
        let reply: Value = request.send().unwrap().json().unwrap();
        let line = |event: &Value| {
            [&event["actor"], &event["detail"]].map(|text| text.as_str().unwrap()).join(" ") + "\n"
        };
        reply["events"].as_array().unwrap().iter().map(line).collect()
    }
}

impl Machine {
    pub(crate) fn command(&self) -> Command {
        isolated(env!("CARGO_BIN_EXE_holdbay"), &self.0)
    }

    pub(crate) fn holdbay(&self, line: &str) -> Run {
        Run::of(self.command().args(line.split_whitespace()))
    }

    pub(crate) fn login(&self, url: &str, token: &str) -> Run {
        let typed = self.0.join("typed");
        fs::write(&typed, format!("{token}\n")).unwrap();
        Run::of(self.command().args(["login", url]).stdin(File::open(typed).unwrap()))
    }
}

impl Session {
    /// Or the words of the refusal.
    pub(crate) fn from_reply(reply: Response) -> Result<Self, String> {
        let cookie = reply.headers().get("set-cookie").map(|it| it.to_str().unwrap().to_owned());
        let body: Value = reply.json().unwrap();
        let Some(key) = body["key"].as_str() else {
            assert_eq!(cookie, None);
            return Err(body["error"]["message"].as_str().unwrap().to_owned());
        };
        let cookie = cookie.unwrap().split(';').next().unwrap().to_owned();
        Ok(Self { cookie, key: key.to_owned() })
    }

    pub(crate) fn request(&self, world: &World, method: Method, route: &str) -> RequestBuilder {
        let request = world.request(method, route).header("cookie", &self.cookie);
        request.header("x-holdbay-key", &self.key)
    }

    /// "ada reviewer", or `None` once the session has ended.
    pub(crate) fn standing(&self, world: &World) -> Option<String> {
        let reply = self.request(world, Method::GET, "/api/v1/me").send().unwrap();
        let me: Value = reply.json().unwrap();
        Some([me["name"].as_str()?, me["role"].as_str()?].join(" "))
    }
}

impl Teammate<'_> {
    pub(crate) fn holdbay(&self, line: &str) -> Run {
        self.machine.holdbay(line)
    }

    /// A request with their token.
    pub(crate) fn request(&self, method: Method, route: &str) -> RequestBuilder {
        self.world.request(method, route).bearer_auth(&self.token)
    }

    /// A page, as their cookie gets it.
    #[track_caller]
    pub(crate) fn page(&self, route: &str) -> String {
        let request = self.world.request(Method::GET, route).header("cookie", &self.session.cookie);
        request.send().unwrap().error_for_status().unwrap().text().unwrap()
    }

    pub(crate) fn sign_in_link(&self) -> String {
        self.holdbay("open").ok().line()
    }
}
