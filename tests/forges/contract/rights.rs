//! What `repo add` makes of a token's rights.

use std::fs;

use serde_json::json;

use crate::forges::steps::{add, hosted};
use crate::support::forge::{BOT, Forge, MAINTAINER, VISITOR};

pub(crate) fn the_least_token_is_taken_without_a_warning<F: Forge>() {
    let (world, forge) = hosted::<F>();
    let repo = add(&world, &forge, "--token-file bot.token --json").ok().json();
    assert_eq!([&repo["account"], &repo["warnings"]], [&json!(BOT), &json!([])]);
    assert_eq!(forge.pull_requests(), []);
}

pub(crate) fn a_token_that_cannot_write_is_refused<F: Forge>() {
    let (world, forge) = hosted::<F>();
    fs::write(world.path("weak.token"), forge.token(VISITOR)).unwrap();
    add(&world, &forge, "--token-file weak.token").exits(1).says("may not push");
    world.holdbay("task new app fix").fails();
}

pub(crate) fn an_administrators_token_is_warned_of<F: Forge>() {
    let (world, forge) = hosted::<F>();
    let added = add(&world, &forge, "--token-file maintainer.token").ok();
    let repo = &world.json("repo list")["repos"][0];
    assert_eq!(repo["account"], MAINTAINER);
    added.says(repo["warnings"][0].as_str().expect("a warning"));
}
