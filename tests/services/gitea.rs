//! A real Gitea, which serves TLS from a private authority.

use std::fs;

use crate::forges::contract::webhooks::register;
use crate::forges::steps::{add, added, each, followed, hosted, promote, propose, pull_request_at};
use crate::support::forge::{BOT, Forge, Host, MergeStyle, Outcome, Runner};
use crate::support::gitea::Gitea;
use crate::support::wait_until;

crate::forges::contract::of_forges!(crate::support::gitea::Gitea);

#[test]
fn a_change_with_large_files_goes_from_the_agents_clone_to_a_merge() {
    let (world, forge) = added::<Gitea>();
    let maintainer = &world.maintainer;
    let [logo, narrow, wide] = [(); 3].map(|()| picture());
    maintainer.git("lfs install").ok();
    maintainer.git("lfs track *.png").ok();
    maintainer.write("logo.png", &logo).commit("Add the logo");
    maintainer.push();
    world.holdbay("repo sync app").ok();
    register(&world, &world.server.url);

    let agent = world.agent("banner");
    agent.git("lfs install --local").ok();
    agent.git("lfs pull").ok();
    assert!(fs::read(agent.path.join("logo.png")).unwrap() == logo);
    let first = agent.write("banner.png", &narrow).commit("Add a banner");
    agent.push();

    let words = forge.protect("agent/*");
    promote(&world, &first).exits(1).says(words);
    assert_eq!(forge.pull_requests(), []);
    forge.unprotect();
    world.holdbay("promote 1").ok();
    let opened = pull_request_at(&forge, &first);
    assert_eq!(opened.author, BOT);

    forge.report_ci(opened.number, Runner::BuiltIn, "test", Outcome::Failed);
    forge.comment(opened.number, "Make it wider");
    wait_until("webhooks have brought both", || {
        let news = followed(&world);
        each(&news["ci"], "status") == ["failed"]
            && each(&news["comments"], "body") == ["Make it wider"]
    });
    world.holdbay(&format!("forward 1 {}", followed(&world)["comments"][0]["id"])).ok();
    assert_eq!(world.state(1), "needs-work");

    let second = agent.write("banner.png", &wide).commit("Widen the banner");
    agent.push();
    promote(&world, &second).ok();
    assert_eq!(pull_request_at(&forge, &second).number, opened.number);
    let status = forge.passed_status(&second, "holdbay/approval");
    assert_eq!(status.as_deref(), Some("Approved by maintainer in Holdbay"));

    forge.merge(opened.number, MergeStyle::Commit);
    wait_until("a webhook has ended the change", || world.state(1) == "merged");
    maintainer.git("pull --ff-only origin main").ok();
    assert!(fs::read(maintainer.path.join("banner.png")).unwrap() == wide);
    assert!(maintainer.git("cat-file blob main:banner.png").ok().stdout.contains("oid sha256:"));
}

fn picture() -> Vec<u8> {
    rand::random_iter().take(200_000).collect()
}

#[test]
fn a_private_authority_must_be_named_and_then_serves_git_and_the_api() {
    let (mut world, forge) = hosted::<Gitea>();
    fs::remove_file(world.path(".gitconfig")).unwrap();
    add(&world, &forge, "--token-file bot.token").exits(2).says("http.sslCAInfo");

    let authority = forge.authority().unwrap();
    world.restart_with_variables(&[("GIT_SSL_CAINFO", authority.to_str().unwrap())]);
    add(&world, &forge, "--token-file bot.token").ok();
    assert!(propose(&world, &forge).1.url.starts_with("https://"));
}

#[test]
fn a_token_that_lacks_a_scope_is_refused() {
    let (world, forge) = hosted::<Gitea>();
    let token = Gitea::token_with_scopes(BOT, &["read:repository", "read:issue", "read:user"]);
    fs::write(world.path("bot.token"), token).unwrap();
    add(&world, &forge, "--token-file bot.token").exits(1).says("write:repository");
}

#[test]
fn a_pull_request_that_was_deleted_is_replaced_by_promoting_again() {
    let (world, forge) = added::<Gitea>();
    let (_, opened) = propose(&world, &forge);
    forge.delete_pull_request(opened.number);
    world.holdbay("repo sync app").exits(1).says("change 1").says("If it was deleted");

    world.holdbay("promote 1").ok().says("opened pull request");
    world.holdbay("repo sync app").ok();
    assert_eq!(forge.pull_requests().len(), 1);
}
