//! Work that a crash cuts short is taken up again, but not for ever.

use std::fs;

use super::{Passage, Turnstile, published, record_pushes, wait_for_state};
use crate::support::{Run, World, wait_until};

#[test]
fn a_promotion_that_is_merely_unlucky_needs_no_person() {
    let mut world = World::new();
    record_pushes(&world.forge);
    let (turnstile, (_, commit)) = (Turnstile::before_forge_of(&world), world.pushed("fix"));
    let promote = turnstile.hold_promotion(&world, 1, Passage::Push);
    for crashes in 1..=5 {
        world.restart();
        wait_until("it is taken up again", || turnstile.arrivals() > crashes);
    }
    Run::of_child(promote).exits(2);

    turnstile.open(Passage::Push);
    wait_for_state(&world, 1, "promoted");
    assert_eq!(published(&world.forge), [commit]);
}

#[test]
fn a_promotion_in_which_the_server_always_dies_is_given_up_and_takes_no_other_with_it() {
    let mut world = World::new();
    let turnstile = Turnstile::before_forge_of(&world);
    let promotions = [1, 2].map(|change| {
        world.pushed("fix");
        turnstile.hold_promotion(&world, change, Passage::Push)
    });
    let given_up = |world: &World| [1, 2].into_iter().find(|&it| world.state(it) != "promoting");
    let culprit = (0..30).find_map(|_| {
        let earlier = turnstile.arrivals();
        world.restart();
        wait_until("one is taken up again, or given up", || {
            turnstile.arrivals() > earlier || given_up(&world).is_some()
        });
        given_up(&world)
    });
    let culprit = culprit.expect("it is tried for ever");
    for promote in promotions {
        Run::of_child(promote).exits(2);
    }

    let shown = world.holdbay(&format!("show {culprit}")).ok();
    shown.says("the server stopped during each attempt").omits("by itself");
    turnstile.open(Passage::Push);
    wait_for_state(&world, 3 - culprit, "promoted");
    world.holdbay(&format!("promote {culprit}")).ok();
}

#[test]
fn a_push_that_the_forge_took_twice_at_once_is_no_refusal() {
    let world = World::new();
    let (_, commit) = world.pushed("fix");
    // As if the push of a server that died had got there first.
    world.forge.hook("update", r#"git update-ref "$1" "$3""#);
    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
    assert_eq!((world.state(1).as_str(), world.forge.id("agent/fix")), ("promoted", commit));
}

#[test]
fn a_push_that_died_after_its_row_is_finished_by_its_review() {
    let mut world = World::new();
    let agent = world.agent("fix");
    let (commit, storage) = (agent.commit_file("fix.txt"), world.storage_of(&agent));
    storage.write("refs/quarantine", "a file where the folder belongs");
    agent.git("push origin HEAD").fails();
    world.server.kill();
    fs::remove_file(storage.path.join("refs/quarantine")).unwrap();
    storage.write("refs/quarantine/1/1.lock", "");

    world.restart();
    wait_for_state(&world, 1, "ready");
    assert_eq!([storage.id("refs/quarantine/1/1"), storage.id("fix")], [&*commit; 2]);
}
