//! The limits on bodies other than a push's.

use reqwest::Method;
use reqwest::blocking::Response;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{is_refused, noise, world_with};
use crate::support::{Agent, World};

const LFS: &str = "/git/app.git/info/lfs/objects";

#[test]
fn a_body_over_the_size_is_refused_by_name_with_or_without_a_credential() {
    let world = world_with("request_size = '10 kB'");
    let agent = world.agent("fix");
    let body = json!({ "message": "x".repeat(10_000) }).to_string();
    let batch = format!("{LFS}/batch");
    for route in ["/login", "/api/v1/agent/stuck", "/git/app.git/stuck", "/mcp", &batch] {
        let request = world.request(Method::POST, route).bearer_auth(&agent.token);
        let reply = request.body(body.clone()).send().unwrap();
        assert_eq!(reply.status(), 413, "{route}");
        let words = reply.text().unwrap();
        assert!(words.contains("more than 10 kB (limits.request_size)"), "{words}");
    }
}

fn offer(world: &World, agent: &Agent, content: &[u8]) -> String {
    let object = json!({ "oid": hex::encode(Sha256::digest(content)), "size": content.len() });
    let batch = json!({ "operation": "upload", "objects": [object] });
    let request = world.request(Method::POST, &format!("{LFS}/batch")).json(&batch);
    request.bearer_auth(&agent.token).send().unwrap().text().unwrap()
}

fn upload(world: &World, agent: &Agent, content: &[u8], sent: usize) -> Response {
    let oid = hex::encode(Sha256::digest(content));
    let route = format!("{LFS}/content?oid={oid}&size={}", content.len());
    let request = world.request(Method::PUT, &route).body(content[..sent].to_vec());
    request.bearer_auth(&agent.token).send().unwrap()
}

#[test]
fn lfs_uploads_have_a_size_and_share_the_tasks_disk_with_its_pushes() {
    let world = world_with("lfs_file_size = '700 kB'\ndisk_per_task = '1 MB'");
    let agent = world.agent("fix");
    assert!(offer(&world, &agent, &noise(700_001)).contains("700 kB (limits.lfs_file_size)"));
    assert_eq!(upload(&world, &agent, &noise(600_000), 600_000).status(), 200);

    let (second, words) = (noise(600_000), "at most 1 MB (limits.disk_per_task)");
    assert!(offer(&world, &agent, &second).contains(words));
    assert!(upload(&world, &agent, &second, 0).text().unwrap().contains(words));
    agent.write("noise.bin", second).commit("Add noise");
    is_refused(&world, &agent, "HEAD", words);
}
