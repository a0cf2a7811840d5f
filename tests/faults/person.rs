//! A person who calls the API, which is quicker than the command and can be done from any thread.

use reqwest::blocking::{Client, RequestBuilder};
use serde_json::{Value, json};

use crate::support::World;

/// What the person writes wherever words are asked for. The forge must never see it.
pub(super) const REMARK: &str = "PRIVATE-REMARK";

pub(super) struct Person {
    client: Client,
    url: String,
    token: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Done,
    Refused,
    ForgeIsAway,
    /// The server died with the request in hand.
    CutOff,
    /// The server was dead already.
    Unreached,
}

impl Person {
    pub(super) fn of(world: &World) -> Self {
        // A connection that was kept would not outlast a restart.
        let client = Client::builder().no_proxy().tls_certs_only([]).pool_max_idle_per_host(0);
        let client = client.timeout(None).build().unwrap();
        Self { client, url: format!("{}/api/v1", world.server.url), token: world.owner_token() }
    }

    /// The open changes, or `None` if the server is dead.
    pub(super) fn list(&self) -> Option<Vec<Value>> {
        serde_json::from_value(self.read("changes")?["changes"].take()).ok()
    }

    pub(super) fn show(&self, change: i64) -> Option<Value> {
        self.read(&format!("changes/{change}"))
    }

    pub(super) fn approve(&self, change: i64, commit: &str, merge_base: Option<&str>) -> Outcome {
        self.decide(change, "approve", &json!({ "commit": commit, "merge_base": merge_base }))
    }

    pub(super) fn promote(&self, change: i64, commit: &str) -> Outcome {
        self.decide(change, "promote", &json!({ "commit": commit }))
    }

    pub(super) fn waive(&self, change: i64, fingerprint: &str) -> Outcome {
        self.decide(change, "waive", &json!({ "fingerprint": fingerprint, "reason": REMARK }))
    }

    pub(super) fn request_changes(&self, change: i64) -> Outcome {
        self.decide(change, "request-changes", &json!({ "message": REMARK }))
    }

    pub(super) fn close(&self, change: i64) -> Outcome {
        self.decide(change, "close", &json!({}))
    }

    pub(super) fn reopen(&self, change: i64) -> Outcome {
        self.decide(change, "reopen", &json!({}))
    }

    fn read(&self, route: &str) -> Option<Value> {
        let (status, body) = self.send(self.client.get(format!("{}/{route}", self.url))).ok()?;
        assert_eq!(status, 200, "{route}: {body}");
        Some(body)
    }

    fn decide(&self, change: i64, action: &str, body: &Value) -> Outcome {
        let request = self.client.post(format!("{}/changes/{change}/{action}", self.url));
        match self.send(request.json(body)) {
            Ok((200, _)) => Outcome::Done,
            Ok((409, _)) => Outcome::Refused,
            Ok((502, _)) => Outcome::ForgeIsAway,
            Ok((status, body)) => panic!("{action} of change {change} got {status}: {body}"),
            Err(error) if error.is_connect() => Outcome::Unreached,
            Err(_) => Outcome::CutOff,
        }
    }

    fn send(&self, request: RequestBuilder) -> reqwest::Result<(u16, Value)> {
        let reply = request.bearer_auth(&self.token).send()?;
        Ok((reply.status().as_u16(), reply.json()?))
    }
}

/// The events of one kind in a change's timeline.
pub(super) fn events<'a>(change: &'a Value, action: &'a str) -> impl Iterator<Item = &'a Value> {
    change["timeline"].as_array().unwrap().iter().filter(move |event| event["action"] == action)
}
