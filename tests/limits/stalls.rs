//! A client that stalls or drops leaves nothing behind, and its next try works.

use std::process::Stdio;

use sha2::{Digest, Sha256};

use super::pack::{Pack, send};
use super::socket::Socket;
use super::{large_world_with, noise, stored, world_with};
use crate::support::{Agent, World, wait_until};

/// With one transfer and one git, any that is still held would stop the next try.
const ONE_OF_EACH: &str = "transfers_per_task = 1\ngit_processes = 1";

/// A request of each kind that has a body, and that body.
fn requests(agent: &Agent) -> [(String, Vec<u8>); 6] {
    let mut pack = Pack::default();
    pack.add(git2::ObjectType::Blob, &noise(400_000));
    let tip = pack.add_commit(&agent.id("HEAD^{tree}"), &agent.id("HEAD"));
    let (push, picture) = (pack.as_push_of(&tip), noise(1000));
    let object = format!("oid={}&size=1000", hex::encode(Sha256::digest(&picture)));
    [
        ("POST /git/app.git/git-receive-pack".into(), push[..20].into()),
        ("POST /git/app.git/git-receive-pack".into(), push),
        ("POST /git/app.git/git-upload-pack".into(), b"0000".into()),
        (format!("PUT /git/app.git/info/lfs/objects/content?{object}"), picture),
        ("POST /api/v1/agent/stuck".into(), br#"{"message": "Help"}"#.into()),
        ("POST /mcp".into(), b"{}".into()),
    ]
}

fn all_but_the_end(world: &World, agent: &Agent, request: &str, body: &[u8]) -> Socket {
    let mut upload = Socket::uploading(world, agent, request, body.len());
    upload.send(&body[..body.len() - 1]);
    upload
}

fn can_fetch(agent: &Agent) -> bool {
    agent.git("fetch").status == Some(0)
}

#[test]
fn a_body_that_stalls_is_told_of_the_limit() {
    let world = world_with(&format!("{ONE_OF_EACH}\nstall_time = '2s'"));
    let agent = world.agent("fix");
    let (before, requests) = (stored(&world, &agent), requests(&agent));
    for (request, body) in &requests {
        let mut upload = all_but_the_end(&world, &agent, request, body);
        assert_eq!(upload.status(), "408", "{request}");
        let reply = String::from_utf8(upload.rest()).unwrap();
        assert!(reply.contains("arrived for 2s (limits.stall_time)"), "{reply}");
    }
    assert_eq!(stored(&world, &agent), before);
    assert!(world.scratch_entries("tmp").is_empty());
    assert!(send(&world, &agent, requests[1].1.clone()).contains("ok refs/heads/made"));
}

#[test]
fn a_body_that_is_dropped_gives_back_what_it_held() {
    let world = world_with(&format!("{ONE_OF_EACH}\nstall_time = '1h'"));
    let agent = world.agent("fix");
    let (before, requests) = (stored(&world, &agent), requests(&agent));
    for (request, body) in &requests {
        drop(all_but_the_end(&world, &agent, request, body));
        wait_until("its transfer has ended", || can_fetch(&agent));
    }
    assert_eq!(stored(&world, &agent), before);
    assert!(world.scratch_entries("tmp").is_empty());
    assert!(send(&world, &agent, requests[1].1.clone()).contains("ok refs/heads/made"));
}

#[test]
fn a_download_that_is_not_read_is_ended() {
    let world = large_world_with(&format!("{ONE_OF_EACH}\nstall_time = '2s'"));
    let agent = world.agent("fix");
    let _clone = Socket::cloning(&world, &agent);
    wait_until("the clone has been ended", || can_fetch(&agent));

    let picture = vec![0; 16 << 20];
    let oid = hex::encode(Sha256::digest(&picture));
    let file = format!("lfs/objects/{}/{}/{oid}", &oid[..2], &oid[2..4]);
    world.storage_of(&agent).write(file, &picture);
    let route = format!("/git/app.git/info/lfs/objects/content?oid={oid}&size={}", picture.len());
    let mut download = Socket::open(&world, &agent, &format!("GET {route} HTTP/1.0"));
    assert_eq!(download.status(), "200");
    wait_until("the download has been ended", || can_fetch(&agent));
    assert_eq!(world.log().matches("whose client has stopped reading").count(), 2);
}

#[test]
fn a_clone_that_is_dropped_gives_back_its_git() {
    let world = large_world_with(&format!("{ONE_OF_EACH}\nstall_time = '1h'"));
    let agent = world.agent("fix");
    drop(Socket::cloning(&world, &agent));
    wait_until("its transfer has ended", || can_fetch(&agent));
}

#[test]
fn git_does_not_outlive_a_server_that_is_killed() {
    let mut world = World::new();
    let (_, commit) = world.pushed("fix");
    // It ends by itself once the story's folder has gone.
    let hang = "exec 2>/dev/null; trap ': >ended; exit 1' TERM; : >began\n\
                while [ -e began ]; do sleep 0.05; done";
    world.forge.hook("pre-receive", hang);
    let mut promote = world.command();
    promote.args(["promote", "1", "--approve", &commit]).stderr(Stdio::null());
    let mut promote = promote.stdout(Stdio::null()).spawn().unwrap();
    wait_until("git hangs", || world.forge.path.join("began").exists());

    world.server.kill();
    wait_until("git and its children are told to end", || world.forge.path.join("ended").exists());
    promote.wait().unwrap();
}
