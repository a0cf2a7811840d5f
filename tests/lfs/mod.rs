//! Git LFS, spoken as plain HTTP. The stories with the git-lfs program are in `services/lfs.rs`.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod forges;
mod protocol;
mod review;

use std::path::PathBuf;

use reqwest::Method;
use reqwest::blocking::Response;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{Agent, World, random_text};

struct Object {
    content: Vec<u8>,
    oid: String,
}

/// Does what git-lfs would, with one token at one address.
struct Client<'a> {
    world: &'a World,
    route: String,
    token: String,
}

impl Object {
    fn of(content: impl Into<Vec<u8>>) -> Self {
        let content = content.into();
        Self { oid: hex::encode(Sha256::digest(&content)), content }
    }

    /// Harmless, and like no other.
    fn of_size(size: usize) -> Self {
        let mut content = format!("picture {}", random_text(8)).into_bytes();
        content.resize(size, b'\n');
        Self::of(content)
    }

    fn pointer(&self) -> String {
        let (oid, size) = (&self.oid, self.content.len());
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {size}\n")
    }

    /// Where the world's local forge keeps it.
    fn on_forge(&self, world: &World) -> PathBuf {
        let oid = &self.oid;
        world.forge.path.join(format!("lfs/objects/{}/{}/{oid}", &oid[..2], &oid[2..4]))
    }
}

impl<'a> Client<'a> {
    fn of(world: &'a World, agent: &Agent) -> Self {
        Self { world, route: "/git/app.git/info/lfs".into(), token: agent.token.clone() }
    }

    fn post_batch(&self, body: &Value) -> Response {
        let request = self.world.request(Method::POST, &format!("{}/objects/batch", self.route));
        request.basic_auth("agent", Some(&self.token)).json(body).send().unwrap()
    }

    /// The batch's answer about one object.
    #[track_caller]
    fn ask(&self, operation: &str, object: &Object) -> Value {
        let objects = json!([{ "oid": object.oid, "size": object.content.len() }]);
        let reply = self.post_batch(&json!({ "operation": operation, "objects": objects }));
        assert_eq!(reply.headers()["content-type"], "application/vnd.git-lfs+json");
        reply.error_for_status().unwrap().json::<Value>().unwrap()["objects"][0].take()
    }

    #[track_caller]
    fn act(&self, method: Method, action: &Value, body: &[u8]) -> Response {
        let href = action["href"].as_str().unwrap_or_else(|| panic!("no action: {action}"));
        let request =
            self.world.request(method, href.strip_prefix(&self.world.server.url).unwrap());
        let authorization = action["header"]["Authorization"].as_str().unwrap();
        request.header("authorization", authorization).body(body.to_vec()).send().unwrap()
    }

    #[track_caller]
    fn upload(&self, object: &Object) {
        let action = &self.ask("upload", object)["actions"]["upload"];
        self.act(Method::PUT, action, &object.content).error_for_status().unwrap();
    }

    #[track_caller]
    fn download(&self, object: &Object) -> reqwest::Result<Vec<u8>> {
        let action = &self.ask("download", object)["actions"]["download"];
        Ok(self.act(Method::GET, action, &[]).error_for_status()?.bytes()?.to_vec())
    }
}
