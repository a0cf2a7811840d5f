//! Past a limit there is a refusal that names it, and no client can keep the others waiting.

#![expect(clippy::unwrap_used, reason = "a failed step should fail its story")]

mod expansion;
mod fairness;
mod pack;
mod pushes;
mod requests;
mod sign_ins;
mod socket;
mod soundness;
mod stalls;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use rand::Rng;

use crate::support::{Agent, World};

fn world_with(limits: &str) -> World {
    World::with_settings(&format!("[limits]\n{limits}\n"))
}

/// Bytes that no compression makes fewer.
fn noise(length: usize) -> Vec<u8> {
    let mut noise = vec![0; length];
    rand::rng().fill_bytes(&mut noise);
    noise
}

/// A forge whose clone is more than a socket's buffers hold.
fn large_world_with(limits: &str) -> World {
    let world = World::without_repo(&format!("[limits]\n{limits}\n"));
    world.maintainer.write("noise.bin", noise(16 << 20)).commit("Add noise");
    world.maintainer.push();
    world.holdbay("repo add app forge.git").ok();
    world
}

/// Every file and folder in a task's storage.
fn stored(world: &World, agent: &Agent) -> BTreeSet<PathBuf> {
    let (mut found, mut folders) = (BTreeSet::new(), vec![world.storage_of(agent).path]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            folders.extend(path.is_dir().then(|| path.clone()));
            found.insert(path);
        }
    }
    found
}

/// Pushes with git, which must show the refusal, and sees that nothing of the push is left.
#[track_caller]
fn is_refused(world: &World, agent: &Agent, refspec: &str, words: &str) {
    let before = stored(world, agent);
    let push = agent.git(&format!("push --force origin {refspec}"));
    push.exits(1).says("(over a limit: ").says(words).says("ask the operator to raise the limit");
    assert_eq!(stored(world, agent), before);
}
