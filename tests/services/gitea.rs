//! A real Gitea, which serves TLS from a private authority.

use std::fs;

use crate::forges::contract::webhooks::register;
use crate::forges::steps::{add, added, each, followed, hosted, promote, propose, pull_request_at};
use crate::support::forge::{BOT, Forge, Host, MergeStyle, Outcome, Runner};
use crate::support::gitea::Gitea;
use crate::support::wait_until;

crate::forges::contract::of_forges!(crate::support::gitea::Gitea);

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
