//! One task cannot list, fetch or name another's objects.

use reqwest::Method;

use crate::support::{Run, World};

#[test]
fn a_task_cannot_list_or_fetch_anothers_commit() {
    let world = World::new();
    let (_, private) = world.pushed("private");
    let other = world.agent("other");
    for version in [0, 2] {
        let git = |line: &str| other.git(&format!("-c protocol.version={version} {line}"));
        git("ls-remote origin").ok().omits(&private).omits("quarantine");
        git(&format!("fetch origin {private}")).fails();
    }
    let quarantine = other.url.replace("app.git", "changes/1.git");
    other.git(&format!("ls-remote {quarantine}")).fails().omits(&private);
    Run::of(world.command().current_dir(&other.path).args(["agent", "status"]))
        .ok()
        .omits("private");
}

#[test]
fn a_task_cannot_claim_anothers_commit_by_its_id() {
    let world = World::new();
    let (_, private) = world.pushed("private");
    let other = world.agent("other");
    Run::of(other.command().args(["pack-objects", "--quiet", "empty"])).ok();
    let pack = std::fs::read_dir(&other.path).unwrap().map(|entry| entry.unwrap().path());
    let pack = pack.filter(|path| path.extension().is_some_and(|end| end == "pack"));
    let pack = pack.flat_map(|path| std::fs::read(path).unwrap());

    let command = format!("{} {private} refs/heads/taken\0report-status", "0".repeat(40));
    let body: Vec<u8> =
        format!("{:04x}{command}0000", command.len() + 4).bytes().chain(pack).collect();
    let push = world.request(Method::POST, "/git/app.git/git-receive-pack").body(body);
    let reply = push.bearer_auth(&other.token).send().unwrap().text().unwrap();

    assert!(reply.contains("ng refs/heads/taken git refused the objects (missing"), "{reply}");
    assert_eq!(world.json("list")["changes"].as_array().unwrap().len(), 1);
}
