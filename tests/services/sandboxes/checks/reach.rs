//! What a check's command can reach, and what happens without a sandbox.

use std::fs;
use std::os::unix::fs::symlink;

use reqwest::Method;

use super::{FINDS_NOTHING, add_instead, assert_check, checked, lint, workspaces};
use crate::access::with_grant;
use crate::support::{Listener, World};

/// Prints the status of the reply, or 000 without one.
const CURL: &str = "curl --silent --noproxy '' --output /dev/null --write-out '%{http_code} '";

/// What the reviewer wrote to its standard error.
fn said(world: &World) -> String {
    assert_check(&checked(world, 1), "lint", "passed", "");
    let log = world.json("show 1 --log lint");
    log["sections"][0]["text"].as_str().unwrap().split_once("\n\n").unwrap().1.to_owned()
}

fn quietly(script: &str) -> String {
    format!("{{ {script}; }} >&2; {FINDS_NOTHING}")
}

#[test]
fn a_check_has_neither_the_data_folder_nor_the_servers_variables_nor_a_network() {
    let (mut world, listener) = (World::new(), Listener::start());
    let (private, url) = (world.path("data/private"), listener.url("/out"));
    fs::write(&private, "planted").unwrap();
    let script =
        format!("cat {} link 2>/dev/null; {CURL} {url}; echo \"[$OWN]\"", private.display());
    world.restart_with_settings(&lint(&quietly(&script), ""));
    world.restart_with_variables(&[("OWN", "inherited")]);
    let (agent, _) = add_instead(&world);
    symlink(&private, agent.path.join("link")).unwrap();
    agent.commit("Link");
    agent.push();
    assert_eq!(said(&world), "000 []");
    assert!(listener.requests("/out").is_empty());
}

#[test]
fn a_check_reaches_the_hosts_that_it_is_allowed_and_not_those_of_tasks() {
    let listeners = [Listener::start(), Listener::start()];
    let [own, of_tasks] = listeners.each_ref().map(|it| it.url("").replace("http://", ""));
    let access = format!(
        "allow = ['{own}']\n[access]\nallow = ['{of_tasks}']\nprivate_hosts = ['{own}', '{of_tasks}']"
    );
    let script = format!("{CURL} http://{own}/in; {CURL} http://{of_tasks}/in");
    let world = World::with_settings(&lint(&quietly(&script), &access));
    world.pushed("fix");
    let said = said(&world);
    assert!(said.starts_with("200 403") && said.contains("`allow` in this check's"), "{said}");
    assert_eq!(listeners.map(|it| it.requests("/in").len()), [1, 0]);
}

#[test]
fn a_reviewer_calls_its_grant_with_a_token_that_opens_nothing_else_and_ends_with_it() {
    let service = Listener::start();
    let script = r#"call() { curl --silent --output /dev/null --write-out '%{http_code} ' --header "x-api-key: $MODEL_KEY" "$1"; }
        call "$MODEL_URL/v1/messages"; call "$MODEL_URL/v1/admin"; call "${MODEL_URL%/grants/*}/healthz"
        echo "$MODEL_KEY" | sed 's/./& /g'"#;
    let world = with_grant(&service.url(""), &lint(&quietly(script), "grants = ['model']"));
    world.pushed("fix");
    let said = said(&world);
    let token =
        said.strip_prefix("200 403 403 ").expect(&said).lines().next().unwrap().replace(' ', "");
    let [heard] = service.wait_for("/v1/messages");
    assert_eq!(heard.header("x-api-key"), "real-key-0123456789");

    assert!(token.starts_with("hbt_"));
    let again = world.request(Method::GET, "/grants/model/v1/messages").bearer_auth(token);
    assert_eq!(again.send().unwrap().status(), 401);
}

#[test]
fn without_a_sandbox_the_check_fails_and_its_command_does_not_run() {
    let mut world = World::new();
    let (tools, trace) = (world.path("tools"), world.path("trace"));
    fs::create_dir(&tools).unwrap();
    for program in ["git", "sh"] {
        let path = std::env::var_os("PATH").unwrap();
        let found = std::env::split_paths(&path).map(|it| it.join(program)).find(|it| it.exists());
        symlink(found.unwrap(), tools.join(program)).unwrap();
    }
    let settings = lint(&format!(": >{}; {FINDS_NOTHING}", trace.display()), "");
    world.restart_with_settings(&settings);
    world.restart_with_variables(&[("PATH", tools.to_str().unwrap())]);
    world.pushed("fix");
    assert_check(&checked(&world, 1), "lint", "failed", "Install the package `bubblewrap`");

    world.restart_with_settings(&format!("{settings}[sandbox]\nbackend = 'user'\nuser = 'agent'"));
    world.holdbay("repo sync app").ok();
    assert_check(&checked(&world, 1), "lint", "failed", "cannot run as a separate user");
    assert!(!trace.exists() && workspaces(&world).is_empty());
}
