//! The first steps that these stories share, and ways to look at what came of them.

use std::fs;

use serde_json::Value;
use url::Url;

use crate::support::forge::{BOT, Forge, Host, MAINTAINER, PullRequest};
use crate::support::{Agent, Run, World, wait_until};

/// The project is on the host, with tokens in `bot.token` and `maintainer.token`.
pub(crate) fn hosted<H: Host>() -> (World, H) {
    hosted_with("")
}

pub(crate) fn hosted_with<H: Host>(settings: &str) -> (World, H) {
    let (world, host) = (World::without_repo(settings), H::start());
    if let Some(file) = host.authority() {
        let setting = format!("http.sslCAInfo {}", file.display());
        world.maintainer.git(&format!("config {setting}")).ok();
        set_in_git(&world, &setting);
    }
    for account in [BOT, MAINTAINER] {
        fs::write(world.path(&format!("{account}.token")), host.token(account)).unwrap();
    }
    let origin = signed_in(&world, &host.url(), MAINTAINER);
    world.maintainer.git(&format!("remote set-url origin {origin}")).ok();
    world.maintainer.push();
    host.wait_for_first_push();
    (world, host)
}

/// The gateway knows it as `app`, and acts as the bot.
pub(crate) fn added<H: Host>() -> (World, H) {
    let (world, host) = hosted();
    add(&world, &host, "--token-file bot.token").ok();
    (world, host)
}

pub(crate) fn add(world: &World, host: &impl Host, options: &str) -> Run {
    world.holdbay(&format!("repo add app {} {options}", host.url()))
}

/// An agent pushes `fix-1.txt` as change 1, and the person promotes it.
#[track_caller]
pub(crate) fn propose(world: &World, forge: &impl Forge) -> (Agent, PullRequest) {
    let (agent, commit) = world.pushed("fix");
    promote(world, &commit).ok();
    (agent, pull_request_at(forge, &commit))
}

pub(crate) fn promote(world: &World, commit: &str) -> Run {
    world.holdbay(&format!("promote 1 --approve {commit}"))
}

/// The newest pull request, once the forge has seen that its head is the commit.
#[track_caller]
pub(crate) fn pull_request_at(forge: &impl Forge, commit: &str) -> PullRequest {
    assert!(!forge.pull_requests().is_empty(), "there is no pull request");
    let newest = || forge.pull_requests().pop().unwrap();
    wait_until("the pull request has the commit", || newest().head == commit);
    newest()
}

/// Where a branch is in the repository at `url`.
pub(crate) fn tip(world: &World, url: &str, branch: &str) -> Option<String> {
    let url = signed_in(world, url, BOT);
    let listed = world.maintainer.git(&format!("ls-remote {url} refs/heads/{branch}")).ok();
    listed.stdout.split_whitespace().next().map(str::to_owned)
}

/// What the gateway knows of change 1's pull request.
pub(crate) fn followed(world: &World) -> Value {
    world.json("show 1")["pull_request"].take()
}

/// One field of each item in a list, as text.
pub(crate) fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

/// Adds `NAME VALUE` to the git settings of the person who runs the gateway.
pub(crate) fn set_in_git(world: &World, setting: &str) {
    let file = world.path(".gitconfig");
    world.maintainer.git(&format!("config --file {} {setting}", file.display())).ok();
}

pub(crate) fn token_of(world: &World, account: &str) -> String {
    fs::read_to_string(world.path(&format!("{account}.token"))).unwrap()
}

/// The files that hold the text, among the log and all of the data folder, as paths from there.
pub(crate) fn files_with(world: &World, text: &str) -> Vec<String> {
    let (mut pending, mut found) = (vec![world.path("data"), world.path("server.log")], Vec::new());
    while let Some(path) = pending.pop() {
        if let Ok(entries) = fs::read_dir(&path) {
            pending.extend(entries.flatten().map(|entry| entry.path()));
        } else if String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).contains(text) {
            found.push(path.strip_prefix(world.path("")).unwrap().display().to_string());
        }
    }
    found
}

fn signed_in(world: &World, url: &str, account: &str) -> Url {
    let mut url = Url::parse(url).unwrap();
    url.set_username(account).unwrap();
    url.set_password(Some(&token_of(world, account))).unwrap();
    url
}
