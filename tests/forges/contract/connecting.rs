//! Reaching the forge, with a token from each source.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::forges::steps::{add, added, files_with, hosted, promote, set_in_git, tip, token_of};
use crate::support::forge::{BOT, Host};
use crate::support::{Proxy, Run, World, random_text};

pub(crate) fn the_kind_of_forge_is_recognised<H: Host>() {
    let (world, host) = hosted::<H>();
    let bare = host.url().trim_end_matches(".git").to_owned();
    for (name, url) in [("page", format!("{bare}/")), ("remote", format!("{bare}.git"))] {
        let repo = world.json(&format!("repo add {name} {url} --token-file bot.token"));
        assert_eq!([&repo["forge"], &repo["acts_as"]], [H::KIND, "bot"], "{url}");
    }
}

pub(crate) fn an_unknown_token_is_refused_and_not_repeated<H: Host>() {
    let (world, host) = hosted::<H>();
    let token = random_text(40);
    fs::write(world.path("wrong.token"), &token).unwrap();
    add(&world, &host, "--token-file wrong.token").exits(1).says("refused the token").omits(&token);
    assert_eq!(files_with(&world, &token), [""; 0]);
    world.holdbay("task new app fix").fails();
}

pub(crate) fn a_token_from_a_file_is_kept_in_one_file_and_nowhere_else<H: Host>() {
    let (world, host) = added::<H>();
    let token = token_of(&world, BOT);
    let files = files_that_keep(&world, &host, &token);
    assert!(matches!(&files[..], [only] if only.starts_with("data/credentials/")), "{files:?}");
}

pub(crate) fn a_token_given_in_place_of_its_source_is_not_repeated<H: Host>() {
    let (world, host) = hosted::<H>();
    let token = token_of(&world, BOT);
    for flag in ["--token-file", "--token-env", "--token-command"] {
        add(&world, &host, &format!("{flag} {token}")).fails().omits(&token);
        add(&world, &host, &format!("{flag} MISSPELT_2")).fails().says("MISSPELT_2");
    }
    assert!(!world.has_recorded(&token));
}

pub(crate) fn git_never_has_the_token_among_its_arguments<H: Host>() {
    let (mut world, host) = hosted::<H>();
    let (path, record) = (std::env::var("PATH").unwrap(), world.path("arguments"));
    let spy =
        format!("#!/bin/sh\necho \"$@\" >>'{}'\nPATH='{path}' exec git \"$@\"\n", record.display());
    fs::write(world.path("git"), spy).unwrap();
    fs::set_permissions(world.path("git"), fs::Permissions::from_mode(0o755)).unwrap();
    world.restart_with_variables(&[("PATH", &format!("{}:{path}", world.path("").display()))]);

    add(&world, &host, "--token-file bot.token").ok();
    promote(&world, &world.pushed("fix").1).ok();
    let arguments = fs::read_to_string(record).unwrap();
    assert!(arguments.contains("refs/heads/agent/fix"), "the push went unseen:\n{arguments}");
    assert!(!forms_of(&token_of(&world, BOT)).iter().any(|form| arguments.contains(form)));
}

pub(crate) fn a_token_from_the_environment_is_kept_nowhere<H: Host>() {
    let (mut world, host) = hosted::<H>();
    add(&world, &host, "--token-env BOT_TOKEN").exits(1).says("has no BOT_TOKEN");

    let token = token_of(&world, BOT);
    world.restart_with_variables(&[("BOT_TOKEN", &token)]);
    add(&world, &host, "--token-env BOT_TOKEN").ok();
    assert_eq!(files_that_keep(&world, &host, &token), [""; 0]);
}

pub(crate) fn a_token_from_a_command_is_asked_for_anew_and_kept_nowhere<H: Host>() {
    let (world, host) = hosted::<H>();
    let mut add = world.command();
    add.args(["repo", "add", "app", &host.url(), "--token-command", "cat ~/bot.token"]);
    Run::of(&mut add).ok();

    fs::remove_file(world.path("bot.token")).unwrap();
    world.holdbay("repo sync app").exits(1).says("the token's command failed");

    let token = host.token(BOT);
    fs::write(world.path("bot.token"), &token).unwrap();
    assert_eq!(files_that_keep(&world, &host, &token), [""; 0]);
}

pub(crate) fn everything_goes_through_the_proxy<H: Host>() {
    let (world, host) = hosted::<H>();
    let proxy = Proxy::in_front_of(&host.url());
    let add = format!("repo add app {} --token-file bot.token", proxy.hidden_url);
    world.holdbay(&add).exits(2);

    set_in_git(&world, &format!("http.proxy {}", proxy.url));
    assert_eq!(world.json(&add)["forge"], H::KIND);
    let (_, commit) = world.pushed("fix");
    let promotion = world.json(&format!("promote 1 --approve {commit}"));
    assert_eq!(promotion["url"].is_string(), H::KIND != "git", "{promotion}");
    assert_eq!(tip(&world, &host.url(), "agent/fix"), Some(commit));
}

/// Takes a change to the forge, and then looks everywhere for the token.
fn files_that_keep(world: &World, host: &impl Host, token: &str) -> Vec<String> {
    let (agent, commit) = world.pushed("fix");
    promote(world, &commit).ok().omits(token);
    assert_eq!(tip(world, &host.url(), "agent/fix"), Some(commit));
    for command in ["repo sync app", "repo list --json", "show 1 --json", "log"] {
        world.holdbay(command).ok().omits(token);
    }
    assert!(!world.page("/changes/1").contains(token));
    agent.git("config --list").ok().omits(token);
    forms_of(token).map(|form| files_with(world, &form)).concat()
}

/// As it is, and as a header has it.
fn forms_of(token: &str) -> [String; 2] {
    [token.to_owned(), BASE64_STANDARD.encode(format!("x-access-token:{token}"))]
}
