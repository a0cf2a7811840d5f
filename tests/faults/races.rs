//! Things done at the same moment: in an order that the story forces, or in whichever comes.

use std::collections::BTreeSet;
use std::sync::Barrier;
use std::thread;
use std::time::Duration;

use super::person::{Outcome, Person, events};
use super::{Passage, Turnstile, on_github, published, record_pushes, wait_for_state};
use crate::support::forge::{Forge, State};
use crate::support::{LIBRARY, Run, World, github_token, library_with_ignored_test};

const ROUNDS: u32 = 8;

#[test]
fn a_push_that_overtakes_a_promotion_stops_it_even_if_it_is_approved() {
    let world = World::new();
    let (turnstile, (agent, _)) = (Turnstile::before_forge_of(&world), world.pushed("fix"));
    let promote = turnstile.hold_promotion(&world, 1, Passage::Fetch);
    let second = agent.commit_file("surprise.txt");
    agent.push();
    world.holdbay(&format!("approve 1 {second}")).ok();

    turnstile.open(Passage::Fetch);
    Run::of_child(promote).exits(1).says("has been replaced");
    assert_eq!(world.forge.refs(), ["refs/heads/main"]);
}

#[test]
fn a_push_that_comes_too_late_to_stop_a_promotion_does_not_ride_on_it() {
    let world = World::new();
    record_pushes(&world.forge);
    let (turnstile, (agent, first)) = (Turnstile::before_forge_of(&world), world.pushed("fix"));
    let promote = turnstile.hold_promotion(&world, 1, Passage::Push);
    world.holdbay("request-changes 1 -m Wait").exits(1).says("is being promoted");
    let second = agent.commit_file("surprise.txt");
    agent.push();

    turnstile.open(Passage::Push);
    Run::of_child(promote).ok();
    assert_eq!((world.state(1).as_str(), published(&world.forge)), ("ready", vec![first]));
    assert!(!world.forge.has_object(&second));
}

#[test]
fn the_promotion_of_a_newer_revision_queues_behind_that_of_the_older() {
    let world = World::new();
    record_pushes(&world.forge);
    let (turnstile, (agent, first)) = (Turnstile::before_forge_of(&world), world.pushed("fix"));
    let older = turnstile.hold_promotion(&world, 1, Passage::Push);
    agent.git("commit --amend --message Reworded").ok();
    agent.push();
    let second = agent.id("HEAD");
    thread::scope(|scope| {
        let newer = scope.spawn(|| world.holdbay(&format!("promote 1 --approve {second}")));
        wait_for_state(&world, 1, "promoting");
        turnstile.open(Passage::Push);
        newer.join().unwrap().ok();
    });
    Run::of_child(older).ok();
    assert_eq!(world.forge.id("agent/fix"), second);
    assert_eq!(published(&world.forge), [first, second]);
}

#[test]
fn an_approval_that_races_a_push_never_covers_the_pushed_commit() {
    let world = World::new();
    let (person, (agent, mut read)) = (Person::of(&world), world.pushed("fix"));
    for round in 0..ROUNDS {
        let unread = agent.commit_file(&format!("{round}.txt"));
        race(|| agent.push(), round, || person.approve(1, &read, None));
        assert_eq!(person.promote(1, &unread), Outcome::Refused);
        assert_eq!(person.promote(1, &read), Outcome::Refused);
        read = unread;
    }
    assert_eq!(world.forge.refs(), ["refs/heads/main"]);
}

#[test]
fn a_waiver_that_races_a_push_never_covers_the_pushed_finding() {
    let world = World::with_settings("[agents]\nstuck_after = 0");
    let (person, agent) = (Person::of(&world), world.agent("fix"));
    agent.write("src/lib.rs", library_with_ignored_test()).commit("Ignore");
    agent.push();
    for round in 0..ROUNDS {
        let read = world.fingerprint(1);
        agent.write("src/lib.rs", LIBRARY).write("ci.env", github_token());
        agent.git("reset origin/main").ok();
        let unread = agent.commit("Deploy");
        race(|| agent.push(), round, || person.waive(1, &read));
        assert_eq!(person.approve(1, &unread, None), Outcome::Refused);
    }
}

#[test]
fn a_promotion_and_a_withdrawal_never_both_come_first() {
    let world = World::new();
    let (person, agent) = (Person::of(&world), world.agent("fix"));
    for round in 0..ROUNDS {
        let commit = agent.commit_file(&format!("{round}.txt"));
        agent.push();
        assert_eq!(person.approve(1, &commit, None), Outcome::Done);
        let withdraw = || if round % 2 == 0 { person.request_changes(1) } else { person.close(1) };
        let (promotion, withdrawal) = race(|| person.promote(1, &commit), round / 4, withdraw);

        assert_eq!(world.forge.has_object(&commit), promotion == Outcome::Done);
        let change = person.show(1).unwrap();
        let last = |action| events(&change, action).filter_map(|it| it["id"].as_i64()).max();
        let has_withdrawn_last = last("changes-requested").max(last("closed")) > last("promoted");
        assert!(withdrawal == Outcome::Refused || has_withdrawn_last, "{change:#}");
        assert!(promotion == Outcome::Done || withdrawal == Outcome::Done);
        person.reopen(1);
    }
}

#[test]
fn promotions_at_once_make_one_branch_and_one_pull_request_for_each_change() {
    let (world, forge) = on_github("");
    let person = Person::of(&world);
    // Both would like the branch `agent/fix`.
    let commits = ["fix", "fix"].map(|task| world.pushed(task).1);
    thread::scope(|scope| {
        for (change, commit) in (1..).zip(&commits).flat_map(|it| [it; 4]) {
            let person = &person;
            scope.spawn(move || {
                assert_eq!(person.approve(change, commit, None), Outcome::Done);
                assert_eq!(person.promote(change, commit), Outcome::Done);
            });
        }
    });
    let heads: BTreeSet<String> = forge.pull_requests().into_iter().map(|it| it.head).collect();
    assert_eq!(heads, commits.into());
    assert_eq!((forge.pull_requests().len(), published(&forge.project()).len()), (2, 2));
}

#[test]
fn a_close_and_a_reopening_at_once_leave_the_change_as_the_later_one_wanted_it() {
    let (world, forge) = on_github("");
    let (person, (_, commit)) = (Person::of(&world), world.pushed("fix"));
    world.holdbay(&format!("promote 1 --approve {commit}")).ok();
    for round in 0..ROUNDS {
        race(|| person.close(1), round, || person.reopen(1));
        let change = person.show(1).unwrap();
        assert!(events(&change, "closed").all(|it| it["actor_kind"] == "person"), "{change:#}");
        assert_eq!(forge.pull_requests()[0].state == State::Closed, change["state"] == "closed");
        person.reopen(1);
    }
}

#[test]
fn of_two_pushes_at_once_to_one_branch_each_that_is_acknowledged_is_kept() {
    let world = World::new();
    let agent = world.agent("fix");
    for round in 0..ROUNDS {
        let [one, other] = ["one", "other"].map(|name| agent.commit(&format!("{name} {round}")));
        let push =
            |commit: &str| agent.git(&format!("push {} +{commit}:refs/heads/fix", agent.url));
        let (first, second) = race(|| push(&one), 0, || push(&other));
        assert!(first.status == Some(0) || second.status == Some(0), "{}", first.all());

        let change = world.json("show 1");
        for (commit, push) in [(one, first), (other, second)] {
            let is_kept = change["revisions"].to_string().contains(&commit);
            assert_eq!(is_kept, push.status == Some(0), "{}", push.all());
        }
        assert_eq!(change["commit"], world.storage_of(&agent).id("fix"));
    }
}

/// Runs both at once. With each further `round`, the second sets off a little later.
fn race<A: Send, B>(
    first: impl FnOnce() -> A + Send,
    round: u32,
    second: impl FnOnce() -> B,
) -> (A, B) {
    let start = Barrier::new(2);
    thread::scope(|scope| {
        let first = scope.spawn(|| {
            start.wait();
            first()
        });
        start.wait();
        thread::sleep(Duration::from_millis(2) * round * round);
        let second = second();
        (first.join().unwrap(), second)
    })
}
