//! What an agent and a person can upload and download.

use reqwest::Method;
use serde_json::{Value, json};

use super::{Client, Object};
use crate::support::World;

#[test]
fn an_upload_is_held_across_a_crash_and_the_forge_gets_nothing() {
    let mut world = World::new();
    let (agent, picture) = (world.agent("logo"), Object::of_size(3 << 20));
    Client::of(&world, &agent).upload(&picture);
    world.restart();

    let client = Client::of(&world, &agent);
    assert!(client.download(&picture).unwrap() == picture.content);
    assert_eq!(client.ask("upload", &picture)["actions"], Value::Null);
    assert!(!world.forge.path.join("lfs").exists());
}

#[test]
fn another_task_can_neither_read_nor_probe_an_upload() {
    let world = World::new();
    let (owner, other) = (world.agent("logo"), world.agent("other"));
    let (owner, other) = (Client::of(&world, &owner), Client::of(&world, &other));
    let picture = Object::of_size(100);
    let answers = || ["download", "upload"].map(|operation| other.ask(operation, &picture));
    let before = answers();
    assert_eq!(before[0]["error"]["code"], 404);
    owner.upload(&picture);
    owner.download(&picture).unwrap();

    assert_eq!(answers(), before);
    assert_eq!(other.act(Method::GET, &before[1]["actions"]["upload"], &[]).status(), 404);
}

#[test]
fn content_that_is_not_what_was_stated_is_refused_and_leaves_nothing() {
    let world = World::new();
    let (client, picture) = (Client::of(&world, &world.agent("logo")), Object::of_size(100));
    let action = &client.ask("upload", &picture)["actions"]["upload"];
    for (size, problem) in [(99, "is shorter"), (101, "is longer"), (100, "does not match")] {
        let reply = client.act(Method::PUT, action, &Object::of_size(size).content);
        assert_eq!(reply.status(), 422);
        assert!(reply.text().unwrap().contains(problem));
    }
    assert_eq!(client.ask("download", &picture)["error"]["code"], 404);
    assert_eq!(world.scratch_entries("tmp").len(), 0);
}

#[test]
fn a_batch_that_cannot_be_served_says_why() {
    let world = World::new();
    let (client, oid) = (Client::of(&world, &world.agent("logo")), Object::of_size(20).oid);
    let batch = |oid: &str, size: i64| json!({ "operation": "upload", "objects": [{ "oid": oid, "size": size }] });
    for (request, status, words) in [
        (batch(&oid, 3 << 30), 200, "at most 2 GiB"),
        (batch(&oid, -1), 422, "cannot read"),
        (batch(&format!("../{}", &oid[3..]), 1), 422, "64 lower-case hex digits"),
        (json!({ "operation": "upload", "objects": [], "transfers": ["tus"] }), 422, "basic"),
        (json!({ "operation": "upload", "objects": [], "hash_algo": "md5" }), 409, "sha256"),
    ] {
        let reply = client.post_batch(&request);
        assert_eq!(reply.status(), status, "{request}");
        assert!(reply.text().unwrap().contains(words), "{request}");
    }
    let route = format!("{}/objects/content?oid={oid}&size={}", client.route, 3_u64 << 30);
    let unasked = world.request(Method::PUT, &route).bearer_auth(&client.token).send().unwrap();
    assert!(unasked.text().unwrap().contains("at most 2 GiB"));
}

#[test]
fn a_person_reads_a_changes_objects_and_each_address_needs_its_own_token() {
    let world = World::new();
    let ((agent, _), picture) = (world.pushed("logo"), Object::of_size(100));
    Client::of(&world, &agent).upload(&picture);
    let (own, change) = ("/git/app.git/info/lfs", "/git/changes/1.git/info/lfs");
    let client = |route: &str, token: &str| Client {
        world: &world,
        route: route.into(),
        token: token.into(),
    };
    assert_eq!(client(change, &world.owner_token()).download(&picture).unwrap(), picture.content);

    for (route, token, operation, status) in [
        (change, &*world.owner_token(), "upload", 403),
        (change, &agent.token, "download", 403),
        ("/git/other.git/info/lfs", &agent.token, "download", 403),
        (own, "unknown", "download", 401),
    ] {
        let reply =
            client(route, token).post_batch(&json!({ "operation": operation, "objects": [] }));
        assert_eq!(reply.status(), status, "{route} {operation}");
    }
    for (route, method) in [(own, Method::GET), (own, Method::PUT), (change, Method::GET)] {
        let route = format!("{route}/objects/content?oid={}&size=100", picture.oid);
        assert_eq!(world.request(method, &route).send().unwrap().status(), 401);
    }
}

#[test]
fn links_lead_back_the_way_that_the_caller_came() {
    let world = World::with_settings("[server]\npublic_url = \"https://holdbay.example\"\n");
    let (client, picture) = (Client::of(&world, &world.agent("logo")), Object::of_size(100));
    client.upload(&picture);

    let batch =
        json!({ "operation": "download", "objects": [{ "oid": picture.oid, "size": 100 }] });
    let request = world.request(Method::POST, "/git/app.git/info/lfs/objects/batch").json(&batch);
    let reply = request.bearer_auth(&client.token).header("x-forwarded-proto", "https").send();
    assert!(reply.unwrap().text().unwrap().contains("\"https://holdbay.example/git/app.git/"));
}
