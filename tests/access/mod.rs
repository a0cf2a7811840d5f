//! What a task may reach. `services::sandboxes::access` has the same from inside a sandbox.

mod exposure;
mod grants;
mod settings;

use std::fs;

use reqwest::Method;
use reqwest::blocking::RequestBuilder;

use crate::support::{Agent, World};

const KEY: &str = "real-key-0123456789";

/// The gateway offers the service at `url` as the grant `model`.
pub(crate) fn with_grant(url: &str, more_settings: &str) -> World {
    let world = World::with_settings(&format!(
        r#"
        [grants.model]
        url = "{url}"
        key = {{ file = "model.key" }}
        header = "x-api-key: {{key}}"
        methods = ["GET", "POST"]
        paths = ["/v1/messages"]
        env = {{ MODEL_URL = "{{url}}", MODEL_KEY = "{{token}}" }}
        {more_settings}"#
    ));
    fs::write(world.path("model.key"), format!("\u{feff}{KEY}\r\n")).expect("a key file");
    world
}

/// An agent that has the grant, and has pushed change 1.
fn granted(world: &World) -> Agent {
    let agent = world.agent_for("app fix --grant model");
    agent.commit_file("fix.txt");
    agent.push();
    agent
}

fn call(world: &World, agent: &Agent, method: Method, path: &str) -> RequestBuilder {
    world.request(method, &format!("/grants/model{path}")).header("x-api-key", &agent.token)
}
