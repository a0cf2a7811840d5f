//! Makes the sample of the current format: a small installation with something of everything.

use std::fs;
use std::path::Path;

use reqwest::Method;
use sha2::{Digest, Sha256};

use crate::forges::steps::each;
use crate::support::{HttpForge, World, library_with_ignored_test, wait_until};

/// Of the changes, in the order of their ids. Task N has change N.
pub(super) const STATES: [&str; 7] =
    ["ready", "needs-work", "ready", "approved", "promoted", "merged", "closed"];
pub(super) const COMMENT: &str = "Größer?";
pub(super) const WAIVER: &str = "Flaky-on-purpose";
pub(super) const PICTURE: &str = "a picture\n";
/// It opens only the forges that these stories start.
pub(super) const PASSWORD: &str = "sample";

pub(super) fn picture_id() -> String {
    hex::encode(Sha256::digest(PICTURE))
}

pub(super) fn lfs_route(source: &str, oid: &str) -> String {
    format!("/git/{source}.git/info/lfs/objects/content?oid={oid}&size={}", PICTURE.len())
}

pub(super) fn write(file: &Path) {
    let mut world = World::on(None, "");
    let host = HttpForge::start(&world.path(""), Some(PASSWORD));
    let url = format!("{}/forge.git", host.url);
    fs::write(world.path("bot.token"), PASSWORD).unwrap();
    world.holdbay(&format!("repo add app {url} --forge git --token-file bot.token")).ok();
    fill(&world);
    assert_eq!(each(&world.json("list --all")["changes"], "state"), STATES);
    // So that the sample is the same whenever it is opened.
    for task in 1..=STATES.len() {
        world.holdbay(&format!("task revoke {task}")).ok();
    }
    wait_until("the closed changes have no jobs", || {
        each(&world.json("prune --dry-run --closed-changes 0s")["tasks"], "name").len() == 2
    });
    world.server.stop();

    // No server that opens the sample may call a port that is someone else's by then.
    world.tamper(&format!(
        "UPDATE repos SET url = '/nonexistent/app.git';
         UPDATE events SET detail = REPLACE(detail, '{url}', '/nonexistent/app.git')"
    ));
    fs::remove_file(world.path("data/owner.token")).unwrap();
    world.holdbay("backup sample.tar").ok();
    let sample = fs::read(world.path("sample.tar")).unwrap();
    for local in [&host.url, &world.server.url, &world.path("").display().to_string()] {
        assert!(
            !String::from_utf8_lossy(&sample).contains(local.as_str()),
            "the sample holds {local}"
        );
    }
    fs::write(file, sample).unwrap();
}

fn fill(world: &World) {
    let ada = world.teammate("ada", "reviewer");
    world.holdbay("people invite bob --role viewer").ok();

    let (agent, _) = world.pushed("ready");
    let (oid, size) = (picture_id(), PICTURE.len());
    let upload = world.request(Method::PUT, &lfs_route("app", &oid)).body(PICTURE);
    upload.basic_auth("agent", Some(&agent.token)).send().unwrap().error_for_status().unwrap();
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {size}\n");
    agent.write("picture.png", pointer).commit("Add a picture");
    agent.push();
    agent.tells("summary", "Adds a picture.").ok();
    world.holdbay(&format!("comment 1 ready-1.txt:1 -m {COMMENT}")).ok();
    ada.holdbay("comment 1 --draft -m Later").ok();

    for name in ["blocked", "waived"] {
        let agent = world.agent(name);
        agent.write("src/lib.rs", library_with_ignored_test()).commit("Skip a test");
        agent.push();
    }
    ada.holdbay("request-changes 2 -m Restore-it").ok();
    ada.holdbay(&format!("waive 3 {} -m {WAIVER}", world.fingerprint(3))).ok();

    let (_, commit) = world.pushed("approved");
    ada.holdbay(&format!("approve 4 {commit}")).ok();
    let (_, commit) = world.pushed("promoted");
    world.holdbay(&format!("promote 5 --approve {commit}")).ok();
    let (_, commit) = world.pushed("merged");
    world.holdbay(&format!("promote 6 --approve {commit} --squash")).ok();
    world.forge.git("update-ref refs/heads/main agent/merged").ok();
    world.holdbay("repo sync app").ok();
    world.pushed("closed");
    world.holdbay("close 7").ok();
    world.surveyed();
}
