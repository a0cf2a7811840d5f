//! Crashes, outages and races. `services::full_disk` has the faults that need a mount.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod attempts;
mod base;
mod crash;
mod outages;
mod person;
mod races;
mod sequences;
mod turnstile;

use std::fs;

pub(crate) use turnstile::{Passage, Turnstile};

use crate::forges::steps::{add, hosted_with};
use crate::support::fake::github::GitHub;
use crate::support::{Clone, World, wait_until};

/// The forge is read often, so that a story need not ask for it.
pub(crate) const WATCHFUL: &str = "[server]\nreview_wait = \"5m\"\nrefresh_every = \"200ms\"\n";

/// A gateway for a project on the fake GitHub, whose pushes are recorded.
fn on_github(settings: &str) -> (World, GitHub) {
    let (world, forge) = hosted_with::<GitHub>(settings);
    add(&world, &forge, "--token-file bot.token").ok();
    record_pushes(&forge.project());
    (world, forge)
}

pub(crate) fn record_pushes(forge: &Clone) {
    forge.write("pushes", "").hook("post-receive", "cat >>pushes");
}

/// Each commit that an agent's branch on the forge has ever pointed at, in order.
pub(crate) fn published(forge: &Clone) -> Vec<String> {
    let pushes = fs::read_to_string(forge.path.join("pushes")).unwrap();
    let ours = pushes.lines().filter(|line| line.contains(" refs/heads/agent/"));
    ours.map(|line| line.split(' ').nth(1).unwrap().to_owned()).collect()
}

#[track_caller]
pub(crate) fn wait_for_state(world: &World, change: i64, state: &str) {
    wait_until(&format!("change {change} is {state}"), || world.state(change) == state);
}

/// A number that the environment may set, for a longer run or another seed.
fn dial(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |text| {
        text.parse().unwrap_or_else(|_| panic!("{name} must be a number, not {text:?}"))
    })
}

fn seed() -> u64 {
    dial("HOLDBAY_TEST_SEED", 1)
}
